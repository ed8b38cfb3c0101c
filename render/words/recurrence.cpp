#include "render/words/recurrence.hpp"

#include <fmt/format.h>

#include "formats/quoting.hpp"
#include "render/words/areas.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

std::string recurring_sentence(const model::gate::RecurringCause& cause) {
  std::string_view kind = "it is not known whether that is a mitigation";
  if (cause.is_mitigation) kind = *cause.is_mitigation ? "that is a mitigation" : "that is not a mitigation";
  return fmt::format(
      "On {} of the {} {} hosts that compared their profiles, a median of {} more of the CPU time goes to {}{}, and "
      "{}.",
      cause.hosts, cause.of_hosts, cause.is_among_hurt ? "hurt" : "patched", percent_text(cause.ratio),
      area_words(cause.area), cause.function.empty() ? "" : ", most often in " + formats::in_quotes(cause.function),
      kind);
}

}  // namespace

std::vector<std::string> recurrence_sentences(const model::gate::Recurrence& recurrence) {
  if (recurrence.hosts == 1)
    return {"Only one patched host has compared its profiles. Run `mitigation_exporter report` there."};
  if (recurrence.causes.empty()) {
    return {fmt::format(
        "No cause recurs on the {} patched hosts that compared their profiles. That does not clear the kernel.",
        recurrence.hosts)};
  }
  std::vector<std::string> sentences;
  for (const auto& cause : recurrence.causes) sentences.push_back(recurring_sentence(cause));
  return sentences;
}

}  // namespace render
