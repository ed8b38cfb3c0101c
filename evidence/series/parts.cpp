#include "evidence/series/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/errors.hpp"
#include "base/quantile.hpp"
#include "base/text.hpp"
#include "evidence/names.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

using Member = HostParts::Member;

// No real load rises through two nights.
constexpr std::chrono::days rise_of_a_sure_counter{2};
constexpr std::size_t fewest_bins_with_a_period = 12;
constexpr double least_change_of_period = 1.15;

std::ptrdiff_t detail_of(const Series& series) {
  return std::ranges::count_if(series.labels, [](const auto& label) {
    return label.second != "-1" && !is_called(label.second, "all total cputotal sum");
  });
}

// The first label in which the series differ.
std::string label_between(const std::vector<Member*>& members) {
  for (const auto& label : members.front()->series.labels) {
    const auto lacks_it = [&](const Member* member) { return std::ranges::count(member->series.labels, label) == 0; };
    if (std::ranges::any_of(members, lacks_it)) return label.first;
  }
  const auto& labels = members.back()->series.labels;
  return labels.empty() ? "" : labels.front().first;
}

std::string value_of(const std::string& label, const Series& series) {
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

// A count for each row doubles where the rows are twice as far apart, and a rate does not.
void require_rate_where_period_changes(const Series& series) {
  const auto& said = series.meaning;
  if (said.load_unit || said.is_named_as_rate || series.samples.has_unit) return;
  std::map<long, std::vector<std::pair<base::Seconds, double>>> alike;  // periods within a tenth of one another
  for (const auto& row : series.samples.periods()) alike[std::lround(10 * std::log(row.first.count()))].push_back(row);
  std::erase_if(alike, [](const auto& one) { return one.second.size() < fewest_bins_with_a_period; });
  if (alike.size() < 2) return;
  const auto usual_among = [](const std::vector<std::pair<base::Seconds, double>>& rows) {
    std::vector<double> values;
    std::ranges::transform(rows, std::back_inserter(values), [](const auto& row) { return row.second; });
    return std::pair{rows.front().first, base::median(std::move(values))};
  };
  const auto [shortest, at_shortest] = usual_among(alike.begin()->second);
  const auto [longest, at_longest] = usual_among(alike.rbegin()->second);
  if (longest / shortest < least_change_of_period || at_longest / at_shortest < std::pow(longest / shortest, 0.25))
    return;
  throw Unclear{fmt::format("some rows are {:.0f} s apart and others {:.0f} s, and {} may count the work in each",
                            longest.count(), shortest.count(), formats::in_quotes(series.name)),
                Unclear::About::count};
}

Parts cpu_modes() {
  Parts parts;
  for (const auto& row : base::table_of<Part>) {
    if (row.quantity == Quantity::cpu_time) parts.push_back(row.value);
  }
  return parts;
}

}  // namespace

