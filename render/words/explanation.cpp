#include "render/words/explanation.hpp"

#include <fmt/format.h>

#include <cctype>

#include "base/text.hpp"
#include "model/prices/price_list.hpp"
#include "render/words/numbers.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

std::string product_text(const model::Term& term) {
  const double price = term.charge.amount.value;
  if (term.part == model::CostPart::kernel_code)
    return fmt::format("{:.3g} s of kernel code x {:.3g}%", term.amount, 100 * price);
  std::string_view unit = term.charge.paid_on == model::PaidOn::system_call ? "system calls" : "entries";
  if (term.part != model::CostPart::entry_and_exit)
    unit = term.part == model::CostPart::tlb_refill ? "refills" : "switches";
  return fmt::format("{} {} x {}", count_text(term.amount), unit, duration_text(price));
}

void add_term(Section& section, const model::Term& term, const model::Snapshot& snapshot) {
  const auto& charge = term.charge;
  const auto flaws = flaws_behind(charge, snapshot);
  auto name =
      std::string{charge.mechanism == model::unsplit && !charge.variant.empty() ? charge.variant : charge.mechanism};
  if (name != charge.variant && !charge.variant.empty()) name += fmt::format(" ({})", charge.variant);
  section.rows.push_back({fmt::format("{:>6.2f}% =", 100 * term.ratio()), product_text(term)});
  section.rows.push_back(
      {"", fmt::format("{}{}. {}: {}.", name, flaws.empty() ? "" : ", against " + flaw_names_of_files(flaws),
                       source_words(charge.source), charge.rests_on)});
}

}  // namespace

std::string as_sentence(std::string clause) {
  if (!clause.empty()) clause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(clause.front())));
  return clause + ".";
}

std::string_view part_words(model::CostPart part) {
  using enum model::CostPart;
  static const std::map<model::CostPart, std::string_view> words{{entry_and_exit, "kernel entry and exit"},
                                                                 {tlb_refill, "TLB refills"},
                                                                 {context_switch, "context switches"},
                                                                 {kernel_code, "slower kernel code"}};
  return words.at(part);
}

std::string_view source_words(model::Source source) {
  if (source == model::Source::this_host) return "Measured here";
  return source == model::Source::published ? "Published" : "Judged";
}

std::vector<std::string> flaws_behind(const model::Charge& charge, const model::Snapshot& snapshot) {
  if (charge.variant == model::price::barriers_entry.variant) return {"spectre_v1"};
  if (charge.variant == model::price::rsb_switch.variant) return {"spectre_v2"};
  std::vector<std::string> names;
  if (!snapshot.vulnerabilities) return names;
  for (const auto& [name, flaw] : *snapshot.vulnerabilities) {
    if (flaw.mechanisms.active_names().contains(std::string{charge.mechanism})) names.push_back(name);
  }
  return names;
}

Document explanation_of(const model::Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  if (!workload.typical && !workload.overhead) return {};
  const model::Share& share = workload.overhead ? *workload.overhead : *workload.typical;
  Passage sum;
  for (const auto& [part, ratio] : share.by_part) {
    Section section{fmt::format("Lost to {}: {}", part_words(part), text_with_range(ratio))};
    for (const auto& term : share.terms) {
      if (term.part == part && term.ratio() > 0) add_term(section, term, snapshot);
    }
    sum.blocks.emplace_back(std::move(section));
  }
  sum.blocks.emplace_back(Paragraph{fmt::format("{:.2f}% in all. {}, taking the parts' errors to be independent.",
                                                100 * share.ratio.value, could_be(share.ratio, percent_text))});
  return {.title = fmt::format("The sum, for each second of {} CPU time",
                               workload.overhead ? "busy" : "a typical database's"),
          .passages = {sum}};
}

}  // namespace render
