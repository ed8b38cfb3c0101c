#include "render/words/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/rollout_steps.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

namespace gate = model::gate;
using gate::Decision;
using gate::HostOutcome;
using gate::Reason;

// A host that usually steps by this much would not show even a large cost of its own.
constexpr double noisy_change = 0.15;

template <typename Predicate>
std::size_t count_patched(const gate::Rollout& rollout, Predicate fits) {
  return static_cast<std::size_t>(std::ranges::count_if(
      rollout.hosts, [&](const HostOutcome& host) { return host.patched_at && std::invoke(fits, host); }));
}

std::string fleet_words(const gate::Rollout& rollout) {
  auto labels = rollout.in_common;
  std::erase_if(labels, [](const auto& label) {
    return std::ranges::count(base::words("job cluster env environment role"), base::lowercase(label.first)) == 0;
  });
  const auto& hosts = rollout.hosts;
  if (hosts.size() > 1 && labels.empty())
    return fmt::format("{} and {}", hosts.front().name, counted(hosts.size() - 1, "other host"));
  return hosts.size() == 1 ? hosts.front().name
                           : fmt::format("the {} with {}", counted(hosts.size(), "host"), labels_text(labels));
}

// Without a count of work, nobody knows that it was the same.
std::string_view work_words(const gate::Rollout& rollout) {
  const auto with = count_patched(rollout, [](const HostOutcome& host) { return host.has_load; });
  const auto compared = count_patched(rollout, [](const HostOutcome& host) { return host.change().has_value(); });
  return 2 * with >= compared ? "for the same work" : "over the same hours";
}

std::string cost_clause(const gate::Rollout& rollout, model::Series series, const model::Change& change) {
  return fmt::format("{} {} than the controls {} ({})", more_or_less_text(change.value), measure_words(series),
                     work_words(rollout), range_text(change));
}

std::string hurt_sentences(const gate::Rollout& rollout, const gate::Outcome& outcome, model::Series series) {
  const auto& hurt = outcome.hurt.value();
  const auto all = count_patched(rollout, [&](const HostOutcome& host) {
    return &outcome == &rollout.outcome ||
           (rollout.groups.contains(host.group) && &rollout.groups.at(host.group) == &outcome);
  });
  auto text = fmt::format("{} of the {} take {}.", hurt.names.size(), counted(all, "patched host"),
                          cost_clause(rollout, series, hurt.change));
  if (!hurt.in_common.empty()) text += fmt::format(" What they have in common is {}.", labels_text(hurt.in_common));
  if (hurt.in_common.empty() && hurt.of_the_rest) text += " No label sets them apart.";
  if (hurt.of_the_rest && is_telling(*hurt.of_the_rest))
    text += fmt::format(" The other patched hosts changed by {}.", text_with_range(*hurt.of_the_rest));
  return text;
}

std::string held_sentences(const gate::Rollout& rollout, const gate::Outcome& outcome) {
  const auto [series, change] = outcome.leading_change().value_or(std::pair{model::Series::cpu, model::Change{}});
  if (outcome.has(Reason::some_hosts_hurt)) return hurt_sentences(rollout, outcome, series);
  auto text = fmt::format("The patched hosts take {}.", cost_clause(rollout, series, change));
  if (const auto system = outcome.signals.find(model::Series::system);
      change.low <= 0 && system != outcome.signals.end() && system->second.change) {
    text += fmt::format(" System time puts the rise beyond doubt, at {}.", text_with_range(*system->second.change));
  }
  return text + " The patch is the likely cause.";
}

std::string hours_sentence(gate::Hours hours, const gate::Rollout& rollout) {
  if (hours == gate::Hours::usual) return "";
  if (hours == gate::Hours::total)
    return " The cost comes in bursts or at the peak, and these figures spread it over all of the hours.";
  return fmt::format(" The cost has come only of late, and these figures are for the last {}.",
                     span_text(gate::Pace::until_go_with(rollout.settings)));
}

