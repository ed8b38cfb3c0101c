#include "evidence/series/signals.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/series/cpu_time.hpp"

namespace evidence {
namespace {

constexpr double notable_share_unknown = 0.1;

// Returns the names of the other servers' series, which it takes out.
std::vector<std::string> keep_one_server(std::vector<Series>& all) {
  const auto first = std::ranges::find_if(all, [](const Series& one) { return is_load(one.meaning.part); });
  const auto server = busy_server_among(all).value_or(first == all.end() ? "" : first->server);
  std::vector<std::string> others;
  std::erase_if(all, [&](const Series& one) {
    const bool is_others = !one.server.empty() && one.server != server;
    if (is_others && is_load(one.meaning.part) && std::ranges::count(others, one.name) == 0) others.push_back(one.name);
    return is_others;
  });
  return others;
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
      members, [&](const auto* member) { return member->series.labels != members.front()->series.labels; });
  return is_split && !members.front()->series.meaning.is_given ? Parts{} : Parts{part};
}

void fill(model::Intervals& intervals, model::Series signal, const Sum& sum, HostParts& host) {
  if (sum.added.empty() && sum.taken.empty()) return;
  const auto track = host.track_of(sum);
  host.mark_used(sum, signal);
  for (std::size_t index = 0; index < track.size(); ++index) {
    if (track[index]) intervals[index].set(signal, std::max(*track[index], 0.0));
  }
  if (sum.added.size() + sum.taken.size() < 2) return;
  const auto first = sum.added.empty() ? sum.taken.front() : sum.added.front();
  const auto main = static_cast<double>(known_in(host.track_of(first)).size());
  if (const double lost = main - static_cast<double>(known_in(track).size()); lost > notable_share_unknown * main) {
    host.add_note(fmt::format("{} is unknown for {:.0f}% of the time, where one of its parts has no value.",
                              base::row_of(signal).label, 100 * lost / main));
  }
}

}  // namespace

std::optional<std::string> busy_server_among(const std::vector<Series>& series) {
  std::map<std::string, double> rates;
  for (const auto& one : series) {
    if (is_load(one.meaning.part)) rates[one.server] += one.samples.mean();
  }
  const auto is_busy = [&](const Series& one) {
    return is_load(one.meaning.part) && rates.at(one.server) >= model::least_tps;
  };
  const auto found = std::ranges::find_if(series, is_busy);
  return found == series.end() ? std::nullopt : std::optional{found->server};
}

// A pooler or a proxy counts the work of the server behind it again.
std::vector<std::pair<std::string_view, std::string_view>> own_loads_best_first() {
  std::vector<std::pair<std::string_view, std::string_view>> loads;
  for (const auto* source : {"app", "postgres", "mysql", "redis", "pgbouncer", "haproxy", "nginx"}) {
    for (const auto unit : base::all_of<model::Unit>()) loads.emplace_back(source, base::name_of(unit));
  }
  return loads;
}

Signals signals_of(std::vector<Series> series, const BinGrid& grid) {
  const auto other_loads = keep_one_server(series);
  HostParts host{std::move(series), grid};
  const auto load = load_parts_of(host);
  auto deciding = deciding_cpu_parts_of(host);
  deciding.insert(deciding.end(), load.begin(), load.end());
  auto intervals = host.lay_out(deciding);

  using Signal = model::Series;
  const auto cpu_time = cpu_time_of(host);
  for (const auto& [signal, sum] : std::initializer_list<std::pair<Signal, Sum>>{
           {Signal::system, cpu_time.system},
           {Signal::cpu, cpu_time.busy},
           {Signal::steal, cpu_time.steal},
           {Signal::tps, {load}},
           {Signal::iops, {disk_part_of(host, Part::iops)}},
           {Signal::disk_latency_ms, {disk_part_of(host, Part::latency)}},
           {Signal::rows_read, {host.present({Part::rows_read})}},
           {Signal::rows_written, {host.present({Part::rows_written})}},
           {Signal::cpus, {host.present({Part::cpus})}},
           {Signal::postgres_version, {host.present({Part::postgres_version})}}}) {
    fill(intervals, signal, sum, host);
  }
  return {std::move(intervals), host.input(other_loads)};
}

}  // namespace evidence
