#pragma once

#include <string>

#include "model/comparison/report.hpp"

// What got dearer in the kernel, in words.

namespace render {

// "The firewall takes 3.1% more of the CPU time (2.6% to 3.6%), mostly in redis-server's sendto. That is not a
// mitigation."
std::string cause_sentences(const model::KernelCause& cause);

// The causes must be absent, or not known.
std::string why_no_causes_sentences(const std::optional<model::Causes>& causes);

// Each is empty where there is no such thing.
std::string suspect_sentence(const model::Causes& causes);
std::string unpriced_change_sentence(const model::Causes& causes);
std::string unexplained_sentence(const model::Report& report);

// The largest cause, unless it is a small part of the change, or an unknown cost of mitigations may outweigh it.
const model::KernelCause* leading_cause(const model::Report& report);

// Whether more system calls for the same work are shown to be most of a regression.
bool is_mostly_more_calls(const model::Report& report);

// What to do about the leading cause. It is empty if there is none, or nothing to suggest.
std::string step_for_cause(const model::Report& report);

}  // namespace render
