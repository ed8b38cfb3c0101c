#include "evidence/series/cpu_unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/quantile.hpp"
#include "base/text.hpp"
#include "evidence/csv/flag_needed.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

// A rate over uneven samples can overshoot 100%, and a single one further than many.
constexpr double most_percent = 150;
constexpr double most_usual_percent = 115;
constexpr double near_whole = 0.1;
constexpr double mirrors_within = 0.2;

double spread_of(const std::vector<double>& values) {
  return base::quantile(values, 0.9) - base::quantile(values, 0.1);
}

// With idle time beside the busy time, their sum is the whole host, in whatever unit.
std::optional<double> whole_host_in(HostParts& host, const Parts& measured, const std::vector<double>& busy) {
  const bool is_all_busy_time = std::ranges::count(measured, Part::user) + std::ranges::count(measured, Part::cpu) > 0;
  if (!is_all_busy_time || !host.has(Part::idle) || host.members_of(Part::idle).front()->samples->problem)
    return std::nullopt;
  auto all = measured;
  if (std::ranges::count(measured, Part::user) > 0)
    std::ranges::copy(host.present({Part::iowait, Part::steal}), std::back_inserter(all));
  all.push_back(Part::idle);
  const auto sums = known_in(host.track_of(all, std::nullopt));
  if (sums.empty()) return std::nullopt;
  const double whole = base::quantile(sums, 0.9);
  for (const double usual : {100.0, 1.0}) {
    if (std::abs(whole - usual) < near_whole * usual) return usual;
  }
  // A column called "idle" may count connections, and then it does not fall as the busy time rises.
  return whole > 0 && spread_of(sums) <= mirrors_within * spread_of(busy) ? std::optional{whole} : std::nullopt;
}

void require_percent(const HostParts& host, const Parts& measured, const std::vector<double>& values, double scale) {
  constexpr auto remedy = "if it is summed over the CPUs, say how many with --csv.cpus";
  for (const auto part : measured) {
    for (const auto* member : host.members_of(part)) {
      if (member->is_counter || member->samples->highest * scale <= most_percent) continue;
      throw CsvFlagNeeded{fmt::format("line {}: {:g} in {} is not a percentage of the whole host's CPU time",
                                      member->samples->highest_line, member->samples->highest,
                                      formats::in_quotes(member->series->name)),
                          remedy};
    }
  }
  if (const double high = base::quantile(values, 0.99) * scale; high > most_usual_percent)
    throw CsvFlagNeeded{fmt::format("the CPU time reaches {:.0f}%, and a whole host has 100%", high), remedy};
}

}  // namespace

double cpu_scale_of(HostParts& host, const Parts& measured, const CsvOptions& options) {
  const auto values = known_in(host.track_of(measured, std::nullopt));
  if (values.empty()) return 1;
  if (const auto whole = options.cpu_unit || options.cpus ? std::nullopt : whole_host_in(host, measured, values)) {
    if (*whole != 100) {
      host.add_note(
          fmt::format("Busy and idle time add up to {:.4g}, so that was taken for 100% of the host.", *whole));
    }
    return 100 / *whole;
  }

  const auto& first = *host.members_of(measured.front()).front();
  const auto name = formats::in_quotes(first.series->name);
  if (first.is_counter && !(options.cpus && options.cpu_unit)) {
    throw CsvFlagNeeded{name + " is a counter",
                        "export idle time too, or give --csv.cpus, with --csv.cpu-unit fraction if it counts seconds "
                        "or percent if it counts hundredths"};
  }
  const double cpus = options.cpus.value_or(1);
  const bool says_percent =
      first.samples->has_unit || base::contains(name, "%") || base::contains(base::lowercase(name), "percent");
  const double highest = std::ranges::max(values);
  if (!options.cpu_unit && !says_percent && highest > 0 && highest <= cpus * most_usual_percent / 100) {
    throw CsvFlagNeeded{fmt::format("the CPU time in {} never passes {:.3g}, so it may be a fraction", name, highest),
                        "give --csv.cpu-unit fraction or percent"};
  }
  const double scale = (options.cpu_unit == CpuUnit::fraction ? 100 : 1) / cpus;
  require_percent(host, measured, values, scale);
  return scale;
}

}  // namespace evidence
