#include "render/summary/summary.hpp"

#include <fmt/format.h>

#include "render/forecast/forecast.hpp"
#include "render/summary/sections.hpp"
#include "render/words/numbers.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

Cards headline_cards(const model::Snapshot& snapshot) {
  Cards cards;
  if (const auto row = cost_headline(snapshot)) cards.push_back({*row, overhead_section(snapshot).title});
  if (const auto row = patch_headline(snapshot)) cards.push_back({*row, patch_section(snapshot).title});
  if (const auto row = flaws_headline(snapshot)) {
    const auto section = mitigations_section(snapshot);
    cards.push_back({*row, section.rows.empty() ? "" : section.title});
  }
  return cards;
}

Passages boot_flag_passages(const model::Forecast& forecast) {
  auto passages = forecast.options.empty()
                      ? Passages{{.blocks = {Paragraph{why_no_options_text(forecast), Paragraph::Role::note}}}}
                      : forecast_document(forecast).passages;
  passages.front().title = "With other boot flags";
  return passages;
}

}  // namespace

Document summarise(const model::Snapshot& snapshot) {
  return {
      .passages = {{.blocks = {headlines_section(snapshot), advice_section(snapshot), host_section(snapshot),
                               mitigations_section(snapshot), overhead_section(snapshot), kernel_time_section(snapshot),
                               patch_section(snapshot), probes_section(snapshot), load_section(snapshot)}},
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
  return {.passages = {
              {.blocks = {cost, kernel_time_section(snapshot), advice_section(snapshot), failures_section(snapshot)}}}};
}

Status status_of(const model::Snapshot& snapshot) {
  const auto report = snapshot.history_summary ? snapshot.history_summary->last_patch : nullptr;
  const auto* simulation =
      report && is_simulated(*report)
          ? "The last patch and the weeks around it are simulated. Everything else is live, from this host."
          : "";
  auto patch = patch_section(snapshot);
  if (report) patch.rows.resize(2);  // the date and the verdict; the evidence has the rest
  const auto mitigations = mitigations_section(snapshot);

  Status status{.above = {{.blocks = {Paragraph{simulation, Paragraph::Role::notice}, headline_cards(snapshot)}},
                          {.blocks = {advice_section(snapshot)}, .look = Passage::Look::box},
                          {.blocks = {failures_section(snapshot), overhead_section(snapshot),
                                      kernel_time_section(snapshot), drift_section(snapshot), patch}}},
                .below = {{.blocks = {mitigations}}}};
  if (!mitigations.rows.empty())
    std::ranges::move(boot_flag_passages(model::forecast_of(snapshot)), std::back_inserter(status.below));
  status.below.push_back({.blocks = {host_section(snapshot), probes_section(snapshot), load_section(snapshot)}});
  status.below.push_back({.blocks = work_sections(snapshot)});
  return status;
}

}  // namespace render
