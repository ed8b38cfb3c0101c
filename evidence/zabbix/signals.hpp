#pragma once

#include "evidence/series/samples.hpp"
#include "evidence/zabbix/items.hpp"
#include "model/comparison/input.hpp"
#include "model/history/interval.hpp"

namespace evidence {

struct ZabbixSignals {
  model::Intervals intervals;
  model::Input input;
  ZabbixItem cpu_item;                     // one of those that were read
  std::optional<base::Date> pruned_until;  // trends were read until then, where history was wanted
};

// Makes the signals of the items' values by the rules for a CSV file's columns. From `detailed_from` on it prefers
// history, and reads the disks too. Before that, it prefers trends. What is wrong with the host is a base::ParseError.
ZabbixSignals signals_in(ZabbixApi& api, const ZabbixItems& items, const BinGrid& grid, base::Date detailed_from);

}  // namespace evidence
