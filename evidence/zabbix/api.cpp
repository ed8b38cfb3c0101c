#include "evidence/zabbix/api.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/text.hpp"
#include "evidence/source.hpp"
#include "formats/quoting.hpp"
#include "model/rollout/fleet.hpp"

namespace evidence {
namespace {

// So many stay well within the 128 MB that PHP usually has.
constexpr std::size_t values_per_page = 20000;
constexpr std::size_t most_pages = 250;
constexpr std::size_t most_items = 5000;

[[noreturn]] void reject_answer() {
  throw std::runtime_error{"the answer from --zabbix.url is not in the form of Zabbix's API"};
}

// Zabbix sends every number as a string.
int whole_number_in(const formats::JsonInput& cell) {
  const auto number = base::to_number<int>(cell.get_ref<const std::string&>());
  if (!number) reject_answer();
  return *number;
}

base::Date clock_in(const formats::JsonInput& row) {
  return base::Date{base::Seconds{whole_number_in(row.at("clock"))}};
}

// The first whole second from then on. Zabbix's clock has 31 bits.
int clock_from(base::Date date) {
  return static_cast<int>(
      std::clamp<double>(std::ceil(date.time_since_epoch().count()), 1, std::numeric_limits<int>::max()));
}

formats::JsonInput values_within(const ZabbixItem& item, const model::Span& span, const char* column) {
  return {{"itemids", item.id},
          {"output", formats::JsonInput::array({"clock", column})},
          {"time_from", clock_from(span.from)},
          {"time_till", clock_from(span.to) - 1}};
}

// Returns how many rows there were.
std::size_t each_row_of(const formats::JsonInput& rows, const std::function<void(const formats::JsonInput&)>& visit) {
  if (!rows.is_array()) reject_answer();
  try {
    for (const auto& row : rows) visit(row);
  } catch (const formats::JsonInput::exception&) {
    reject_answer();
  }
  return rows.size();
}

std::vector<ZabbixHost> zabbix_hosts(const ZabbixApi::Call& call, formats::JsonInput query) {
  query["output"] = formats::JsonInput::array({"hostid", "host"});
  query["limit"] = model::gate::Fleet::most_hosts + 1;
  std::vector<ZabbixHost> hosts;
  each_row_of(call("host.get", query), [&](const formats::JsonInput& row) {
    std::map<std::string, std::set<std::string>> tags;
    for (const auto& one : row.value("tags", formats::JsonInput::array()))
      tags[one.at("tag").get<std::string>()].insert(one.at("value").get<std::string>());
    hosts.push_back({row.at("hostid").get<std::string>(), row.at("host").get<std::string>()});
    for (const auto& [tag, values] : tags) hosts.back().tags[tag] = base::join(values, ", ");
  });
  require_few_enough_hosts(hosts.size());
  return hosts;
}

std::vector<ZabbixItem> zabbix_items(const ZabbixApi::Call& call, const ZabbixHost& host, formats::JsonInput query) {
  query["hostids"] = host.id;
  query["output"] = formats::JsonInput::array({"itemid", "key_", "value_type"});
  query["limit"] = most_items + 1;
  std::vector<ZabbixItem> found;
  each_row_of(call("item.get", query), [&](const formats::JsonInput& row) {
    found.push_back({row.at("itemid").get<std::string>(), row.at("key_").get<std::string>(),
                     whole_number_in(row.at("value_type"))});
  });
  if (found.size() > most_items) throw base::ParseError{"the host has more than 5,000 items that could be read"};
  std::ranges::sort(found, {}, &ZabbixItem::key);
  return found;
}

formats::JsonInput where_equal(const char* column, const std::string& text) {
  return {{"filter", {{column, formats::JsonInput::array({text})}}}};
}

}  // namespace

ZabbixHost ZabbixApi::host(const std::string& name) {
  for (const auto* column : {"host", "name"}) {
    const auto found = zabbix_hosts(call_, where_equal(column, name));
    if (found.size() == 1) return found.front();
  }
  throw std::runtime_error{fmt::format("Zabbix has no host {} that this token may read", formats::in_quotes(name))};
}

std::vector<ZabbixHost> ZabbixApi::hosts_in(const std::set<std::string>& groups) {
  std::vector<std::string> ids;
  const auto keep = [&](const formats::JsonInput& row) { ids.push_back(row.at("groupid").get<std::string>()); };
  for (const auto& group : groups) {
    if (each_row_of(call_("hostgroup.get", where_equal("name", group)), keep) != 1) {
      throw std::runtime_error{
          fmt::format("Zabbix has no host group {} that this token may read", formats::in_quotes(group))};
    }
  }
  auto hosts = zabbix_hosts(call_, {{"groupids", ids}, {"selectTags", "extend"}});
  if (hosts.empty())
    throw std::runtime_error{"there is no host in " + formats::quoted_list({groups.begin(), groups.end()})};
  return hosts;
}

std::vector<ZabbixItem> ZabbixApi::items(const ZabbixHost& host, const std::vector<std::string>& starts) {
  return zabbix_items(call_, host, {{"search", {{"key_", starts}}}, {"startSearch", true}, {"searchByAny", true}});
}

ZabbixItem ZabbixApi::item(const ZabbixHost& host, const std::string& name) {
  for (const auto* column : {"key_", "name"}) {
    const auto found = zabbix_items(call_, host, where_equal(column, name));
    if (found.size() > 1) {
      throw base::ParseError{fmt::format("{} items are called {}; give a key, such as {}", found.size(),
                                         formats::in_quotes(name), formats::in_quotes(found.front().key))};
    }
    if (!found.empty()) return found.front();
  }
  throw base::ParseError{"the host has no item with the key or name " + formats::in_quotes(name)};
}

void ZabbixApi::history(const ZabbixItem& item, const model::Span& span, const Visit& visit) {
  auto rest = span;
  for (std::size_t page = 0; page < most_pages; ++page) {
    if (clock_from(rest.from) >= clock_from(rest.to)) return;
    auto query = values_within(item, rest, "value");
    query.update({{"history", item.value_type}, {"sortfield", "clock"}, {"limit", values_per_page}});
    const auto count = each_row_of(call_("history.get", query), [&](const formats::JsonInput& row) {
      rest.from = clock_in(row) + base::Seconds{1};
      visit(clock_in(row), row.at("value").get_ref<const std::string&>());
    });
    if (count < values_per_page) return;
  }
  throw base::ParseError{fmt::format("{} has 5 million values or more to read", formats::in_quotes(item.key))};
}

void ZabbixApi::trends(const ZabbixItem& item, const model::Span& span, Hourly figure, const Visit& visit) {
  if (clock_from(span.from) >= clock_from(span.to)) return;
  const auto* column = figure == Hourly::mean ? "value_avg" : "value_max";
  std::map<base::Date, std::string> hours;  // trend.get cannot sort
  each_row_of(call_("trend.get", values_within(item, span, column)),
              [&](const formats::JsonInput& row) { row.at(column).get_to(hours[clock_in(row)]); });
  for (const auto& [start, value] : hours) visit(start, value);
}

std::optional<base::Date> ZabbixApi::newest(const ZabbixItem& item) {
  const formats::JsonInput query{
      {"itemids", item.id},   {"history", item.value_type}, {"output", formats::JsonInput::array({"clock"})},
      {"sortfield", "clock"}, {"sortorder", "DESC"},        {"limit", 1}};
  std::optional<base::Date> date;
  each_row_of(call_("history.get", query), [&](const formats::JsonInput& row) { date = clock_in(row); });
  if (date) return date;
  trends(item, all_time, Hourly::mean,
         [&](base::Date start, const std::string& /*value*/) { date = start + std::chrono::hours{1}; });
  return date;
}

}  // namespace evidence
