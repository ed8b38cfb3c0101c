#include "evidence/series/parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "evidence/csv/flag_needed.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

using Member = HostParts::Member;

// No real load rises through two nights.
constexpr std::chrono::days rise_of_a_sure_counter{2};

std::ptrdiff_t detail_of(const CsvSeries& series) {
  return std::ranges::count_if(series.labels, [](const auto& label) {
    return label.second != "-1" && !is_called(label.second, "all total cputotal sum");
  });
}

// The first label in which the series differ.
std::string label_between(const std::vector<Member*>& members) {
  for (const auto& label : members.front()->series->labels) {
    const auto lacks_it = [&](const Member* member) { return std::ranges::count(member->series->labels, label) == 0; };
    if (std::ranges::any_of(members, lacks_it)) return label.first;
  }
  return members.back()->series->labels.front().first;
}

std::string value_of(const std::string& label, const CsvSeries& series) {
  const auto found = std::ranges::find(series.labels, label, &decltype(series.labels)::value_type::first);
  return found == series.labels.end() ? "" : found->second;
}

// Each is held against those before it together, so that the work grows with their number and not with its square.
bool all_agree(const std::vector<Track>& tracks) {
  auto merged = tracks.front();
  return std::ranges::all_of(tracks, [&](const Track& track) {
    const bool agrees = agree(merged, track);
    merged = mean_of({merged, track});
    return agrees;
  });
}

Parts cpu_modes() {
  Parts parts;
  for (const auto& row : base::table_of<Part>) {
    if (row.quantity == Quantity::cpu_time) parts.push_back(row.value);
  }
  return parts;
}

}  // namespace

HostParts::HostParts(std::vector<Member> members, BinGrid grid, const CsvOptions& options)
    : members_{std::move(members)}, grid_{std::move(grid)}, options_{options} {
  std::map<std::string, std::ptrdiff_t> least_detail;
  for (const auto& member : members_) {
    auto& least = least_detail.try_emplace(member.series->name, detail_of(*member.series)).first->second;
    least = std::min(least, detail_of(*member.series));
  }
  for (auto& member : members_) {
    if (detail_of(*member.series) == least_detail.at(member.series->name))
      by_part_[member.series->meaning.part].push_back(&member);
  }
}

Parts HostParts::present(Parts parts) const {
  std::erase_if(parts, [&](Part part) { return !has(part); });
  return parts;
}

// A counter that stands still, as steal may, is known by its kin.
void HostParts::find_counters(const Parts& family) {
  std::vector<Member*> kin;
  for (const auto part : present(family)) kin.insert(kin.end(), by_part_[part].begin(), by_part_[part].end());
  const bool is_load = base::row_of(family.front()).column == Column::tps;
  const bool told = is_load && options_.load_unit;
  const auto rising = std::ranges::find_if(kin, [](const Member* one) { return one->samples->keeps_rising(); });
  if (told ? options_.load_unit == LoadUnit::rate : rising == kin.end()) return;
  if (!told && (*rising)->samples->span() < rise_of_a_sure_counter) {
    if (!is_load) return;
    throw CsvFlagNeeded{formats::in_quotes((*rising)->series->name) + " only rises, as a counter does",
                        "give --csv.load-unit counter or rate"};
  }
  for (auto* member : kin) member->is_counter = told || member->samples->rarely_falls();
  if (!told)
    add_note(fmt::format("{} only rises, so it was read as a counter.", formats::in_quotes((*rising)->series->name)));
}

model::Intervals HostParts::lay_out(const Parts& deciding) {
  Parts load = deciding;
  std::erase_if(load, [](Part part) { return base::row_of(part).column != Column::tps; });
  for (const auto& family : {cpu_modes(), load, Parts{Part::iops}}) {
    if (!family.empty()) find_counters(family);
  }
  for (auto& member : members_)
    member.stretches = member.is_counter ? member.samples->rates() : member.samples->means();

  std::vector<const std::vector<Stretch>*> stretches;
  for (const auto part : deciding) {
    for (const auto* member : by_part_.at(part)) stretches.push_back(&member->stretches);
  }
  return intervals_ = common_intervals(stretches, grid_);
}