HostParts::HostParts(std::vector<Series> series, BinGrid grid) : grid_{std::move(grid)} {
  members_.reserve(series.size());
  for (auto& one : series) members_.push_back({std::move(one)});
  std::map<std::string, std::ptrdiff_t> least_detail;
  for (const auto& member : members_) {
    auto& least = least_detail.try_emplace(member.series.name, detail_of(member.series)).first->second;
    least = std::min(least, detail_of(member.series));
  }
  for (auto& member : members_) {
    if (detail_of(member.series) == least_detail.at(member.series.name))
      by_part_[member.series.meaning.part].push_back(&member);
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
  if (kin.empty()) return;
  if (const auto told = kin.front()->series.meaning.load_unit) {
    for (auto* member : kin) member->is_counter = told == LoadUnit::counter;
    return;
  }
  const auto rising = std::ranges::find_if(kin, [](const Member* one) { return one->series.samples.keeps_rising(); });
  if (rising == kin.end()) return;
  const auto name = formats::in_quotes((*rising)->series.name);
  if ((*rising)->series.samples.span() < rise_of_a_sure_counter) {
    if (!is_load(family.front())) return;
    throw Unclear{name + " only rises, as a counter does", Unclear::About::counter};
  }
  for (auto* member : kin) member->is_counter = member->series.samples.rarely_falls();
  add_note(name + " only rises, so it was read as a counter.");
}

model::Intervals HostParts::lay_out(const Parts& deciding) {
  Parts load = deciding;
  std::erase_if(load, std::not_fn(is_load));
  for (const auto& family : {cpu_modes(), load, Parts{Part::iops}}) find_counters(family);
  for (auto& [series, stretches, is_counter, is_used] : members_) {
    if (is_counter) {
      stretches = series.samples.rates();
    } else {
      if (std::ranges::count(load, series.meaning.part) > 0) require_rate_where_period_changes(series);
      stretches =
          series.meaning.load_unit == LoadUnit::count ? series.samples.counts_as_rates() : series.samples.means();
    }
  }

  std::vector<const std::vector<Stretch>*> stretches;
  for (const auto part : deciding) {
    for (const auto* member : by_part_.at(part)) stretches.push_back(&member->stretches);
  }
  return intervals_ = common_intervals(stretches, grid_);
}

Track HostParts::track_of(const Sum& sum) {
  const auto total_of = [&](const Parts& parts) {
    if (parts.size() < 2) return parts.empty() ? Track(intervals_.size(), 0.0) : track_of(parts.front());
    std::vector<Track> tracks;
    for (const auto part : parts) tracks.push_back(track_of(part));
    return sum_of(tracks, Beyond::unknown);
  };
  auto track = total_of(sum.added);
  const auto taken = total_of(sum.taken);
  for (std::size_t index = 0; index < track.size(); ++index) {
    auto& value = track[index];
    value = value && taken[index] ? std::optional{sum.offset + sum.scale * (*value - *taken[index])} : std::nullopt;
  }
  return track;
}

void HostParts::mark_used(const Sum& sum, model::Series signal) {
  for (const auto* parts : {&sum.added, &sum.taken}) {
    for (const auto part : *parts) {
      for (auto* member : by_part_.at(part)) {
        member->is_used = true;
        if (base::row_of(signal).label.empty()) continue;  // it only explains the signals
        auto& names = input_.used[std::string{model::signal_name(signal)}];
        if (auto title = title_of(*member); names.empty() || names.back() != title) names.push_back(std::move(title));
      }
    }
  }
}

const Track& HostParts::track_of(Part part) {
  if (const auto known = tracks_.find(part); known != tracks_.end()) return known->second;
  std::map<std::string, std::vector<Member*>> by_name;
  for (auto* member : by_part_.at(part)) by_name[member->series.name].push_back(member);
  std::vector<Track> tracks;
  std::vector<std::string> names;
  for (const auto& [name, members] : by_name) {
    tracks.push_back(track_of_name(members));
    names.push_back(name);
  }
  if (tracks.size() == 1) return tracks_[part] = std::move(tracks.front());
  if (by_part_.at(part).front()->series.meaning.is_given)
    return tracks_[part] = sum_of(tracks, quantity_of(part) == Quantity::rate ? Beyond::nothing : Beyond::unknown);
  if (all_agree(tracks)) return tracks_[part] = mean_of(tracks);
  throw Unclear{fmt::format("{} could each be {}", formats::quoted_list(names), base::name_of(part)),
                Unclear::About::rival_names, part};
}

// The series of one name differ in a label, such as the database or the CPU.
Track HostParts::track_of_name(const std::vector<Member*>& members) {
  std::vector<Track> tracks;
  for (const auto* member : members) {
    if (member->series.samples.problem) throw base::ParseError{*member->series.samples.problem};
    tracks.push_back(track_on(intervals_, member->stretches, grid_));
  }
  if (tracks.size() == 1) return tracks.front();

  const auto& series = members.front()->series;
  const auto label = label_between(members);
  const bool is_for_each_cpu =
      is_called(label, "cpu core processor cpuid") || value_of(label, series).starts_with("cpu");
  // Where a label is of another column's values, this one's are repeated in each row.
  if (all_agree(tracks) || (quantity_of(series.meaning.part) == Quantity::cpu_time && is_for_each_cpu))
    return mean_of(tracks);
  if (label == column_label) {
    throw base::ParseError{
        fmt::format("two columns are called {}, and disagree; rename one", formats::in_quotes(series.name))};
  }
  if (quantity_of(series.meaning.part) == Quantity::rate &&
      !is_called(label, "stat statistic aggregate aggregation quantile"))
    return sum_of(tracks, Beyond::nothing);

  std::set<std::string> values;
  for (const auto* member : members) values.insert(value_of(label, member->series));
  throw Unclear{fmt::format("{} has a series for each {} ({})", formats::in_quotes(series.name),
                            formats::in_quotes(label), formats::quoted_list({values.begin(), values.end()})),
                Unclear::About::rival_labels, series.meaning.part, label + "=" + *values.begin()};
}

std::string HostParts::title_of(const Member& member) const {
  const auto& series = member.series;
  const auto is_namesake = [&](const Member& other) { return &other != &member && other.series.name == series.name; };
  if (detail_of(series) == 0 || series.labels.back().first == column_label ||
      std::ranges::none_of(members_, is_namesake))
    return series.name;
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
