#pragma once

#include <variant>

#include "model/time.hpp"

// What may explain a change or hide one, other than the patch. Each kind has its published name, and its evidence.

namespace model {
namespace cause {

struct CpuPercents {
  double percent_before = 0;  // of the host's CPU time
  double percent_after = 0;
};

// Why no count of work is taken for the load.
struct UnusedCount {
  enum class Why { not_counted, on_one_side, too_small, does_not_explain };
  Why why = Why::not_counted;
};

struct SystemMove {
  double change = 0;   // 0.1 is 10% more
  double implied = 0;  // what that alone does to all CPU time
};

struct TooLittleData {
  static constexpr auto name = "too_little_data";
};
struct Settling {
  static constexpr auto name = "settling";
};
struct NoLoadSignal : UnusedCount {
  static constexpr auto name = "no_load_signal";
};
struct LoadsDoNotOverlap {
  static constexpr auto name = "loads_do_not_overlap";
  double load_before = 0;  // work a second, or percent of the host where user time stands in
  double load_after = 0;
};
struct SecondPatch {
  static constexpr auto name = "second_patch";
};
struct Steal {
  static constexpr auto name = "steal";
  double percent_before = 0;
  double percent_after = 0;
};
struct CpuCount {
  static constexpr auto name = "cpu_count";
  double cpus_before = 0;  // a mean over the window
  double cpus_after = 0;
};
struct CpuFrequency {
  static constexpr auto name = "cpu_frequency";
  double hertz_before = 0;
  double hertz_after = 0;
};
struct QueryMix {
  static constexpr auto name = "query_mix";
  double rows_ratio = 1;  // of the rows in a transaction, after to before
};
struct DatabaseVersion {
  static constexpr auto name = "database_version";
  long version_before = 0;  // as PostgreSQL's server_version_num
  long version_after = 0;
};
struct UnevenChange {
  static constexpr auto name = "uneven_change";
  double change_in_usual_hours = 0;  // 0.1 is 10% more
  double change_in_all_hours = 0;
};
struct OtherWork : CpuPercents {
  static constexpr auto name = "other_work";
};
struct LoadStopped : CpuPercents {
  static constexpr auto name = "load_stopped";
};
struct LoadStarted : CpuPercents {
  static constexpr auto name = "load_started";
};
struct NearlyIdle : CpuPercents {
  static constexpr auto name = "nearly_idle";
};
struct UserTimeAsLoad : UnusedCount {
  static constexpr auto name = "user_time_as_load";
};
struct UserTimeStepped {
  static constexpr auto name = "user_time_stepped";
  double change = 0;  // against the same hours before the patch; 0.1 is 10% more
};
struct Wander {
  static constexpr auto name = "wander";
};
struct OtherStep {
  static constexpr auto name = "other_step";
  double change_at_reboot = 0;  // 0.1 is 10% more
  Date came_at;
};
struct Drift {
  static constexpr auto name = "drift";
  double change_at_reboot = 0;  // 0.1 is 10% more
};
struct Erratic {
  static constexpr auto name = "erratic";
};
struct SystemChangeSmall : SystemMove {
  static constexpr auto name = "system_change_small";
};
struct SystemChangeNotInTotal : SystemMove {
  static constexpr auto name = "system_change_not_in_total";
};

}  // namespace cause

// Reports list them in this order.
using Cause =
    std::variant<cause::TooLittleData, cause::Settling, cause::NoLoadSignal, cause::LoadsDoNotOverlap,
                 cause::SecondPatch, cause::Steal, cause::CpuCount, cause::CpuFrequency, cause::QueryMix,
                 cause::DatabaseVersion, cause::UnevenChange, cause::OtherWork, cause::LoadStopped, cause::LoadStarted,
                 cause::NearlyIdle, cause::UserTimeAsLoad, cause::UserTimeStepped, cause::Wander, cause::OtherStep,
                 cause::Drift, cause::Erratic, cause::SystemChangeSmall, cause::SystemChangeNotInTotal>;

}  // namespace model