std::string figure_sentences(const gate::Rollout& rollout) {
  const auto& outcome = rollout.outcome;
  const auto leading = outcome.leading_change();
  if (!leading) return "It is not known what the patch costs.";
  const auto& [series, change] = *leading;
  if (!is_telling(change)) return "The data are too few or too noisy to say what the patch costs.";
  const auto compared = outcome.signals.at(series).compared;
  const bool are_all = compared == count_patched(rollout, [](const HostOutcome& /*host*/) { return true; });
  const auto figure = fmt::format("On the {}{}, {} {} changed by {} against the controls",
                                  counted(compared, "patched host"), are_all ? "" : " that could be compared",
                                  measure_words(series), work_words(rollout), text_with_range(change));
  if (rollout.input.is_partial()) return figure + ". The data have gaps, and a cost may hide in what they lack.";
  if (outcome.decision() != Decision::go) return figure + ".";
  return fmt::format("{}. That rules out a mean cost of {}, which is the limit{}.", figure,
                     percent_text(rollout.settings.min_change),
                     rollout.groups.size() > 1 ? ". So does each group's own figure" : "");
}

}  // namespace

Tone tone_of(Decision decision) {
  if (decision == Decision::wait) return Tone::warning;
  return decision == Decision::go ? Tone::good : Tone::bad;
}

LeadingOutcome leading_outcome(const gate::Rollout& rollout) {
  const auto harm = [](const auto& group) {
    const gate::Outcome& outcome = group.second;
    const auto leading = outcome.leading_change();
    return outcome.decision() == Decision::hold && leading ? leading->second.value : -HUGE_VAL;
  };
  const auto worst = std::ranges::max_element(rollout.groups, {}, harm);
  if (rollout.groups.size() < 2 || worst->second.decision() != Decision::hold) return {"", rollout.outcome};
  return {worst->first.empty() ? "(none)" : worst->first, worst->second};
}

bool is_telling(const model::Change& change) {
  constexpr double widest = 0.5;
  return change.low > 0 || change.high < 0 || change.high - change.low < widest;
}

std::string labels_text(const gate::HostLabels& labels) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : labels) texts.push_back(fmt::format("{}={}", name, value));
  return base::listed(std::move(texts));
}

std::string rollout_headline(const gate::Rollout& rollout) {
  const auto& candidate = rollout.candidate;
  auto patch = "Kernel " + candidate.kernel;
  if (candidate.kernel.empty() || candidate.kernel == candidate.old_kernel)
    patch = candidate.patches ? "The patch of " + formats::date_text(candidate.patches->from) + " UTC" : "A new kernel";
  return fmt::format("{} for {}: {}", patch, fleet_words(rollout), base::name_of(rollout.outcome.decision()));
}

std::string origin_sentences(const gate::Rollout& rollout) {
  const auto& [kernel, old_kernel, rivals, sought_at, patches] = rollout.candidate;
  if (!patches) return "";
  auto text =
      fmt::format("It has {} and {}. A control is a host that was not patched over the same hours.",
                  counted(rollout.outcome.patched, "patched host"), counted(rollout.outcome.controls, "control"));
  if (const auto others = count_patched(rollout, &HostOutcome::is_left_out); others > 0)
    text += fmt::format(" It had to leave out {}.", counted(others, "more patched host"));
  if (!old_kernel.empty() && old_kernel != kernel) text += fmt::format(" The old kernel is {}.", old_kernel);
  const auto [first, last] = std::pair{formats::date_text(patches->from), formats::date_text(patches->to)};
  text += first == last ? fmt::format(" The patch came at {} UTC.", first)
                        : fmt::format(" The first patch was at {} UTC, and the last at {} UTC.", first, last);
  return text + fmt::format(" The data were read up to {} UTC.", formats::date_text(rollout.data_end.value()));
}

