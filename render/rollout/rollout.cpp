#include "render/rollout/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/rollout/charts.hpp"
#include "render/words/input.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/rollout.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

using model::HostOutcome;

const char* decision_meaning(const model::Rollout& rollout) {
  const auto decision = rollout.outcome.decision;
  if (decision == model::Decision::wait)
    return rollout.input.is_partial() ? "The data have gaps." : "It is too early to say.";
  return decision == model::Decision::go ? "The next wave can be patched." : "Do not patch more hosts yet.";
}

Cards cards_of_wave(const model::Rollout& rollout) {
  const auto& outcome = rollout.outcome;
  Cards cards{{{.label = "Decision",
                .value = std::string{base::name_of(outcome.decision)},
                .note = decision_meaning(rollout),
                .tone = tone_of(outcome.decision)}}};
  for (const auto series : {model::Series::cpu, model::Series::system}) {
    const auto signal = outcome.signals.find(series);
    if (signal == outcome.signals.end() || !signal->second.change) continue;
    const auto& change = *signal->second.change;
    cards.push_back(
        {{.label = std::string{base::row_of(series).label},
          .value = change_text(change.value),
          .note = fmt::format("{}for the same work, against the controls ({})",
                              series == model::Series::system ? "CPU time in the kernel, " : "", range_text(change)),
          .tone = tone_of(signal->second.verdict)}});
  }
  return cards;
}

std::string name_cell(const std::string& name) { return name.empty() ? "(none)" : name; }

void add_signal_columns(Table& table, const model::Rollout& rollout) {
  for (const auto& [series, signal] : rollout.outcome.signals)
    table.columns.emplace_back(base::row_of(series).label, Align::right);
}

Passage groups_of(const model::Rollout& rollout) {
  if (rollout.groups.size() == 1 && rollout.groups.contains("")) return {};
  Table table{
      {{"Group", Align::left}, {"Decision", Align::left}, {"Patched", Align::right}, {"Controls", Align::right}}};
  add_signal_columns(table, rollout);
  for (const auto& [name, group] : rollout.groups) {
    auto& row =
        table.rows.emplace_back(std::vector<Cell>{{name_cell(name)},
                                                  {std::string{base::name_of(group.decision)}, tone_of(group.decision)},
                                                  {std::to_string(group.patched)},
                                                  {std::to_string(group.controls)}});
    for (const auto& [series, overall] : rollout.outcome.signals) {
      const auto change = group.signals.contains(series) ? group.signals.at(series).change : std::nullopt;
      row.push_back({change ? text_with_range(*change) : "-"});
    }
  }
  return {"Groups",
          {std::move(table),
           Paragraph{"Each host is compared with the controls of its own group.", Paragraph::Role::note}}};
}

template <typename Predicate>
Passage hosts_of(const model::Rollout& rollout, std::string title, std::string note, Predicate is_shown) {
  std::vector<const HostOutcome*> hosts;
  for (const auto& host : rollout.hosts) {
    if (is_shown(host)) hosts.push_back(&host);
  }
  if (hosts.empty()) return {};
  std::ranges::stable_sort(hosts, std::greater{}, &HostOutcome::change);

  Table table{{{"Host", Align::left}, {"Patched (UTC)", Align::left}}};
  add_signal_columns(table, rollout);
  for (const auto* host : hosts) {
    auto& row = table.rows.emplace_back(
        std::vector<Cell>{{name_cell(host->name)}, {host->patched_at ? formats::date_text(*host->patched_at) : "no"}});
    for (const auto& [series, signal] : rollout.outcome.signals)
      row.push_back({host->changes.contains(series) ? change_text(host->changes.at(series)) : "-"});
  }
  return {std::move(title), {std::move(table), Paragraph{std::move(note), Paragraph::Role::note}}};
}

Passage evidence_of(const model::Rollout& rollout) {
  List list{finding_sentences(rollout)};
  list.items.push_back(origin_sentences(rollout));
  return {"The evidence", {list}};
}

Passage controls_of(const model::Rollout& rollout) {
  std::vector<std::string> names;
  for (const auto& host : rollout.hosts) {
    if (!host.patched_at && !host.is_left_out()) names.push_back(host.name);
  }
  if (names.empty()) return {};
  return {"Unpatched hosts", {List{{formats::quoted_list(names)}}}};
}

Passage left_out_of(const model::Rollout& rollout) {
  List list;
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out()) list.items.push_back(fmt::format("{}: {}.", name_cell(host.name), omission_text(host)));
  }
  return {"Left out", {list}};
}

Passage changes_of(const model::Rollout& rollout) {
  std::vector<std::pair<std::string, std::size_t>> changes{rollout.changes.begin(), rollout.changes.end()};
  std::ranges::stable_sort(changes, std::greater{}, &decltype(changes)::value_type::second);
  List list;
  for (const auto& [change, hosts] : changes)
    list.items.push_back(fmt::format("{}, on {} of the hosts", change, hosts));
  return {"What changed", {list}};
}

// These grow with the fleet.
Passages detail_passages(const model::Rollout& rollout) {
  Passages passages{
      evidence_of(rollout),
      groups_of(rollout),
      hosts_of(rollout, "Outliers",
               "These hosts changed very differently from the others. Each figure is less the controls' change. They "
               "have little effect on the overall figure.",
               [](const HostOutcome& host) { return host.is_outlier; }),
      hosts_of(rollout, "Patched hosts",
               "Each figure is that host's change at equal load, less the controls' change. A single host's figure is "
               "rough.",
               [](const HostOutcome& host) { return host.patched_at && host.change(); }),
      controls_of(rollout),
      left_out_of(rollout),
      changes_of(rollout),
      {"What could mislead", {List{caveat_sentences(rollout)}}},
      {"What was read", {List{input_sentences(rollout.input)}}}};
  for (auto& passage : passages) passage.may_be_abridged = true;
  return passages;
}

}  // namespace

Document rollout_document(const model::Rollout& rollout) {
  const Charts by_day{
      "Each line follows the median of its hosts. A software release moves both lines. A patch that "
      "costs opens a gap between them.",
      trend_charts(rollout)};
  const Charts by_host{
      "Each dot is one host's own change over the dates of the patch. A change above +100% is drawn at +100%.",
      host_charts(rollout)};
  Passages passages{{.blocks = {Paragraph{origin_sentences(rollout), Paragraph::Role::byline},
                                Paragraph{answer_sentences(rollout), Paragraph::Role::answer}}},
                    gaps_passage(rollout.input),
                    {.blocks = {cards_of_wave(rollout)}},
                    {"What to do", {Paragraph{decision_sentences(rollout)}}, Passage::Look::box},
                    {"Day by day", {by_day}},
                    {"Host by host", {by_host}}};
  std::ranges::move(detail_passages(rollout), std::back_inserter(passages));
  return {rollout_headline(rollout), tone_of(rollout.outcome.decision), std::move(passages)};
}

}  // namespace render
