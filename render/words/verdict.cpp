#include "render/words/verdict.hpp"
#include "render/words/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/words/confounders.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/size.hpp"

namespace render {
namespace {

using model::Series;

std::string move_sentence(Series series, const model::Comparison& comparison) {
  const auto change = telling_change(series, comparison);
  const auto amount =
      change ? more_or_less_text(change->value) : least_move_text(comparison.signal(series).change.value());
  const auto range = change ? fmt::format(" ({})", range_text(*change)) : "";
  if (series == Series::tps)
    return fmt::format("This host has no CPU time to spare, and does {} work than before{}.", amount, range);
  return fmt::format("{} {} {} than before{}.",
                     comparison.has<model::cause::NoLoadSignal>() ? "This host uses" : "The same work takes", amount,
                     measure_words(series), range);
}

// All that there is to say of one signal that has a change.
std::string change_sentences(Series series, const model::Report& report) {
  const auto& comparison = report.comparison;
  const auto& signal = comparison.signal(series);
  if (signal.has_moved()) return move_sentence(series, comparison);
  const auto measure = measure_words(series);
  const auto change = telling_change(series, comparison);
  if (!change) return fmt::format("The change in {} is too uncertain for a figure.", measure);
  if (comparison.verdict == model::Verdict::regression || comparison.verdict == model::Verdict::improvement)
    return fmt::format("The data put the change in {} at {}.", measure, text_with_range(*change));
  if (report.input.is_partial()) {
    return fmt::format("The data put the change in {} at {}, but a cost may hide in what they lack.", measure,
                       text_with_range(*change));
  }
  if (signal.verdict == model::Verdict::unchanged) {
    return fmt::format("Any change in {} is under {}. The best estimate is {}.", measure,
                       percent_text(model::ruled_out_by_unchanged), text_with_range(*change));
  }
  return fmt::format("The change in {} could be anything from {}.", measure, range_text(*change));
}

std::string sharper_sentence(const model::Comparison& comparison) {
  const auto& change = comparison.signal(Series::system).change.value();
  const auto* move = change.value > 0 ? "rise" : "fall";
  const auto implied = comparison.implied_by_system();
  if (!implied || !telling_change(Series::system, comparison))
    return fmt::format("System time shows a clear {}: there is {} of it.", move, least_move_text(change));
  return fmt::format("System time shows a clear {} of {} ({}), which alone is {} CPU time.", move,
                     percent_text(std::abs(change.value)), range_text(change), more_or_less_text(*implied));
}

// Why a host whose load is its user time was not cleared, where its interval does not show that.
std::optional<std::string> user_time_sentence(const model::Comparison& comparison) {
  if (comparison.verdict != model::Verdict::inconclusive || !comparison.has<model::cause::UserTimeAsLoad>())
    return std::nullopt;
  if (const auto* step = comparison.find<model::cause::UserTimeStepped>()) {
    return fmt::format("Only user time stands for the load, and it {} by {} itself, so a cost may hide in that.",
                       step->change > 0 ? "rose" : "fell", percent_text(std::abs(step->change)));
  }
  if (comparison.signal(Series::cpu).change.value().high >= 0) return std::nullopt;
  return "Only user time stands for the load, and slower programs would look the same.";
}

std::string blame_sentence(const model::Report& report) {
  const auto& comparison = report.comparison;
  const bool is_patch = has_seen_patch(report);
  if (comparison.verdict == model::Verdict::inconclusive)
    return is_patch ? "It is not known whether the patch did harm." : "It is not known whether anything got worse.";
  if (comparison.verdict == model::Verdict::unchanged) {
    const std::string harm = is_patch ? "The patch did no harm of that size." : "Nothing got worse by that much.";
    return harm + (comparison.discounts_system()
                       ? " System time moved, but the total does not show enough of that to count."
                       : "");
  }
  if (const auto missing = missing_load_words(comparison)) {
    return fmt::format("{}, so {} may have a part in it.", *missing,
                       comparison.has<model::cause::NoLoadSignal>() ? "traffic" : "a change in the kind of work");
  }
  if (!is_patch) return "Traffic does not explain that, so whatever was changed on that date is the likely cause.";
  if (is_mostly_more_calls(report))
    return "Most of that comes from more system calls for the same work, so the patch may not be the cause.";
  return "Traffic does not explain that, so the patch is the likely cause.";
}

}  // namespace

Tone tone_of(model::Verdict verdict) {
  using enum model::Verdict;
  static const std::map<model::Verdict, Tone> tones{
      {regression, Tone::bad}, {improvement, Tone::good}, {unchanged, Tone::plain}, {inconclusive, Tone::warning}};
  return tones.at(verdict);
}

std::string verdict_text(model::Verdict verdict) {
  if (verdict != model::Verdict::unchanged) return std::string{base::name_of(verdict)};
  return fmt::format("unchanged (under {})", percent_text(model::ruled_out_by_unchanged));
}

const model::Signal* deciding_signal(const model::Comparison& comparison) {
  using enum model::Series;
  for (const auto series : {cpu, system, tps}) {
    const auto& signal = comparison.signal(series);
    const bool can_decide = series == cpu || (series == system ? signal.has_moved() : comparison.tps_decides);
    if (can_decide && signal.change && signal.verdict == comparison.verdict) return &signal;
  }
  return nullptr;
}

bool has_seen_patch(const model::Report& report) { return !report.changes.empty(); }

bool is_simulated(const model::Report& report) {
  return std::ranges::any_of(report.changes, [](const std::string& change) {
    return change.starts_with("kernel ") && base::contains(change, "-simulated to ");
  });
}

std::string headline(const model::Report& report) {
  const auto& comparison = report.comparison;
  const auto* patch = is_simulated(report) ? "The simulated patch of" : "The patch of";
  return fmt::format("{} {} UTC{}: {}{}", has_seen_patch(report) ? patch : "Before and after",
                     formats::date_text(comparison.windows.patched_at),
                     report.input.host ? " on " + *report.input.host : "", base::name_of(comparison.verdict),
                     comparison.is_provisional ? " (provisional)" : "");
}

std::string outcome_sentence(const model::Report& report) {
  const auto& comparison = report.comparison;
  const auto* deciding = deciding_signal(comparison);
  const auto decides = [&](Series series) { return deciding == &comparison.signal(series); };
  std::vector<std::string> sentences;
  if (comparison.signal(Series::cpu).change) {
    sentences.push_back(change_sentences(Series::cpu, report));
    if (decides(Series::system)) sentences.push_back(sharper_sentence(comparison));
    if (auto doubt = user_time_sentence(comparison)) sentences.push_back(std::move(*doubt));
  } else if (comparison.signal(Series::system).change) {
    sentences = {"The change in all CPU time is not known.", change_sentences(Series::system, report)};
  }
  if (decides(Series::tps)) sentences.push_back(change_sentences(Series::tps, report));
  return sentences.empty() ? "The data give no figure that could decide it." : base::join(sentences, " ");
}

std::string answer_sentences(const model::Report& report) {
  return outcome_sentence(report) + " " + blame_sentence(report);
}

std::string origin_sentence(const model::Report& report) {
  const auto until = formats::date_text(report.comparison.after.to);
  if (!report.input.host) return fmt::format("The data do not name their host. They were read up to {} UTC.", until);
  return fmt::format("The data are from {}, and were read up to {} UTC.", *report.input.host, until);
}

}  // namespace render
