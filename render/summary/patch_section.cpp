#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/summary/sections.hpp"
#include "render/words/confounders.hpp"
#include "render/words/patch.hpp"
#include "render/words/verdict.hpp"

namespace render {

std::string why_no_history(const model::Snapshot& snapshot) {
  if (snapshot.is_history_off) return "`--no-history` has switched the history off";
  const bool has_one = snapshot.history_summary && snapshot.history_summary->since;
  return snapshot.history && !has_one ? "the history cannot be read" : "";
}

Section patch_section(const model::Snapshot& snapshot) {
  Section section{"The last patch"};
  if (const auto cause = why_no_history(snapshot); !cause.empty())
    section.rows.push_back({"Patched", "That is not known, because " + cause + "."});
  if (!snapshot.history_summary || !snapshot.history_summary->since) return section;
  const auto& summary = *snapshot.history_summary;
  if (!summary.last_patch) {
    section.rows.push_back({"Patched", "No patch has been seen since the history began, at " +
                                           formats::date_text(summary.recorded_since) + " UTC."});
    return section;
  }

  const auto& report = *summary.last_patch;
  const auto& patch = report.comparison;
  if (is_simulated(report)) section.intro = simulated_sentence;
  section.rows.push_back({"Patched", formats::date_text(patch.windows.patched_at) + " UTC"});
  section.rows.push_back({"Verdict", verdict_text(patch.verdict), outcome_sentence(report), tone_of(patch.verdict)});
  section.rows.push_back({"What changed", base::join(report.changes, "; ")});
  section.rows.push_back({"The evidence", base::join(evidence_sentences(patch), " ")});
  for (const auto& sentence : confounder_sentences(patch)) section.rows.push_back({"Bear in mind", sentence});
  return section;
}

}  // namespace render
