#include "evidence/prometheus/host.hpp"

#include <spdlog/spdlog.h>

#include "base/quantile.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "evidence/prometheus/kernels.hpp"
#include "evidence/prometheus/queries.hpp"
#include "evidence/prometheus/selector.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_instances_shown = 5;
constexpr base::Seconds target_check_step = std::chrono::hours{6};
constexpr auto cpu_metric = "node_cpu_seconds_total";

// The selector's one instance. Nothing if it has none.
std::optional<std::string> one_instance(PrometheusApi& api, std::string_view metric, const std::string& selector,
                                        const model::Span& span, std::string_view flag) {
  const auto series = fmt::format("{{__name__=~\"{}\",{}}}", metric, selector);
  auto instances = api.label_values("instance", series, span);
  // Backfilled series may have no such label, which in PromQL is the same as an empty one.
  if (instances.empty())
    return api.label_values("__name__", series, span).empty() ? std::nullopt : std::optional<std::string>{""};
  if (const auto count = instances.size(); count > 1) {
    instances.resize(std::min(count, most_instances_shown));
    throw std::runtime_error{fmt::format("{} instances match, among them {}; choose one with {} 'instance=\"{}\"'",
                                         count, base::join(instances, ", "), flag, instances.front())};
  }
  return instances.front();
}

// Under remote write, every host may be "localhost" and differ in another label.
void require_one_target(PrometheusApi& api, std::string_view metric, const std::string& selector,
                        const model::Span& span, std::string_view flag) {
  const auto query = fmt::format("count(count without (cpu, mode, datid, datname, server) ({{__name__=~\"{}\",{}}}))",
                                 metric, selector);
  for (const auto& [labels, points] : api.range(query, span, target_check_step)) {
    std::vector<double> counts;
    for (const auto& [date, count] : points) counts.push_back(count);
    // After relabelling, the old series and the new overlap for a few minutes.
    if (counts.empty() || base::median(counts) <= 1) continue;
    throw std::runtime_error{
        fmt::format("several targets match {{{}}}; add a label that tells them apart to {}", selector, flag)};
  }
}

}  // namespace

HostSelectors find_host(PrometheusApi& api, const PrometheusOptions& options, const model::Span& span) {
  const auto node = one_instance(api, cpu_metric, options.selector, span, "--prometheus.selector");
  if (!node) throw std::runtime_error{"Prometheus has no node_cpu_seconds_total for this selector and time"};
  HostSelectors host{*node, options.selector + label_is("instance", *node)};
  require_one_target(api, cpu_metric, host.node + R"(mode="idle",)", span, "--prometheus.selector");
  host.load = options.load;
  if (host.load) return host;

  // Another host's transactions would be no measure of this one's load, so only the user may choose those.
  const auto selector = options.postgres_selector.value_or(same_host_as(*node));
  const auto postgres = one_instance(api, commits_metric, selector, span, "--prometheus.postgres-selector");
  if (postgres) {
    host.postgres = selector + label_is("instance", *postgres);
    require_one_target(api, commits_metric, *host.postgres, span, "--prometheus.postgres-selector");
    spdlog::info("reading {} and, for TPS, {}", base::to_printable(*node), base::to_printable(*postgres));
  } else if (options.postgres_selector) {
    throw std::runtime_error{"Prometheus has no pg_stat_database_xact_commit for --prometheus.postgres-selector"};
  } else {
    spdlog::warn(
        "{} has no postgres_exporter under the same host name; --prometheus.postgres-selector names one, and "
        "--prometheus.load any other series",
        base::to_printable(*node));
  }
  return host;
}

model::History kernels_of(PrometheusApi& api, const HostSelectors& host, const model::Span& span) {
  auto found = find_kernels(api, node_levels, host.node, span);
  if (found.empty()) return {};
  if (found.begin()->second.empty())
    throw std::runtime_error{"the kernel changes more than 1,000 times; is this more than one host?"};
  return std::move(found.begin()->second);
}

}  // namespace evidence
