#include "render/words/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"

namespace render {
namespace {

std::string move_sentence(const model::Signal& signal, const model::Comparison& comparison) {
  const auto& change = signal.change.value();
  const auto amount = more_or_less_text(change.value);
  if (signal.series == model::Series::tps) {
    return fmt::format("This host has no CPU time to spare, and does {} work than before ({}).", amount,
                       range_text(change));
  }
  return fmt::format("{} {} {} than before ({}).",
                     comparison.has<model::cause::NoLoadSignal>() ? "This host uses" : "The same work takes", amount,
                     measure_words(signal.series), range_text(change));
}

std::string blame_sentence(const model::Report& report) {
  const auto& comparison = report.comparison;
  const bool is_patch = has_seen_patch(report);
  if (comparison.verdict == model::Verdict::inconclusive)
    return is_patch ? "It is not known whether the patch did harm." : "It is not known whether anything got worse.";
  if (comparison.verdict == model::Verdict::unchanged)
    return is_patch ? "The patch did no harm of that size." : "Nothing got worse by that much.";
  if (comparison.has<model::cause::NoLoadSignal>()) return "The load is not known, so traffic may have a part in it.";
  if (comparison.has<model::cause::UserTimeAsLoad>())
    return "The load was not counted, so a change in the kind of work may have a part in it.";
  if (!is_patch) return "Traffic does not explain that, so whatever was changed on that date is the likely cause.";
  if (is_unlike_the_kernel(report)) return "Traffic does not explain that, but the patch may not be the cause either.";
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
    if (signal.change && signal.verdict == comparison.verdict && (series != tps || comparison.tps_decides))
      return &signal;
  }
  return nullptr;
}

bool has_seen_patch(const model::Report& report) { return !report.changes.empty(); }

bool is_simulated(const model::Report& report) {
  return std::ranges::any_of(report.changes, [](const std::string& change) {
    return change.starts_with("kernel ") && base::contains(change, "-simulated to ");
  });
}

bool is_unlike_the_kernel(const model::Report& report) {
  const auto& signals = report.comparison.signals;
  const auto is_compared = [](const model::Signal& one) { return one.series.is_probe() && one.change; };
  const auto has_moved = [](const model::Signal& one) { return one.series.is_probe() && one.has_moved(); };
  return report.comparison.verdict == model::Verdict::regression && report.has_other_mechanisms == false &&
         std::ranges::any_of(signals, is_compared) && std::ranges::none_of(signals, has_moved);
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
  const auto* signal = deciding_signal(comparison);
  if (signal == nullptr) return "The data give no figure that could decide it.";
  if (signal->has_moved()) return move_sentence(*signal, comparison);
  const auto& change = signal->change.value();
  if (report.input.is_partial()) {
    return fmt::format("The data put the change in {} at {}, but a cost may hide in what they lack.",
                       measure_words(signal->series), text_with_range(change));
  }
  if (signal->verdict == model::Verdict::unchanged) {
    return fmt::format("Any change in {} is under {}. The best estimate is {}.", measure_words(signal->series),
                       percent_text(model::ruled_out_by_unchanged), text_with_range(change));
  }
  return fmt::format("The change in {} could be anything from {}.", measure_words(signal->series), range_text(change));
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
