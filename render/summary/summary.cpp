#include "render/summary/summary.hpp"

#include <fmt/format.h>

#include "base/utf8.hpp"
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

Summary tidied(Summary summary) {
  std::erase_if(summary, [](const Section& section) { return section.rows.empty(); });
  for (auto& section : summary) {
    section.title = base::to_printable(section.title);
    for (auto& row : section.rows) {
      for (auto* text : {&row.label, &row.value, &row.note}) *text = base::to_printable(*text);
    }
  }
  return summary;
}

Summary summarise(const model::Snapshot& snapshot) {
  auto summary = with_work_sections(
      {headlines_section(snapshot), advice_section(snapshot), host_section(snapshot), mitigations_section(snapshot),
       overhead_section(snapshot), patch_section(snapshot), probes_section(snapshot), load_section(snapshot)},
      snapshot);
  summary.push_back(failures_section(snapshot));
  return tidied(std::move(summary));
}

Summary summarise(const model::Snapshot& snapshot, const Run& run) {
  auto cost = overhead_section(snapshot);
  cost.title =
      run.whole_host ? "What the mitigations cost this host meanwhile" : "What the mitigations cost this command";
  auto time = "The command ran for " + duration_text(run.wall.count());
  if (run.cpu) {
    time +=
        fmt::format(", and {}used {} of CPU time", run.whole_host ? "the host " : "", duration_text(run.cpu->count()));
  }
  cost.rows.insert(cost.rows.begin(), {"Time", time + "."});
  return tidied({cost, advice_section(snapshot), failures_section(snapshot)});
}

}  // namespace render
