#include "exporter/history/store.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include "base/attempt.hpp"
#include "base/utf8.hpp"
#include "exporter/history/folder.hpp"
#include "exporter/history/profiles.hpp"
#include "exporter/history/schema.hpp"
#include "exporter/history/tables.hpp"

namespace exporter {
namespace {

constexpr int busy_timeout_ms = 3000;

std::runtime_error damaged(const std::filesystem::path& file, std::string_view cause) {
  return std::runtime_error{fmt::format(
      "{} is damaged ({}), and is left as it is. Move it aside to start a new history", file.string(), cause)};
}

// Consecutive intervals of one epoch that start in the same slot.
struct Group {
  tables::Id first = 0;
  tables::Id last = 0;
  tables::Id epoch = 0;
  base::Date slot;
};

// When the half hour begins that holds this date. In the last patch's windows it is the comparison's own bin instead,
// so that blending does not move the verdict.
base::Date slot_of(base::Date date, const model::Report* last_patch) {
  const auto on_grid = [&](base::Date origin, base::Seconds step) {
    return origin + std::floor((date - origin) / step) * step;
  };
  if (last_patch == nullptr) return on_grid({}, Store::older_step);
  const auto& windows = last_patch->comparison.windows;
  const auto& settings = last_patch->settings;
  if (windows.earlier.contains(date) || windows.before.contains(date))
    return on_grid(windows.before.from, settings.bin());
  if (windows.since.contains(date)) return on_grid(windows.since.from + settings.settle, settings.bin());
  return on_grid({}, Store::older_step);
}

// Throws as reading would, but keeps nothing. SQLite's own check does not look into the rows.
void check_rows(SQLite::Database& database) {
  const SQLite::Transaction one_view{database};
  auto epochs = tables::epochs(database);
  tables::each_interval(database, 0, tables::past_last_id,
                        [&](tables::Id /*id*/, tables::Id epoch, const model::Interval& /*interval*/) {
                          tables::epoch_with(epoch, epochs);
                        });
}

}  // namespace

template <typename Action>
auto Store::explained(const Action& action) const {
  try {
    return action();
  } catch (const base::Unavailable&) {
    throw;
  } catch (const base::ParseError& error) {
    throw damaged(file_, error.what());
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode();
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw damaged(file_, error.what());
    const bool is_denied = ::access(file_.c_str(), R_OK) != 0 && errno == EACCES;
    if (is_denied) throw base::Failure{file_.string() + ": permission denied", base::Trouble::permission_denied};
    throw std::runtime_error{file_.string() + ": " + error.what()};
  } catch (const std::runtime_error& error) {
    throw base::Failure{file_.string() + ": " + error.what(), base::trouble_in(error)};
  }
}

Store::Store(const std::filesystem::path& folder, Access access) : file_{history_file_in(folder)} {
  explained([&] { open(access); });
}

Store::~Store() = default;

void Store::open(Access access) {
  const auto none_yet =
      "there is no history in " + file_.parent_path().string() + "; the exporter records one while it serves";
  if (access == Access::read && !std::filesystem::exists(file_)) throw base::Unavailable{none_yet};
  // A reader writes too, if it may, to roll back what a crash left half done.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == Access::write ? SQLITE_OPEN_CREATE : 0);
  database_ = std::make_unique<SQLite::Database>(std::filesystem::absolute(file_).string(), flags, busy_timeout_ms);
  ::sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);  // it may not be ours
  const int version = schema_version_of(*database_);
  database_->exec("PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY");
  if (access == Access::read) {
    if (version == 0) throw base::Unavailable{none_yet};
    if (auto copy = migrated_copy(*database_)) database_ = std::move(copy);
    return;
  }

  // Writing to a damaged file could overwrite what can still be saved from it.
  if (database_->execAndGet("PRAGMA quick_check(1)").getString() != "ok")
    throw base::ParseError{"SQLite's check fails"};
  const auto copy = migrated_copy(*database_);
  check_rows(copy ? *copy : *database_);
  database_->exec("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL");
  migrate(*database_);
}

model::History Store::read() const {
  return explained([&] {
    const SQLite::Transaction one_view{*database_};
    return tables::whole_history(*database_);
  });
}

model::History Store::read_without_intervals() const {
  return tables::history_of(explained([&] { return tables::epochs(*database_, most_epochs); }));
}

std::optional<model::History> Store::read_within(const model::Span& span) const {
  return explained([&]() -> std::optional<model::History> {
    const SQLite::Transaction one_view{*database_};
    auto epochs = tables::epochs(*database_);
    bool is_in_order = true;
    auto latest = base::Date::min();
    tables::Id newest = 0;
    tables::Id first = tables::past_last_id;
    tables::Id end = 0;
    std::map<tables::Id, std::size_t> counts;
    tables::each_start(*database_, [&](tables::Id id, tables::Id epoch, base::Date start) {
      const auto next = epochs.upper_bound(epoch);
      is_in_order = is_in_order && start >= std::max(latest, tables::epoch_with(epoch, epochs).start) &&
                    (next == epochs.end() || start <= next->second.start);
      std::tie(latest, newest) = std::tie(start, id);
      if (!span.contains(start)) return;
      first = std::min(first, id);
      end = id + 1;
      ++counts[epoch];
    });
    if (!is_in_order) return std::nullopt;

    constexpr std::size_t room_for_unsaved = 8;
    for (const auto& [epoch, count] : counts) epochs.at(epoch).intervals.reserve(count + room_for_unsaved);
    tables::load_intervals(*database_, first, end, epochs);
    tables::load_intervals(*database_, std::max(end, newest), tables::past_last_id, epochs);
    return tables::history_of(std::move(epochs));
  });
}

