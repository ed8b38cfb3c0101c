#include "exporter/commands/forecast.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <iostream>

#include "base/attempt.hpp"
#include "exporter/commands/colour.hpp"
#include "exporter/commands/destination.hpp"
#include "exporter/commands/watching.hpp"
#include "exporter/files/host_file.hpp"
#include "exporter/history/folder.hpp"
#include "exporter/history/store.hpp"
#include "exporter/json/forecast.hpp"
#include "exporter/sampler.hpp"
#include "model/forecast/usual_reboots.hpp"
#include "render/forecast/forecast.hpp"
#include "render/terminal/terminal.hpp"
#include "render/words/explanation.hpp"

namespace exporter {
namespace {

// So that a mistyped flag is refused before a long command has run.
void require_known_flags(const Settings& settings, const model::Snapshot* other_host) {
  if (!settings.boot_flags) return;
  try {
    std::ignore = model::reboot_rules_of(other_host != nullptr ? *other_host : state_of_host(settings))
                      .with(*settings.boot_flags);
  } catch (const base::ParseError& error) {
    throw base::ParseError{std::string{"--boot-flags: "} + error.what()};
  }
}

std::optional<model::Demand> recorded_workload(const Settings& settings, const model::Snapshot& snapshot) {
  std::optional<model::Demand> recorded;
  const auto outcome = base::attempt([&] {
    recorded = Store{folder_to_look_in(settings.storage), Store::Access::read}.read_recent_workload(
        defences_key(snapshot), std::chrono::system_clock::now());
  });
  if (outcome.health == base::Health::failed)
    spdlog::warn("the last day's work cannot be read, so the forecast is for the last seconds: {}", outcome.cause);
  return recorded;
}

}  // namespace

int forecast(Settings settings) {
  const auto other_host =
      settings.other_host ? std::optional{read_host(*settings.other_host, HostUse::forecast)} : std::nullopt;
  model::ForecastRequest request{.flags = settings.boot_flags, .other_host = other_host ? &*other_host : nullptr};
  require_known_flags(settings, request.other_host);
  settings.collection.targets.clear();
  settings.tracking.overhead_window = base::Seconds{std::numeric_limits<double>::infinity()};

  Destination destination{settings.output, std::cout};
  const bool has_command = !settings.command_line.empty();
  if (!has_command) destination.open();
  const auto [snapshot, run] = has_command ? watch_command(settings, [&] { destination.open(); })
                                           : std::pair{watch_host(settings), render::Run{}};
  if (!has_command && !settings.has_own_duration) request.recorded = recorded_workload(settings, snapshot);
  const auto result = model::forecast_of(snapshot, request);

  const bool colour = !settings.output && wants_colour(STDOUT_FILENO);
  destination.write(settings.format == Format::json ? to_json(result)
                                                    : render::to_terminal(render::forecast_document(result), colour));
  if (settings.explains && settings.format == Format::text)
    destination.write('\n' + render::to_terminal(render::explanation_of(snapshot), colour));
  return run.exit_status;
}

}  // namespace exporter
