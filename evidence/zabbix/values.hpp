#pragma once

#include "evidence/source.hpp"
#include "evidence/zabbix/items.hpp"

namespace evidence {

// Gives the host its series. Where details are wanted it prefers history, and elsewhere trends. What is wrong with the
// host is a base::ParseError.
void read_item_values(ZabbixApi& api, const ZabbixItems& items, const Wanted& wanted, Host& host);

}  // namespace evidence
