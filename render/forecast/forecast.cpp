#include "render/forecast/forecast.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/forecast/exposure_words.hpp"
#include "render/words/numbers.hpp"

namespace render {
namespace {

using model::Mechanism;

constexpr double least_shown_cores = 0.005;

std::string workload_sentence(const model::Forecast& forecast) {
  if (forecast.typical) {
    return "This host does too little for a useful forecast of its own work, so these figures are for a typical busy "
           "database.";
  }
  if (!forecast.demand) return "There are no figures, because " + forecast.why_no_demand + ".";
  const auto& demand = *forecast.demand;
  if (forecast.watched == model::Watched::command) {
    return fmt::format("The figures are for this command, which took {} of CPU time.",
                       duration_text(demand.busy.count()));
  }
  return fmt::format("The figures are for {} {} of this host's work{}, which kept {:.1f} cores busy.",
                     forecast.watched == model::Watched::history ? "the recorded" : "the last",
                     span_text(demand.elapsed), forecast.watched == model::Watched::history ? " in the last day" : "",
                     demand.busy_cores());
}

// Each is a mechanism, or a flaw whose defence no probe sees.
std::string unpriced_text(const std::set<std::string>& names) {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (const auto& name : names) {
    const auto* const flaw = std::ranges::find(base::table_of<model::Flaw>, name, &model::FlawRow::file);
    parts.push_back(flaw == base::table_of<model::Flaw>.end()
                        ? name
                        : fmt::format("what {} costs guests or in microcode", flaw->name));
  }
  return base::listed(parts);
}

std::string threads_text(int count) { return counted(static_cast<std::size_t>(std::abs(count)), "thread"); }

std::string smt_sentence(const model::Option& option) {
  const auto threads = option.threads ? fmt::format(", and {} with it", threads_text(*option.threads)) : "";
  return fmt::format(
      " SMT {}{}. That is not in the figures. On other machines SMT has been published to be worth from nothing to {} "
      "of a busy host's capacity.",
      option.reboot.smt ? "comes back" : "goes", threads, percent_text(model::most_lost_without_smt));
}

std::string mechanism_changes(const model::Mechanisms& before, const model::Reboot& reboot) {
  std::vector<std::string> changes;
  const auto& after = reboot.mechanisms;
  for (const auto mechanism : base::all_of<Mechanism>()) {
    const std::string name{base::name_of(mechanism)};
    if (after.undecided.contains(mechanism)) {
      if (!before.undecided.contains(mechanism)) changes.push_back("?" + name);
    } else if (after.active.contains(mechanism) != before.active.contains(mechanism)) {
      changes.push_back((after.active.contains(mechanism) ? "+" : "-") + name);
    }
  }
  if (reboot.changes_smt) changes.emplace_back(reboot.smt ? "+SMT" : "-SMT");
  return changes.empty() ? "the same" : base::join(changes, "\n");
}

Cell overhead_cell(const model::Estimate& ratio) {
  if (ratio.high == 0) return {"none"};
  return {fmt::format("{}\n({} to {})", percent_text(ratio.value), percent_text(ratio.low), percent_text(ratio.high))};
}

// In cores for a host, and as a share for work that has no size of its own.
Cell saving_cell(const model::Option& option, const model::Saving& share, std::optional<double> busy_cores) {
  if (option.threads) return {(*option.threads > 0 ? "+" : "-") + threads_text(*option.threads)};
  if (!says_what_is_saved(option, share)) return {"not known"};
  if (share.low == 0 && share.high == 0) return {"none"};
  const auto figure = [&](double part) {
    if (!busy_cores) return change_text(part);
    const int decimals = *busy_cores * std::abs(share.value) < 1 ? 2 : 1;
    return std::abs(part * *busy_cores) < least_shown_cores ? "0"
                                                            : fmt::format("{:+.{}f}", part * *busy_cores, decimals);
  };
  if (busy_cores && std::max(-share.low, share.high) * *busy_cores < least_shown_cores) return {"under 0.01"};
  return {fmt::format("{}\n({} to {})", figure(share.value), figure(share.low), figure(share.high))};
}

// Whose workload it is, and what it pays now.
std::vector<std::string> forecast_lead(const model::Forecast& forecast) {
  std::vector lead{workload_sentence(forecast)};
  const auto& shown = forecast.typical ? forecast.typical : forecast.demand;
  if (!forecast.other_cpu.empty()) {
    lead.push_back(fmt::format("All that follows is for the other host, which has {}.", forecast.other_cpu));
    if (shown) {
      lead.back() +=
          fmt::format(" There the mitigations would take {} of the CPU time.", text_with_range(shown->overhead));
      if (!forecast.unpriced.empty()) {
        lead.back() +=
            fmt::format(" That leaves out {}, for which there is no price.", unpriced_text(forecast.unpriced));
      }
    }
    if (forecast.overhead_here && !forecast.typical)
      lead.back() += fmt::format(" Here they take {}.", text_with_range(*forecast.overhead_here));
  }
  if (const auto& present = forecast.exposed_by_present_flags; !present.is_proven_none()) {
    const auto flags = base::join(forecast.boot_flags, " ");
    lead.push_back((flags.empty() ? "" : "The present flags are " + flags + ". ") + present_exposure_text(present));
  }
  if (!forecast.options.empty() && forecast.options.front().reboot.keeps_smt_off_by_hand) {
    lead.emplace_back(
        "SMT is off, but not by a boot flag that is known here. The forecast takes it that SMT is switched off again "
        "after the reboot.");
  }
  if (forecast.options.empty()) lead.push_back(why_no_options_text(forecast));
  return lead;
}

// How to read the table.
std::vector<std::string> forecast_notes(const model::Forecast& forecast) {
  std::vector<std::string> notes;
  for (const auto& cause : forecast.left_out) notes.push_back("One row is left out, because " + cause + ".");
  if (forecast.options.empty()) return notes;
  notes.emplace_back(
      "Each row's flags are added to the present ones, and replace those for the same setting. A mechanism marked + "
      "comes, one marked - goes, and one marked ? depends on the CPU. A saving below zero is a further cost.");
  notes.emplace_back("This lays out costs and exposure. It recommends no row, and it has changed nothing.");
  return notes;
}

Table forecast_table(const model::Forecast& forecast) {
  const auto& shown = forecast.typical ? forecast.typical : forecast.demand;
  const bool is_in_cores = shown && !forecast.typical && forecast.watched != model::Watched::command;
  const auto cores = is_in_cores ? std::optional{shown->busy_cores()} : std::nullopt;
  const auto names = forecast.mechanisms.active_names();
  const Cell unknown{"not known"};

  Table table{{{"Boot flags", Align::left},
               {"Mechanisms", Align::left},
               {"Overhead", Align::left},
               {is_in_cores ? "Cores saved" : "CPU time saved", Align::left},
               {"Would expose", Align::left}},
              {{{"as they are now"},
                {names.empty() ? "none" : base::join(names, "\n")},
                shown ? overhead_cell(shown->overhead) : unknown,
                {},
                {}}}};
  table.has_tall_cells = true;
  for (const auto& option : forecast.options) {
    const auto& reboot = option.reboot;
    const auto& cost = forecast.typical ? option.typical : option.cost;
    table.rows.push_back({{base::join(base::words(reboot.flags), "\n") + (reboot.is_untried ? "\n(untried)" : "")},
                          {mechanism_changes(forecast.mechanisms, reboot)},
                          cost ? overhead_cell(cost->overhead) : unknown,
                          cost ? saving_cell(option, cost->saving, cores) : unknown,
                          exposure_cell(reboot.exposes)});
  }
  return table;
}

Passage passage_of_notes(const std::vector<std::string>& notes) {
  Passage passage;
  for (const auto& note : notes) passage.blocks.emplace_back(Paragraph{note, Paragraph::Role::note});
  return passage;
}

}  // namespace

bool says_what_is_saved(const model::Option& option, const model::Saving& saving) {
  return !option.reboot.changes_smt && (saving.low != 0 || saving.high != 0 || option.unpriced.empty());
}

std::string why_no_options_text(const model::Forecast& forecast) {
  if (!forecast.why_no_options.empty()) return "No boot flag can be forecast: " + forecast.why_no_options + ".";
  return "None of the usual boot flags that can be forecast would change anything on this host.";
}

std::string option_text(const model::Option& option) {
  const auto& reboot = option.reboot;
  auto text = exposure_text(reboot);
  if (!reboot.kept_flags.empty()) {
    text += fmt::format(" The forecast has no rule for {}, and so takes it that you keep that.",
                        base::listed(reboot.kept_flags));
  }
  if (!reboot.changes_anything) return text;
  if (reboot.changes_smt) text += smt_sentence(option);
  if (!option.unpriced.empty()) {
    text +=
        fmt::format(" Part of the change has no price, and is not in the figures: {}.", unpriced_text(option.unpriced));
  }
  if (reboot.changes_unexplained_line) {
    text += " For the same reason its cost is not known.";
  } else if (reboot.possible.size() > 1) {
    text += " The cost depends on something that the kernel does not show, and the interval covers each case.";
  }
  if (reboot.is_untried)
    text += " This flag is untried: its rule is from the kernel's source, and no test boots with it.";
  return std::string{base::trim(text)};
}

Document forecast_document(const model::Forecast& forecast) {
  Definitions options;
  for (const auto& option : forecast.options) options.items.emplace_back(option.reboot.flags, option_text(option));
  return {.passages = {passage_of_notes(forecast_lead(forecast)),
                       {.blocks = {forecast_table(forecast)}},
                       {"Who could attack whom, for each row", {options}, Passage::Look::folded},
                       passage_of_notes(forecast_notes(forecast))}};
}

}  // namespace render
