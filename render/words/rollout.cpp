#include "render/words/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/words/next_step.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

using model::Decision;
using model::HostOutcome;
using model::Omission;

template <typename Predicate>
std::size_t count_hosts(const model::Rollout& rollout, Predicate fits) {
  return static_cast<std::size_t>(std::ranges::count_if(rollout.hosts, fits));
}

std::size_t count_omitted(const model::Rollout& rollout, Omission why) {
  return count_hosts(rollout, [&](const HostOutcome& host) { return host.omission == why; });
}

std::string why_no_figure(const model::Rollout& rollout) {
  constexpr auto fewest = model::Fleet::fewest_hosts;
  if (!rollout.patches)
    return "No host's kernel changed, so there is nothing to judge yet. Ask again after the first wave.";
  const auto is_lost = [](const HostOutcome& host) { return host.patched_at && host.is_left_out(); };
  if (const auto lost = count_hosts(rollout, is_lost); rollout.outcome.patched < fewest && lost > 0) {
    return fmt::format(
        "Too few patched hosts can be compared, as {} of them had to be left out. For the first, {}. Mend that, or "
        "patch more hosts.",
        lost, omission_text(*std::ranges::find_if(rollout.hosts, is_lost)));
  }
  if (count_omitted(rollout, Omission::no_controls) > 0) {
    return fmt::format(
        "There are no controls to compare with: fewer than {} usable hosts{} went without a patch over the same dates. "
        "Without them, a patch cannot be told from a release. Keep at least {} hosts back from the next wave.",
        fewest, rollout.groups.size() > 1 ? " of the same group" : "", fewest);
  }
  if (count_omitted(rollout, Omission::too_soon) > 0) {
    return fmt::format("It is too soon. A host needs {} of data once its patch has settled. Ask again then.",
                       span_text(2 * rollout.settings.block()));
  }
  return fmt::format(
      "Too few patched hosts can be compared: it takes {}. Patch more, or judge each with `mitigation_exporter "
      "report`.",
      fewest);
}

std::vector<std::string> groups_with(const model::Rollout& rollout, Decision decision) {
  std::vector<std::string> names;
  for (const auto& [name, group] : rollout.groups) {
    if (rollout.groups.size() > 1 && group.decision == decision) names.push_back(name);
  }
  return names;
}

// Of those with a figure, one that gave the verdict. All CPU time says more than system time.
std::optional<model::Series> leading_series(const model::WaveOutcome& outcome) {
  std::optional<model::Series> found;
  for (const auto series : {model::Series::cpu, model::Series::system}) {
    const auto signal = outcome.signals.find(series);
    if (signal == outcome.signals.end() || !signal->second.change) continue;
    if (signal->second.verdict == outcome.verdict) return series;
    if (!found) found = series;
  }
  return found;
}

}  // namespace

Tone tone_of(Decision decision) {
  if (decision == Decision::wait) return Tone::warning;
  return decision == Decision::go ? Tone::good : Tone::bad;
}

std::string rollout_headline(const model::Rollout& rollout) {
  return fmt::format("{}: {}{}",
                     rollout.patches ? "The rollout that began on " + formats::date_text(rollout.patches->from) + " UTC"
                                     : "No rollout",
                     base::name_of(rollout.outcome.decision), rollout.fills_at ? " (provisional)" : "");
}

std::string origin_sentences(const model::Rollout& rollout) {
  auto text = fmt::format("It has {} and {}.", counted(rollout.outcome.patched, "patched host"),
                          counted(rollout.outcome.controls, "control"));
  text += " A control is a host that was not patched over the same dates.";
  if (rollout.patches) text += fmt::format(" The last patch was on {} UTC.", formats::date_text(rollout.patches->to));
  if (rollout.fills_at)
    text += fmt::format(" The decision may change until {} UTC.", formats::date_text(*rollout.fills_at));
  return text;
}

std::string answer_sentences(const model::Rollout& rollout) {
  const auto& outcome = rollout.outcome;
  const auto series = leading_series(outcome);
  if (!series) return "It is not known yet what the patch costs.";
  const auto& signal = outcome.signals.at(*series);
  const auto& change = signal.change.value();
  const auto measure = measure_words(*series);
  const bool has_moved = signal.verdict == model::Verdict::regression || signal.verdict == model::Verdict::improvement;
  if (outcome.decision == Decision::hold && signal.verdict != model::Verdict::regression) {
    return fmt::format(
        "The patch makes the same work cost more on some of the hosts. Over all of them, {} changed by {}.", measure,
        text_with_range(change));
  }
  if (!has_moved && rollout.input.is_partial()) {
    return fmt::format(
        "The data put the change in the {} that the same work takes at {}, but a cost may hide in what they lack.",
        measure, text_with_range(change));
  }
  if (!has_moved) {
    return fmt::format(
        "The patch changed the {} that the same work takes by {}. That is too small, or too uncertain, to call a "
        "regression.",
        measure, text_with_range(change));
  }
  auto text = fmt::format("The same work takes {} {} on the patched hosts, against the unpatched ones ({}).",
                          more_or_less_text(change.value), measure, range_text(change));
  if (signal.own && signal.shared) {
    text += fmt::format(" The patched hosts changed by {}, and the others by {}.", change_text(*signal.own),
                        change_text(*signal.shared));
  }
  return text + " The patch is the likely cause of the difference.";
}

