#pragma once

#include "evidence/source.hpp"
#include "evidence/zabbix/items.hpp"

namespace evidence {

// Gives the host its epochs. Zabbix keeps text, such as the kernel, for weeks, and the time of the boot for as long as
// its trends. Boots are looked for as far back as a comparison reaches from the user's date, or else from the last
// patch.
void read_patch_levels(ZabbixApi& api, const ZabbixItems& items, const Question& question, Host& host);

// From a value of system.uname. No facts unless it is Linux's.
model::PatchLevel level_in_uname(std::string_view text);

}  // namespace evidence
