#include "evidence/prometheus/prometheus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "evidence/host_name.hpp"
#include "evidence/prometheus/host.hpp"
#include "evidence/prometheus/queries.hpp"
#include "evidence/prometheus/selector.hpp"
#include "model/counters/disk_names.hpp"

namespace evidence {
namespace {

constexpr std::chrono::days looks_back{400};
constexpr base::Seconds usual_query_step{300};

// The matchers that count each I/O once. Drives for CDs and floppies are left out too.
std::string real_disks_of(PrometheusApi& api, const HostSelectors& host, const model::Span& span) {
  auto matchers =
      fmt::format(R"x({}device!~"({}|sr|fd).*",)x", host.node, base::join(model::virtual_disk_prefixes, "|"));
  const auto found = api.label_values("device", "node_disk_reads_completed_total{" + matchers + "}", span);
  for (const auto& name : model::disks_counted_twice({found.begin(), found.end()})) {
    matchers += label_is_not("device", name);
  }
  return matchers;
}

struct Query {
  model::Series series;
  std::string text;
  std::vector<std::string> names;  // of what it reads, if it is a signal
};
using Queries = std::vector<Query>;

Queries queries_for(const HostSelectors& host, const std::string& disks, base::Seconds window) {
  const auto rate = [&](std::string_view metric, const std::string& selector) {
    return fmt::format("sum(rate({{__name__=~\"{}\",{}}}[{:.0f}s]))", metric, selector, window.count());
  };
  // A rate drops the name, after which two metrics in one selector would clash.
  const auto rates = [&](std::initializer_list<std::string_view> metrics, const std::string& selector) {
    const auto first = rate(*metrics.begin(), selector);
    auto sum = first;
    std::for_each(metrics.begin() + 1, metrics.end(),
                  [&](auto metric) { sum += fmt::format(" + ({} or vector(0))", rate(metric, selector)); });
    return "(" + sum + ")";
  };
  const auto percent = [&](model::Series series, std::string_view modes) {
    const auto matcher = fmt::format("mode=~\"{}\"", modes);
    return Query{series,
                 fmt::format("100 * {} / {}", rate("node_cpu_seconds_total", host.node + matcher),
                             rate("node_cpu_seconds_total", host.node)),
                 {"node_cpu_seconds_total{" + matcher + "}"}};
  };
  const auto operations = rates({"node_disk_reads_completed_total", "node_disk_writes_completed_total"}, disks);
  const auto seconds = rates({"node_disk_read_time_seconds_total", "node_disk_write_time_seconds_total"}, disks);

  using enum model::Series;
  Queries queries{percent(system, system_modes),
                  percent(cpu, "user|nice|system|irq|softirq"),
                  percent(steal, "steal"),
                  {cpus, fmt::format("count(node_cpu_seconds_total{{{}mode=\"idle\"}})", host.node)},
                  {iops, operations, {"node_disk_reads_completed_total", "node_disk_writes_completed_total"}},
                  {disk_latency_ms,
                   fmt::format("1000 * {} / {}", seconds, operations),
                   {"node_disk_read_time_seconds_total", "node_disk_write_time_seconds_total"}}};
  if (host.load) queries.push_back({tps, "sum(" + load_expression(*host.load, window) + ")", {*host.load}});
  if (!host.postgres) return queries;
  const auto& server = *host.postgres;
  queries.insert(
      queries.end(),
      {{tps,
        rates({commits_metric, rollbacks_metric}, server),
        {"pg_stat_database_xact_commit", "pg_stat_database_xact_rollback"}},
       {rows_read, rate("pg_stat_database_tup_returned(_total)?", server)},
       {rows_written, rates({"pg_stat_database_tup_inserted(_total)?", "pg_stat_database_tup_updated(_total)?",
                             "pg_stat_database_tup_deleted(_total)?"},
                            server)},
       {postgres_version, fmt::format("max(pg_settings_server_version_num{{{}}})", server)}});
  return queries;
}

model::Intervals intervals_in(PrometheusApi& api, const Queries& queries, const model::Span& span, base::Seconds step,
                              base::Seconds window) {
  std::map<base::Date, model::Interval> by_end;
  for (const auto& [series, query, names] : queries) {
    // A rate looks back, so the first that lies wholly inside the span ends one window into it.
    for (const auto& [labels, points] : api.range(query, {span.from + window, span.to}, step)) {
      for (const auto& [end, value] : points)
        by_end.try_emplace(end, end - step, step).first->second.set(series, value);
    }
  }
  model::Intervals intervals;
  for (const auto& [end, interval] : by_end) intervals.push_back(interval);
  return intervals;
}

// These weeks only show how far the CPU time moves at equal load, for which a bin is fine enough.
model::Intervals earlier_intervals(PrometheusApi& api, const HostSelectors& host, const model::Span& span,
                                   base::Seconds bin) {
  const base::Seconds step = std::chrono::ceil<std::chrono::seconds>(bin);
  auto queries = queries_for(host, {}, step);
  std::erase_if(queries, [](const Query& query) {
    return !base::row_of(query.series).decides && query.series != model::Series::tps;
  });
  return intervals_in(api, queries, span, step, step);
}

model::Input input_of(const HostSelectors& host, const Queries& queries, const model::Intervals& intervals) {
  model::Input input;
  if (!host.instance.empty()) input.host = without_port(host.instance);
  const auto mean = model::blend_of(intervals);
  for (const auto& [series, query, names] : queries) {
    if (!names.empty() && mean[series]) input.used[std::string{model::signal_name(series)}] = names;
  }
  return input;
}

}  // namespace

std::optional<model::Evidence> evidence_from_prometheus(const PrometheusOptions& options,
                                                        std::optional<base::Date> patched_at,
                                                        const model::CompareSettings& settings) {
  PrometheusClient client{options};
  PrometheusApi api{std::bind_front(&PrometheusClient::get, &client)};
  return evidence_from_prometheus(api, options, patched_at, settings);
}

std::optional<model::Evidence> evidence_from_prometheus(PrometheusApi& api, const PrometheusOptions& options,
                                                        std::optional<base::Date> patched_at,
                                                        const model::CompareSettings& settings) {
  const base::Date now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  model::Span searched{now - looks_back, now};
  if (patched_at) {
    const auto around = model::windows_around(*patched_at, {}, settings).compared();
    searched = {around.from - settings.settle - settings.block(), around.to + settings.block()};
  }
  const auto host = find_host(api, options, searched);
  if (patched_at) searched.from = model::windows_around(*patched_at, {}, settings).earlier.from;
  auto evidence = model::Evidence::from(kernels_of(api, host, searched), patched_at, settings);
  if (!evidence) return std::nullopt;

  const auto whole = evidence->windows.compared();
  const auto scrapes = scrapes_of(api, "node_cpu_seconds_total{" + host.node + R"(mode="idle"})",
                                  {whole.from, whole.to + settings.after});
  if (!scrapes) throw std::runtime_error{"Prometheus has no node_cpu_seconds_total around the patch"};
  const base::Seconds step =
      std::chrono::ceil<std::chrono::seconds>(std::max(std::min(settings.bin(), usual_query_step), scrapes->every));
  const auto window = scrapes->rate_window(step);
  const auto queries = queries_for(host, real_disks_of(api, host, whole), window);
  evidence->intervals = earlier_intervals(api, host, evidence->windows.earlier, std::max(settings.bin(), window));
  for (const auto& span : {evidence->windows.before, evidence->windows.since}) {
    std::ranges::copy(intervals_in(api, queries, span, step, window), std::back_inserter(evidence->intervals));
  }
  evidence->input = input_of(host, queries, evidence->intervals);
  if (host.load && !evidence->input.used.contains("tps"))
    throw std::runtime_error{"Prometheus has no values for --prometheus.load around the patch"};
  evidence->latest =
      std::max(scrapes->last, evidence->intervals.empty() ? whole.from : evidence->intervals.back().end());
  return evidence;
}

}  // namespace evidence
