#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "render/summary/sections.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

using model::State;

std::string features_text(const model::Processor& cpu) {
  std::vector<std::string> features;
  const auto add = [&](std::optional<bool> present, const char* yes, const char* no) {
    if (present) features.emplace_back(*present ? yes : no);
  };
  add(cpu.hypervisor, "virtual machine", "bare metal");
  add(cpu.pcid, "PCID", "no PCID");
  add(cpu.invpcid, "INVPCID", "no INVPCID");
  add(cpu.smt, "SMT on", "SMT off");
  return base::join(features, ", ");
}

Row flaw_row(const std::string& file, const model::Vulnerability& flaw) {
  std::string_view detail = flaw.status;
  for (const std::string_view head : {"Mitigation", "Vulnerable", "Unknown"}) {  // the state says as much
    const auto rest = detail.substr(std::min(head.size(), detail.size()));
    if (detail.starts_with(head) && (rest.empty() || rest.starts_with(':'))) detail = base::trim(rest, ": ");
  }
  Row row{flaw_name_of_file(file), std::string{state_words(flaw.state)}, std::string{detail}, tone_of(flaw.state)};
  // The metrics and the JSON name a flaw by its file.
  if (row.label != file) row.note += fmt::format("{}[{}]", detail.empty() ? "" : " ", file);
  return row;
}

void add_mechanisms(Section& section, std::string label, const std::vector<std::string>& names) {
  for (const auto& name : names)
    section.rows.push_back({std::exchange(label, {}), name, std::string{mechanism_meaning(name)}});
}

}  // namespace

std::string_view state_words(State state) {
  if (state == State::partial) return "partly mitigated";
  return state == State::not_affected ? "not affected" : base::name_of(state);
}

Tone tone_of(State state) {
  if (state == State::vulnerable) return Tone::bad;
  return state == State::mitigated || state == State::not_affected ? Tone::good : Tone::warning;
}

Section host_section(const model::Snapshot& snapshot) {
  Section section{"Host"};
  if (const auto& kernel = snapshot.kernel) {
    section.rows.push_back({"Kernel", kernel->release});
    if (kernel->boot_flags && !kernel->boot_flags->empty()) {
      section.rows.push_back({"Boot flags", base::join(*kernel->boot_flags, " ")});
    }
    if (kernel->clock_source) section.rows.push_back({"Clock source", *kernel->clock_source});
  }
  if (const auto& cpu = snapshot.processor) {
    section.rows.push_back(
        {"CPU", cpu->model_name.value_or("unknown model") + (cpu->microcode ? ", microcode " + *cpu->microcode : "")});
    if (const auto features = features_text(*cpu); !features.empty()) section.rows.push_back({"Features", features});
    if (cpu->pcid)
      section.intro = "PCID and INVPCID make switching page tables cheaper. SMT runs two threads on each core.";
  }
  return section;
}

Section mitigations_section(const model::Snapshot& snapshot) {
  Section section{
      .title = "Flaws and their mitigations",
      .intro =
          "These are the flaws that affect this CPU, with the kernel's own words for each, and its name in brackets."};
  if (!snapshot.vulnerabilities || !snapshot.mechanisms) return section;

  for (const auto& [name, flaw] : *snapshot.vulnerabilities) {
    if (flaw.state != State::not_affected) section.rows.push_back(flaw_row(name, flaw));
  }
  if (const auto unaffected = snapshot.vulnerabilities->size() - section.rows.size(); unaffected > 0) {
    section.rows.push_back(
        {"Not affected by", fmt::format("{} of {} flaws", unaffected, snapshot.vulnerabilities->size())});
  }

  const auto& mechanisms = *snapshot.mechanisms;
  auto active = base::names_in(mechanisms.active);
  active.insert(active.end(), mechanisms.others.begin(), mechanisms.others.end());
  if (active.empty()) section.rows.push_back({"Defences always on", "None is known to be."});
  add_mechanisms(section, "Defences always on", active);
  if (!mechanisms.undecided.empty()) {
    section.rows.push_back({"Perhaps on as well", "The kernel's words do not say whether these are on:"});
    add_mechanisms(section, "", base::names_in(mechanisms.undecided));
  }
  return section;
}

Section failures_section(const model::Snapshot& snapshot) {
  Section section{"Not working"};
  for (const auto& [name, status] : snapshot.collectors) {
    if (status.outcome.health == base::Health::failed) {
      section.rows.push_back({name + " collector", "failed", status.outcome.cause, Tone::bad});
    }
  }
  if (snapshot.profile && snapshot.profile->outcome.health == base::Health::failed) {
    section.rows.push_back({"profiler", "failed", snapshot.profile->outcome.cause, Tone::bad});
  }
  if (snapshot.history && snapshot.history->health != base::Health::up) {
    section.rows.push_back({"history", "failed", snapshot.history->cause, Tone::bad});
  }
  for (const auto& [config, outcome] : snapshot.reloads) {
    if (outcome.health == base::Health::up) continue;
    section.rows.push_back(
        {fmt::format("{} settings", base::name_of(config)), "not reloaded", outcome.cause, Tone::bad});
  }
  return section;
}

}  // namespace render
