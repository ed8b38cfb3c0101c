#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "exporter/render/summary/sections.hpp"
#include "exporter/render/words/advice.hpp"
#include "exporter/render/words/next_step.hpp"
#include "exporter/render/words/terms.hpp"
#include "exporter/render/words/verdict.hpp"
#include "model/forecast/forecast.hpp"

namespace exporter {
namespace {

void add_repairs(Section& section, const model::Snapshot& snapshot) {
  std::vector<std::string> broken;
  std::ranges::transform(failures_section(snapshot).rows, std::back_inserter(broken), &Row::label);
  if (broken.empty()) return;
  section.rows.push_back({"Mend what failed", fmt::format("\"Not working\", below, says what is wrong with the {}.",
                                                          base::join(broken, ", the "))});
}

void add_open_flaws(Section& section, const model::Snapshot& snapshot) {
  if (!snapshot.vulnerabilities) return;
  std::vector<std::string> open;
  for (const auto& [name, flaw] : *snapshot.vulnerabilities) {
    if (flaw.state == model::State::vulnerable || flaw.state == model::State::partial) open.push_back(name);
  }
  if (open.empty()) return;
  section.rows.push_back(
      {"Check the protection",
       fmt::format("The kernel does not fully protect against {}. If that is not on purpose, look at the boot flags, "
                   "and update the kernel and the microcode.",
                   base::join(open, ", "))});
}

void add_boot_flags(Section& section, const model::Snapshot& snapshot) {
  if (model::exposed_by_present_flags(snapshot).exposure.openings.empty()) return;
  section.rows.push_back(
      {"Check the boot flags",
       "They give up some of the kernel's default protection; \"Host\", below, says which. If that is "
       "not on purpose, mitigation_exporter forecast --boot-flags defaults says what it would cost to "
       "have it back."});
}

void add_patch_step(Section& section, const model::Snapshot& snapshot) {
  const auto report = snapshot.history_summary ? snapshot.history_summary->last_patch : nullptr;
  if (!report) return;
  const auto verdict = report->comparison.verdict;
  if (verdict != model::Verdict::regression && verdict != model::Verdict::inconclusive) return;
  section.rows.push_back({is_simulated(*report) ? "The simulated patch" : "The last patch", next_step_after(*report)});
}

}  // namespace

Section advice_section(const model::Snapshot& snapshot) {
  Section section{"What to do"};
  add_repairs(section, snapshot);
  add_open_flaws(section, snapshot);
  add_boot_flags(section, snapshot);
  add_patch_step(section, snapshot);
  for (const auto& advice : snapshot.advice)
    section.rows.push_back({std::string{topic_title(advice.topic)}, advice_text(advice)});
  if (!section.rows.empty()) return section;
  section.rows.push_back({"Nothing", "Nothing was found that needs changing."});
  if (snapshot.workload.typical) section.rows.back().value += " Look again when the host is doing its usual work.";
  return section;
}

}  // namespace exporter
