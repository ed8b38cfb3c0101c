#include "render/words/causes.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/words/areas.hpp"
#include "render/words/explanation.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

std::string_view whether_a_mitigation(const model::KernelCause& cause) {
  if (!cause.is_mitigation) return "Whether a mitigation is behind that is not known.";
  if (!*cause.is_mitigation) return "That is not a mitigation.";
  return cause.is_priced ? "That is a mitigation, and its size is estimated from its price." : "That is a mitigation.";
}

std::string too_few_samples_sentences(const model::Causes& causes) {
  return fmt::format(
      "The profiler has {} samples of busy CPUs from before the change and {} from after it, and needs {} of each.",
      count_text(causes.before.samples), count_text(causes.after.samples), count_text(model::Causes::samples_to_clear));
}

std::string reason_for_no_causes(const model::Causes& causes) {
  using enum model::NoCauses;
  switch (causes.why_unknown.value()) {
    case no_profile:
      if (causes.wait) return "The history has no profile of the kernel from after the change yet.";
      return fmt::format(
          "The history has no profile of the kernel from {} the change. The profiler records one while the exporter "
          "serves, if it may read the kernel's symbols.",
          causes.before.samples > 0 ? "after" : "before");
    case damaged:
      return "A profile of the kernel in the history is damaged.";
    case too_few_samples:
      return too_few_samples_sentences(causes);
    case no_call_chains:
      return "The kernel gave too few call chains to tell which system call each sample belongs to.";
    case unread_mitigations:
      return "The history does not say which mitigations were on, and one that slows all code alike would not stand "
             "out.";
    case unpriced_mitigation:
      return unpriced_change_sentence(causes);
    case suspects:
      return suspect_sentence(causes);
    case other_calls:
      break;
  }
  return fmt::format(
      "Kernel work that the host hardly did before now takes {} of its CPU time, and there is nothing to compare that "
      "with.",
      percent_text(causes.not_compared));
}

}  // namespace

std::string cause_sentences(const model::KernelCause& cause) {
  const auto& [value, low, high] = cause.size;
  const auto [least, most] = value > 0 ? std::pair{low, high} : std::pair{-high, -low};
  const auto where = cause.site && !cause.is_priced ? ", most of all in " + site_words(*cause.site) : "";
  const auto amount = fmt::format("{} takes {} of the CPU time ({} to {}){}", area_words(cause.area),
                                  more_or_less_text(value), percent_text(least), percent_text(most), where);
  return fmt::format("{} {}", as_sentence(amount), whether_a_mitigation(cause));
}

std::string why_no_causes_sentences(const std::optional<model::Causes>& causes) {
  if (!causes) {
    return "Only the exporter's own history has a profile of the kernel. Run `mitigation_exporter report` on the host "
           "itself.";
  }
  auto text = reason_for_no_causes(*causes);
  if (causes->wait) text += fmt::format(" At this load, ask again in about {}.", span_text(*causes->wait));
  return text;
}

std::string suspect_sentence(const model::Causes& causes) {
  std::vector<std::string> parts;
  for (const auto& [area, function, size] : causes.suspects) {
    parts.push_back(fmt::format("{} by {}{}", area_words(base::name_of(area)), percent_text(size),
                                function.empty() ? "" : " (most of all " + function + ")"));
  }
  if (parts.empty()) return "";
  return fmt::format(
      "Some kernel work grew in a way that another workload or cold caches would also explain, so it is not named as a "
      "cause. As a share of the CPU time, that is {}.",
      base::listed(parts));
}

std::string unpriced_change_sentence(const model::Causes& causes) {
  if (!causes.has_unpriced_change()) return "";
  const auto& came = causes.level.came;
  return came.empty() ? "The microcode or the kernel's mitigations changed, and what that costs here is not known."
                      : fmt::format("The change turned on {}, whose cost here is not known in full.",
                                    base::listed({came.begin(), came.end()}));
}

const model::KernelCause* leading_cause(const model::Report& report) {
  constexpr double least_part_of_the_change = 0.2;
  if (!report.causes || report.causes->dearer.empty()) return nullptr;
  const auto& cause = report.causes->dearer.front();
  const bool is_small = report.account && cause.size.value < least_part_of_the_change * report.account->whole.low;
  const bool may_be_outweighed =
      report.causes->has_unpriced_change() && !report.causes->level.came.empty() && cause.is_mitigation != true;
  return is_small || may_be_outweighed ? nullptr : &cause;
}

std::string unexplained_sentence(const model::Report& report) {
  if (!report.account || report.account->unexplained.low <= 0) return "";
  const auto& rest = report.account->unexplained;
  return fmt::format("Another {} of the CPU time ({} to {}) is a cost for which no cause was found.",
                     percent_text(rest.value), percent_text(rest.low), percent_text(rest.high));
}

bool is_mostly_more_calls(const model::Report& report) {
  const auto& account = report.account;
  return report.comparison.verdict == model::Verdict::regression && account && account->more_calls &&
         account->whole.low > 0 && account->more_calls->low > account->whole.value / 2;
}

std::string step_for_cause(const model::Report& report) {
  if (leading_cause(report) == nullptr) return "";
  const auto& cause = *leading_cause(report);
  const auto step = cause.is_mitigation == true
                        ? "Run `mitigation_exporter forecast` to see what other boot flags would save, and expose."
                        : area_hint(cause.area);
  return as_sentence("the largest cause found in the kernel is " + area_words(cause.area)) + (step.empty() ? "" : " ") +
         std::string{step};
}

}  // namespace render
