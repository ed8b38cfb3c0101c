#pragma once

#include "evidence/zabbix/options.hpp"
#include "model/comparison/evidence.hpp"
#include "model/rollout/fleet.hpp"

namespace evidence {

class ZabbixApi;

// From a Zabbix server's history and trends. Throws if they show no patch and none is given.
model::Evidence evidence_from_zabbix(const ZabbixOptions& options, std::optional<base::Date> patched_at,
                                     const model::CompareSettings& settings);
// The same, with the answers of `api`.
model::Evidence evidence_from_zabbix(ZabbixApi& api, const ZabbixOptions& options, std::optional<base::Date> patched_at,
                                     const model::CompareSettings& settings);

model::Fleet fleet_from_zabbix(const ZabbixOptions& options, std::optional<base::Date> begun,
                               const model::CompareSettings& settings);

}  // namespace evidence
