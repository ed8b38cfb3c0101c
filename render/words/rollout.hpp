#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/document.hpp"

// A rollout in words.

namespace render {

Tone tone_of(model::Decision decision);

// "The rollout that began on 2026-01-09 01:00 UTC: hold"
std::string rollout_headline(const model::Rollout& rollout);
// Which hosts and dates it rests on.
std::string origin_sentences(const model::Rollout& rollout);
// What the patch costs, and whether it is at fault.
std::string answer_sentences(const model::Rollout& rollout);
// What to do, and why.
std::string decision_sentences(const model::Rollout& rollout);
std::vector<std::string> finding_sentences(const model::Rollout& rollout);
// What could make the figures wrong.
std::vector<std::string> caveat_sentences(const model::Rollout& rollout);
// Why the host has no figure, as a clause. It must have an omission.
std::string omission_text(const model::HostOutcome& host);

}  // namespace render
