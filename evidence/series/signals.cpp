#include "evidence/series/signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "evidence/series/cpu_unit.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

using model::Series;

constexpr double notable_share_unknown = 0.1;

Parts system_parts_of(const HostParts& host) {
  return host.has(Part::system) ? host.present({Part::system, Part::irq, Part::softirq}) : Parts{};
}

// Those that make all CPU time, or that it is the rest of if the first is idle time.
Parts cpu_parts_of(const HostParts& host) {
  using enum Part;
  const bool is_named = host.has(cpu) && host.members_of(cpu).front()->series->meaning.is_given;
  if (host.has(system) && host.has(user) && !is_named)
    return host.present({system, irq, softirq, user, nice, guest, guest_nice});
  if (host.has(cpu)) return {cpu};
  return host.has(idle) ? host.present({idle, iowait, steal}) : Parts{};
}

// The first kind of work that the host has.
Parts load_parts_of(const HostParts& host) {
  using enum Part;
  for (const auto& parts : std::vector<Parts>{{transactions}, {commits, rollbacks}, {queries}, {requests}, {packets}}) {
    if (host.has(parts.front())) return host.present(parts);
  }
  return {};
}

// Devices may count one I/O twice, and the mean of their latencies is not that of an I/O.
Parts disk_part_of(const HostParts& host, Part part) {
  if (!host.has(part)) return {};
  const auto& members = host.members_of(part);
  const bool is_split = std::ranges::any_of(
      members, [&](const auto* member) { return member->series->labels != members.front()->series->labels; });
  return is_split && !members.front()->series->meaning.is_given ? Parts{} : Parts{part};
}

void note_unknown_share(HostParts& host, const Parts& parts, const Track& sum, Series series) {
  if (parts.size() < 2) return;
  const auto main = static_cast<double>(known_in(host.track_of({parts.front()}, std::nullopt)).size());
  if (const double lost = main - static_cast<double>(known_in(sum).size()); lost > notable_share_unknown * main) {
    host.add_note(fmt::format("{} is unknown for {:.0f}% of the time, where one of its parts has no value.",
                              base::row_of(series).label, 100 * lost / main));
  }
}

}  // namespace

void require_cpu_signal(const std::vector<const CsvSeries*>& series, const std::vector<std::string>& ignored) {
  const auto has = [&](Part part) {
    return std::ranges::any_of(series, [&](const CsvSeries* one) { return one->meaning.part == part; });
  };
  if (has(Part::system) || has(Part::cpu) || has(Part::idle)) return;
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const auto* one : series) {
    if (seen.insert(one->name).second) names.push_back(one->name);
  }
  names.insert(names.end(), ignored.begin(), ignored.end());
  if (names.empty()) throw base::ParseError{"no row has a value"};
  throw base::ParseError{fmt::format(
      "{}; it has {}. Export the system time too, or name it with --csv.column system=NAME or cpu=NAME",
      has(Part::user) ? "user time alone does not show what the kernel costs" : "no name in it is known as CPU time",
      formats::quoted_list(names))};
}

model::Intervals signals_of(HostParts& host, const CsvOptions& options) {
  const auto system = system_parts_of(host);
  const auto cpu = cpu_parts_of(host);
  const auto load = load_parts_of(host);
  Parts deciding = system;
  for (const auto& parts : {cpu, load}) deciding.insert(deciding.end(), parts.begin(), parts.end());
  auto intervals = host.lay_out(deciding);

  const auto fill = [&](Series series, const Parts& parts, double scale, double offset = 0) {
    if (parts.empty()) return;
    const auto track = host.track_of(parts, model::signal_name(series));
    note_unknown_share(host, parts, track, series);
    for (std::size_t index = 0; index < track.size(); ++index) {
      if (track[index]) intervals[index].set(series, std::max(offset + scale * *track[index], 0.0));
    }
  };
  const double scale = cpu_scale_of(host, cpu.empty() ? system : cpu, options);
  const bool is_by_idle = !cpu.empty() && cpu.front() == Part::idle;
  fill(Series::system, system, scale);
  fill(Series::cpu, cpu, is_by_idle ? -scale : scale, is_by_idle ? 100 : 0);
  fill(Series::steal, host.present({Part::steal}), scale);
  fill(Series::tps, load, 1);
  fill(Series::iops, disk_part_of(host, Part::iops), 1);
  fill(Series::disk_latency_ms, disk_part_of(host, Part::latency), 1);
  if (is_by_idle) {
    host.add_note(host.has(Part::iowait) ? "All CPU time is what idle time and waiting leave."
                                         : "All CPU time is what idle time leaves, so it includes waiting for I/O.");
  }
  return intervals;
}

}  // namespace evidence