Track HostParts::track_of(const Parts& parts, std::optional<std::string_view> signal) {
  std::vector<Track> tracks;
  for (const auto part : parts) {
    tracks.push_back(track_of(part));
    for (auto* member : by_part_.at(part)) {
      member->is_used = member->is_used || signal;
      if (signal) input_.used[std::string{*signal}].push_back(title_of(*member));
    }
  }
  return sum_of(tracks, Beyond::unknown);
}

Track HostParts::track_of(Part part) {
  std::map<std::string, std::vector<Member*>> by_name;
  for (auto* member : by_part_.at(part)) by_name[member->series->name].push_back(member);
  std::vector<Track> tracks;
  std::vector<std::string> names;
  for (const auto& [name, members] : by_name) {
    tracks.push_back(track_of_name(members));
    names.push_back(name);
  }
  const auto& row = base::row_of(part);
  if (by_part_.at(part).front()->series->meaning.is_given)
    return sum_of(tracks, row.quantity == Quantity::rate ? Beyond::nothing : Beyond::unknown);
  if (all_agree(tracks)) return mean_of(tracks);
  const auto remedy = row.column ? fmt::format("name one with --csv.column {}=NAME, or several to add them", row.name)
                                 : "leave out the others with --csv.column ignore=NAME";
  throw CsvFlagNeeded{fmt::format("{} could each be {}", formats::quoted_list(names), row.name), remedy};
}

// The series of one name differ in a label, such as the database or the CPU.
Track HostParts::track_of_name(const std::vector<Member*>& members) {
  std::vector<Track> tracks;
  for (const auto* member : members) {
    if (member->samples->problem) throw base::ParseError{*member->samples->problem};
    tracks.push_back(track_on(intervals_, member->stretches, grid_));
  }
  if (tracks.size() == 1) return tracks.front();

  const auto& series = *members.front()->series;
  const auto label = label_between(members);
  const bool is_for_each_cpu =
      is_called(label, "cpu core processor cpuid") || value_of(label, series).starts_with("cpu");
  // Where a label is of another column's values, this one's are repeated in each row.
  if (all_agree(tracks) || (series.meaning.quantity == Quantity::cpu_time && is_for_each_cpu)) return mean_of(tracks);
  if (series.meaning.quantity == Quantity::rate && !is_called(label, "stat statistic aggregate aggregation quantile"))
    return sum_of(tracks, Beyond::nothing);

  std::set<std::string> values;
  for (const auto* member : members) values.insert(value_of(label, *member->series));
  throw CsvFlagNeeded{fmt::format("{} has a series for each {} ({})", formats::in_quotes(series.name),
                                  formats::in_quotes(label), formats::quoted_list({values.begin(), values.end()})),
                      "choose one with --csv.where " + formats::in_quotes(label + "=" + *values.begin())};
}

std::string HostParts::title_of(const Member& member) const {
  const auto& series = *member.series;
  const auto is_namesake = [&](const Member& other) { return &other != &member && other.series->name == series.name; };
  if (detail_of(series) == 0 || std::ranges::none_of(members_, is_namesake)) return series.name;
  std::vector<std::string> labels;
  labels.reserve(series.labels.size());
  for (const auto& [column, value] : series.labels) labels.push_back(fmt::format("{}={}", column, value));
  return fmt::format("{} ({})", series.name, base::join(labels, ", "));
}

model::Input HostParts::input(const std::vector<std::string>& ignored) const {
  auto input = input_;
  for (const auto& member : members_) {
    if (!member.is_used) input.ignored.push_back(title_of(member));
  }
  input.ignored.insert(input.ignored.end(), ignored.begin(), ignored.end());
  return input;
}

}  // namespace evidence
