#include "render/words/confounders.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "model/comparison/judgement.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/sources.hpp"

namespace render {
namespace {

namespace cause = model::cause;

std::string postgres_version_text(long number) {
  if (number >= 100000) return fmt::format("{}.{}", number / 10000, number % 10000);
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

std::string host_percent_text(double percent) { return value_text(model::Series::cpu, percent); }

std::string failover_sentence(std::string_view verb, const cause::CpuPercents& cpu) {
  return fmt::format("The load {}, perhaps in a failover. CPU time went from {} to {}.", verb,
                     host_percent_text(cpu.percent_before), host_percent_text(cpu.percent_after));
}

std::string unused_count_words(const cause::UnusedCount& count) {
  using enum cause::UnusedCount::Why;
  static const std::map<cause::UnusedCount::Why, std::string> words{
      {not_counted, "The load is not known"},
      {on_one_side, "The load was counted on only one side of the patch"},
      {too_small, "The load was counted but is too small to compare by"},
      {does_not_explain, "The load was counted but does not explain the CPU time"}};
  return words.at(count.why);
}

std::string system_move_sentence(const cause::SystemMove& move) {
  return fmt::format("System time changed by {}, which alone would change all CPU time by {}.",
                     change_text(move.change), change_text(move.implied));
}

struct CauseWords {
  const model::Comparison& comparison;

  std::string operator()(cause::TooLittleData /*kind*/) const {
    return "There is too little data on one side of the patch. For a short trial, shorten `--compare.before` and "
           "`--compare.settle`.";
  }
  std::string operator()(cause::Settling /*kind*/) const {
    return "Caches may still be cold after the reboot, so for now only a large rise counts.";
  }
  std::string operator()(const cause::NoLoadSignal& count) const {
    return unused_count_words(count) +
           (comparison.signal(model::Series::system).wander || comparison.signal(model::Series::cpu).wander
                ? ". If traffic changed just at the reboot, that would look like the patch."
                : ". Traffic alone could explain a change of 50%, so only a larger one counts.");
  }
  std::string operator()(const cause::LoadsDoNotOverlap& loads) const {
    return fmt::format("The load was too different to compare: {} {} before, and {} after.",
                       count_text(loads.load_before),
                       comparison.has<cause::UserTimeAsLoad>() ? "percent of user time" : rate_words(comparison.load),
                       count_text(loads.load_after));
  }
  std::string operator()(cause::SecondPatch /*kind*/) const {
    const auto& windows = comparison.windows;
    std::vector<std::string> sentences;
    if (const auto& earlier = windows.earlier_patch) {
      sentences.push_back(*earlier >= windows.before.to
                              ? fmt::format("The patches from {} to {} are judged together.",
                                            formats::date_text(*earlier), formats::date_text(windows.since.from))
                              : fmt::format("An earlier patch, on {} UTC, leaves less time to compare with.",
                                            formats::date_text(*earlier)));
    }
    if (const auto& later = windows.later_patch) {
      sentences.push_back(
          fmt::format("A later patch, on {} UTC, ends the comparison early.", formats::date_text(*later)));
    }
    return base::join(sentences, " ");
  }
  std::string operator()(const cause::Steal& steal) const {
    return fmt::format("Steal, the CPU time that the hypervisor gives to other guests, went from {} to {}.",
                       host_percent_text(steal.percent_before), host_percent_text(steal.percent_after));
  }
  std::string operator()(const cause::CpuCount& count) const {
    return fmt::format("The number of CPUs went from {:.4g} to {:.4g}.", count.cpus_before, count.cpus_after);
  }
  std::string operator()(const cause::CpuFrequency& clock) const {
    return fmt::format("The clock went from {:.2f} to {:.2f} GHz.", clock.hertz_before / 1e9, clock.hertz_after / 1e9);
  }
  std::string operator()(const cause::QueryMix& mix) const {
    return fmt::format("The queries changed: the rows that a transaction reads or writes moved by {}.",
                       change_text(mix.rows_ratio - 1));
  }
  std::string operator()(const cause::DatabaseVersion& database) const {
    return fmt::format("PostgreSQL went from {} to {}.", postgres_version_text(database.version_before),
                       postgres_version_text(database.version_after));
  }
  std::string operator()(const cause::UnevenChange& uneven) const {
    return fmt::format(
        "A few hours changed unlike the rest, perhaps through a new job or a slower peak. The change is {} with "
        "those hours, and {} without them.",
        change_text(uneven.change_in_all_hours), change_text(uneven.change_in_usual_hours));
  }
  std::string operator()(const cause::OtherWork& others) const {
    return fmt::format("Other programs' CPU time went from {} to {} of the host's. That is not blamed on the patch.",
                       host_percent_text(others.percent_before), host_percent_text(others.percent_after));
  }
  std::string operator()(const cause::LoadStopped& cpu) const { return failover_sentence("stopped", cpu); }
  std::string operator()(const cause::LoadStarted& cpu) const { return failover_sentence("started", cpu); }
  std::string operator()(const cause::NearlyIdle& cpu) const {
    return fmt::format(
        "The host is nearly idle, at {} of its CPU time before and {} after. One small job could explain any change.",
        host_percent_text(cpu.percent_before), host_percent_text(cpu.percent_after));
  }
  std::string operator()(const cause::UserTimeAsLoad& count) const {
    return unused_count_words(count) +
           ", so user time (the programs' own CPU time) stands in for it. A release that changes user time would look "
           "like the patch. Slower programs would look like a faster kernel, so no fall counts as an improvement.";
  }
  std::string operator()(const cause::UserTimeStepped& step) const {
    return fmt::format("User time itself changed by {} after the patch. {}", change_text(step.change),
                       step.change > 0 ? "That may be more traffic, or it may be what the patch costs."
                                       : "That may be less traffic, which would hide a cost. Or the new kernel may "
                                         "count some of that time as system time, which would look like one.");
  }
  std::string operator()(cause::Wander /*kind*/) const {
    return comparison.wander_span == std::chrono::weeks{1}
               ? "This host moves further between weeks than between days, so the range is wider."
               : "This host moves further between earlier windows than within these two, so the range is wider.";
  }
  std::string operator()(const cause::OtherStep& step) const {
    return fmt::format("The change came around {} UTC, and not with the patch. At the reboot itself it was {}.",
                       formats::date_text(step.came_at), change_text(step.change_at_reboot));
  }
  std::string operator()(const cause::Drift& drift) const {
    return fmt::format("The change built up over time, whereas a patch acts at once. At the reboot itself it was {}.",
                       change_text(drift.change_at_reboot));
  }
  std::string operator()(cause::Erratic /*kind*/) const {
    return "The CPU time that the same work takes here swings several times over, perhaps as jobs come and go. That "
           "would hide any patch.";
  }
  std::string operator()(const cause::SystemChangeSmall& move) const {
    return fmt::format("{} Under {} does not count.", system_move_sentence(move),
                       percent_text(model::least_share_that_counts));
  }
  std::string operator()(const cause::SystemChangeNotInTotal& move) const {
    return system_move_sentence(move) +
           " The total does not bear that out, so it does not count. Time may only have moved between user and system "
           "time, as when a kernel changes how it counts interrupts.";
  }
};

}  // namespace

std::string confounder_sentence(const model::Confounder& confounder, const model::Comparison& comparison) {
  return std::visit(CauseWords{comparison}, confounder.cause);
}

std::optional<std::string> missing_load_words(const model::Comparison& comparison) {
  const auto* count = comparison.unused_count();
  return count != nullptr ? std::optional{unused_count_words(*count)} : std::nullopt;
}

std::vector<std::string> confounder_sentences(const model::Comparison& comparison) {
  std::vector<std::string> sentences;
  sentences.reserve(comparison.confounders.size());
  for (const auto& one : comparison.confounders) sentences.push_back(confounder_sentence(one, comparison));
  return sentences;
}

}  // namespace render