std::optional<std::string> Store::host() const {
  return explained([&]() -> std::optional<std::string> {
    SQLite::Statement row{*database_, "SELECT substr(host, 1, 255) FROM recorded_on"};
    if (!row.executeStep()) return std::nullopt;
    return base::to_printable(row.getColumn(0).getString());
  });
}

void Store::set_host(const std::string& name) {
  if (host() == name) return;
  explained([&] {
    SQLite::Transaction transaction{*database_, SQLite::TransactionBehavior::IMMEDIATE};
    database_->exec("DELETE FROM recorded_on");
    SQLite::Statement insert{*database_, "INSERT INTO recorded_on VALUES (?)"};
    insert.bind(1, name);
    insert.exec();
    transaction.commit();
  });
}

void Store::append(const model::History& history) {
  explained([&] {
    SQLite::Transaction transaction{*database_, SQLite::TransactionBehavior::IMMEDIATE};
    tables::append(*database_, history);
    transaction.commit();
  });
}

void Store::append(const RecordedDemand& demand, base::Date now) {
  explained([&] {
    SQLite::Transaction transaction{*database_, SQLite::TransactionBehavior::IMMEDIATE};
    add_recent_workload(*database_, demand, now);
    transaction.commit();
  });
}

std::optional<model::Demand> Store::read_recent_workload(const std::string& defences, base::Date now) const {
  return explained([&] { return recent_workload(*database_, defences, now); });
}

void Store::replace(const model::History& history) {
  explained([&] {
    SQLite::Transaction transaction{*database_, SQLite::TransactionBehavior::IMMEDIATE};
    tables::replace_all(*database_, history);
    database_->exec("DELETE FROM recorded_on");
    transaction.commit();
  });
  blended_up_to_ = 0;
}

void Store::tidy(const model::Report* last_patch) {
  explained([&] {
    SQLite::Transaction transaction{*database_, SQLite::TransactionBehavior::IMMEDIATE};
    thin_profiles(*database_);
    blend_older(last_patch);
    drop_oldest(last_patch);
    transaction.commit();
  });
}

void Store::drop_oldest(const model::Report* last_patch) {
  const auto span = last_patch != nullptr ? last_patch->comparison.windows.whole() : model::Span{};
  const auto is_spared = fmt::format("(start >= {} AND start < {})", span.from.time_since_epoch().count(),
                                     span.to.time_since_epoch().count());
  database_->exec(fmt::format(R"(
      DELETE FROM intervals WHERE NOT {} AND id < (
        SELECT id FROM (SELECT id, sum(seconds) OVER (ORDER BY id) AS so_far FROM intervals)
        WHERE so_far > (SELECT sum(seconds) FROM intervals) - {} LIMIT 1);
      DELETE FROM epochs WHERE id <= (SELECT max(id) - {} FROM epochs);
      DELETE FROM intervals WHERE epoch < (SELECT min(id) FROM epochs))",
                              is_spared, kept_for.count(), most_epochs));

  SQLite::Statement drop_work{*database_, fmt::format(R"(
      DELETE FROM work WHERE interval <= (SELECT interval FROM work ORDER BY interval DESC LIMIT 1 OFFSET {})
        AND source IS NOT (SELECT id FROM sources WHERE name = ?)
        AND interval NOT IN (SELECT id FROM intervals WHERE {}))",
                                                      most_work_rows, is_spared)};
  if (last_patch != nullptr && last_patch->comparison.load) drop_work.bind(1, last_patch->comparison.load->source);
  drop_work.exec();
}

void Store::blend_older(const model::Report* last_patch) {
  const auto last_older = fmt::format("SELECT id FROM intervals ORDER BY id DESC LIMIT 1 OFFSET {}", newest_kept_whole);
  const auto end = database_->execAndGet("SELECT coalesce((" + last_older + "), 0)").getInt64() + 1;
  std::vector<Group> finished;
  Group group;
  tables::each_start(*database_, [&](tables::Id id, tables::Id epoch, base::Date start) {
    if (id < blended_up_to_ || id >= end) return;
    const auto slot = slot_of(start, last_patch);
    if (epoch != group.epoch || slot != group.slot) {
      if (group.last > group.first) finished.push_back(group);
      group = {id, id, epoch, slot};
    }
    group.last = id;
  });
  for (const auto& one : finished) {
    model::Blend blend;
    std::vector<EndedProfile> profiles;
    tables::each_interval(*database_, one.first, one.last + 1,
                          [&](tables::Id /*id*/, tables::Id /*epoch*/, const auto& interval) {
                            blend.add(interval);
                            if (interval.profile) profiles.push_back({interval.end(), interval.profile});
                          });
    auto blended = blend.result();
    blended.profile = sum_of_profiles(profiles, blended.end());
    tables::replace(*database_, one.first, one.last, one.epoch, blended);
  }
  blended_up_to_ = group.first;  // the last group may still grow
}

model::History read_history(const std::optional<std::filesystem::path>& chosen_folder) {
  return Store{folder_to_look_in(chosen_folder), Store::Access::read}.read();
}

std::vector<model::Reference> own_floors(const std::optional<std::filesystem::path>& chosen_folder) {
  model::History history;
  const auto outcome = base::attempt([&] {
    history = Store{folder_to_look_in(chosen_folder), Store::Access::read}.read_without_intervals();
  });
  if (outcome.health == base::Health::failed) {
    // The service's history is closed to other users by design, and they did not ask for it.
    const bool is_anothers = !chosen_folder && outcome.trouble == base::Trouble::permission_denied;
    spdlog::log(is_anothers ? spdlog::level::debug : spdlog::level::warn,
                "the history cannot be read, so no timing from an earlier boot is used: {}", outcome.cause);
  }
  return model::floors_in(history);
}

}  // namespace exporter
