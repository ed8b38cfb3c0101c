#include "render/rollout/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/rollout/charts.hpp"
#include "render/words/input.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/recurrence.hpp"
#include "render/words/rollout.hpp"
#include "render/words/rollout_steps.hpp"

namespace render {
namespace {

using model::gate::HostOutcome;

std::string decision_meaning(const model::gate::Rollout& rollout) {
  const auto decision = rollout.outcome.decision();
  if (rollout.candidate.patches && rollout.unpatched == 0) return "No host is left to patch.";
  if (decision == model::gate::Decision::go) return "The next wave can be patched.";
  if (decision == model::gate::Decision::hold) return "Do not patch more hosts yet.";
  return rollout.ask_again_at ? fmt::format("Ask again at {} UTC.", formats::date_text(*rollout.ask_again_at))
                              : "Patch no more hosts. This needs you, and not more time.";
}

// The figure on the card is the one that the answer leads with.
Cards cards_of_wave(const model::gate::Rollout& rollout) {
  using model::gate::Reason;
  const auto decision = rollout.outcome.decision();
  Cards cards{{{"Decision", std::string{base::name_of(decision)}, decision_meaning(rollout), tone_of(decision)}}};
  // A figure for the survivors must not be the largest thing on the page.
  if (const auto& reasons = rollout.outcome.reasons; !reasons.empty() && is_about_lost_hosts(reasons.begin()->first)) {
    const auto& [reason, names] = *reasons.begin();
    cards.push_back({{"Hosts to look at", std::to_string(names.size()), reason_sentence(reason, rollout), Tone::bad}});
    return cards;
  }
  const auto [group, outcome] = leading_outcome(rollout);
  const auto leading = outcome.leading_change();
  if (!leading) return cards;
  auto [series, change] = *leading;
  auto where = "on " + counted(outcome.signals.at(series).compared, "patched host");
  if (outcome.has(Reason::some_hosts_hurt)) {
    change = outcome.hurt.value().change;
    where = "on " + counted(outcome.hurt.value().names.size(), "hurt host");
  }
  if (outcome.hours == model::gate::Hours::latest) where += " of late";
  if (!group.empty()) where += " in " + formats::in_quotes(group);
  if (!is_telling(change)) return cards;
  cards.push_back({{std::string{base::row_of(series).label}, change_text(change.value),
                    fmt::format("{}, against the controls ({})", where, range_text(change)),
                    decision == model::gate::Decision::wait ? Tone::plain : tone_of(decision)}});
  return cards;
}

// All CPU time comes first.
std::vector<model::Series> signals_shown(const model::gate::Rollout& rollout) {
  std::vector<model::Series> shown{model::Series::cpu, model::Series::system};
  std::erase_if(shown, [&](model::Series series) { return !rollout.outcome.signals.contains(series); });
  return shown;
}

std::string name_cell(const std::string& name) { return name.empty() ? "(none)" : name; }

void add_signal_columns(Table& table, const model::gate::Rollout& rollout) {
  for (const auto series : signals_shown(rollout)) table.columns.emplace_back(base::row_of(series).label, Align::right);
}

Passage groups_of(const model::gate::Rollout& rollout) {
  if (rollout.groups.size() == 1 && rollout.groups.contains("")) return {};
  Table table{
      {{"Group", Align::left}, {"Decision", Align::left}, {"Patched", Align::right}, {"Controls", Align::right}}};
  add_signal_columns(table, rollout);
  for (const auto& [name, group] : rollout.groups) {
    auto& row = table.rows.emplace_back(
        std::vector<Cell>{{name_cell(name)},
                          {std::string{base::name_of(group.decision())}, tone_of(group.decision())},
                          {std::to_string(group.patched)},
                          {std::to_string(group.controls)}});
    for (const auto series : signals_shown(rollout)) {
      const auto change = group.signals.contains(series) ? group.signals.at(series).change : std::nullopt;
      row.push_back({change && is_telling(*change) ? text_with_range(*change) : "-"});
    }
  }
  return {"Groups",
          {std::move(table),
           Paragraph{"Each host is compared with the controls of its own group.", Paragraph::Role::note}}};
}

std::string note_on(const HostOutcome& host) {
  if (host.omission) return omission_text(host);
  return host.is_replacement ? "it is a new host" : "";
}

template <typename Predicate>
Passage hosts_of(const model::gate::Rollout& rollout, std::string title, std::string note, Predicate is_shown) {
  std::vector<const HostOutcome*> hosts;
  for (const auto& host : rollout.hosts) {
    if (is_shown(host)) hosts.push_back(&host);
  }
  if (hosts.empty()) return {};
  std::ranges::stable_sort(hosts, std::greater{}, &HostOutcome::change);

  Table table{{{"Host", Align::left}, {"Patched (UTC)", Align::left}}};
  add_signal_columns(table, rollout);
  const bool has_notes = std::ranges::any_of(hosts, [](const auto* host) { return !note_on(*host).empty(); });
  if (has_notes) table.columns.emplace_back("Note", Align::left);
  for (const auto* host : hosts) {
    auto& row = table.rows.emplace_back(
        std::vector<Cell>{{name_cell(host->name)}, {host->patched_at ? formats::date_text(*host->patched_at) : "no"}});
    for (const auto series : signals_shown(rollout))
      row.push_back({host->changes.contains(series) ? change_text(host->changes.at(series)) : "-"});
    if (has_notes) row.push_back({note_on(*host)});
  }
  return {std::move(title), {std::move(table), Paragraph{std::move(note), Paragraph::Role::note}}};
}

Passage evidence_of(const model::gate::Rollout& rollout) {
  List list{finding_sentences(rollout)};
  if (rollout.candidate.patches) list.items.push_back(origin_sentences(rollout));
  return {"The evidence", {list}};
}

Passage recurrence_of(const model::gate::Rollout& rollout) {
  if (!rollout.recurrence) return {};
  return {"What got dearer in the kernel", {List{recurrence_sentences(*rollout.recurrence)}}};
}

Passage controls_of(const model::gate::Rollout& rollout) {
  std::vector<std::string> names;
  for (const auto& host : rollout.hosts) {
    if (!host.patched_at && !host.is_left_out()) names.push_back(host.name);
  }
  if (names.empty()) return {};
  return {"Unpatched hosts", {List{{formats::quoted_list(names)}}}};
}

Passage left_out_of(const model::gate::Rollout& rollout) {
  List list;
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out()) list.items.push_back(fmt::format("{}: {}.", name_cell(host.name), omission_text(host)));
  }
  return {"Left out", {list}};
}

