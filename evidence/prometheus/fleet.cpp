#include "evidence/prometheus/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/quantile.hpp"
#include "evidence/host_name.hpp"
#include "evidence/prometheus/fleet_costs.hpp"
#include "evidence/prometheus/selector.hpp"

namespace evidence {
namespace {

constexpr std::chrono::days searched_for{120};
constexpr base::Seconds census_step = std::chrono::hours{6};
// With 64 CPUs each, so many stay under Prometheus's limit on a query's samples.
constexpr std::size_t hosts_per_query = 20;

// Ours count a guest's time apart from user time, and node_exporter's within it.
constexpr std::array known_series{
    FleetSeries{"node_cpu_seconds_total", "user|nice|system|irq|softirq", node_levels},
    FleetSeries{"mitigation_cpu_seconds_total",
                "user|nice|system|irq|softirq|guest|guest_nice",
                {"mitigation_epoch_info", {{{"kernel", model::fact::kernel}, {"microcode", model::fact::microcode}}}},
                true}};

using Batch = std::map<std::string, model::FleetHost*>;  // by instance

// For each host's name, its instance. The port is part of the name only where it tells two hosts apart.
std::map<std::string, std::string> names_for(const std::vector<std::string>& instances) {
  std::map<std::string_view, int> namesakes;
  for (const auto& instance : instances) ++namesakes[without_port(instance)];
  std::map<std::string, std::string> names;
  for (const auto& instance : instances)
    names.emplace(namesakes[without_port(instance)] > 1 ? instance : without_port(instance), instance);
  return names;
}

template <typename Visit>
void each_batch(model::Fleet& fleet, const std::map<std::string, std::string>& instances, const std::string& selector,
                const Visit& visit) {
  Batch batch;
  for (auto& host : fleet.hosts) {
    if (!host.problem) batch[instances.at(host.name)] = &host;
    if (batch.empty() || (batch.size() < hosts_per_query && &host != &fleet.hosts.back())) continue;
    std::vector<std::string> wanted;
    for (const auto& [instance, member] : batch) wanted.push_back(instance);
    visit(selector + label_is_any_of("instance", wanted), std::exchange(batch, {}));
  }
}

// Finds each host's newest value of the label, and the instances that stand for several targets.
void take_census(PrometheusApi& api, const std::string& series, const std::optional<std::string>& label,
                 const model::Span& span, const Batch& batch) {
  const auto query = fmt::format("count by (instance, {}) (count_over_time({}[{:.0f}s]))", label.value_or(""), series,
                                 census_step.count());
  std::map<std::string, std::map<base::Date, double>> targets;
  for (const auto& [labels, points] : api.range(query, {span.from, span.to + census_step}, census_step)) {
    const auto host = batch.find(label_in(labels, "instance"));
    if (host == batch.end() || points.empty()) continue;
    auto& counts = targets[host->first];
    if (label && (counts.empty() || points.rbegin()->first > counts.rbegin()->first))
      host->second->group = label_in(labels, *label);
    for (const auto& [date, count] : points) counts[date] += count;
  }
  for (const auto& [instance, by_date] : targets) {
    std::vector<double> counts;
    for (const auto& [date, count] : by_date) counts.push_back(count);
    // At a patch, the old series and the new overlap for a step.
    if (base::middle_of(counts) > 1)
      batch.at(instance)->problem = "several targets have this instance; choose among them with --prometheus.selector";
  }
}

}  // namespace

model::Fleet fleet_from_prometheus(const PrometheusOptions& options, std::optional<base::Date> begun,
                                   const model::CompareSettings& settings) {
  PrometheusClient client{options};
  PrometheusApi api{std::bind_front(&PrometheusClient::get, &client)};
  const base::Date now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const model::Span searched =
      begun ? model::Span{*begun - searched_for / 2, *begun + searched_for / 2} : model::Span{now - searched_for, now};

  std::vector<std::string> found;
  const auto* const series = std::ranges::find_if(known_series, [&](const FleetSeries& one) {
    found = api.label_values("instance", fmt::format(R"({}{{{}mode="idle"}})", one.cpu, options.selector), searched);
    return !found.empty();
  });
  if (found.empty()) {
    throw std::runtime_error{
        fmt::format("Prometheus has no node_cpu_seconds_total or mitigation_cpu_seconds_total for this selector {}",
                    begun ? "around --patched-at" : "in the last 120 days; for an older rollout, give --patched-at")};
  }
  if (found.size() > model::Fleet::most_hosts) throw std::runtime_error{too_many_hosts().what()};

  model::Fleet fleet;
  const auto instances = names_for(found);
  for (const auto& [name, instance] : instances) fleet.hosts.push_back({name});
  each_batch(fleet, instances, options.selector, [&](const std::string& selector, const Batch& batch) {
    take_census(api, fmt::format("{}{{{}}}", series->levels.metric, selector), options.group_label, searched, batch);
    auto kernels = find_kernels(api, series->levels, selector, searched);
    for (const auto& [instance, host] : batch) host->epochs = std::move(kernels[instance]);
  });
  const auto span = fleet.find_rollout(begun, settings);
  require_usable_host(fleet);
  if (options.group_label && std::ranges::all_of(fleet.hosts, &std::string::empty, &model::FleetHost::group)) {
    throw std::runtime_error{
        fmt::format("no {} has the label {}, which --group-by names", series->levels.metric, *options.group_label)};
  }
  if (!span) return fleet;

  CostReader costs{api, options, *series, *span, settings, fleet.hosts.size()};
  each_batch(fleet, instances, options.selector, std::bind_front(&CostReader::read, &costs));
  fleet.input = costs.input();
  return fleet;
}

}  // namespace evidence
