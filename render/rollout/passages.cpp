#include "render/rollout/passages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/utf8.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"
#include "render/words/input.hpp"
#include "render/words/numbers.hpp"
#include "render/words/patch.hpp"
#include "render/words/rollout.hpp"

namespace render {
namespace {

using model::HostOutcome;

std::string name_cell(const std::string& name) { return name.empty() ? "(none)" : base::to_printable(name); }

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
      row.push_back({change ? fmt::format("{} ({})", change_text(change->value), range_text(*change)) : "-"});
    }
  }
  return {.title = "Groups",
          .table = std::move(table),
          .note = "Each host is compared with the controls of its own group."};
}

template <typename Predicate>
Passage hosts_of(const model::Rollout& rollout, std::string title, std::string note, Predicate is_shown) {
  std::vector<const HostOutcome*> hosts;
  for (const auto& host : rollout.hosts) {
    if (is_shown(host)) hosts.push_back(&host);
  }
  std::ranges::stable_sort(hosts, std::greater{}, &HostOutcome::change);

  Table table{{{"Host", Align::left}, {"Patched (UTC)", Align::left}}};
  add_signal_columns(table, rollout);
  for (const auto* host : hosts) {
    auto& row = table.rows.emplace_back(
        std::vector<Cell>{{name_cell(host->name)}, {host->patched_at ? formats::date_text(*host->patched_at) : "no"}});
    for (const auto& [series, signal] : rollout.outcome.signals)
      row.push_back({host->changes.contains(series) ? change_text(host->changes.at(series)) : "-"});
  }
  return {.title = std::move(title), .table = std::move(table), .note = std::move(note)};
}

Passage evidence_of(const model::Rollout& rollout) {
  Passage passage{.title = "The evidence", .items = finding_sentences(rollout)};
  passage.items.push_back(origin_sentences(rollout));
  return passage;
}

Passage controls_of(const model::Rollout& rollout) {
  std::vector<std::string> names;
  for (const auto& host : rollout.hosts) {
    if (!host.patched_at && !host.is_left_out()) names.push_back(host.name);
  }
  if (names.empty()) return {};
  return {.title = "Unpatched hosts", .items = {base::to_printable(formats::quoted_list(names))}};
}

Passage left_out_of(const model::Rollout& rollout) {
  Passage passage{"Left out"};
  for (const auto& host : rollout.hosts) {
    if (host.is_left_out())
      passage.items.push_back(fmt::format("{}: {}.", name_cell(host.name), base::to_printable(omission_text(host))));
  }
  return passage;
}

Passage changes_of(const model::Rollout& rollout) {
  std::vector<std::pair<std::string, std::size_t>> changes{rollout.changes.begin(), rollout.changes.end()};
  std::ranges::stable_sort(changes, std::greater{}, &decltype(changes)::value_type::second);
  Passage passage{"What changed"};
  for (const auto& [change, hosts] : changes)
    passage.items.push_back(fmt::format("{}, on {} of the hosts", base::to_printable(change), hosts));
  return passage;
}

}  // namespace

std::vector<Passage> passages_of(const model::Rollout& rollout, std::size_t most_rows) {
  std::vector<Passage> passages{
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
      {.title = "What could mislead", .items = caveat_sentences(rollout)},
      {.title = "What was read", .items = input_sentences(rollout.input)}};
  std::erase_if(passages, [](const Passage& one) { return one.table.rows.empty() && one.items.empty(); });
  for (auto& [title, table, items, note] : passages) {
    const auto count = std::max(table.rows.size(), items.size());
    if (count <= most_rows) continue;
    table.rows.resize(std::min(table.rows.size(), most_rows));
    items.resize(std::min(items.size(), most_rows));
    note += fmt::format("{}These are {} of {}; `--format json` has all.", note.empty() ? "" : " ", most_rows, count);
  }
  return passages;
}

}  // namespace render