std::string decision_sentences(const model::Rollout& rollout) {
  // A gap may be behind any other reason to wait, and no figure can clear the patch while it is there.
  if (rollout.input.is_partial() && rollout.outcome.decision == Decision::wait)
    return "Wait before the next wave. Incomplete data cannot clear a patch. Mend the gaps, and ask again.";
  if (!rollout.outcome.has_figure()) return why_no_figure(rollout);
  const auto limit = change_text(rollout.settings.min_change);
  if (rollout.outcome.decision == Decision::hold) {
    auto groups = groups_with(rollout, Decision::hold);
    for (const auto& kernel : rollout.costly_kernels) groups.push_back("kernel " + kernel);
    return fmt::format(
        "Hold the next wave. The patch makes the same work cost more{}. Go on only when you know that the remaining "
        "hosts have that much CPU time to spare.{}",
        groups.empty() ? "" : " in " + formats::quoted_list(groups),
        rollout.input.is_partial() ? step_after_partial_figure : "");
  }
  if (rollout.has_many_rollbacks) {
    return fmt::format(
        "Wait before the next wave. {} went back to the old kernel too soon to be judged, and may be the ones that "
        "suffered. Find out why.",
        counted(count_omitted(rollout, Omission::rolled_back), "host"));
  }
  if (rollout.outcome.decision == Decision::wait) {
    return fmt::format(
        "Wait before the next wave. The data show no regression, but they do not rule out a cost of {}. To settle it, "
        "{}.",
        limit,
        rollout.fills_at ? "wait for more days, or patch more hosts" : "compare more hosts, both patched and not");
  }
  const bool has_dearer = count_hosts(rollout, [](const HostOutcome& host) {
                            return host.patched_at && host.is_outlier && host.change() > 0;
                          }) > 0;
  const auto unsure = groups_with(rollout, Decision::wait);
  return fmt::format("Go ahead with the next wave. The data rule out a cost of {} on the usual host.{}{}", limit,
                     unsure.empty() ? "" : " That is not yet known of " + formats::quoted_list(unsure) + ".",
                     has_dearer ? " Look first at what the outliers have in common." : "");
}

std::vector<std::string> finding_sentences(const model::Rollout& rollout) {
  const auto& outcome = rollout.outcome;
  std::vector<std::string> sentences;
  for (const auto& [series, signal] : outcome.signals) {
    const auto label = base::row_of(series).label;
    if (signal.change) {
      sentences.push_back(
          fmt::format("{} at equal load changed by {} against the controls. The controls themselves changed by "
                      "{}, which is not blamed on the patch.",
                      label, text_with_range(*signal.change), change_text(signal.shared.value_or(0))));
    } else {
      sentences.push_back(fmt::format("{} at equal load changed by about {} on the patched hosts, from whatever cause.",
                                      label, change_text(signal.own.value_or(0))));
    }
    sentences.back().append(" ").append(signal_meaning(series));
  }
  return sentences;
}

std::vector<std::string> caveat_sentences(const model::Rollout& rollout) {
  std::vector<std::string> sentences;
  const auto add = [&](std::size_t count, std::string_view what) {
    if (count > 0) sentences.push_back(fmt::format("For {}, {}", counted(count, "host"), what));
  };
  const auto count_with = [&](std::optional<model::Series> load) {
    return count_hosts(rollout, [&](const HostOutcome& host) { return !host.own.empty() && host.load == load; });
  };
  add(count_with(model::Series::user),
      "the load is not known, so user time stands in for it. That hides what a patch costs outside the kernel.");
  add(count_with(std::nullopt),
      "no load explains the CPU time, so it is compared as it is. Traffic that moved only there would look like a "
      "change.");
  if (!rollout.outcome.has_figure()) return sentences;
  if (const auto& signals = rollout.outcome.signals; !signals.contains(model::Series::cpu))
    sentences.emplace_back("Only system time is known, so a cost outside the kernel would be missed.");
  add(count_omitted(rollout, Omission::too_soon), "the patch is too recent to count yet.");
  add(count_omitted(rollout, Omission::no_controls), "there were too few controls over the same dates to count.");
  if (rollout.has_controls_of_other_waves) {
    sentences.emplace_back(
        "Hosts of other waves serve as controls too, on the dates when they had no patch of their own.");
  }
  sentences.emplace_back(
      "A release that reached only the patched hosts, or only the controls, would look like the patch.");
  return sentences;
}

std::string omission_text(const HostOutcome& host) {
  switch (host.omission.value()) {
    case Omission::too_soon:
      return "its patch is too recent";
    case Omission::no_controls:
      return "there were too few controls over its dates";
    case Omission::no_data_before:
      return "it has too little data from before the patch";
    case Omission::no_data_after:
      return "it has too little data from after the patch";
    case Omission::rolled_back:
      return "it was rolled back too soon to be judged";
    case Omission::other_patch:
      return "it had a patch of its own over the same dates";
    case Omission::nearly_idle:
      return "it is nearly idle";
    case Omission::load_stopped:
      return "its load stopped, as at a failover";
    case Omission::load_started:
      return "its load started, as at a failover";
    case Omission::bad_data:
      break;
  }
  return host.problem;
}

}  // namespace render