Passage changes_of(const model::gate::Rollout& rollout) {
  std::vector<std::pair<std::string, std::size_t>> changes{rollout.changes.begin(), rollout.changes.end()};
  std::ranges::stable_sort(changes, std::greater{}, &decltype(changes)::value_type::second);
  List list;
  for (const auto& [change, hosts] : changes)
    list.items.push_back(fmt::format("{}, on {} of the hosts", change, hosts));
  return {"What changed", {list}};
}

// These grow with the fleet.
Passages detail_passages(const model::gate::Rollout& rollout) {
  Passages passages{
      evidence_of(rollout),
      groups_of(rollout),
      hosts_of(rollout, "Patched hosts",
               "Each figure is that host's change, less the controls' change. A single host's figure is rough.",
               [](const HostOutcome& host) { return host.patched_at && host.change(); }),
      hosts_of(rollout, "Controls that moved", "These hosts changed far more than they usually do, with no patch.",
               [](const HostOutcome& host) { return host.is_outlier && !host.patched_at; }),
      controls_of(rollout),
      left_out_of(rollout),
      changes_of(rollout),
      {"What could mislead", {List{caveat_sentences(rollout)}}},
      {"What was read", {List{input_sentences(rollout.input)}}}};
  for (auto& passage : passages) passage.may_be_abridged = true;
  return passages;
}

}  // namespace

Document rollout_document(const model::gate::Rollout& rollout) {
  Charts charts{
      "Both charts are relative to the controls, so a release that reaches every host does not show. A host counts "
      "from its own patch on, and cold caches may lift its first hours.",
      trend_charts(rollout)};
  std::ranges::move(host_charts(rollout), std::back_inserter(charts.charts));
  const auto steps = steps_after(rollout);
  Passages passages{
      {.blocks = {Paragraph{origin_sentences(rollout), Paragraph::Role::byline},
                  Paragraph{answer_sentences(rollout), Paragraph::Role::answer}}},
      gaps_passage(rollout.input),
      {.blocks = {cards_of_wave(rollout)}},
      {"What to do", {Paragraph{steps.first}, List{steps.reasons}, Paragraph{steps.last}}, Passage::Look::box},
      recurrence_of(rollout),
      {"Against the controls", {charts}}};
  std::ranges::move(detail_passages(rollout), std::back_inserter(passages));
  return {rollout_headline(rollout), tone_of(rollout.outcome.decision()), std::move(passages)};
}

}  // namespace render
