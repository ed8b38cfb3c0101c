#pragma once

#include <functional>

#include "exporter/settings.hpp"
#include "render/summary/run.hpp"

// How the commands that look once get their snapshot.
namespace exporter {

// For `settings.duration`.
model::Snapshot watch_host(Settings settings);

// Runs `settings.command_line` to its end. `prepare` is called as the invoking user, before the command starts.
std::pair<model::Snapshot, render::Run> watch_command(Settings settings, const std::function<void()>& prepare);

}  // namespace exporter
