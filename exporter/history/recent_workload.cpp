#include "exporter/history/recent_workload.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "base/text.hpp"
#include "formats/json_input.hpp"

namespace exporter {
namespace {

constexpr std::int64_t hours_kept = 24;
constexpr std::array amount_names{"calls",       "other_entries", "refills", "context_switches", "kernel_code_seconds",
                                  "user_seconds"};

std::int64_t hour_of(base::Date date) {
  return std::chrono::floor<std::chrono::hours>(date).time_since_epoch().count();
}

formats::JsonInput stored_form(const model::Estimate& estimate) {
  return {estimate.value, estimate.low, estimate.high};
}

model::Estimate stored_estimate(const formats::JsonInput& object, const std::string& name) {
  const auto ends = formats::required(formats::field<std::vector<double>>(object, name), name);
  if (ends.size() != 3 || std::ranges::min(ends) < 0) throw base::ParseError{"\"" + name + "\" is not an estimate"};
  return {ends[0], ends[1], ends[2]};
}

std::string stored_form(const model::Demand& demand) {
  formats::JsonInput object{{"seconds", demand.elapsed.count()},
                            {"cpu_seconds", demand.busy.count()},
                            {"overhead", stored_form(demand.overhead)},
                            {"paid", formats::JsonInput::object()}};
  for (std::size_t index = 0; index < amount_names.size(); ++index)
    object[amount_names.at(index)] = stored_form(demand.amounts.*model::Amounts::all().at(index));
  for (const auto& [defence, paid] : demand.paid)
    object["paid"][defence] = {{"all", stored_form(paid.all)}, {"in_kernel_code", paid.in_kernel_code}};
  return object.dump();
}

model::Demand stored_demand(const std::string& text) {
  const auto object = formats::parse_json(text);
  const auto number = [](const formats::JsonInput& in, const char* name) {
    return formats::required(formats::field<double>(in, name), name);
  };
  model::Demand demand{.elapsed = base::Seconds{number(object, "seconds")},
                       .busy = base::Seconds{number(object, "cpu_seconds")},
                       .overhead = stored_estimate(object, "overhead")};
  for (std::size_t index = 0; index < amount_names.size(); ++index)
    demand.amounts.*model::Amounts::all().at(index) = stored_estimate(object, amount_names.at(index));
  const auto all_paid = formats::required(formats::field<formats::JsonInput>(object, "paid"), "paid");
  for (const auto& [defence, paid] : all_paid.items())
    demand.paid[defence] = {stored_estimate(paid, "all"), number(paid, "in_kernel_code")};
  return demand;
}

std::optional<model::Demand> demand_in_hours(const SQLite::Database& database, const std::string& defences,
                                             std::int64_t first, std::int64_t last) {
  SQLite::Statement rows{database, "SELECT demand FROM recent_workload WHERE defences = ? AND hour BETWEEN ? AND ?"};
  rows.bind(1, defences);
  rows.bind(2, first);
  rows.bind(3, last);
  std::optional<model::Demand> sum;
  while (rows.executeStep()) (sum ? *sum : sum.emplace()) += stored_demand(rows.getColumn(0).getString());
  return sum;
}

}  // namespace

std::string defences_key(const model::Snapshot& snapshot) {
  std::vector<std::string> lines;
  for (const auto& [file, flaw] : snapshot.vulnerabilities.value_or(model::Vulnerabilities{})) {
    if (flaw.state != model::State::not_affected) lines.push_back(file + ": " + flaw.status);
  }
  if (snapshot.mechanisms) lines.push_back(base::join(snapshot.mechanisms->active_names(), " "));
  return base::join(lines, "\n");
}

void add_recent_workload(SQLite::Database& database, const RecordedDemand& more, base::Date now) {
  const auto hour = hour_of(now);
  auto demand = demand_in_hours(database, more.defences, hour, hour).value_or(model::Demand{});
  demand += more.demand;
  SQLite::Statement write{database, "INSERT OR REPLACE INTO recent_workload VALUES (?, ?, ?)"};
  write.bind(1, hour);
  write.bind(2, more.defences);
  write.bind(3, stored_form(demand));
  write.exec();
  database.exec(fmt::format("DELETE FROM recent_workload WHERE hour NOT BETWEEN {} AND {}", hour - hours_kept, hour));
}

std::optional<model::Demand> recent_workload(const SQLite::Database& database, const std::string& defences,
                                             base::Date now) {
  return demand_in_hours(database, defences, hour_of(now) - hours_kept + 1, hour_of(now));
}

}  // namespace exporter
