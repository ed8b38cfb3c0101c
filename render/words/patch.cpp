#include "render/words/patch.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "render/words/numbers.hpp"
#include "render/words/sources.hpp"

namespace render {
namespace {

using model::Series;

std::optional<std::string> cost_sentence(const model::Comparison& comparison) {
  const auto& load = comparison.load;
  std::vector<std::string> parts;
  if (const auto& system = comparison.signal(Series::system).change)
    parts.push_back("system time changed by " + interval_text(*system));
  if (const auto& cpu = comparison.signal(Series::cpu).change)
    parts.push_back((parts.empty() ? "CPU time changed by " : "all CPU time by ") + interval_text(*cpu));
  if (parts.empty()) return std::nullopt;
  std::string lead = "At equal load";
  if (comparison.is_by_transaction) lead = "For each " + one_of(load ? load->unit : model::Unit::transactions);
  if (comparison.has(model::Cause::no_load_signal)) lead = "With the load unknown";
  if (comparison.has(model::Cause::user_time_as_load)) lead = "At equal user time";
  return fmt::format("{}, {}{}.", lead, comparison.is_by_server_cpu ? "the server's own " : "",
                     base::join(parts, ", and "));
}

std::optional<std::string> throughput_sentence(const model::Comparison& comparison) {
  const auto& change = comparison.signal(Series::tps).change;
  if (!change || !comparison.busy_hours) return std::nullopt;
  const auto rate = rate_words(comparison.load);
  if (comparison.tps_decides)
    return fmt::format("The host has no CPU time to spare, and its {} changed by {}.", rate, interval_text(*change));
  const auto [cpu_percent, tps] = *comparison.busy_hours;
  return fmt::format(
      "In busy hours, {} of the host's CPU time used to give {} {}, and now gives about {}. So headroom changed by {}.",
      value_text(Series::cpu, cpu_percent), count_text(tps), rate, count_text(tps * (1 + change->value)),
      interval_text(*change));
}

std::optional<std::string> wander_sentence(const model::Comparison& comparison) {
  const auto& system = comparison.signal(Series::system);
  const auto& signal = system.change ? system : comparison.signal(Series::cpu);
  if (!signal.change) return std::nullopt;
  if (!signal.wander) return "There are too few earlier weeks to tell how far this host moves with no patch.";
  return fmt::format("Even with no patch, this host's {} moves by {} between weeks. The range allows for that.",
                     measure_words(signal.series), percent_text(*signal.wander));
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

std::string postgres_version_text(double number) {
  const auto whole = std::lround(number);
  if (whole >= 100000) return fmt::format("{}.{}", whole / 10000, whole % 10000);
  return fmt::format("{}.{}.{}", whole / 10000, whole / 100 % 100, whole % 100);
}

std::string second_patch_sentence(const model::Windows& windows) {
  std::vector<std::string> sentences;
  if (const auto& earlier = windows.earlier_patch) {
    sentences.push_back(*earlier >= windows.before.to
                            ? fmt::format("The patches from {} to {} are judged together.",
                                          formats::date_text(*earlier), formats::date_text(windows.since.from))
                            : fmt::format("An earlier patch, on {} UTC, leaves less time to compare with.",
                                          formats::date_text(*earlier)));
  }
  if (const auto& later = windows.later_patch)
    sentences.push_back(
        fmt::format("A later patch, on {} UTC, ends the comparison early.", formats::date_text(*later)));
  return base::join(sentences, " ");
}

}  // namespace

std::string range_text(const model::Change& change) {
  return change_text(change.low) + " to " + change_text(change.high);
}

std::string interval_text(const model::Change& change) {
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

std::string confounder_sentence(const model::Confounder& confounder, const model::Comparison& comparison) {
  const auto before = confounder.before;
  const auto after = confounder.after;
  switch (confounder.cause) {
    case model::Cause::too_little_data:
      return "There is too little data on one side of the patch. For a short trial, shorten `--compare.before` and "
             "`--compare.settle`.";
    case model::Cause::settling:
      return "Caches may still be cold after the reboot, so for now only a large rise counts.";
    case model::Cause::no_load_signal:
      return comparison.signal(Series::system).wander || comparison.signal(Series::cpu).wander
                 ? "The load is not known. If traffic changed just at the reboot, that would look like the patch."
                 : "The load is not known. Traffic alone could explain a change of 50%, so only a larger one counts.";
    case model::Cause::loads_do_not_overlap:
      return fmt::format(
          "The load was too different to compare: {} {} before, and {} after.", count_text(before),
          comparison.has(model::Cause::user_time_as_load) ? "percent of user time" : rate_words(comparison.load),
          count_text(after));
    case model::Cause::second_patch:
      return second_patch_sentence(comparison.windows);
    case model::Cause::steal:
      return fmt::format("Steal, the CPU time that the hypervisor gives to other guests, went from {} to {}.",
                         value_text(Series::steal, before), value_text(Series::steal, after));
    case model::Cause::cpu_count:
      return fmt::format("The number of CPUs went from {:.4g} to {:.4g}.", before, after);
    case model::Cause::cpu_frequency:
      return fmt::format("The clock went from {:.2f} to {:.2f} GHz.", before / 1e9, after / 1e9);
    case model::Cause::query_mix:
      return fmt::format("The queries changed: the rows that a transaction reads or writes moved by {}.",
                         change_text(after / before - 1));
    case model::Cause::database_version:
      return fmt::format("PostgreSQL went from {} to {}.", postgres_version_text(before), postgres_version_text(after));
    case model::Cause::uneven_change:
      return fmt::format(
          "A few hours changed unlike the rest, perhaps through a new job or a slower peak. The change is {} with "
          "those hours, and {} without them.",
          change_text(after - 1), change_text(before - 1));
    case model::Cause::other_work:
      return fmt::format("Other programs' CPU time went from {} to {} of the host's. That is not blamed on the patch.",
                         value_text(Series::cpu, before), value_text(Series::cpu, after));
    case model::Cause::load_stopped:
    case model::Cause::load_started:
      return fmt::format("The load {}, perhaps in a failover. CPU time went from {} to {}.",
                         confounder.cause == model::Cause::load_stopped ? "stopped" : "started",
                         value_text(Series::cpu, before), value_text(Series::cpu, after));
    case model::Cause::nearly_idle:
      return fmt::format(
          "The host is nearly idle, at {} of its CPU time before and {} after. One small job could explain any change.",
          value_text(Series::cpu, before), value_text(Series::cpu, after));
    case model::Cause::user_time_as_load:
      return "The load is not known, so user time (the programs' own CPU time) stands in for it. A release that "
             "changes user time would look like the patch. What the patch costs outside the kernel is not seen.";
    case model::Cause::wander:
      return "This host moves further between weeks than between days, so the range is wider.";
    case model::Cause::erratic:
      return "The CPU time that the same work takes here swings several times over, perhaps as jobs come and go. That "
             "would hide any patch.";
    case model::Cause::other_step:
      return fmt::format("The change came around {} UTC, and not with the patch. At the reboot itself it was {}.",
                         formats::date_text(base::Date{base::Seconds{after}}), change_text(before - 1));
    case model::Cause::drift:
      return fmt::format("The change built up over time, whereas a patch acts at once. At the reboot itself it was {}.",
                         change_text(before - 1));
  }
  return {};
}

std::vector<std::string> confounder_sentences(const model::Comparison& comparison) {
  std::vector<std::string> sentences;
  sentences.reserve(comparison.confounders.size());
  for (const auto& one : comparison.confounders) sentences.push_back(confounder_sentence(one, comparison));
  return sentences;
}

}  // namespace render
