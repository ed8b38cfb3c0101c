#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "exporter/history/recent_workload.hpp"
#include "model/comparison/report.hpp"
#include "model/history/epoch.hpp"

namespace SQLite {
class Database;
}

namespace exporter {

// The history's file. Each change is one transaction. Every error names the file and the cause.
class Store {
 public:
  static constexpr int newest_kept_whole = 10000;  // intervals: a week of minutes
  static constexpr base::Seconds older_step = std::chrono::minutes{30};
  static constexpr base::Seconds kept_for = std::chrono::days{400};
  static constexpr int most_epochs = 1000;
  static constexpr int most_work_rows = 180000;  // 400 days of 6 sources, or a month of 16

  // Reading throws base::Unavailable where there is no history yet, and leaves an older format as it is. Opening to
  // write migrates it, so claim the folder first.
  enum class Access { read, write };
  Store(const std::filesystem::path& folder, Access access);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // With the dates as the clock gave them.
  [[nodiscard]] model::History read() const;
  [[nodiscard]] model::History read_without_intervals() const;
  // Of the intervals, only the newest and those that start in the span. Nothing if the clock has ever gone back, as
  // only all of the dates together can then tell which those are.
  [[nodiscard]] std::optional<model::History> read_within(const model::Span& span) const;

  // The name of the host that last recorded into it. `replace` forgets it, as the new data may be anyone's.
  [[nodiscard]] std::optional<std::string> host() const;
  void set_host(const std::string& name);

  // The first epoch goes on from the last stored one, if their patch levels agree.
  void append(const model::History& history);
  void replace(const model::History& history);

  void append(const RecordedDemand& demand, base::Date now);
  [[nodiscard]] std::optional<model::Demand> read_recent_workload(const std::string& defences, base::Date now) const;

  // Blends the older intervals and profiles, and drops the oldest. It goes by recorded time, so a wrong clock cannot
  // age anything. It spares the windows of the last patch, if there is one, and that patch's load at every age.
  void tidy(const model::Report* last_patch);

 private:
  template <typename Action>
  auto explained(const Action& action) const;
  void open(Access access);
  void blend_older(const model::Report* last_patch);
  void drop_oldest(const model::Report* last_patch);

  std::filesystem::path file_;
  std::unique_ptr<SQLite::Database> database_;
  std::int64_t blended_up_to_ = 0;
};

// The history that `report`, `epochs` and `history export` mean. Throws where there is none.
model::History read_history(const std::optional<std::filesystem::path>& chosen_folder);

// Nothing where the history cannot be read: a single look does not depend on it.
std::vector<model::Reference> own_floors(const std::optional<std::filesystem::path>& chosen_folder);

}  // namespace exporter
