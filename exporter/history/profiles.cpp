#include "exporter/history/profiles.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <spdlog/spdlog.h>

#include <cmath>

#include "formats/gzip.hpp"

namespace exporter {
namespace {

constexpr std::size_t largest_profile_text = std::size_t{1} << 20U;
constexpr std::size_t longest_profile_name = 1024;
constexpr double largest_sample_count = 1e15;

// Ages go by recorded time, so a wrong clock cannot age anything.
constexpr base::Seconds profiles_whole_for = std::chrono::hours{12};
constexpr base::Seconds profiles_hourly_for = std::chrono::days{3};
constexpr std::size_t most_whole_profiles = 600;

double sample_count_in(const formats::JsonInput& value) {
  if (value.is_number() && value.get<double>() >= 0 && value.get<double>() < largest_sample_count)
    return value.get<double>();
  throw base::ParseError{"each figure in a profile must be a number from 0 up"};
}

const formats::JsonInput& part_of_profile(const formats::JsonInput& object, const std::string& name) {
  if (!object.is_object() || !object.contains(name)) throw base::ParseError{"a profile lacks \"" + name + "\""};
  return object.at(name);
}

template <typename Visit>
void each_named_in(const formats::JsonInput& object, const Visit& visit) {
  if (!object.is_object()) throw base::ParseError{"a profile's services, entries and mitigations must be objects"};
  for (const auto& [name, value] : object.items()) {
    if (name.empty() || name.size() > longest_profile_name)
      throw base::ParseError{"each name in a profile must have 1 to 1,024 bytes"};
    visit(name, value);
  }
}

Json sample_count_json(double count) { return count == std::floor(count) ? Json(std::llround(count)) : Json(count); }

struct ProfileRow {
  std::int64_t interval = 0;
  double end = 0;
};

// The newest is first, and the sum takes its place.
void add_profiles_together(SQLite::Database& database, const std::vector<ProfileRow>& rows) {
  SQLite::Statement select{database, "SELECT profile FROM kernel_profiles WHERE interval = ?"};
  std::vector<EndedProfile> profiles;
  for (const auto& row : rows) {
    select.bind(1, row.interval);
    select.executeStep();
    profiles.push_back({base::Date{base::Seconds{row.end}}, unpack_when_needed(select.getColumn(0).getString())});
    select.reset();
  }
  SQLite::Statement erase{database, "DELETE FROM kernel_profiles WHERE interval BETWEEN ? AND ?"};
  SQLite::bind(erase, rows.back().interval, rows.front().interval);
  erase.exec();
  const auto sum = sum_of_profiles(profiles, profiles.front().end);
  if (!sum) return;
  const auto packed = packed_profile(sum);
  SQLite::Statement insert{database, "INSERT INTO kernel_profiles (interval, profile) VALUES (?, ?)"};
  insert.bind(1, rows.front().interval);
  insert.bind(2, packed.data(), static_cast<int>(packed.size()));
  insert.exec();
}

std::vector<std::vector<ProfileRow>> profiles_by_slot(const SQLite::Database& database) {
  SQLite::Statement rows{database, R"(
      SELECT id, epoch, start + seconds, age FROM (
        SELECT id, epoch, start, seconds, sum(seconds) OVER (ORDER BY id DESC) AS age FROM intervals)
      WHERE id IN (SELECT interval FROM kernel_profiles) ORDER BY id DESC)"};
  std::vector<std::vector<ProfileRow>> groups;
  std::tuple<std::int64_t, double, double> last_slot;
  for (std::size_t rank = 0; rows.executeStep(); ++rank) {
    const ProfileRow row{rows.getColumn(0).getInt64(), rows.getColumn(2).getDouble()};
    const base::Seconds age{rows.getColumn(3).getDouble()};
    if (age < profiles_whole_for && rank < most_whole_profiles) continue;
    const double step =
        (age < profiles_hourly_for ? base::Seconds{std::chrono::hours{1}} : model::longest_old_profile).count();
    const std::tuple slot{rows.getColumn(1).getInt64(), step, std::ceil(row.end / step)};
    if (std::exchange(last_slot, slot) != slot || groups.empty()) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

}  // namespace

Json profile_json(const model::KernelProfile& profile) {
  Json object{{"seconds", profile.span.count()},
              {"samples", sample_count_json(profile.busy)},
              {"priced_samples", sample_count_json(profile.priced)},
              {"mitigations", Json::object()},
              {"services", Json::object()}};
  for (const auto& [name, part] : profile.mitigations) object["mitigations"][name] = {part.value, part.low, part.high};
  for (const auto& [site, counts] : profile.sites) {
    auto& functions = object["services"][site.service][site.entry] = Json::object();
    for (const auto& [function, count] : counts) functions[function] = sample_count_json(count);
  }
  return object;
}

model::KernelProfile profile_in(const formats::JsonInput& object) {
  model::KernelProfile profile{.span = base::Seconds{sample_count_in(part_of_profile(object, "seconds"))},
                               .busy = sample_count_in(part_of_profile(object, "samples")),
                               .priced = sample_count_in(part_of_profile(object, "priced_samples"))};
  constexpr std::size_t most_mitigations = 100;
  each_named_in(part_of_profile(object, "mitigations"), [&](const std::string& name, const formats::JsonInput& ends) {
    if (!ends.is_array() || ends.size() != 3 || profile.mitigations.size() == most_mitigations)
      throw base::ParseError{"a profile may have 100 mitigations, each with an estimate, a low end and a high end"};
    profile.mitigations[name] = {sample_count_in(ends[0]), sample_count_in(ends[1]), sample_count_in(ends[2])};
  });
  each_named_in(part_of_profile(object, "services"),
                [&](const std::string& service, const formats::JsonInput& entries) {
                  each_named_in(entries, [&](const std::string& entry, const formats::JsonInput& functions) {
                    auto& counts = profile.sites[{service, entry}];
                    each_named_in(functions, [&](const std::string& function, const formats::JsonInput& count) {
                      if (const double samples = sample_count_in(count); samples > 0)
                        counts.emplace_hint(counts.end(), function, samples);
                    });
                  });
                });
  if (std::max(profile.in_kernel(), profile.priced) > profile.busy)
    throw base::ParseError{"a profile's parts add up to more than its \"samples\""};
  return profile;
}

std::string packed_profile(const model::KeptProfile& profile) {
  return formats::gzip(profile_json((*profile)()).dump(-1, ' ', false, Json::error_handler_t::replace));
}

model::KeptProfile unpack_when_needed(std::string packed) {
  return std::make_shared<const std::function<model::KernelProfile()>>([packed = std::move(packed)] {
    const auto text = formats::gunzip(packed, largest_profile_text);
    if (!text) throw base::ParseError{"a profile of the kernel cannot be unpacked"};
    return profile_in(formats::parse_json(*text));
  });
}

model::KeptProfile sum_of_profiles(const std::vector<EndedProfile>& profiles, base::Date end) {
  model::KernelProfile sum;
  base::Seconds span{};
  for (const auto& one : profiles) {
    try {
      const auto profile = (*one.profile)();
      span = std::max(span, end - one.end + profile.span);
      (sum += profile).bound();
    } catch (const base::ParseError& error) {
      spdlog::warn("a damaged part of the history is dropped: {}", error.what());
    }
  }
  sum.span = span;
  return sum.busy > 0 ? model::keep_profile(std::move(sum)) : nullptr;
}

void thin_profiles(SQLite::Database& database) {
  for (const auto& rows : profiles_by_slot(database)) {
    if (rows.size() > 1) add_profiles_together(database, rows);
  }
  database.exec(fmt::format(R"(
      DELETE FROM kernel_profiles
      WHERE interval <= (SELECT interval FROM kernel_profiles ORDER BY interval DESC LIMIT 1 OFFSET {}))",
                            most_profiles));
}

}  // namespace exporter
