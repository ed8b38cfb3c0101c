#include "render/report/charts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "render/words/patch.hpp"
#include "render/words/sources.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

using model::Series;
using model::SeriesKey;
using Dots = std::vector<Chart::Dot>;

constexpr double longest_gap_in_blocks = 1.5;
constexpr std::chrono::hours least_data_for_daily_profile{6};

// The probes are drawn in nanoseconds.
double scale_for(const SeriesKey& series) { return series.is_probe() ? 1e9 : 1; }

std::string unit_title(const Report& report, const SeriesKey& series) {
  if (series.unit() == model::ValueUnit::percent_of_host) return "% of the host's CPU time";
  if (series.unit() == model::ValueUnit::milliseconds) return "Milliseconds";
  if (series.is_probe()) return "Nanoseconds for one operation";
  const auto& load = report.comparison.load;
  if (series != Series::tps) return "Reads and writes a second";
  return fmt::format("Load, in {} a second", load ? base::name_of(load->unit) : "units of work");
}

struct Window {
  Chart::Side side;
  model::Period period;

  [[nodiscard]] Chart::Plot plot(Chart::Drawn drawn, Dots dots) const {
    std::string legend = side == Chart::Side::before ? "Before" : "After";
    if (!period.bins.empty()) {
      const auto first = day_text(period.bins.front().start);
      const auto last = day_text(period.bins.back().start);
      legend += first == last ? ", " + first : fmt::format(", {} to {}", first, last);
    }
    return {side, drawn, std::move(legend), std::move(dots)};
  }
};

std::array<Window, 2> sides_of(const Report& report, const model::Span& after) {
  return {Window{Chart::Side::before, {report.bins, report.comparison.windows.before, report.bin}},
          Window{Chart::Side::after, {report.bins, after, report.bin}}};
}

template <typename Draw>
std::vector<Chart> chart_each(const Report& report, std::initializer_list<SeriesKey> wanted, const Draw& draw) {
  std::vector<Chart> charts;
  const auto& signals = report.comparison.signals;
  for (const auto& series : wanted) {
    const auto signal = std::ranges::find(signals, series, &model::Signal::series);
    if (signal != signals.end() && signal->was_measured()) charts.push_back(draw(*signal));
  }
  return charts;
}

// Over a window of one length at every point, so that neither end shows only part of a day's rhythm.
Dots rolling_mean(const model::Period& period, const SeriesKey& series, base::Seconds window) {
  Dots dots;
  if (period.bins.empty()) return dots;
  const auto first_full =
      period.bins.front().start + std::min(window, (period.bins.back().end() - period.bins.front().start) / 2);
  const auto length = first_full - period.bins.front().start;
  for (auto last = period.bins.begin(); last != period.bins.end(); ++last) {
    if (last->end() < first_full || !(*last)[series]) continue;
    model::Blend blend;
    blend.add(*last);
    for (auto bin = last; bin != period.bins.begin() && (bin - 1)->start >= last->end() - length;) blend.add(*--bin);
    dots.push_back({place_of(last->end()), blend.result()[series].value_or(0) * scale_for(series)});
  }
  return dots;
}

Dots hourly_means(const model::Period& period, const SeriesKey& series) {
  std::map<double, model::Blend> hours;
  for (const auto& bin : period.bins)
    hours[std::floor(std::fmod(bin.start.time_since_epoch().count() / 3600, 24))].add(bin);
  Dots dots;
  for (const auto& [hour, blend] : hours) {
    if (const auto mean = blend.result()[series]) dots.push_back({hour + 0.5, *mean});
  }
  return dots;
}

Dots by_load(const model::Period& period, const SeriesKey& series) {
  Dots dots;
  for (const auto& bin : period.bins) {
    if (bin[Series::tps] && bin[series]) dots.push_back({*bin[Series::tps], *bin[series]});
  }
  return dots;
}

}  // namespace

std::vector<Chart> rolling_average_charts(const Report& report) {
  const auto& comparison = report.comparison;
  const auto& windows = comparison.windows;
  const auto sides = sides_of(report, {windows.since.from, comparison.after.to});
  const auto dates = date_axis(sides[0].period.bins.empty() ? windows.before.from : sides[0].period.bins.front().start,
                               comparison.after.to);
  const Chart::Band gap{place_of(windows.before.to), place_of(comparison.after.from),
                        has_seen_patch(report) ? "patch" : ""};
  const auto block = report.settings.block();

  using enum Series;
  return chart_each(
      report, {cpu, system, tps, steal, iops, disk_latency_ms, model::probe::syscall, model::probe::tcp_round_trip},
      [&](const model::Signal& signal) {
        Chart chart{.title = signal_label(signal.series, comparison.load),
                    .x = dates,
                    .y_title = unit_title(report, signal.series),
                    .widest_step = block.count() * longest_gap_in_blocks,
                    .shaded = gap};
        for (const auto& one : sides)
          chart.plots.push_back(one.plot(Chart::Drawn::line, rolling_mean(one.period, signal.series, block)));
        const auto add_mean = [&](Chart::Side side, std::optional<double> mean, double left, double right) {
          if (!mean) return;
          const double level = *mean * scale_for(signal.series);
          chart.plots.push_back({side, Chart::Drawn::level, {}, {{left, level}, {right, level}}});
        };
        add_mean(Chart::Side::before, signal.before, dates.from, gap.from);
        add_mean(Chart::Side::after, signal.after, gap.to, dates.to);
        return chart;
      });
}

std::vector<Chart> daily_profile_charts(const Report& report) {
  if (report.comparison.data_before < least_data_for_daily_profile) return {};
  const auto sides = sides_of(report, report.comparison.after);
  return chart_each(report, {Series::cpu, Series::system, Series::tps, Series::iops}, [&](const model::Signal& signal) {
    Chart chart{.title = signal_label(signal.series, report.comparison.load),
                .x = {"Time of day, UTC", 0, 24},
                .y_title = unit_title(report, signal.series),
                .widest_step = 1};
    for (int hour = 0; hour <= 24; hour += 6)
      chart.x.ticks.push_back({static_cast<double>(hour), fmt::format("{:02}:00", hour)});
    for (const auto& one : sides)
      chart.plots.push_back(one.plot(Chart::Drawn::line, hourly_means(one.period, signal.series)));
    return chart;
  });
}

std::vector<Chart> load_charts(const Report& report) {
  const auto& comparison = report.comparison;
  if (!comparison.signal(Series::tps).was_measured()) return {};
  const auto sides = sides_of(report, comparison.after);
  return chart_each(report, {Series::cpu, Series::system}, [&](const model::Signal& signal) {
    const auto series = comparison.is_by_server_cpu ? model::server_series_for(*signal.series.series()) : signal.series;
    Chart chart{.title = signal_label(signal.series, comparison.load) +
                         (comparison.is_by_server_cpu ? " of " + source_title(comparison.load->source) : ""),
                .y_title = unit_title(report, signal.series)};
    for (const auto& one : sides) chart.plots.push_back(one.plot(Chart::Drawn::dots, by_load(one.period, series)));
    leave_out_far_dots(chart);
    // The fewer go on top.
    std::ranges::stable_sort(chart.plots, std::greater{}, [](const Chart::Plot& plot) { return plot.dots.size(); });
    double most = 0;
    for (const auto& plot : chart.plots) {
      for (const auto& dot : plot.dots) most = std::max(most, dot.x);
    }
    chart.x = amount_axis(unit_title(report, Series::tps), most);
    return chart;
  });
}

}  // namespace render
