#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "render/summary/sections.hpp"
#include "render/words/advice.hpp"
#include "render/words/next_step.hpp"
#include "render/words/terms.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

void add_repairs(Section& section, const model::Snapshot& snapshot) {
  std::vector<std::string> broken;
  std::ranges::transform(failures_section(snapshot).rows, std::back_inserter(broken), &Row::label);
  if (broken.empty()) return;
  section.rows.push_back({"Mend what failed", fmt::format("\"Not working\", below, says what is wrong with the {}.",
                                                          base::join(broken, ", the "))});
}

void add_patch_step(Section& section, const model::Snapshot& snapshot) {
  const auto report = snapshot.history_summary ? snapshot.history_summary->last_patch : nullptr;
  if (!report) return;
  const auto verdict = report->comparison.verdict;
  if (verdict != model::Verdict::regression && verdict != model::Verdict::inconclusive) return;
  section.rows.push_back({is_simulated(*report) ? "The simulated patch" : "The last patch", next_step_after(*report)});
}

// Each of these could hide something that needs doing.
std::vector<std::string> blind_spots(const model::Snapshot& snapshot) {
  std::vector<std::string> sentences;
  const auto add = [&](std::string_view what, std::string_view why) {
    if (!why.empty()) sentences.push_back(fmt::format("{}, because {}.", what, why));
  };
  const auto& workload = snapshot.workload;
  add("What the mitigations cost is not known", workload.why_no_overhead);
  if (workload.overhead && !workload.unpriced.empty()) sentences.emplace_back("Part of the cost has no price.");
  if (snapshot.reboots) add("Other boot flags cannot be weighed", snapshot.reboots->why_none);
  add("No patch can be judged", why_no_history(snapshot));
  return sentences;
}

}  // namespace

Section advice_section(const model::Snapshot& snapshot) {
  Section section{"What to do"};
  add_repairs(section, snapshot);
  add_patch_step(section, snapshot);
  for (const auto& advice : snapshot.advice)
    section.rows.push_back({std::string{topic_title(advice.topic)}, advice_text(advice)});
  if (!section.rows.empty()) return section;

  const auto unseen = blind_spots(snapshot);
  section.rows.push_back(unseen.empty() ? Row{"Nothing", "Nothing was found that needs changing."}
                                        : Row{"Not known", "There is no advice, but not everything could be checked. " +
                                                               base::join(unseen, " ")});
  if (snapshot.workload.typical) section.rows.back().value += " Look again when the host is doing its usual work.";
  return section;
}

}  // namespace render
