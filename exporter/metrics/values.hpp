#pragma once

#include "exporter/metrics/table.hpp"

// The functions that pick the metric table's values out of a snapshot. Each gives nothing for what is not known.

namespace exporter::values {

using Pick = std::function<Samples(const model::Snapshot&)>;

// A flow is published twice: as a counter, and as a gauge of its rate.
struct LabelledFlow {
  model::Flow flow;
  std::vector<std::string> labels;
};
using Flows = std::vector<LabelledFlow>;
using PickFlows = Flows (*)(const model::Snapshot&);
Pick totals(PickFlows pick);
Pick rates(PickFlows pick);

Samples vulnerabilities(const model::Snapshot& snapshot);
Samples mechanisms(const model::Snapshot& snapshot);
Samples other_mechanisms(const model::Snapshot& snapshot);
Samples cpu_features(const model::Snapshot& snapshot);
Samples cpu_identity(const model::Snapshot& snapshot);
Samples kernel_release(const model::Snapshot& snapshot);
Samples boot_flags(const model::Snapshot& snapshot);

Pick each_probe(std::optional<double> (*value)(const model::ProbeTimings&));
Pick fastest_core(std::optional<double> (*value)(const model::Timing&));
Pick each_core_type(base::Seconds model::Timing::*cost);
Pick floor(double model::Estimate::*part);
Pick probe_overhead(double model::Estimate::*part);
Samples probe_basis(const model::Snapshot& snapshot);
Samples probe_age(const model::Snapshot& snapshot);

Flows cpu_seconds(const model::Snapshot& snapshot);
Samples cpu_shares(const model::Snapshot& snapshot);
Flows events(const model::Snapshot& snapshot);
Flows disk_operations(const model::Snapshot& snapshot);
Flows disk_seconds(const model::Snapshot& snapshot);
Samples disk_latency(const model::Snapshot& snapshot);

Pick each_collector(std::optional<double> (*value)(const model::CollectorStatus&));
Samples reloads(const model::Snapshot& snapshot);

template <typename Texts>
Samples one_each(const Texts& texts) {
  Samples samples;
  for (const auto& text : texts) samples.push_back({1, {text}});
  return samples;
}

// One unlabelled value from a part of the snapshot that may be missing.
template <typename CostPart, typename Value>
Pick one(std::optional<CostPart> model::Snapshot::*part, Value value) {
  return [part, value](const model::Snapshot& snapshot) {
    return snapshot.*part ? Samples{{std::optional<double>{std::invoke(value, *(snapshot.*part))}}} : Samples{};
  };
}

}  // namespace exporter::values
