#include "render/words/rollout_steps.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/words/next_step.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/rollout.hpp"

namespace render {
namespace {

using model::gate::Decision;
using model::gate::Reason;
using model::gate::Rollout;

constexpr auto fewest_compared = model::gate::Fleet::fewest_hosts;

// As in "15 of the 20 patched hosts".
std::string share_words(Reason reason, const Rollout& rollout) {
  const auto count = rollout.outcome.reasons.at(reason).size();
  const auto all = static_cast<std::size_t>(
      std::ranges::count_if(rollout.hosts, [](const auto& host) { return host.patched_at.has_value(); }));
  if (count == 0) return "Most of the patched hosts";
  if (count == all) return all == 1 ? "The only patched host" : fmt::format("All {} patched hosts", all);
  return fmt::format("{} of the {} patched hosts", count, all);
}

std::string groups_sentence(Reason reason, const Rollout& rollout) {
  std::vector<std::string> names;
  for (const auto& [name, group] : rollout.groups) {
    if (group.has(reason)) names.push_back(name);
  }
  if (names.empty() || names.size() == rollout.groups.size()) return "";
  return fmt::format(" That is so in the group{} {}.", names.size() > 1 ? "s" : "", formats::quoted_list(names));
}

std::string hosts_sentence(Reason reason, const Rollout& rollout) {
  const auto& names = rollout.outcome.reasons.at(reason);
  if (names.empty() || reason == Reason::too_soon) return "";
  return fmt::format(" {} {}.", names.size() > 1 ? "They are" : "It is", formats::quoted_list(names));
}

std::string suspect_sentence(const Rollout& rollout) {
  const auto& hurt = rollout.outcome.hurt.value();
  return fmt::format("{} got dearer by about {}, which may have another cause than the patch.{}",
                     counted(hurt.names.size(), "patched host"), percent_text(hurt.change.value),
                     hurt.in_common.empty() ? "" : " What they have in common is " + labels_text(hurt.in_common) + ".");
}

std::string uncertain_sentence(const Rollout& rollout) {
  const auto limit = percent_text(rollout.settings.min_change);
  if (const auto& doubts = rollout.outcome.doubts; !doubts.empty()) {
    const auto& [hours, change] = *doubts.begin();
    return fmt::format("{}, the cost may be {}.",
                       hours == model::gate::Hours::total ? "With bursts and peaks counted in" : "In the latest hours",
                       text_with_range(change));
  }
  return fmt::format("A cost of {} is not ruled out, and none is beyond doubt.", limit);
}

std::string remedy_for(Reason reason, const Rollout& rollout) {
  using enum Reason;
  switch (reason) {
    case some_hosts_hurt:
      return "Patch no host that is like them until you know that it has that much CPU time to spare. To go on with "
             "the other hosts meanwhile, ask about those alone: choose them with `--prometheus.selector`, "
             "`--zabbix.group` or `--csv.where`.";
    case costly:
      if (rollout.unpatched == 0) return "Check that the hosts have that much CPU time to spare at their peak.";
      return "Go on only when you know that the remaining hosts have that much CPU time to spare at their peak.";
    case kernel_not_seen:
      return fmt::format("Patch a first wave of at least {} hosts. If you have, check that they booted {}.",
                         fewest_compared, rollout.candidate.kernel.empty() ? "a new kernel" : "just this release");
    case rolled_back:
      return "Find out why. If the kernel was not the cause, patch them again, or name them with `--leave-out`.";
    case hosts_lost:
    case hosts_vanished:
      return "Find out whether they crashed or failed to boot. If one was retired on purpose, name it with "
             "`--leave-out`.";
    case hosts_drained:
      return "Find out why. If the kernel was not the cause, give them their traffic back.";
    case partial_data:
      return "Mend the gaps, and ask again.";
    case several_kernels:
      return "Ask about each one with `--kernel`.";
    case no_canaries:
      return fmt::format(
          "Patch at least {} of its hosts, and leave as many unpatched. If it is too small for that, name its hosts "
          "with `--leave-out`.",
          fewest_compared);
    case no_controls:
      return "More time will not settle it. Judge each by its own past with `mitigation_exporter report`. If the hosts "
             "that are still to be patched are not like them, name them with `--leave-out`, and ask again.";
    case loads_differ:
      return "Give them their usual share of the traffic. If they have no CPU time to spare, count their work.";
    case too_few_hosts:
      return "Patch more hosts that do real work, or judge one with `mitigation_exporter report`.";
    case only_system_time:
      return "Give user time or all CPU time too, on the patched hosts and on their controls.";
    case too_soon:
      return "";
    case some_hosts_suspect:
      return rollout.fills_at ? "Look at what they run, or wait for more hours."
                              : "Look at what they run. If the kernel is not the cause, name them with `--leave-out`.";
    case too_uncertain:
      break;
  }
  return rollout.fills_at ? "More hours may settle it, and so may a few more patched hosts."
                          : "More time will not settle it. Patch a few more hosts, and keep as many unpatched.";
}

std::string go_sentences(const Rollout& rollout) {
  std::string text = rollout.unpatched == 0 ? "No host is left to patch." : "Go ahead with the next wave.";
  text += " No more patched hosts were hurt or lost than is usual in this fleet.";
  std::vector<std::string> kinds;
  std::ranges::transform(rollout.untried_kinds, std::back_inserter(kinds), labels_text);
  std::erase(kinds, "");
  if (kinds.empty()) return text;
  return text + fmt::format(" This says nothing of the hosts with {}, as none is patched. Patch a few of those first.",
                            formats::quoted_list(kinds));
}

}  // namespace

std::string reason_sentence(Reason reason, const Rollout& rollout) {
  using enum Reason;
  const auto hosts = share_words(reason, rollout);
  switch (reason) {
    case some_hosts_hurt:
      return hosts + " pay for the patch.";
    case costly:
      return "The patch makes the work cost more.";
    case kernel_not_seen:
      if (const auto& date = rollout.candidate.sought_at)
        return fmt::format("No host's kernel changed at {} UTC, or soon after.", formats::date_text(*date));
      return rollout.candidate.kernel.empty() ? "No host's kernel changed in these data."
                                              : "No host has run this kernel in these data.";
    case rolled_back:
      return hosts + " went back to an older kernel.";
    case hosts_lost:
      return hosts + " fell silent, which is more than is usual in this fleet.";
    case hosts_vanished:
      return fmt::format("{} fell silent during the rollout without showing the new kernel.",
                         counted(rollout.outcome.reasons.at(reason).size(), "host"));
    case hosts_drained:
      return hosts + " seem to have lost most of their work.";
    case partial_data:
      return "Incomplete data cannot clear a patch.";
    case several_kernels:
      return fmt::format("Other hosts are getting {} at the same time, and this answer is not about that.",
                         formats::quoted_list(rollout.candidate.rivals));
    case no_canaries:
      return "Nothing is known of a group in which no host is patched.";
    case no_controls:
      return fmt::format(
          "{} had fewer than {} controls, so a cost of the patch cannot be told from one of an application's release.",
          hosts, fewest_compared);
    case loads_differ:
      return hosts + " ran at a load too unlike their usual one, or the controls did.";
    case too_few_hosts:
      return fmt::format("Fewer than {} patched hosts can be compared.", fewest_compared);
    case only_system_time:
      return hosts + " can be compared only by system time, so a cost outside the kernel would be missed.";
    case too_soon:
      return fmt::format("It is too soon for a go, which cannot come before {} UTC.",
                         formats::date_text(rollout.go_from.value()));
    case some_hosts_suspect:
      return suspect_sentence(rollout);
    case too_uncertain:
      break;
  }
  return uncertain_sentence(rollout);
}

RolloutSteps steps_after(const Rollout& rollout) {
  const auto& outcome = rollout.outcome;
  if (outcome.decision() == Decision::go) return {go_sentences(rollout)};
  const bool is_held = outcome.decision() == Decision::hold;
  RolloutSteps steps{is_held ? "Hold the next wave. The flaws that the patch mends stay open on every host that waits."
                             : "Do not patch the next wave yet."};
  const bool is_over = rollout.candidate.patches && rollout.unpatched == 0;
  if (is_over) steps.first = "No host is left on the old kernel, so there is no next wave to decide on.";
  for (const auto& [reason, names] : outcome.reasons) {
    auto remedy = remedy_for(reason, rollout);
    if (reason == Reason::partial_data && is_held) remedy = base::trim(step_after_partial_figure);
    if (reason == Reason::no_controls && is_over)
      remedy = "To learn what it cost, judge each host by its own past with `mitigation_exporter report`.";
    steps.reasons.emplace_back(base::trim(reason_sentence(reason, rollout) + groups_sentence(reason, rollout) +
                                          hosts_sentence(reason, rollout) + " " + remedy));
  }
  if (rollout.ask_again_at) steps.last = fmt::format("Ask again at {} UTC.", formats::date_text(*rollout.ask_again_at));
  return steps;
}

}  // namespace render
