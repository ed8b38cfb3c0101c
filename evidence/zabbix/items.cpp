#include "evidence/zabbix/items.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "evidence/series/signals.hpp"
#include "formats/quoting.hpp"
#include "model/history/patch_level.hpp"

namespace evidence {
namespace {

using ItemSet = ZabbixItems::Set;

// The keys that count work in the stock templates, the best first.
constexpr std::array stock_loads{"pgsql.dbstat.sum.xact_commit.rate",
                                 "pgsql.dbstat.xact_commit.rate",
                                 "mysql.questions.rate",
                                 "mariadb.questions.rate",
                                 "redis.stats.total_commands_processed",
                                 "haproxy.frontend.req_rate",
                                 "nginx.requests.total.rate"};

std::optional<Part> cpu_part_called(std::string_view mode) {
  if (mode == "interrupt") return Part::irq;
  const auto part = base::named<Part>(mode);
  return part && quantity_of(*part) == Quantity::cpu_time ? part : std::nullopt;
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

// Our template's work in each unit, and then the stock templates'.
std::vector<ItemSet> load_sets_among(const std::vector<ZabbixItem>& items) {
  const auto matching = [&](const auto& is_wanted) {
    ItemSet set;
    for (const auto& item : items) {
      if (is_wanted(ItemKey{item.key})) set.push_back({item, Part::transactions});
    }
    return set;
  };
  std::vector<ItemSet> sets;
  for (const auto& load : own_loads_best_first()) {
    sets.push_back(matching([&](const ItemKey& key) {
      return key.name == "mitigation.work" && key[0] == load.first && key[2] == load.second;
    }));
  }
  for (const auto* name : stock_loads) sets.push_back(matching([&](const ItemKey& key) { return key.name == name; }));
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

std::optional<double> number_in(const std::string& text) {
  const auto number = base::to_number<double>(text);
  return number ? as_measured(*number) : std::nullopt;
}

ZabbixItems items_of(ZabbixApi& api, const ZabbixHost& host, const std::set<std::string>& load) {
  ZabbixItems items{.is_load_given = !load.empty()};
  std::vector<ZabbixItem> numbers;
  std::vector<std::string> starts{"system.cpu.util", "system.uname", "system.boottime", "mitigation."};
  starts.insert(starts.end(), stock_loads.begin(), stock_loads.end());
  for (const auto& item : api.items(host, starts)) {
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
