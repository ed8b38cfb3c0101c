#include "render/forecast/exposure_words.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

using model::Attack;

// For each flaw, the worst of its ways of attack.
std::map<model::Flaw, model::ProtectionGap> gaps_by_flaw(const model::Openings& openings) {
  const auto gravity = [](const model::ProtectionGap& gap) {
    return std::pair{!gap.is_still_mitigated, gap.is_certain};
  };
  std::map<model::Flaw, model::ProtectionGap> gaps;
  for (const auto& [opening, gap] : openings) {
    auto& worst = gaps.try_emplace(opening.flaw, gap).first->second;
    worst = std::ranges::max(worst, gap, {}, gravity);
  }
  return gaps;
}

std::string hedged_name(model::Flaw flaw, const model::ProtectionGap& gap) {
  return std::string{gap.is_certain ? "" : "perhaps "}.append(base::name_of(flaw));
}

// Attacks that go through the same flaws share a sentence.
void add_attack_sentences(std::vector<std::string>& sentences, const model::Openings& openings) {
  std::vector<std::pair<std::string, std::vector<std::string>>> attacks_by_flaws;
  for (const auto attack : base::all_of<Attack>()) {
    std::vector<std::string> names;
    for (const auto& [opening, gap] : openings) {
      if (opening.attack == attack && !gap.is_still_mitigated) names.push_back(hedged_name(opening.flaw, gap));
    }
    if (names.empty()) continue;
    const auto flaws = base::listed(names);
    const auto alike = std::ranges::find_if(attacks_by_flaws, [&](const auto& one) { return one.first == flaws; });
    (alike != attacks_by_flaws.end() ? *alike : attacks_by_flaws.emplace_back(flaws, 0))
        .second.emplace_back(attack_text(attack));
  }
  for (const auto& [flaws, attacks] : attacks_by_flaws)
    sentences.push_back(fmt::format("Through {}, {}.", flaws, base::listed(attacks, ", and ")));
}

std::vector<std::string> exposure_sentences(const model::Exposure& exposure) {
  std::vector<std::string> sentences;
  add_attack_sentences(sentences, exposure.openings);
  if (!exposure.rests_on.empty()) {
    sentences.push_back(
        fmt::format("It is not known whether this kernel was built with {}, which would prevent some of that.",
                    base::listed(base::names_in(exposure.rests_on))));
  }
  std::vector<std::string> weaker;
  for (const auto& [flaw, gap] : gaps_by_flaw(exposure.openings)) {
    if (gap.is_still_mitigated) weaker.push_back(hedged_name(flaw, gap));
  }
  if (!weaker.empty()) {
    sentences.push_back(fmt::format("The protection against {} is weaker, though it still counts as a mitigation.",
                                    base::listed(weaker)));
  }
  for (const auto& [file, cause] : exposure.unexplained) {
    sentences.push_back(fmt::format("What becomes of the protection against {} is not known, because {}.",
                                    flaw_name_of_file(file), unexplained_text(cause)));
  }
  return sentences;
}

std::string protection_sentence(const model::Reboot& reboot) {
  const auto exposed = gaps_by_flaw(reboot.exposes.openings);
  std::vector<std::string> names;
  bool is_a_trade = false;
  for (const auto& [flaw, gap] : gaps_by_flaw(reboot.protects.openings)) {
    names.push_back(hedged_name(flaw, gap));
    is_a_trade = is_a_trade || exposed.contains(flaw);
  }
  return fmt::format("It protects better against {}{}.", is_a_trade ? "the other attacks through " : "",
                     base::listed(names));
}

}  // namespace

std::string_view attack_text(Attack attack) {
  switch (attack) {
    case Attack::user_kernel:
      return "a local program could attack the kernel";
    case Attack::user_user:
      return "one program could attack another";
    case Attack::guest_host:
      return "a guest that this host runs could attack the host";
    case Attack::guest_guest:
      return "one of this host's guests could attack another";
    case Attack::cross_thread:
      break;
  }
  return "code could attack whatever runs on the other thread of its core";
}

std::string_view unexplained_text(model::Unexplained cause) {
  switch (cause) {
    case model::Unexplained::no_rule:
      return "the forecast has no rule for that flaw";
    case model::Unexplained::unknown_words:
      return "the kernel's line for it could not be read or understood";
    case model::Unexplained::other_rules:
      return "the kernel's line for it is not what Linux's rules give for the present flags";
    case model::Unexplained::flag_without_rule:
      break;
  }
  return "the forecast has no rule for a present flag that bears on it";
}

std::string exposure_text(const model::Reboot& reboot) {
  auto sentences = exposure_sentences(reboot.exposes);
  if (reboot.exposes.is_proven_none()) {
    sentences.emplace_back(reboot.changes_anything ? "It exposes nothing that is not exposed now."
                                                   : "It would change nothing on this host.");
  }
  if (!reboot.protects.openings.empty()) sentences.push_back(protection_sentence(reboot));
  return base::join(sentences, " ");
}

std::string present_exposure_text(const model::PresentExposure& present) {
  if (!present.why_unknown.empty())
    return "What the boot flags leave open is not known, because " + present.why_unknown + ".";
  auto sentences = exposure_sentences(present.exposure);
  if (!present.exposure.openings.empty())
    sentences.insert(sentences.begin(), "The boot flags give up some of the kernel's default protection.");
  if (!present.unjudged_flags.empty()) {
    sentences.push_back(fmt::format("There is no rule for {}, so what that leaves open is not known.",
                                    base::listed(present.unjudged_flags)));
  }
  return base::join(sentences, " ");
}

std::string present_exposure_headline(const model::PresentExposure& present) {
  std::vector<std::string> names;
  for (const auto& [flaw, gap] : gaps_by_flaw(present.exposure.openings)) names.push_back(hedged_name(flaw, gap));
  if (names.empty()) return "What the boot flags leave open is not known.";
  return fmt::format("The boot flags give up protection against {}{}.", base::listed(names),
                     present.is_only_to_guests() ? ", which matters only if this host runs guests" : "");
}

Cell exposure_cell(const model::Exposure& exposure) {
  if (exposure.is_proven_none()) return {"nothing", Tone::good};
  std::vector<std::string> names;
  bool opens_one = false;
  for (const auto& [flaw, gap] : gaps_by_flaw(exposure.openings)) {
    if (exposure.unexplained.contains(model::file_of(flaw))) continue;
    names.push_back(hedged_name(flaw, gap) + (gap.is_still_mitigated ? " (weaker)" : ""));
    opens_one = opens_one || !gap.is_still_mitigated;
  }
  for (const auto& [file, cause] : exposure.unexplained) names.push_back(flaw_name_of_file(file) + " (not known)");
  return {base::join(names, ",\n"), opens_one ? Tone::bad : Tone::warning};
}

}  // namespace render
