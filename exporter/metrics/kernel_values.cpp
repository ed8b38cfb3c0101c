#include "exporter/metrics/kernel_values.hpp"

#include "model/kernel_time/areas.hpp"

namespace exporter::values {
namespace {

constexpr std::size_t most_published_causes = 3;

// By the label `since`, and only where they are known.
std::map<std::string, const model::Causes*> known_causes(const model::Snapshot& snapshot) {
  std::map<std::string, const model::Causes*> all;
  if (!snapshot.history_summary) return all;
  const auto& summary = *snapshot.history_summary;
  if (summary.last_patch && summary.last_patch->causes) all["patch"] = &*summary.last_patch->causes;
  if (summary.drift) all["drift"] = summary.drift.get();
  std::erase_if(all, [](const auto& one) { return one.second->why_unknown.has_value(); });
  return all;
}

std::vector<std::string> cause_labels(const std::string& since, const model::KernelCause& cause) {
  const auto site = cause.site.value_or(model::Site{});
  const auto function = cause.functions.empty() ? "" : cause.functions.front().name;
  std::string is_mitigation = "unknown";
  if (cause.is_mitigation) is_mitigation = *cause.is_mitigation ? "true" : "false";
  return {since,      cause.area,   std::string{model::FunctionName{function}.symbol},
          site.entry, site.service, is_mitigation};
}

}  // namespace

Samples kernel_entries(const model::Snapshot& snapshot) {
  Samples samples;
  if (!snapshot.kernel_time) return samples;
  for (const auto& entry : snapshot.kernel_time->entries) samples.push_back({entry.ratio, {entry.entry}});
  return samples;
}

Pick kernel_entry_overhead(double model::Estimate::*end) {
  return [end](const model::Snapshot& snapshot) {
    Samples samples;
    if (!snapshot.kernel_time) return samples;
    for (const auto& entry : snapshot.kernel_time->entries) {
      if (const auto part = snapshot.kernel_time->mitigations_in(entry, snapshot.workload.overhead))
        samples.push_back({*part.*end, {entry.entry}});
    }
    return samples;
  };
}

Pick kernel_shares(model::NamedShares model::KernelBreakdown::*list) {
  return [list](const model::Snapshot& snapshot) {
    Samples samples;
    if (!snapshot.kernel_time) return samples;
    for (const auto& [name, ratio] : *snapshot.kernel_time.*list) samples.push_back({ratio, {name}});
    return samples;
  };
}

Samples kernel_functions(const model::Snapshot& snapshot) {
  auto samples = kernel_shares(&model::KernelBreakdown::functions)(snapshot);
  for (auto& sample : samples) sample.labels.emplace_back(base::name_of(model::area_of(sample.labels.front())));
  return samples;
}

Pick causes(double model::Change::*end) {
  return [end](const model::Snapshot& snapshot) {
    Samples samples;
    for (const auto& [since, found] : known_causes(snapshot)) {
      for (std::size_t rank = 0; rank < std::min(found->dearer.size(), most_published_causes); ++rank)
        samples.push_back({found->dearer[rank].size.*end, cause_labels(since, found->dearer[rank])});
    }
    return samples;
  };
}

Samples cause_counts(const model::Snapshot& snapshot) {
  Samples samples;
  for (const auto& [since, found] : known_causes(snapshot))
    samples.push_back({static_cast<double>(found->dearer.size()), {since}});
  return samples;
}

}  // namespace exporter::values
