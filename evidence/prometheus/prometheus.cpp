#include "evidence/prometheus/prometheus.hpp"

#include "base/text.hpp"
#include "evidence/prometheus/causes.hpp"
#include "evidence/prometheus/hardware.hpp"
#include "evidence/prometheus/host_series.hpp"
#include "evidence/prometheus/kernels.hpp"
#include "evidence/prometheus/loads.hpp"
#include "evidence/prometheus/selector.hpp"

namespace evidence {
namespace {

class PrometheusSource : public Source {
 public:
  PrometheusSource(const PrometheusOptions& options, const Question& question, PrometheusApi::Get get)
      : options_{options}, question_{question}, get_{std::move(get)}, api_{get_, *question.observer} {}

  std::vector<Host> hosts() override {
    targets_.emplace(api_, options_.selector, question_);
    loads_.emplace(api_, *targets_, options_, question_.is_of_fleet);
    return targets_->hosts();
  }

  [[nodiscard]] std::size_t batch_size() const override { return PrometheusTargets::hosts_per_query; }

  void read_kernels(std::span<Host* const> batch) override {
    read_patch_levels(api_, *targets_, batch, question_);
    for (auto* host : batch)
      host->why_no_patch = fmt::format("{} shows no change of kernel", targets_->exporter().level);
  }

  void read_series(std::span<Host* const> batch, const Wanted& wanted) override {
    const Sampling sampling{api_, wanted, targets_->scrape_interval()};
    read_host_series(api_, *targets_, sampling, batch);
    for (auto* host : batch) {
      if (host->series.empty())
        host->problem = fmt::format("Prometheus has no {} around the patch", targets_->exporter().cpu_seconds);
    }
    loads_->read(sampling, batch);
    if (question_.is_of_fleet) read_hardware(api_, *targets_, wanted.whole(), batch);
  }

  void read_causes(std::span<Host* const> batch) override {
    // A warning about these queries must not become a gap of the whole source, so they go through an API of their own.
    PrometheusApi api{get_, *question_.observer};
    read_published_causes(api, *targets_, batch, question_.settings.bin());
    if (const auto gaps = api.gaps(); !gaps.empty()) throw std::runtime_error{gaps.front()};
  }

  [[nodiscard]] std::vector<std::string> gaps() const override { return api_.gaps(); }

  [[nodiscard]] std::string load_flag() const override {
    if (options_.load) return "--prometheus.load";
    return options_.postgres_selector ? "--prometheus.postgres-selector" : "";
  }

  [[nodiscard]] std::string how_to_choose(const Host& host) const override {
    std::string matchers;
    for (const auto& [label, value] : host.telling) matchers += label_is(label, value);
    return fmt::format("--prometheus.selector '{}'", base::trim(matchers, ","));
  }

  [[nodiscard]] std::string how_to_name_load() const override {
    return "No usual exporter counts work under this host name. If a series does, name it with `--prometheus.load`.";
  }

  [[nodiscard]] std::string how_to_settle(const Unclear& question) const override {
    return question.about == Unclear::About::counter ? "if it is one, put rate() around it in --prometheus.load" : "";
  }

 private:
  const PrometheusOptions& options_;
  const Question& question_;
  PrometheusApi::Get get_;
  PrometheusApi api_;
  std::optional<PrometheusTargets> targets_;
  std::optional<LoadReader> loads_;
};

}  // namespace

std::unique_ptr<Source> prometheus_source(const PrometheusOptions& options, const Question& question,
                                          PrometheusApi::Get get) {
  if (!get) get = std::bind_front(&PrometheusClient::get, std::make_shared<PrometheusClient>(options));
  return std::make_unique<PrometheusSource>(options, question, std::move(get));
}

}  // namespace evidence
