#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "model/comparison/confounders.hpp"
#include "model/comparison/input.hpp"
#include "model/comparison/throughput.hpp"

namespace model {

inline constexpr std::array workload_signals{Series::system, Series::cpu,  Series::tps,
                                             Series::steal,  Series::iops, Series::disk_latency_ms};

struct Signal {
  SeriesKey series;
  std::optional<double> before;  // the plain means
  std::optional<double> after;
  std::optional<Change> change;  // at equal load; for TPS at equal CPU time, and for a probe at an equal clock
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> wander;  // how far it usually moves from one week to the next with no patch, as a ratio

  [[nodiscard]] std::string_view name() const {
    return series.is_probe() ? *series.probe() : signal_name(*series.series());
  }
  [[nodiscard]] bool has_moved() const { return verdict == Verdict::regression || verdict == Verdict::improvement; }
  [[nodiscard]] bool was_measured() const { return before || after; }
  [[nodiscard]] std::optional<double> raw_change() const;
};

struct Comparison {
  Windows windows;
  Span after;  // the part of `windows.since` that was used
  bool is_provisional = false;
  Seconds data_before{};
  Seconds data_after{};
  std::optional<bool> is_saturated;  // after the patch
  bool tps_decides = false;          // its change is what a saturated host was seen to do
  bool is_by_transaction = false;    // instead of at equal load, as the host ran flat out
  Verdict verdict = Verdict::inconclusive;
  std::vector<Signal> signals;  // the workload's, and then each probe that was measured
  std::vector<Confounder> confounders;
  std::optional<BusyHours> busy_hours;  // what the change in TPS applies to
  std::optional<Load> load;             // not known of a CSV file or Prometheus
  bool is_by_server_cpu = false;        // the changes in system and CPU time are the server's, and not the host's
  std::optional<double> system_share;   // of all CPU time, in the usual hours before the patch
  Seconds wander_span{};                // the week of each signal's `wander`, which is shorter for short windows

  [[nodiscard]] const Signal& signal(const SeriesKey& series) const;
  // What the change in system time alone does to all CPU time.
  [[nodiscard]] std::optional<double> implied_by_system() const;
  // Null where a count of work is the load.
  [[nodiscard]] const cause::UnusedCount* unused_count() const;
  // Whether a move in system time was seen, and does not count.
  [[nodiscard]] bool discounts_system() const {
    return has<cause::SystemChangeSmall>() || has<cause::SystemChangeNotInTotal>();
  }
  template <typename Kind>
  [[nodiscard]] const Kind* find() const {
    const auto found = std::ranges::find_if(confounders, &Confounder::is<Kind>);
    return found == confounders.end() ? nullptr : &std::get<Kind>(found->cause);
  }
  template <typename Kind>
  [[nodiscard]] bool has() const {
    return find<Kind>() != nullptr;
  }
};

// `latest` is when the newest data of any kind ends, inside the windows or not.
Comparison compare(const Intervals& intervals, const Windows& windows, Date latest, const CompareSettings& settings);

}  // namespace model
