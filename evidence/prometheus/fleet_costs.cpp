#include "evidence/prometheus/fleet_costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/host_name.hpp"
#include "evidence/prometheus/queries.hpp"

namespace evidence {
namespace {

constexpr std::size_t points_per_answer = 100000;

}  // namespace

CostReader::CostReader(PrometheusApi& api, const PrometheusOptions& options, const FleetSeries& series,
                       const model::Span& span, const model::CompareSettings& settings, std::size_t fleet_size)
    : api_{api},
      series_{series},
      settings_{settings},
      span_{span},
      step_{std::chrono::ceil<std::chrono::seconds>(model::daily_bin(settings))},
      slots_{static_cast<std::size_t>(span.length() / step_)},
      reads_work_{series.counts_work && !options.load && !options.postgres_selector} {
  const auto scrapes = scrapes_of(api, fmt::format("{}{{{}}}", series.levels.metric, options.selector), span);
  window_ = scrapes.value_or(Scrapes{}).rate_window(step_);
  if (options.load) {
    outside_load_names_ = {*options.load};
    read_outside_load(load_expression(*options.load, window_), fleet_size);
    if (outside_load_.empty())
      throw std::runtime_error{"Prometheus has no values with an instance for --prometheus.load around the rollout"};
  } else if (!reads_work_) {
    outside_load_names_ = {"pg_stat_database_xact_commit", "pg_stat_database_xact_rollback"};
    for (const auto* metric : {commits_metric, rollbacks_metric}) {
      read_outside_load(fmt::format("rate({{__name__=~\"{}\",{}}}[{:.0f}s])", metric,
                                    options.postgres_selector.value_or(""), window_.count()),
                        fleet_size);
    }
    if (outside_load_.empty() && options.postgres_selector)
      throw std::runtime_error{"Prometheus has no pg_stat_database_xact_commit for --prometheus.postgres-selector"};
  }
}

std::size_t CostReader::slot_of(base::Date end) const {
  const double slot = std::round((end - span_.from) / step_) - 1;
  return static_cast<std::size_t>(std::clamp(slot, 0.0, static_cast<double>(slots_ - 1)));
}

// Its instances need not be the hosts' own, and it may be any query. So it is read for all hosts, a short time at once.
void CostReader::read_outside_load(const std::string& query, std::size_t fleet_size) {
  const auto page = static_cast<double>(std::max<std::size_t>(points_per_answer / fleet_size, 1)) * step_;
  for (auto from = span_.from; from < span_.to; from += page) {
    const model::Span part{from + step_, std::min(from + page, span_.to)};
    for (const auto& [labels, points] : api_.range("sum by (instance) (" + query + ")", part, step_)) {
      if (!labels.contains("instance")) continue;
      auto& values = outside_load_[std::string{without_port(labels.at("instance"))}];
      values.resize(slots_, std::nanf(""));
      for (const auto& [end, value] : points) {
        auto& sum = values[slot_of(end)];
        sum = (std::isnan(sum) ? 0 : sum) + static_cast<float>(value);
      }
    }
  }
}

void CostReader::read_cpu_time(model::Series series, std::string_view modes, const std::string& selector,
                               ByInstance& hosts) {
  const auto matcher = fmt::format("mode=~\"{}\"", modes);
  const auto query = fmt::format(
      "100 * sum by (instance) (rate({0}{{{1}{2}}}[{3:.0f}s])) / sum by (instance) (rate({0}{{{1}}}[{3:.0f}s]))",
      series_.cpu, selector, matcher, window_.count());
  for (const auto& [labels, points] : api_.range(query, {span_.from + step_, span_.to}, step_)) {
    const auto host = hosts.find(label_in(labels, "instance"));
    if (host == hosts.end()) continue;
    for (const auto& [end, value] : points) host->second[slot_of(end)].set(series, value);
    input_.add({.used = {{std::string{model::signal_name(series)}, {fmt::format("{}{{{}}}", series_.cpu, matcher)}}}});
  }
}

void CostReader::read_work(const std::string& selector, ByInstance& hosts) {
  const auto query = fmt::format("sum by (instance, source, server, unit) (rate(mitigation_work_total{{{}}}[{:.0f}s]))",
                                 selector, window_.count());
  for (const auto& [labels, points] : api_.range(query, {span_.from + step_, span_.to}, step_)) {
    const auto host = hosts.find(label_in(labels, "instance"));
    const auto unit = base::named<model::Unit>(label_in(labels, "unit"));
    if (host == hosts.end() || !unit) continue;
    const auto source = label_in(labels, "source") + (labels.contains("server") ? ":" + labels.at("server") : "");
    for (const auto& [end, value] : points)
      host->second[slot_of(end)].sources[source].set(model::series_of(*unit), value);
  }
}

void CostReader::add_load(const std::string& instance, model::Intervals& intervals) {
  if (const auto found = outside_load_.find(without_port(instance)); found != outside_load_.end()) {
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      if (!std::isnan(found->second[slot])) intervals[slot].set(model::Series::tps, found->second[slot]);
    }
    input_.add({.used = {{"tps", outside_load_names_}}});
  } else if (const auto load = model::choose_load({model::blend_of(intervals)}, settings_.load)) {
    for (auto& interval : intervals) model::take_load(interval, *load);
    input_.add({.used = {{"tps",
                          {fmt::format(R"(mitigation_work_total{{source="{}",unit="{}"}})",
                                       model::kind_of(load->source), base::name_of(load->unit))}}}});
  }
}

void CostReader::read(const std::string& selector, const std::map<std::string, model::FleetHost*>& hosts) {
  ByInstance found;
  for (const auto& [instance, host] : hosts) {
    auto& intervals = found[instance];
    for (std::size_t slot = 0; slot < slots_; ++slot)
      intervals.emplace_back(span_.from + static_cast<double>(slot) * step_, step_);
  }
  read_cpu_time(model::Series::system, system_modes, selector, found);
  read_cpu_time(model::Series::cpu, series_.busy_modes, selector, found);
  if (reads_work_) read_work(selector, found);
  for (auto& [instance, intervals] : found) {
    add_load(instance, intervals);
    std::erase_if(intervals, [](const model::Interval& interval) { return !interval[model::Series::cpu]; });
    hosts.at(instance)->costs = {intervals, span_, settings_};
  }
}

}  // namespace evidence