std::string answer_sentences(const gate::Rollout& rollout) {
  const auto& whole = rollout.outcome;
  if (whole.decision() == Decision::hold) {
    const auto [group, outcome] = leading_outcome(rollout);
    return (group.empty() ? "" : fmt::format("The patch is costly in the group {}. ", formats::in_quotes(group))) +
           held_sentences(rollout, outcome) + hours_sentence(outcome.hours, rollout);
  }
  // Hosts that were lost come first, since the figure for the rest would reassure.
  const bool has_loss = !whole.reasons.empty() &&
                        (whole.has(Reason::kernel_not_seen) || gate::is_about_lost_hosts(whole.reasons.begin()->first));
  return (has_loss ? reason_sentence(whole.reasons.begin()->first, rollout) + " " : "") + figure_sentences(rollout);
}

std::vector<std::string> finding_sentences(const gate::Rollout& rollout) {
  std::vector<std::string> sentences;
  for (const auto series : {model::Series::cpu, model::Series::system}) {
    const auto found = rollout.outcome.signals.find(series);
    if (found == rollout.outcome.signals.end() || !found->second.change || !is_telling(*found->second.change)) continue;
    const auto& signal = found->second;
    auto& text = sentences.emplace_back(fmt::format("{} changed by {} against the controls, as a mean over {}. {}",
                                                    base::row_of(series).label, text_with_range(*signal.change),
                                                    counted(signal.compared, "patched host"), signal_meaning(series)));
    text = std::string{base::trim(text)};
    if (series == model::Series::cpu && signal.shared && std::abs(*signal.shared) >= rollout.settings.min_change / 2) {
      text += fmt::format(" The controls themselves changed by {} over those hours, which is not blamed on the patch.",
                          change_text(*signal.shared));
    }
  }
  if (sentences.empty()) return sentences;
  sentences.emplace_back("The ranges are 95% intervals, widened because you may ask again and again.");
  const auto settle = rollout.settings.settle;
  sentences.back() += settle > base::Seconds{}
                          ? fmt::format(" They allow for cold caches that warm up within {}.", span_text(settle / 4))
                          : " They make no allowance for cold caches, as `--compare.settle` is 0.";
  return sentences;
}

std::vector<std::string> caveat_sentences(const gate::Rollout& rollout) {
  std::vector<std::string> sentences;
  const auto add = [&](std::string_view what, const auto& fits) {
    const auto count = count_patched(rollout, [&](const HostOutcome& host) { return host.change() && fits(host); });
    if (count > 0) sentences.push_back(fmt::format("For {}, {}", counted(count, "patched host"), what));
  };
  add("the work is not counted, so the controls' CPU time stands in for it. Traffic that moved between the patched "
      "hosts and the controls would look like the patch, or hide it.",
      [](const HostOutcome& host) { return !host.has_load; });
  add("there is no past on the old kernel, so they are compared with their peers. Any other difference from those, "
      "as in their hardware, would look like the patch, or hide it.",
      [](const HostOutcome& host) { return host.is_against_peers; });
  add("CPU time moves so much by itself that they count for little. A cost that only they pay could be missed.",
      [](const HostOutcome& host) { return host.usual.rbegin()->second > noisy_change; });
  if (rollout.outcome.leading_change()) {
    sentences.emplace_back(
        "A release that reached only the patched hosts, or only the controls, would look like the patch.");
  }
  return sentences;
}

std::string omission_text(const HostOutcome& host) {
  using enum gate::Omission;
  static const std::map<gate::Omission, std::string> texts{
      {too_soon, "its patch is too recent"},
      {no_controls, "it has too few controls over the same hours"},
      {no_data, "it has too little data around the patch"},
      {other_patch, "it was not on the old kernel over all of the hours that were compared"},
      {nearly_idle, "it is nearly idle"},
      {flat_out, "it has no CPU time to spare, and its work is not counted"},
      {drained, "its load stopped, as at a failover"},
      {other_load, "its load is unlike any that it can be compared at"},
      {silent, "it fell silent"},
      {rolled_back, "it was rolled back"}};
  if (host.omission == silent && host.last_seen)
    return fmt::format("it fell silent, and was last seen at {} UTC", formats::date_text(*host.last_seen));
  return host.omission == bad_data ? host.problem : texts.at(host.omission.value());
}

}  // namespace render
