#pragma once

#include "model/forecast/boot.hpp"

namespace model {

// Why the rules cannot vouch for one of the kernel's lines.
enum class Unexplained { no_rule, unknown_words, other_rules, flag_without_rule };

// The ways in which the host can have come by its present lines.
struct PresentBoots {
  std::vector<Booted> boots;
  std::map<std::string, Unexplained> unexplained;  // by file
};

// Follows the present flags with each value of the facts that are not known, and keeps the boots that give the lines
// which the kernel shows. Throws base::Unavailable if thousands remain.
PresentBoots present_boots_of(const BootHost& host);

}  // namespace model
