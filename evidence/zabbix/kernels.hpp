#pragma once

#include "evidence/zabbix/items.hpp"
#include "model/history/epoch.hpp"

namespace evidence {

// Zabbix keeps text, such as the kernel, for weeks, and the time of the boot for as long as its trends.
struct ZabbixKernels {
  model::History unrecorded;  // one epoch for each boot before the oldest kernel that is known
  model::History recorded;
  std::optional<base::Date> last_boot;
  std::vector<std::string> notes;  // which items were read

  [[nodiscard]] model::History all() const;
  [[nodiscard]] bool is_unrecorded_before(base::Date date) const {
    return recorded.empty() || date <= recorded.front().start;
  }
};

// Boots are looked for as far back as a comparison reaches from `patched_at`, or else from the last patch.
ZabbixKernels kernels_in(ZabbixApi& api, const ZabbixItems& items, std::optional<base::Date> patched_at,
                         const model::CompareSettings& settings);

// From a value of system.uname. No facts unless it is Linux's.
model::PatchLevel level_in_uname(std::string_view text);

}  // namespace evidence
