#include "exporter/commands/serve.hpp"

#include <spdlog/spdlog.h>

#include <functional>
#include <iterator>

#include "base/attempt.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/history/recorder.hpp"
#include "exporter/json/snapshot.hpp"
#include "exporter/metrics/exposition.hpp"
#include "exporter/sampler.hpp"
#include "exporter/version.hpp"
#include "exporter/web/server.hpp"
#include "os/core_dumps.hpp"
#include "os/descriptor_limit.hpp"
#include "os/heap.hpp"
#include "os/host_name.hpp"
#include "os/signals.hpp"
#include "os/systemd_notifier.hpp"
#include "render/html/refresh_script.hpp"
#include "render/html/status_page.hpp"

namespace exporter {
namespace {

// Rates cover about a minute however rarely anyone scrapes. Scrapes 15 s apart make these samples needless.
constexpr base::Seconds longest_unsampled{18};
constexpr base::Seconds wake_every{10};
// For one scrape, the probes and the history.
constexpr std::size_t own_descriptors = 16;
constexpr std::size_t descriptors_per_server = 3;

// All of them or none, so that a half-written file cannot change the basis of the figures.
void reload_references(const Settings& settings, Sampler& sampler) {
  if (settings.reference_files.empty()) return;
  auto outcome = base::attempt([&] {
    std::vector<model::Reference> references;
    std::ranges::transform(settings.reference_files, std::back_inserter(references), read_reference);
    sampler.use_references(std::move(references));
  });
  if (outcome.health != base::Health::up) {
    spdlog::error("--reference.file: {}; the references from before stay in force", outcome.cause);
  }
  sampler.note_reload(model::Config::reference, std::move(outcome));
}

}  // namespace

void serve(Settings settings) {
  os::keep_memory_out_of_core_dumps();  // It holds passwords and the TLS key.
  settings.tracking.is_history_off = !settings.records_history;
  os::share_one_heap();
  const os::DaemonSignals signals;
  const os::SystemdNotifier systemd;
  Sampler sampler{settings, serving_plan, fork_profiler(settings, serving_plan)};
  const BackgroundLog log;
  if (!settings.reference_files.empty()) sampler.note_reload(model::Config::reference, {});
  // After the forks, so that no other process has the key.
  Access access{settings.web_config, std::bind_front(&Sampler::note_reload, &sampler, model::Config::web)};
  std::optional<Recorder> recorder;
  if (settings.records_history) recorder.emplace(settings, sampler);

  render::StatusPage page{os::host_name(), settings.telemetry_path, version()};
  const auto sample = [&] { return sampler.sample(settings.reuse_samples_for); };
  Routes routes;
  routes["/healthz"] = {[] { return Response{"text/plain; charset=utf-8", "ok\n"}; }, true};
  routes["/"] = {[&] {
    return Response{"text/html; charset=utf-8", page.render(*sample(), std::chrono::system_clock::now())};
  }};
  routes[fmt::format("/{}", render::refresh_script_name)] = {[] {
    return Response{"text/javascript; charset=utf-8", std::string{render::refresh_script}};
  }};
  routes["/status.json"] = {[&] { return Response{"application/json", to_status_json(*sample(), os::host_name())}; }};
  // Last, so that it keeps whatever path the user gave it.
  routes[settings.telemetry_path] = {[&] {
    return Response{"text/plain; version=0.0.4; charset=utf-8", to_prometheus(*sample())};
  }};
  const HttpServer server{settings.listen_address, access,
                          settings.paces_connections ? FrontProxy::usual_arrivals : Rate{}, std::move(routes)};
  os::require_spare_descriptors(own_descriptors + descriptors_per_server * settings.collection.targets.size());
  spdlog::info("mitigation_exporter {} is listening on {}", version(), server.url());
  systemd.ready();

  const auto longest_sleep = std::min(wake_every, systemd.alive_every().value_or(wake_every));
  using Request = os::DaemonSignals::Request;
  for (auto request = Request::none; request != Request::stop;) {
    if (request == Request::reload) {
      spdlog::info("reading the web configuration and the reference files again");
      access.reload();
      reload_references(settings, sampler);
    }
    if (recorder && recorder->until_due() <= base::Seconds{}) recorder->record();
    sampler.sample(longest_unsampled);
    systemd.alive();  // after the sample, so that a sampler that is stuck gets us restarted
    request = signals.wait(recorder ? std::clamp(recorder->until_due(), {}, longest_sleep) : longest_sleep);
  }
  systemd.stopping();
  spdlog::info("stopping");
  if (recorder) recorder->finish();
}

}  // namespace exporter
