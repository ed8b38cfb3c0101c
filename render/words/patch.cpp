#include "render/words/patch.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/words/numbers.hpp"
#include "render/words/size.hpp"
#include "render/words/sources.hpp"

namespace render {
namespace {

using model::Series;

// It follows "changed by".
std::string amount_words(Series series, const model::Comparison& comparison) {
  if (const auto change = telling_change(series, comparison)) return text_with_range(*change);
  return "anything from " + range_text(comparison.signal(series).change.value());
}

std::optional<std::string> cost_sentence(const model::Comparison& comparison) {
  const auto& load = comparison.load;
  std::vector<std::string> parts;
  if (comparison.signal(Series::cpu).change)
    parts.push_back("CPU time changed by " + amount_words(Series::cpu, comparison));
  if (comparison.signal(Series::system).change) {
    parts.push_back((parts.empty() ? "system time changed by " : "system time alone by ") +
                    amount_words(Series::system, comparison));
  }
  if (parts.empty()) return std::nullopt;
  std::string lead = "At equal load";
  if (comparison.is_by_transaction) lead = "For each " + one_of(load ? load->unit : model::Unit::transactions);
  if (comparison.has<model::cause::NoLoadSignal>()) lead = "With no allowance for traffic";
  if (comparison.has<model::cause::UserTimeAsLoad>()) lead = "At equal user time";
  return fmt::format("{}, {}{}.", lead, comparison.is_by_server_cpu ? "the server's own " : "",
                     base::join(parts, ", and "));
}

std::optional<std::string> throughput_sentence(const model::Comparison& comparison) {
  const auto& change = comparison.signal(Series::tps).change;
  if (!change || !comparison.busy_hours) return std::nullopt;
  const auto rate = rate_words(comparison.load);
  if (comparison.tps_decides) {
    return fmt::format("The host has no CPU time to spare, and its {} changed by {}.", rate,
                       amount_words(Series::tps, comparison));
  }
  if (!telling_change(Series::tps, comparison)) return std::nullopt;
  const auto [cpu_percent, tps] = *comparison.busy_hours;
  return fmt::format(
      "In busy hours, {} of the host's CPU time used to give {} {}, and now gives about {}. So headroom changed by {}.",
      value_text(Series::cpu, cpu_percent), count_text(tps), rate, count_text(tps * (1 + change->value)),
      text_with_range(*change));
}

std::optional<std::string> wander_sentence(const model::Comparison& comparison) {
  const auto& total = comparison.signal(Series::cpu);
  const auto& signal = total.change ? total : comparison.signal(Series::system);
  if (!signal.change) return std::nullopt;
  const auto weeks =
      comparison.wander_span == std::chrono::weeks{1} ? "weeks" : "windows of " + span_text(comparison.wander_span);
  if (!signal.wander)
    return fmt::format("There are too few earlier {} to tell how far this host moves with no patch.", weeks);
  return fmt::format("Even with no patch, this host's {} moves by {} between {}. The range allows for that.",
                     measure_words(signal.series), percent_text(*signal.wander), weeks);
}

std::optional<std::string> probes_sentence(const model::Comparison& comparison) {
  std::vector<std::string> parts;
  for (const auto& signal : comparison.signals) {
    if (!signal.series.is_probe() || !signal.has_moved()) continue;
    parts.push_back(fmt::format("{} from {} to {}", signal.name(), value_text(signal.series, signal.before),
                                value_text(signal.series, signal.after)));
  }
  if (parts.empty()) return std::nullopt;
  return "These operations changed speed: " + base::join(parts, ", ") + ".";
}

}  // namespace

std::string range_text(const model::Change& change) {
  return change_text(change.low) + " to " + change_text(change.high);
}

std::string text_with_range(const model::Change& change) {
  return fmt::format("{} ({})", change_text(change.value), range_text(change));
}

std::string_view measure_words(const model::SeriesKey& series) {
  if (series == Series::tps) return "work done";
  return series == Series::cpu ? "CPU time" : "system time";
}

std::string signal_label(const model::SeriesKey& series, const std::optional<model::Load>& load) {
  return series == Series::tps ? rate_label(load) : std::string{series.label()};
}

std::string value_text(const model::SeriesKey& series, std::optional<double> value) {
  if (!value) return "-";
  switch (series.unit()) {
    case model::ValueUnit::percent_of_host:
      return fmt::format("{:.{}f}%", *value, *value < 10 ? 2 : 1);
    case model::ValueUnit::milliseconds:
      return duration_text(*value / 1000);
    case model::ValueUnit::seconds:
      return duration_text(*value);
    case model::ValueUnit::number:
      break;
  }
  return count_text(*value);
}

std::vector<std::string> finding_sentences(const model::Comparison& comparison) {
  std::vector<std::string> sentences;
  for (const auto write : {cost_sentence, throughput_sentence, wander_sentence, probes_sentence}) {
    if (auto sentence = write(comparison)) sentences.push_back(std::move(*sentence));
  }
  if (!comparison.signal(Series::system).was_measured() && !comparison.signal(Series::cpu).was_measured()) {
    sentences.emplace_back("A verdict needs CPU time, and the data have none for these dates.");
  }
  return sentences;
}

std::vector<std::string> evidence_sentences(const model::Comparison& comparison) {
  auto sentences = finding_sentences(comparison);
  sentences.push_back(fmt::format("This compares {} of data from before with {} from after, starting on {} UTC.",
                                  span_text(comparison.data_before), span_text(comparison.data_after),
                                  formats::date_text(comparison.after.from)));
  if (comparison.is_provisional) {
    sentences.back() += fmt::format(" The verdict is provisional: it may change until {} UTC.",
                                    formats::date_text(comparison.windows.since.to));
  }
  if (comparison.load) sentences.push_back(load_sentence(*comparison.load));
  if (comparison.is_by_server_cpu)
    sentences.emplace_back("The changes count only that server's own processes. The averages are the whole host's.");
  return sentences;
}

}  // namespace render
