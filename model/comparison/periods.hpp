#pragma once

#include <functional>

#include "model/comparison/shift.hpp"
#include "model/comparison/timeline.hpp"
#include "model/comparison/verdict.hpp"
#include "model/comparison/windows.hpp"
#include "model/history/interval.hpp"

namespace model {

Intervals bins_in(const Intervals& intervals, const Span& span, Seconds length);

// The bins on one side of the patch.
struct Period {
  Period(const Intervals& intervals, const Span& window, Seconds bin);

  Span span;
  Intervals bins;
  Interval mean;
  bool is_by_server_cpu = false;

  // The series whose change is judged: the server's own CPU time stands in for the host's, where it can.
  [[nodiscard]] Series judged(Series series) const { return is_by_server_cpu ? server_series_for(series) : series; }
};

struct Periods {
  Period before;
  Period after;
  Seconds block{};
  std::optional<Series> load;  // the transactions, or else user time
  bool are_flat_out = false;   // both had no CPU time to spare, most of the time

  [[nodiscard]] bool has_tps() const { return load == Series::tps; }
  // Whether a host that otherwise ran flat out had stopped, as a benchmark does around the reboot.
  [[nodiscard]] bool is_pause(const Interval& bin) const;

  // After over before, of the plain means. Nothing unless both are above 0.
  [[nodiscard]] std::optional<double> ratio(Series series) const;

  // A bin's value, or nothing to leave the bin out.
  using ValueOf = std::function<std::optional<double>(const Interval& bin, const Period& period)>;
  [[nodiscard]] std::optional<Shift> shift(const ValueOf& value_of, bool at_equal_load) const;
  // At equal load, if there is a load. Flat out, TPS is the outcome and not the demand, so it is for each transaction.
  [[nodiscard]] std::optional<Shift> shift(Series series) const;
  // The same cost in these bins, which may reach further than the periods do.
  [[nodiscard]] Timeline timeline(const Intervals& bins, Series series, Date origin) const;
};

// Judges by the server's own CPU time, if that is known for most of both periods, and works out the user time.
void choose_cpu_time(Periods& periods);

// The transactions, if there are enough on both sides and CPU time follows them: a standby's health checks are not its
// load. Failing that, user time, if system time follows it.
std::optional<Series> load_in(const Periods& periods);

// As what all CPU time leaves of system time, of the server or of the host.
void add_user_time(Intervals& bins, bool is_by_server_cpu);

// System time's share of all CPU time. It is a median, because the changes too are those of the usual hours.
std::optional<double> system_share_in(const Period& period);

bool loads_overlap(const Shift& shift);
// Whether the change in a few of the hours is so unlike that in the rest as to matter.
bool is_uneven(const Shift& shift);

// Adds to the shift's own margin what no scatter shows: that one boot differs from the next, and the doubt.
// It is at least `least_margin`. Nothing where the loads do not overlap.
std::optional<Change> change_from(const std::optional<Shift>& shift, const Bias& bias, double least_margin = 0);

}  // namespace model
