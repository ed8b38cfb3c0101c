#pragma once

#include <memory>

#include "evidence/source.hpp"
#include "evidence/zabbix/api.hpp"
#include "evidence/zabbix/options.hpp"

namespace evidence {

// A Zabbix server's history and trends. `call` stands in for the server in tests.
std::unique_ptr<Source> zabbix_source(const ZabbixOptions& options, const Question& question,
                                      ZabbixApi::Call call = {});

}  // namespace evidence
