#include <fmt/format.h>

#include "render/summary/sections.hpp"
#include "render/words/areas.hpp"
#include "render/words/causes.hpp"
#include "render/words/explanation.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

constexpr std::size_t most_rows_of_a_list = 6;
constexpr double least_kernel_share_shown = 0.005;

template <typename Items, typename Note>
void add_shares(Section& section, std::string label, const Items& items, double whole, const Note& note_on) {
  for (std::size_t index = 0; index < std::min(items.size(), most_rows_of_a_list); ++index) {
    const auto& item = items[index];
    if (item.ratio < least_kernel_share_shown) continue;
    section.rows.push_back({.label = std::exchange(label, {}),
                            .value = percent_text(item.ratio),
                            .note = note_on(item),
                            .bar = item.ratio / whole});
  }
}

}  // namespace

Section kernel_time_section(const model::Snapshot& snapshot) {
  Section section{"Where the kernel's time goes"};
  if (!snapshot.kernel_time) {
    // The overhead's section already tells of a profiler that does not run.
    if (snapshot.profile && snapshot.profile->coverage())
      section.rows.push_back({"In the kernel", "unknown", as_sentence(model::why_no_breakdown(snapshot.profile))});
    return section;
  }
  const auto& time = *snapshot.kernel_time;
  section.intro = fmt::format("Each figure is a share of the busy CPU time, from {} samples in {}.",
                              count_text(time.samples), span_text(time.span));
  section.rows.push_back({"In the kernel", percent_text(time.ratio)});
  add_shares(section, "By entry", time.entries, time.ratio, [&](const model::EntryTime& entry) {
    const auto meaning = entry_meaning(entry.entry);
    const auto part = time.mitigations_in(entry, snapshot.workload.overhead);
    return (meaning.empty() ? entry.entry : std::string{meaning}) +
           (part ? ", with " + text_with_range(*part) + " for mitigations" : "");
  });
  const auto name_of = [](const model::NamedShare& share) { return share.name; };
  add_shares(section, "By service", time.services, time.ratio, name_of);
  add_shares(section, "By area", time.areas, time.ratio, [](const auto& area) { return area_words(area.name); });
  add_shares(section, "By function", time.functions, time.ratio, name_of);
  return section;
}

Section drift_section(const model::Snapshot& snapshot) {
  Section section{"What got dearer in the kernel of late",
                  {},
                  "The last day is held against a week before, or against the first days of this patch level."};
  if (!snapshot.history_summary || !snapshot.history_summary->drift) return section;
  for (const auto& cause : snapshot.history_summary->drift->dearer) {
    const auto function =
        cause.functions.empty() ? "" : " The dearest function is " + cause.functions.front().name + ".";
    section.rows.push_back({cause.area, cause_sentences(cause) + function});
  }
  return section;
}

}  // namespace render
