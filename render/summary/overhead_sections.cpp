#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/quoting.hpp"
#include "model/prices/published_costs.hpp"
#include "render/summary/sections.hpp"
#include "render/words/explanation.hpp"
#include "render/words/numbers.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

struct Slice {
  double share = 0;
  std::string name;
  std::string meaning;
  bool is_remainder = false;  // which is not ranked with the others
};

// A row for each, largest first.
void add_split(Section& section, std::string label, std::vector<Slice> slices) {
  std::erase_if(slices, [](const Slice& slice) { return slice.share <= 0; });
  std::ranges::stable_sort(slices, {}, [](const Slice& slice) { return std::pair{slice.is_remainder, -slice.share}; });
  double sum = 0;
  for (const auto& slice : slices) sum += slice.share;
  for (const auto& [share, name, meaning, is_remainder] : slices) {
    section.rows.push_back({.label = std::exchange(label, {}),
                            .value = percent_text(share),
                            .note = meaning.empty() ? name : fmt::format("{}: {}", name, meaning),
                            .bar = share / sum});
  }
}

void add_splits(Section& section, const model::Overhead& overhead) {
  std::vector<Slice> slices;
  slices.reserve(overhead.services.size());
  for (const auto& service : overhead.services) {
    const bool is_rest = service.name == model::other_services;
    slices.push_back({service.of_host().value, is_rest ? "all other programs together" : service.name,
                      is_rest ? "" : fmt::format("it uses {} of the busy CPU time", percent_text(service.busy_ratio)),
                      is_rest});
  }
  add_split(section, "Who pays", std::exchange(slices, {}));
  for (const auto& [name, share] : overhead.by_mechanism) {
    const bool is_rest = name == model::unsplit;
    slices.push_back(
        {share, is_rest ? "all other defences together" : name, std::string{mechanism_meaning(name)}, is_rest});
  }
  add_split(section, "For which defence", std::exchange(slices, {}));
  for (const auto& [part, share] : overhead.by_part)
    slices.push_back({share.value, std::string{part_words(part)}, std::string{part_meaning(part)}});
  add_split(section, "Where the time goes", std::exchange(slices, {}));
  for (const auto& [source, share] : overhead.by_source)
    slices.push_back({share, base::lowercase(source_words(source)), std::string{source_meaning(source)}});
  add_split(section, "How it is known", std::move(slices));
}

void add_amount(Section& section, const model::Estimate& ratio, const model::Activity& activity) {
  if (activity.is_command) {
    const auto lost = ratio * activity.busy.count();
    section.rows.push_back({"In CPU time", duration_text(lost.value), could_be(lost, duration_text) + "."});
  } else if (activity.elapsed > base::Seconds{}) {
    const double busy = activity.busy / activity.elapsed;
    const auto lost = ratio * busy;
    section.rows.push_back({"In cores", cores_text(lost.value),
                            fmt::format("of the {} that are busy. {}.", cores_text(busy), could_be(lost, cores_text))});
  }
}

void add_figures(Section& section, const model::Overhead& overhead, const model::Activity& activity) {
  const std::string_view whole = activity.is_command ? "the command's CPU time" : "busy CPU time";
  section.rows.push_back(
      {"Overhead", percent_text(overhead.ratio.value),
       fmt::format("of {} goes to mitigations. {}.", whole, could_be(overhead.ratio, percent_text))});
  if (overhead.ratio.high <= 0) return;
  add_amount(section, overhead.ratio, activity);
  section.rows.push_back(
      {"Basis", std::string{base::name_of(overhead.basis)}, std::string{basis_meaning(overhead.basis)}});
  add_splits(section, overhead);
  section.intro = fmt::format("Each list below splits the overhead, so its figures are shares of {} too.", whole);
  if (overhead.kernel_ratio && overhead.calls_per_cpu_second) {
    const auto calls = *overhead.calls_per_cpu_second < 1
                           ? "System calls are too rare to count."
                           : fmt::format("Each second of CPU time makes about {} system calls.",
                                         rough_count_text(*overhead.calls_per_cpu_second));
    section.rows.push_back(
        {"In the kernel", percent_text(*overhead.kernel_ratio), "of the CPU time is spent there. " + calls});
  }
}

void add_typical(Section& section, const model::Share& typical) {
  section.rows.push_back(
      {"If it were busy",
       fmt::format("A typical busy database would lose {} of its CPU time here. That is not this host's own work.",
                   text_with_range(typical.ratio))});
}

void add_what_is_left_out(Section& section, const model::Workload& workload) {
  const auto add = [&](std::string sentences) { section.rows.push_back({"Not in the figure", std::move(sentences)}); };
  auto unpriced = workload.unpriced;
  if (unpriced.erase(model::guest_exits) > 0)
    add("This host runs guests. What the mitigations add to each exit from a guest is not counted, and can be large.");
  if (!unpriced.empty()) {
    add(fmt::format("The cost of {} is not known, so the true total may be higher.",
                    flaw_names_of_files({unpriced.begin(), unpriced.end()})));
  }
  std::vector<std::string> services;
  for (const auto& [name, restrictions] : workload.activity.samples.restricted)
    services.push_back(fmt::format("{} ({})", name, base::join(restrictions, ", ")));
  if (services.empty()) return;
  add(fmt::format(
      "These run with speculation restricted, which slows their own code: {}. Published losses from SSBD reach 34%.",
      formats::quoted_list(services)));
}

void add_ways_to_narrow(Section& section, const std::vector<std::string>& ways) {
  std::string label = "For a surer figure";
  for (const auto& way : ways) {
    section.rows.push_back({std::exchange(label, {}),
                            fmt::format("The range would be narrower with {}.{}", way,
                                        way.starts_with("a reference file")
                                            ? " To write one, run `mitigation_exporter check --format reference` there."
                                            : "")});
  }
}

}  // namespace

Section overhead_section(const model::Snapshot& snapshot) {
  Section section{"What the mitigations cost"};
  const auto& workload = snapshot.workload;
  if (workload.overhead) {
    add_figures(section, *workload.overhead, workload.activity);
  } else if (workload.typical) {
    section.rows.push_back({"Overhead", "too idle", "This host does too little now for a percentage."});
  } else if (!workload.why_no_overhead.empty()) {
    section.rows.push_back({"Overhead", "unknown", as_sentence(workload.why_no_overhead)});
  }
  if (workload.typical) add_typical(section, *workload.typical);
  add_what_is_left_out(section, workload);
  add_ways_to_narrow(section, workload.would_narrow);
  return section;
}

}  // namespace render
