#include "render/summary/summary.hpp"

#include <fmt/format.h>

#include "render/summary/sections.hpp"
#include "render/words/numbers.hpp"

namespace render {

Section failures_section(const model::Snapshot& snapshot) {
  Section section{"Not working"};
  for (const auto& [name, status] : snapshot.collectors) {
    if (status.outcome.health == base::Health::failed) {
      section.rows.push_back({name + " collector", "failed", status.outcome.cause, Tone::bad});
    }
  }
  if (snapshot.profile && snapshot.profile->outcome.health == base::Health::failed) {
    section.rows.push_back({"profiler", "failed", snapshot.profile->outcome.cause, Tone::bad});
  }
  if (snapshot.history && snapshot.history->health != base::Health::up) {
    section.rows.push_back({"history", "failed", snapshot.history->cause, Tone::bad});
  }
  for (const auto& [config, outcome] : snapshot.reloads) {
    if (outcome.health == base::Health::up) continue;
    section.rows.push_back(
        {fmt::format("{} settings", base::name_of(config)), "not reloaded", outcome.cause, Tone::bad});
  }
  return section;
}

Document summarise(const model::Snapshot& snapshot) {
  return {.passages = {{.blocks = {headlines_section(snapshot), advice_section(snapshot), host_section(snapshot),
                                   mitigations_section(snapshot), overhead_section(snapshot), patch_section(snapshot),
                                   probes_section(snapshot), load_section(snapshot)}},
                       {.blocks = work_sections(snapshot)},
                       {.blocks = {failures_section(snapshot)}}}};
}

Document summarise(const model::Snapshot& snapshot, const Run& run) {
  auto cost = overhead_section(snapshot);
  cost.title =
      run.whole_host ? "What the mitigations cost this host meanwhile" : "What the mitigations cost this command";
  auto time = "The command ran for " + duration_text(run.wall.count());
  if (run.cpu) {
    time +=
        fmt::format(", and {}used {} of CPU time", run.whole_host ? "the host " : "", duration_text(run.cpu->count()));
  }
  cost.rows.insert(cost.rows.begin(), {"Time", time + "."});
  return {.passages = {{.blocks = {cost, advice_section(snapshot), failures_section(snapshot)}}}};
}

}  // namespace render
