#include <algorithm>

#include "render/summary/rates_row.hpp"
#include "render/summary/sections.hpp"
#include "render/words/sources.hpp"

namespace render {
namespace {

constexpr std::size_t most_databases_shown = 3;

void add_busiest_databases(Section& section, const model::PostgresLoad& postgres) {
  std::vector<std::pair<double, std::string>> busy;
  for (const auto& [name, flow] : postgres.transactions_by_database) {
    if (flow.per_second.value_or(0) > 0) busy.emplace_back(*flow.per_second, name);
  }
  std::ranges::sort(busy, std::greater{});
  busy.resize(std::min(busy.size(), most_databases_shown));

  std::vector<std::string> parts;
  parts.reserve(busy.size());
  for (const auto& [rate, name] : busy) parts.push_back(fmt::format("{} in {}", count_text(rate), name));
  if (!parts.empty()) section.rows.push_back({"Busiest databases", base::join(parts, ", ")});
}

void add_postgres_rows(Section& section, const model::PostgresLoad& postgres) {
  using enum model::PostgresCount;
  add_busiest_databases(section, postgres);
  add_rates(section, "Outcomes a second", postgres.counts, {{commits, "commits"}, {rollbacks, "rollbacks"}});
  add_rates(section, "Rows a second", postgres.counts,
            {{fetched, "fetched"}, {inserted, "inserted"}, {updated, "updated"}, {deleted, "deleted"}});
  add_rates(section, "Blocks a second", postgres.counts, {{blocks_hit, "hit"}, {blocks_read, "read"}});
}

void add_cost_rows(Section& section, const model::Work& work) {
  if (!work.why_no_cpu.empty()) section.rows.push_back({"Own CPU time", "not known", work.why_no_cpu});
  const auto unit = work.main_unit();
  const auto each = unit ? work.cpu_seconds_each(*unit) : std::nullopt;
  if (!each) return;
  section.rows.push_back(
      {"Own CPU time", duration_text(*each),
       fmt::format("for each {}. The server keeps {} cores busy, and {} of that is in the kernel.", one_of(*unit),
                   cores_text(*work.cpu->cores()), percent_text(*work.cpu->system.per_second / *work.cpu->cores()))});
  if (const auto part = work.overhead_seconds_each(*unit)) {
    section.rows.push_back(
        {"Mitigations' part", duration_text(part->value),
         fmt::format(
             "of that time. {} ({}, from {}).{}", could_be(*part, duration_text), base::name_of(work.overhead->basis),
             work.overhead->method == model::Method::profiler ? "the profiler's samples" : "its system time",
             work.overhead->why_system_time.empty() ? ""
                                                    : " That is because " + work.overhead->why_system_time + ".")});
  }
}

Section source_section(const model::Snapshot& snapshot, const std::string& source, const model::Work& work) {
  Section section{source_title(source)};
  for (const auto& [unit, flow] : work.units) {
    section.rows.push_back(
        {unit == model::Unit::transactions ? "Transactions/s" : rate_label(model::Load{source, unit}),
         flow.per_second ? count_text(*flow.per_second) : "not watched for long enough"});
  }
  add_cost_rows(section, work);
  if (const auto postgres = snapshot.postgres.find(source); postgres != snapshot.postgres.end()) {
    const auto& server = postgres->second.server;
    section.title += " " + server.version + (server.standby ? " (standby)" : "");
    add_postgres_rows(section, postgres->second);
  }
  return section;
}

// None was named, and no PostgreSQL is at the usual place.
bool has_no_server(const model::Snapshot& snapshot) {
  const auto postgres = snapshot.collectors.find(model::kind::postgres);
  const auto asks_a_server = [](const auto& one) { return one.second.abandoned_sessions.has_value(); };
  return postgres != snapshot.collectors.end() && postgres->second.outcome.health == base::Health::unavailable &&
         std::ranges::count_if(snapshot.collectors, asks_a_server) == 1;
}

}  // namespace

std::vector<Block> work_sections(const model::Snapshot& snapshot) {
  std::vector<Block> sections;
  sections.reserve(snapshot.work.size());
  for (const auto& [source, work] : snapshot.work) sections.emplace_back(source_section(snapshot, source, work));
  if (snapshot.work.empty() && has_no_server(snapshot)) {
    sections.emplace_back(
        Section{"Work",
                {{"Servers", "none found",
                  "To see what each transaction or request costs, name a server with `--postgres.dsn`. `--help` "
                  "lists the other kinds."}}});
  }
  return sections;
}

}  // namespace render
