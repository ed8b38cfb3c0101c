#include <fmt/format.h>

#include "model/prices/probe_meanings.hpp"
#include "render/summary/sections.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

std::string floor_source(const model::ProbeCost& cost) {
  if (cost.basis == model::Basis::measured) return "this host's own timings with the mitigations off";
  if (cost.basis == model::Basis::calibrated) return "the reference file";
  if (cost.microarchitecture) return fmt::format("published figures for {}", *cost.microarchitecture);
  return "other CPUs, as we have no figures for this one";
}

void add_floor_rows(Section& section, const model::ProbeCost& cost) {
  const auto& floor = cost.floor_seconds;
  section.rows.push_back({"  unmitigated", duration_text(floor.value),
                          could_be(floor, duration_text) + ", going by " + floor_source(cost) + "."});
  if (const auto& share = cost.overhead)
    section.rows.push_back({"  mitigations' share", percent_text(share->value), could_be(*share, percent_text) + "."});
}

void add_probe_rows(Section& section, const std::string& name, const model::ProbeTimings& probe,
                    const model::ProbeCost* cost) {
  if (probe.outcome.health == base::Health::failed) {
    section.rows.push_back({name, "failed", probe.outcome.cause, Tone::bad});
  } else if (probe.outcome.health == base::Health::unavailable) {
    section.rows.push_back({name, "not run", probe.outcome.cause, Tone::warning});
  } else if (probe.by_core_type.empty()) {
    section.rows.push_back({name, "unknown", "It has not been timed often enough yet."});
  }
  for (const auto& timing : probe.by_core_type) {
    section.rows.push_back({name, duration_text(timing.typical.count()),
                            fmt::format("{}{}; at best {}", model::probe::meaning_of(name),
                                        timing.core_type.empty() ? "" : ", on " + timing.core_type + " cores",
                                        duration_text(timing.quiet.count()))});
    if (cost != nullptr && &timing == probe.fastest()) add_floor_rows(section, *cost);
  }
}

}  // namespace

Section probes_section(const model::Snapshot& snapshot) {
  Section section{.title = "Cost of one operation",
                  .intro =
                      "Each probe times one operation over and over. The first figure is the usual time. \"At best\" "
                      "is the time when nothing else disturbs it."};
  if (!snapshot.timings) return section;
  for (const auto& [name, probe] : snapshot.timings->probes) {
    if (probe.outcome.health == base::Health::failed || !model::probe::is_for_forecasts_only(name, snapshot.defences))
      add_probe_rows(section, name, probe, snapshot.cost_of(name));
  }
  if (snapshot.timings->seccomp.value_or(false)) {
    section.rows.push_back({"seccomp filter", "present", "its cost is inside these figures", Tone::warning});
  }
  return section;
}

}  // namespace render
