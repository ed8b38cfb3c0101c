#include "model/history/load.hpp"

#include <algorithm>
#include <tuple>

namespace model {
namespace {

// A server with less of the busy time than this does not speak for the host, unless the user says so.
constexpr double least_share_of_busy_time = 0.1;

std::optional<double> mean_of(const Interval& side, const std::string& source, SourceSeries series) {
  return side.sources.contains(source) ? side.sources.at(source)[series] : std::nullopt;
}

struct Candidate {
  Load load;
  std::ptrdiff_t busy_sides = 0;
  double cpu = 0;
  bool has_rows = false;
  double rate = 0;

  [[nodiscard]] bool is_application() const { return kind_of(load.source) == kind::app; }
  [[nodiscard]] auto merit() const { return std::tuple{busy_sides, is_application(), cpu, has_rows, rate}; }
};

// A counter may not have survived the reboot. So the unit is chosen among those that were busy on the most sides of
// the patch.
std::optional<Candidate> candidate_for(const std::string& source, const Means<SourceSeries>& means,
                                       const Intervals& sides, std::optional<Unit> wanted) {
  std::map<std::ptrdiff_t, std::map<Unit, double>> by_busy_sides;
  for (const auto unit : base::all_of<Unit>()) {
    const auto rate = means[series_of(unit)];
    if (!rate || wanted.value_or(unit) != unit) continue;
    const auto is_busy = [&](const Interval& side) { return mean_of(side, source, series_of(unit)) >= least_tps; };
    by_busy_sides[std::ranges::count_if(sides, is_busy)][unit] = *rate;
  }
  if (by_busy_sides.empty()) return std::nullopt;
  const auto& [busy_sides, rates] = *by_busy_sides.rbegin();
  const auto unit = main_unit_of(rates);
  Load load{source, unit};
  return Candidate{std::move(load), busy_sides, means[SourceSeries::cpu].value_or(0),
                   means[SourceSeries::rows_read].has_value(), rates.at(unit)};
}

Load::Reason reason_for(const Candidate& best, const Candidate& next) {
  using enum Load::Reason;
  if (best.busy_sides > next.busy_sides) return only_one;
  if (best.is_application() && !next.is_application()) return application;
  if (best.cpu > next.cpu) return most_cpu;
  return best.has_rows && !next.has_rows ? database : most_work;
}

bool speaks_for_host(const Load& load, const Intervals& sides) {
  const auto server_cpu = [&](const Interval& side) { return mean_of(side, load.source, SourceSeries::cpu); };
  const auto is_notable = [&](const Interval& side) {
    return server_cpu(side) >= least_share_of_busy_time * side[Series::cpu].value_or(0);
  };
  return std::ranges::all_of(sides, [&](const Interval& side) { return server_cpu(side) > 0; }) &&
         (load.reason == Load::Reason::named || std::ranges::any_of(sides, is_notable));
}

}  // namespace

std::optional<Load> choose_load(const Intervals& sides, const std::optional<LoadChoice>& choice) {
  std::vector<Candidate> candidates;
  for (const auto& [source, means] : blend_of(sides).sources) {
    if (choice && choice->source != source) continue;
    if (auto one = candidate_for(source, means, sides, choice ? choice->unit : std::nullopt))
      candidates.push_back(*one);
  }
  if (candidates.empty()) return std::nullopt;
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::merit);
  auto load = candidates.front().load;
  load.reason = candidates.size() > 1 ? reason_for(candidates[0], candidates[1]) : Load::Reason::only_one;
  if (choice) load.reason = Load::Reason::named;
  load.has_server_cpu = speaks_for_host(load, sides);
  return load;
}

void take_load(Interval& interval, const Load& load) {
  const auto take = [&](Series series, SourceSeries from) {
    interval.set(series, mean_of(interval, load.source, from));
  };
  take(Series::tps, series_of(load.unit));
  take(Series::rows_read, SourceSeries::rows_read);
  take(Series::rows_written, SourceSeries::rows_written);
  take(Series::postgres_version, SourceSeries::postgres_version);
  if (load.has_server_cpu) {
    take(Series::server_system, SourceSeries::system);
    take(Series::server_cpu, SourceSeries::cpu);
  }
  interval.sources.clear();
}

std::vector<std::string> loads_in(const Interval& mean) {
  std::vector<std::string> names;
  for (const auto& [source, means] : mean.sources) {
    for (const auto unit : base::all_of<Unit>()) {
      if (means[series_of(unit)]) names.push_back(source + "/" + std::string{base::name_of(unit)});
    }
  }
  return names;
}

}  // namespace model
