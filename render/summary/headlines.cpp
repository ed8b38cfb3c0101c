#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/forecast/exposure_words.hpp"
#include "render/summary/sections.hpp"
#include "render/words/explanation.hpp"
#include "render/words/numbers.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

constexpr double least_cores_shown = 0.01;

// A large share of a few cores may matter little, so the amount stands beside it.
std::string amount_sentence(const model::Workload& workload) {
  const auto& activity = workload.activity;
  if (activity.elapsed == base::Seconds{} || workload.overhead->ratio.high <= 0) return "";
  const double busy = activity.busy / activity.elapsed;
  return fmt::format(" That is {} of the {} cores that are busy.{}", cores_text(workload.overhead->ratio.value * busy),
                     cores_text(busy), workload.typical ? " Look again when the host has more to do." : "");
}

const model::PresentExposure* gap_from_boot_flags(const model::Snapshot& snapshot) {
  const auto found = std::ranges::find(snapshot.advice, model::Topic::boot_flags_may_expose, &model::Advice::topic);
  return found == snapshot.advice.end() ? nullptr : &*found->exposure;
}

}  // namespace

// It gives a share exactly where the metrics and the JSON have one.
std::optional<Row> cost_headline(const model::Snapshot& snapshot) {
  const auto& workload = snapshot.workload;
  if (const auto& overhead = workload.overhead) {
    const auto& ratio = overhead->ratio;
    return Row{"Cost", percent_text(ratio.value),
               fmt::format("of busy CPU time goes to mitigations. {} ({}{}).{}", could_be(ratio, percent_text),
                           overhead->basis == model::Basis::modelled ? "an estimate, " : "",
                           base::name_of(overhead->basis), amount_sentence(workload))};
  }
  if (workload.typical) {
    const double busy = workload.activity.busy / workload.activity.elapsed;
    return Row{
        "Cost",
        fmt::format("under {} cores", cores_text((std::floor(busy / least_cores_shown) + 1) * least_cores_shown)),
        "This host is too idle for a percentage. Look again when it is busy."};
  }
  if (workload.why_no_overhead.empty()) return std::nullopt;
  return Row{"Cost", "unknown", as_sentence(workload.why_no_overhead)};
}

std::optional<Row> patch_headline(const model::Snapshot& snapshot) {
  const auto& summary = snapshot.history_summary;
  if (const auto cause = why_no_history(snapshot); !cause.empty())
    return Row{"Last patch", "unknown", "No patch can be judged, because " + cause + "."};
  if (!summary || !summary->since) return std::nullopt;
  if (!summary->last_patch) {
    return Row{"Last patch", "none seen",
               fmt::format("The history began on {} UTC. The next patch will get a verdict here.",
                           formats::date_text(summary->recorded_since))};
  }
  const auto& report = *summary->last_patch;
  return Row{is_simulated(report) ? "Last patch (simulated)" : "Last patch",
             std::string{base::name_of(report.comparison.verdict)},
             answer_sentences(report) + (report.comparison.is_provisional ? " More data may change this." : ""),
             tone_of(report.comparison.verdict)};
}

// The worst state leads.
std::optional<Row> flaws_headline(const model::Snapshot& snapshot) {
  if (!snapshot.collectors.contains("vulnerabilities") && !snapshot.vulnerabilities) return std::nullopt;
  if (!snapshot.vulnerabilities || snapshot.vulnerabilities->empty())
    return Row{"CPU flaws", "unknown", "The kernel does not say which flaws affect this CPU.", Tone::warning};
  const auto& flaws = *snapshot.vulnerabilities;
  using enum model::State;
  Row row{"CPU flaws"};
  std::vector<std::string> others;
  for (const auto state : {vulnerable, partial, unknown, mitigated, not_affected}) {
    const auto count = std::ranges::count(flaws, state, [](const auto& flaw) { return flaw.second.state; });
    if (count == 0) continue;
    auto text = fmt::format("{} {}", count, state_words(state));
    if (row.value.empty()) {
      std::tie(row.value, row.tone) = std::pair{std::move(text), tone_of(state)};
    } else {
      others.push_back(std::move(text));
    }
  }
  row.note = fmt::format("of the {} that the kernel knows of.", flaws.size());
  if (!others.empty()) row.note += fmt::format(" The rest: {}.", base::join(others, ", "));
  // The kernel calls a flaw mitigated even where the flags leave some of the attacks through it open.
  if (const auto* gap = gap_from_boot_flags(snapshot)) {
    row.note += " " + present_exposure_headline(*gap);
    if (row.tone == Tone::good) row.tone = Tone::warning;
  }
  return row;
}

Section headlines_section(const model::Snapshot& snapshot) {
  Section section{"In short"};
  for (const auto headline_of : {cost_headline, patch_headline, flaws_headline}) {
    if (auto row = headline_of(snapshot)) section.rows.push_back(std::move(*row));
  }
  return section;
}

}  // namespace render
