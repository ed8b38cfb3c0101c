#pragma once

#include "model/rollout/rollout.hpp"
#include "render/document/document.hpp"

// A rollout's answer and its evidence, in words.

namespace render {

Tone tone_of(model::gate::Decision decision);

// An answer leads with the group that is held, where there is one. Otherwise the name is empty.
struct LeadingOutcome {
  std::string group;
  const model::gate::Outcome& outcome;
};
LeadingOutcome leading_outcome(const model::gate::Rollout& rollout);
// An interval may be so wide that its middle would only mislead.
bool is_telling(const model::Change& change);

// "Kernel 6.1.0-59 for the 24 hosts with job=db: hold"
std::string rollout_headline(const model::gate::Rollout& rollout);
// Says which hosts and dates it rests on.
std::string origin_sentences(const model::gate::Rollout& rollout);
// Says what the patch costs, and which hosts suffer.
std::string answer_sentences(const model::gate::Rollout& rollout);
std::vector<std::string> finding_sentences(const model::gate::Rollout& rollout);
// Says what could make the figures wrong.
std::vector<std::string> caveat_sentences(const model::gate::Rollout& rollout);
// Says what befell the host, as a clause. It must have an omission.
std::string omission_text(const model::gate::HostOutcome& host);
// "cpus=8 and role=db"
std::string labels_text(const model::gate::HostLabels& labels);

}  // namespace render
