#include "evidence/zabbix/items.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/quoting.hpp"
#include "model/history/patch_level.hpp"
#include "model/work/source.hpp"

namespace evidence {
namespace {

using ItemSet = ZabbixItems::Set;

std::optional<Part> cpu_part_called(std::string_view mode) {
  if (mode == "interrupt") return Part::irq;
  const auto part = mode == "guest_nice" ? Part::guest_nice : base::named<Part>(mode);
  return part && base::row_of(*part).quantity == Quantity::cpu_time ? part : std::nullopt;
}

// system.cpu.util[CPU,MODE,PERIOD]. The bare key is all CPU time in the stock templates, which work it out from idle
// time. The agent itself would answer it with user time, so it is not read.
std::optional<Part> agents_cpu_part(const ItemKey& key) {
  const bool is_whole_host = key[0].empty() || key[0] == "all";
  if (key.name != "system.cpu.util" || key.parameters.empty() || !is_whole_host) return std::nullopt;
  return cpu_part_called(key[1].empty() ? "user" : key[1]);
}

// A mode may be there twice, with two periods.
void add_once(ItemSet& set, const ZabbixItem& item, Part part) {
  if (std::ranges::count(set, part, &ZabbixItems::Measure::part) == 0) set.push_back({item, part});
}

std::vector<ItemSet> cpu_sets_among(const std::vector<ZabbixItem>& items) {
  ItemSet agents;
  ItemSet ours;
  for (const auto& item : items) {
    const ItemKey key{item.key};
    if (const auto part = agents_cpu_part(key)) add_once(agents, item, *part);
    if (const auto part = cpu_part_called(key[0]); part && key.name == "mitigation.cpu") add_once(ours, item, *part);
  }
  // The agent's come first, as they were there before our template.
  std::vector<ItemSet> sets{agents, ours};
  std::erase_if(
      sets, [](const ItemSet& set) { return std::ranges::none_of(set, tells_cpu_time, &ZabbixItems::Measure::part); });
  return sets;
}

// Our template's work in each unit, and then the stock templates' for PostgreSQL and MySQL.
std::vector<ItemSet> load_sets_among(const std::vector<ZabbixItem>& items) {
  const auto matching = [&](const auto& is_wanted) {
    ItemSet set;
    for (const auto& item : items) {
      if (is_wanted(ItemKey{item.key})) set.push_back({item, Part::transactions});
    }
    return set;
  };
  std::vector<ItemSet> sets;
  // A pooler or a proxy counts the same work again, so only one source is read.
  for (const auto* source : {"postgres", "mysql", "redis", "app", "pgbouncer", "haproxy", "nginx"}) {
    for (const auto unit : base::all_of<model::Unit>()) {
      sets.push_back(matching([&](const ItemKey& key) {
        return key.name == "mitigation.work" && key[0] == source && key[2] == base::name_of(unit);
      }));
    }
  }
  for (const auto* name :
       {"pgsql.dbstat.sum.xact_commit.rate", "pgsql.dbstat.xact_commit.rate", "mysql.questions.rate"})
    sets.push_back(matching([&](const ItemKey& key) { return key.name == name; }));
  std::erase_if(sets, [](const ItemSet& set) { return set.empty(); });
  return sets;
}

ItemSet given_load(ZabbixApi& api, const ZabbixHost& host, const std::set<std::string>& names) {
  ItemSet set;
  for (const auto& name : names) {
    const auto item = api.item(host, name);
    if (!item.is_number())
      throw base::ParseError{formats::in_quotes(item.key) + " holds text, so it cannot be the load"};
    if (std::ranges::none_of(set, [&](const auto& one) { return one.item.id == item.id; }))
      set.push_back({item, Part::transactions});
  }
  return set;
}

}  // namespace

ItemKey::ItemKey(std::string_view key) : name{key.substr(0, key.find('['))} {
  if (!key.ends_with(']') || name.size() == key.size()) return;
  parameters.emplace_back();
  bool is_quoted = false;
  char previous = 0;
  for (const char letter : key.substr(name.size() + 1, key.size() - name.size() - 2)) {
    if (letter == '"' && previous == '\\') {
      parameters.back().back() = letter;
    } else if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter == ',' && !is_quoted) {
      parameters.emplace_back();
    } else if (letter != ' ' || is_quoted) {
      parameters.back() += letter;
    }
    previous = letter;
  }
}

bool tells_cpu_time(Part part) { return part == Part::system || part == Part::idle; }

double number_in(const ZabbixItem& item, const std::string& text) {
  const auto number = base::to_number<double>(text);
  if (!number || !std::isfinite(*number) || *number < 0)
    throw base::ParseError{
        fmt::format("{} has a value that is negative, or is no number", formats::in_quotes(item.key))};
  return *number;
}

ZabbixItems items_of(ZabbixApi& api, const ZabbixHost& host, const std::set<std::string>& load) {
  ZabbixItems items{.is_load_given = !load.empty()};
  std::vector<ZabbixItem> numbers;
  for (const auto& item : api.items(host, {"system.cpu.util", "system.uname", "system.boottime", "mitigation.",
                                           "pgsql.dbstat.", "mysql.questions"})) {
    if (item.is_number()) numbers.push_back(item);
    if (item.key == "system.uname") items.levels.push_back({item});
    if (item.key == "system.boottime") items.boot_time = item;
    if (item.key == "mitigation.kernel") items.levels.push_back({item, model::fact::kernel});
    if (item.key == "mitigation.microcode") items.levels.push_back({item, model::fact::microcode});
    if (item.key == "mitigation.iops") items.disks.push_back({item, Part::iops});
  }
  items.cpu = cpu_sets_among(numbers);
  if (items.cpu.empty()) {
    throw base::ParseError{
        "the host has no item for its CPU time; link it to the template \"Linux by Zabbix agent\" or to ours"};
  }
  items.load = load.empty() ? load_sets_among(numbers) : std::vector<ItemSet>{given_load(api, host, load)};
  return items;
}

}  // namespace evidence
