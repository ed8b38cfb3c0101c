#include "evidence/series/cpu_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "base/text.hpp"
#include "formats/quoting.hpp"

// Tools disagree on what their modes hold: user time may hold the guests', and "utilization" the waiting. Idle time
// settles that, as the right modes and it add up to the whole host.
namespace evidence {
namespace {

// A rate over uneven samples can overshoot 100%, and a single one further than many.
constexpr double most_percent = 150;
constexpr double most_usual_percent = 115;
constexpr double near_whole = 0.1;
constexpr double mirrors_within = 0.2;
constexpr double negligible_part = 0.02;
constexpr double notable_change = 0.05;

Parts joined(Parts one, const Parts& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

double spread_of(const std::vector<double>& values) {
  return base::quantile(values, 0.9) - base::quantile(values, 0.1);
}

const Series& first_of(const HostParts& host, Part part) { return host.members_of(part).front()->series; }
std::string name_of(const HostParts& host, Part part) { return formats::in_quotes(first_of(host, part).name); }

Parts system_parts_of(const HostParts& host) {
  return host.has(Part::system) ? host.present({Part::system, Part::irq, Part::softirq}) : Parts{};
}

// A figure for all CPU time, or else the modes but for the guests'. Nothing if only idle time can tell.
Parts busy_parts_of(const HostParts& host) {
  using enum Part;
  const bool is_named = host.has(cpu) && first_of(host, cpu).meaning.is_given;
  if (host.has(system) && host.has(user) && !is_named) return host.present({system, irq, softirq, user, nice, other});
  return host.present({cpu});
}

bool has_idle_time(const HostParts& host) {
  return host.has(Part::idle) && !first_of(host, Part::idle).samples.problem;
}

// One way to read the modes.
struct Reading {
  Sum busy;
  Parts whole;  // what adds up to the whole host, idle time aside
};

// The first takes each mode to be apart from the others. The second, if there is one, takes some to be inside another.
std::vector<Reading> readings_of(const HostParts& host) {
  const auto busy = busy_parts_of(host);
  const auto waits = host.present({Part::iowait, Part::steal});
  if (busy.front() == Part::cpu) {
    if (waits.empty() || first_of(host, Part::cpu).meaning.is_given) return {{{busy}, joined(busy, waits)}};
    return {{{busy}, joined(busy, waits)}, {{busy, waits}, busy}};
  }
  const auto all = joined(busy, host.present({Part::guest, Part::guest_nice}));
  if (all == busy || first_of(host, Part::user).meaning.leaves_out_guests) return {{{all}, joined(all, waits)}};
  return {{{all}, joined(all, waits)}, {{busy}, joined(busy, waits)}};
}

// The whole host in the series' own unit, and how far their sum strays from it.
struct Fit {
  double whole = 0;
  double misfit = 0;
};

std::optional<Fit> fit_to_idle_time(HostParts& host, const Reading& reading) {
  const auto sums = known_in(host.track_of({joined(reading.whole, {Part::idle})}));
  const auto busy = known_in(host.track_of(reading.busy));
  if (sums.empty() || busy.empty()) return std::nullopt;
  const double high = base::quantile(sums, 0.9);
  for (const double usual : {100.0, 1.0}) {
    if (std::abs(high - usual) < near_whole * usual)
      return Fit{usual, (std::abs(high - usual) + spread_of(sums)) / usual};
  }
  // A column called "idle" may count connections, and then it does not fall as the busy time rises.
  if (high <= 0 || spread_of(sums) > mirrors_within * spread_of(busy)) return std::nullopt;
  return Fit{high, near_whole + spread_of(sums) / high};
}

// A guess at what some time is does no harm while that time stays the same on both sides of the patch.
bool moves_notably(HostParts& host, const Parts& doubted, const Sum& busy) {
  const auto values = known_in(host.track_of({doubted}));
  const auto all = known_in(host.track_of(Sum{busy.added}));
  const auto quarter = std::ssize(values) / 4;
  if (quarter == 0 || all.empty()) return false;
  const double change = base::median(std::vector(values.end() - quarter, values.end())) -
                        base::median(std::vector(values.begin(), values.begin() + quarter));
  return std::abs(change) > notable_change * base::median(all);
}

// With no idle time, one mode can be inside another only if it is hardly ever the larger.
Sum busy_time_by_sizes(HostParts& host, const std::vector<Reading>& readings) {
  const auto& apart = readings.front().busy;
  if (readings.size() == 1) return apart;
  const bool is_of_waits = apart.added.front() == Part::cpu;
  const auto inner = is_of_waits ? readings.back().busy.taken : host.present({Part::guest, Part::guest_nice});
  const auto outer = is_of_waits ? apart.added : host.present({Part::user, Part::nice});
  const auto rest = known_in(host.track_of({outer, inner}));
  const auto size = known_in(host.track_of({inner}));
  if (rest.empty()) return apart;
  const double negligible = negligible_part * base::median(known_in(host.track_of(apart)));
  if (base::quantile(rest, negligible_part) < -negligible || base::quantile(size, 0.9) <= negligible) return apart;
  if (!is_of_waits) {
    throw Unclear{fmt::format("{} may or may not hold {}", name_of(host, Part::user), name_of(host, inner.front())),
                  Unclear::About::guest_time, Part::guest, first_of(host, inner.front()).name};
  }
  host.add_note(fmt::format("{} was taken to hold {}, as it does in Zabbix. That is not work, so it was taken off.",
                            name_of(host, Part::cpu), name_of(host, inner.front())));
  if (moves_notably(host, inner, apart)) {
    host.add_gap(fmt::format("{} changed, and without idle time it is not known whether {} holds it.",
                             name_of(host, inner.front()), name_of(host, Part::cpu)));
  }
  return readings.back().busy;
}

void require_percent(const HostParts& host, const Parts& measured, const std::vector<double>& values, double scale) {
  for (const auto part : measured) {
    for (const auto* member : host.members_of(part)) {
      const auto& samples = member->series.samples;
      if (member->is_counter || samples.highest * scale <= most_percent) continue;
      throw Unclear{fmt::format("line {}: {:g} in {} is not a percentage of the whole host's CPU time",
                                samples.highest_line, samples.highest, formats::in_quotes(member->series.name)),
                    Unclear::About::cpu_count};
    }
  }
  if (const double high = base::quantile(values, 0.99) * scale; high > most_usual_percent) {
    throw Unclear{fmt::format("the CPU time reaches {:.0f}%, and a whole host has 100%", high),
                  Unclear::About::cpu_count};
  }
}

bool says_percent(const Series& series) {
  return series.samples.has_unit || base::contains(series.name, "%") ||
         base::contains(base::lowercase(series.name), "percent");
}

// What makes percent of the whole host of values that may be fractions, or summed over the CPUs, or both.
double scale_without_idle_time(HostParts& host, const Parts& measured) {
  const auto values = known_in(host.track_of({measured}));
  if (values.empty()) return 1;
  const auto& first = *host.members_of(measured.front()).front();
  const auto& said = first.series.meaning;
  const auto name = formats::in_quotes(first.series.name);
  if (first.is_counter && !(said.cpus && said.cpu_unit))
    throw Unclear{name + " is a counter", Unclear::About::cpu_counter};
  const double cpus = said.cpus.value_or(1);
  const double highest = std::ranges::max(values);
  if (!said.cpu_unit && !says_percent(first.series) && highest > 0 && highest <= cpus * most_usual_percent / 100) {
    throw Unclear{fmt::format("the CPU time in {} never passes {:.3g}, so it may be a fraction", name, highest),
                  Unclear::About::cpu_unit};
  }
  const double scale = (said.cpu_unit == CpuUnit::fraction ? 100 : 1) / cpus;
  require_percent(host, measured, values, scale);
  return scale;
}

Sum what_idle_time_leaves(HostParts& host, double scale) {
  host.add_note(host.has(Part::iowait) ? "All CPU time is what idle time and waiting leave."
                                       : "All CPU time is what idle time leaves, so it includes waiting for I/O.");
  return {.taken = host.present({Part::idle, Part::iowait, Part::steal}), .scale = scale, .offset = 100};
}

// Where waiting has a column, time that no column has is work. Otherwise it may as well be waiting.
void account_for_missing_modes(HostParts& host, Sum& busy) {
  const auto rest =
      known_in(host.track_of({.taken = joined(busy.added, host.present({Part::idle, Part::iowait, Part::steal})),
                              .scale = busy.scale,
                              .offset = 100}));
  const double missing = rest.empty() ? 0 : base::quantile(rest, 0.9);
  if (missing <= 100 * negligible_part) return;
  host.add_note(fmt::format("The modes and idle time leave up to {:.0f}% of the host unaccounted for.", missing));
  if (host.has(Part::iowait)) busy = what_idle_time_leaves(host, busy.scale);
}

Sum busy_time_of(HostParts& host) {
  const auto measured = busy_parts_of(host);
  if (measured.empty() && !host.has(Part::idle)) return {.scale = scale_without_idle_time(host, system_parts_of(host))};
  if (measured.empty()) {
    const auto not_busy = host.present({Part::idle, Part::iowait, Part::steal});
    return what_idle_time_leaves(host, scale_without_idle_time(host, not_busy));
  }

  const auto readings = readings_of(host);
  std::optional<std::pair<Fit, Sum>> best;
  for (const auto& reading : has_idle_time(host) ? readings : std::vector<Reading>{}) {
    const auto fit = fit_to_idle_time(host, reading);
    if (fit && (!best || fit->misfit < best->first.misfit)) best = {*fit, reading.busy};
  }
  auto busy = best ? best->second : busy_time_by_sizes(host, readings);
  const auto& said = first_of(host, measured.front()).meaning;
  const bool is_told = said.cpu_unit || said.cpus;
  const bool is_percent = has_idle_time(host) && says_percent(first_of(host, Part::idle));
  // Percentages that add up to less than 100 lack a mode, and are in no other unit.
  if (best && !is_told && !(is_percent && best->first.whole < 100)) {
    busy.scale = 100 / best->first.whole;
    if (best->first.whole != 100) {
      host.add_note(fmt::format("Busy and idle time add up to {:.4g}, so that was taken for 100% of the host.",
                                best->first.whole));
    }
  } else {
    busy.scale = scale_without_idle_time(host, busy.added);
  }
  if ((best || is_percent) && busy.taken.empty() && busy.added.front() != Part::cpu)
    account_for_missing_modes(host, busy);
  return busy;
}

}  // namespace

Parts deciding_cpu_parts_of(const HostParts& host) {
  const auto busy = busy_parts_of(host);
  return joined(system_parts_of(host), busy.empty() ? host.present({Part::idle}) : busy);
}

CpuTime cpu_time_of(HostParts& host) {
  if (deciding_cpu_parts_of(host).empty()) return {};
  const auto busy = busy_time_of(host);
  // Node Exporter Full's "Busy Other" is nice and steal together, and steal is not the host's work.
  if (std::ranges::count(busy.added, Part::other) > 0 && !host.has(Part::steal) &&
      moves_notably(host, {Part::other}, busy)) {
    host.add_gap(fmt::format("{} changed, and it is not known how much of it is steal. Export each mode by itself.",
                             name_of(host, Part::other)));
  }
  return {.system = {.added = system_parts_of(host), .scale = busy.scale},
          .busy = busy,
          .steal = {.added = host.present({Part::steal}), .scale = busy.scale}};
}

}  // namespace evidence
