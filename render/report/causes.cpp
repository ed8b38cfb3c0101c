#include "render/report/causes.hpp"

#include <fmt/format.h>

#include "render/words/causes.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"

namespace render {
namespace {

constexpr auto dearer_title = "What got dearer in the kernel";
constexpr double least_told_as_not_compared = 0.01;

List sentences_on(const std::vector<model::KernelCause>& causes) {
  List list;
  for (const auto& cause : causes) list.items.push_back(cause_sentences(cause));
  return list;
}

std::string basis_of_causes(const model::Causes& causes) {
  auto text = fmt::format(
      "This rests on {} samples from before the change and {} from after it. Each function is held against the rest of "
      "its system call, so a slow-down of all of them alike does not show here.",
      count_text(causes.before.samples), count_text(causes.after.samples));
  if (causes.not_compared >= least_told_as_not_compared) {
    text += fmt::format(" Kernel work that takes {} of the CPU time had too few samples to be compared.",
                        percent_text(causes.not_compared));
  }
  return text;
}

Section functions_behind(const model::Causes& causes) {
  Section section{
      "The functions behind it",
      {},
      "Each row gives a function's share of the CPU time, before and after. The earlier share is scaled to the later "
      "workload, so that the two can be compared."};
  std::vector<std::pair<std::string, model::KernelCause::Function>> functions;
  double largest = 0;
  for (const auto* list : {&causes.dearer, &causes.cheaper}) {
    for (const auto& cause : *list) {
      auto label = cause.area;
      for (const auto& function : cause.functions) {
        functions.emplace_back(std::exchange(label, {}), function);
        largest = std::max({largest, function.before, function.after});
      }
    }
  }
  for (const auto& [label, function] : functions) {
    const double change = function.after - function.before;
    section.rows.push_back({.label = label,
                            .value = change_text(change),
                            .note = fmt::format("{}, from {} to {}", function.name, percent_text(function.before),
                                                percent_text(function.after)),
                            .bar = std::min(function.before, function.after) / largest,
                            .bar_change = change / largest});
  }
  return section;
}

Section account_section(const model::Report& report) {
  if (!report.account) return {};
  const auto& account = *report.account;
  Section section{
      "The whole change", {}, "Each is a share of the host's CPU time after the change, for the same work."};
  const auto add = [&](const char* label, const model::Change& part, std::string_view meaning) {
    const auto range = part.high > part.low ? fmt::format(" It could be {}.", range_text(part)) : "";
    section.rows.push_back({label, change_text(part.value), std::string{meaning} + range});
  };
  add("In all", account.whole,
      "This is the change from the top of the report, but measured against the later time. The parts below add up to "
      "it.");
  if (!account.mitigations) {
    section.rows.push_back({"Mitigations", "unknown", "Their part is among the unexplained."});
  } else {
    add("Mitigations", *account.mitigations,
        report.causes->level.has_other_mitigations == true ? "These came, went or changed their price."
                                                           : "None came or went.");
  }
  add("Named causes", account.named, "These are the other causes that are named above, with any savings taken off.");
  if (account.more_calls)
    add("More calls", *account.more_calls, "The same work makes more system calls, which is the workload's doing.");
  add("Unexplained", account.unexplained, "This may lie in the kernel or outside it.");
  return section;
}

}  // namespace

Passages cause_passages(const model::Report& report) {
  using enum Paragraph::Role;
  const auto& causes = report.causes;
  if (!causes && report.comparison.verdict != model::Verdict::regression) return {};
  if (!causes || causes->why_unknown)
    return {{dearer_title, {Paragraph{"That is not known. " + why_no_causes_sentences(causes)}}}};
  const auto* none =
      causes->dearer.empty() ? "No kernel function grew clearly against the rest of its system call." : "";
  return {{dearer_title,
           {Paragraph{none}, sentences_on(causes->dearer), Paragraph{unpriced_change_sentence(*causes)},
            Paragraph{suspect_sentence(*causes)}, Paragraph{basis_of_causes(*causes), note}}},
          {"What got cheaper", {sentences_on(causes->cheaper)}, Passage::Look::minor},
          {.blocks = {functions_behind(*causes), account_section(report)}}};
}

}  // namespace render
