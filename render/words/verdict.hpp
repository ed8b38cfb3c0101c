#pragma once

#include "model/comparison/report.hpp"
#include "render/document/document.hpp"

// The answer of a report, before any of its evidence.

namespace render {

Tone tone_of(model::Verdict verdict);

// Its name, and for "unchanged" how little that rules out.
std::string verdict_text(model::Verdict verdict);

// The signal whose figure gave the verdict, or null.
const model::Signal* deciding_signal(const model::Comparison& comparison);

// Whether the data show a patch, and not only a date that the user gave.
bool has_seen_patch(const model::Report& report);

// Made-up histories, such as the demo's, say so in the name of their old kernel: "6.1.0-simulated".
bool is_simulated(const model::Report& report);
inline constexpr auto simulated_sentence = "This patch and the weeks around it are simulated. None of it happened.";

// "The patch of 2026-01-09 01:00 UTC on db1: regression (provisional)"
std::string headline(const model::Report& report);
// "The same work takes 14% more CPU time than before (+9.5% to +19%)." It leads with all CPU time.
std::string outcome_sentence(const model::Report& report);
// That, and whether the patch is at fault.
std::string answer_sentences(const model::Report& report);
// Whose data these are, and how recent.
std::string origin_sentence(const model::Report& report);

}  // namespace render
