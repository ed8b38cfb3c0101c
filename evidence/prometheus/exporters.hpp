#pragma once

#include <array>
#include <string_view>

#include "evidence/series/part.hpp"
#include "model/history/patch_level.hpp"

// The exporters whose series are known, and what those series mean.

namespace evidence {

// One that tells a host's CPU time and its patch level.
struct HostExporter {
  std::string_view cpu_seconds;
  std::string_view user_modes;  // ours count a guest's time apart from user time, and node_exporter's within it
  std::string_view level;
  std::array<std::pair<const char*, const char*>, 2> facts;  // a label of the level, and the fact that it is
  std::string_view cpu_count;                                // or else each CPU has series of its own
  std::string_view cpu_info;                                 // or else the level has the CPU's model
  std::array<std::string_view, 2> disk_operations;           // for reads and writes, or one for both
  std::array<std::string_view, 2> disk_seconds;
};

// The first that has a host is read.
inline constexpr std::array host_exporters{
    HostExporter{.cpu_seconds = "node_cpu_seconds_total",
                 .user_modes = "user|nice",
                 .level = "node_uname_info",
                 .facts = {{{"release", model::fact::kernel}, {"version", model::fact::kernel_build}}},
                 .cpu_info = "node_cpu_info",
                 .disk_operations = {"node_disk_reads_completed_total", "node_disk_writes_completed_total"},
                 .disk_seconds = {"node_disk_read_time_seconds_total", "node_disk_write_time_seconds_total"}},
    HostExporter{.cpu_seconds = "mitigation_cpu_seconds_total",
                 .user_modes = "user|nice|guest|guest_nice",
                 .level = "mitigation_epoch_info",
                 .facts = {{{"kernel", model::fact::kernel}, {"microcode", model::fact::microcode}}},
                 .cpu_count = "mitigation_cpus_online",
                 .disk_operations = {"mitigation_disk_operations_total"},
                 .disk_seconds = {"mitigation_disk_operation_seconds_total"}}};

inline constexpr std::string_view own_work_metric = "mitigation_work_total";

struct LoadMetric {
  std::string_view server;
  std::string_view name;  // some versions add _total to it, and CloudNativePG puts cnpg_ before it
  Part part;
};

// The best first. A proxy counts the work of the server behind it again.
inline constexpr auto load_metrics = std::to_array<LoadMetric>({
    {"postgres", "pg_stat_database_xact_commit", Part::commits},
    {"postgres", "pg_stat_database_xact_rollback", Part::rollbacks},
    {"postgres", "pg_stat_database_tup_returned", Part::rows_read},
    {"postgres", "pg_stat_database_tup_inserted", Part::rows_written},
    {"postgres", "pg_stat_database_tup_updated", Part::rows_written},
    {"postgres", "pg_stat_database_tup_deleted", Part::rows_written},
    {"postgres", "pg_settings_server_version_num", Part::postgres_version},
    {"mysql", "mysql_global_status_questions", Part::queries},
    {"redis", "redis_commands_processed", Part::requests},
    {"haproxy", "haproxy_frontend_http_requests", Part::requests},
    {"nginx", "nginx_http_requests", Part::requests},
});

}  // namespace evidence
