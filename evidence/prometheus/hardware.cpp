#include "evidence/prometheus/hardware.hpp"

namespace evidence {

void read_hardware(PrometheusApi& api, const PrometheusTargets& targets, const model::Span& span,
                   std::span<Host* const> batch) {
  constexpr double steps = 16;
  const base::Seconds step = std::chrono::ceil<std::chrono::seconds>(span.length() / steps);
  const auto label_each = [&](const std::string& name, const std::string& query, const auto& text_of) {
    const auto matrix = api.range(query, {span.from + step, span.to + step}, step);
    const auto owners = targets.owners_of(matrix, batch);
    std::map<Host*, base::Date> newest;
    for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
      auto* const host = *owner++;
      if (host == nullptr || points.back().first < newest[host]) continue;
      newest[host] = points.back().first;
      if (auto text = text_of(labels, points.back().second); !text.empty()) host->labels[name] = std::move(text);
    }
  };
  const auto last = [&](std::string_view metric, std::string_view matchers) {
    return fmt::format("last_over_time({}{{{}{}}}[{:.0f}s])", metric, targets.own_series(batch), matchers,
                       step.count());
  };

  const auto& exporter = targets.exporter();
  label_each(
      "cpus",
      exporter.cpu_count.empty()
          ? fmt::format("count by ({}) ({})", targets.host_labels(), last(exporter.cpu_seconds, R"(mode="idle")"))
          : fmt::format("max by ({}) ({})", targets.host_labels(), last(exporter.cpu_count, "")),
      [](const Labels& /*labels*/, double count) { return fmt::format("{:g}", count); });
  if (exporter.cpu_info.empty()) return;
  label_each("cpu_model",
             fmt::format("max by ({},model_name) ({})", targets.host_labels(), last(exporter.cpu_info, R"(cpu="0")")),
             [](const Labels& labels, double /*value*/) { return label_in(labels, "model_name"); });
}

}  // namespace evidence
