#include "exporter/history/tables.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "exporter/files/reference_file.hpp"
#include "exporter/history/archive.hpp"
#include "exporter/history/profiles.hpp"

namespace exporter::tables {
namespace {

// A table's leading columns, and then one for each series.
template <typename Key>
struct Layout {
  std::vector<std::string> leading;
  std::vector<Key> series;

  [[nodiscard]] std::string columns() const {
    auto names = leading;
    for (const auto one : series) names.emplace_back(base::name_of(one));
    return base::join(names, ", ");
  }

  [[nodiscard]] std::string insert_into(const std::string& table) const {
    const std::vector<std::string> marks(leading.size() + series.size(), "?");
    return "INSERT INTO " + table + " (" + columns() + ") VALUES (" + base::join(marks, ", ") + ")";
  }

  void bind(SQLite::Statement& insert, const model::Means<Key>& means) const {
    insert.reset();
    insert.clearBindings();
    auto parameter = static_cast<int>(leading.size());
    for (const auto one : series) {
      ++parameter;
      if (const auto value = means[one]) insert.bind(parameter, *value);
    }
  }

  void read(const SQLite::Statement& row, model::Means<Key>& means) const {
    auto column = static_cast<int>(leading.size());
    for (const auto one : series) {
      if (const auto value = row.getColumn(column++); !value.isNull()) means.set(one, value.getDouble());
    }
  }
};

Layout<model::Series> interval_layout() { return {{"id", "epoch", "start", "seconds"}, model::stored_series()}; }

Layout<model::SourceSeries> work_layout() {
  constexpr auto series = base::all_of<model::SourceSeries>();
  return {{"interval", "source"}, {series.begin(), series.end()}};
}

// A table of names, which adds those that it lacks.
class NameIds {
 public:
  NameIds(const SQLite::Database& database, std::string table) : database_{database}, table_{std::move(table)} {}

  Id of(const std::string& name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    SQLite::Statement insert{database_, "INSERT OR IGNORE INTO " + table_ + " (name) VALUES (?)"};
    insert.bind(1, name);
    insert.exec();
    SQLite::Statement select{database_, "SELECT id FROM " + table_ + " WHERE name = ?"};
    select.bind(1, name);
    select.executeStep();
    return ids_[name] = select.getColumn(0).getInt64();
  }

 private:
  const SQLite::Database& database_;
  std::string table_;
  std::map<std::string, Id> ids_;
};

class IntervalWriter {
 public:
  explicit IntervalWriter(const SQLite::Database& database) : database_{database} {}

  // Without an id it goes at the end.
  void write(std::optional<Id> id, Id epoch, const model::Interval& interval) {
    intervals_.bind(insert_interval_, interval);
    if (id) insert_interval_.bind(1, *id);
    insert_interval_.bind(2, epoch);
    insert_interval_.bind(3, interval.start.time_since_epoch().count());
    insert_interval_.bind(4, interval.length.count());
    insert_interval_.exec();

    const Id written = database_.getLastInsertRowid();
    for (const auto& [source, means] : interval.sources) {
      work_.bind(insert_work_, means);
      insert_work_.bind(1, written);
      insert_work_.bind(2, sources_.of(source));
      insert_work_.exec();
    }
    for (const auto& [probe, seconds] : interval.probes) {
      insert_cost_.reset();
      insert_cost_.bind(1, written);
      insert_cost_.bind(2, probes_.of(probe));
      insert_cost_.bind(3, seconds);
      insert_cost_.exec();
    }
    if (!interval.profile) return;
    const auto packed = packed_profile(interval.profile);
    insert_profile_.reset();
    insert_profile_.bind(1, written);
    insert_profile_.bind(2, packed.data(), static_cast<int>(packed.size()));
    insert_profile_.exec();
  }

 private:
  const SQLite::Database& database_;
  Layout<model::Series> intervals_ = interval_layout();
  Layout<model::SourceSeries> work_ = work_layout();
  SQLite::Statement insert_interval_{database_, intervals_.insert_into("intervals")};
  SQLite::Statement insert_work_{database_, work_.insert_into("work")};
  SQLite::Statement insert_cost_{database_, "INSERT INTO probe_costs (interval, probe, seconds) VALUES (?, ?, ?)"};
  SQLite::Statement insert_profile_{database_, "INSERT INTO kernel_profiles (interval, profile) VALUES (?, ?)"};
  NameIds sources_{database_, "sources"};
  NameIds probes_{database_, "probes"};
};

// The rows that belong to each interval in turn. Their first two columns are its id, and that of a name.
class DetailReader {
 public:
  DetailReader(const SQLite::Database& database, const std::string& select, Id first, const std::string& names_table,
               std::string (*check_name)(std::string))
      : rows_{database, select + " WHERE interval >= ? ORDER BY interval"} {
    SQLite::Statement names{database, "SELECT id, name FROM " + names_table};
    while (names.executeStep()) names_[names.getColumn(0).getInt64()] = check_name(names.getColumn(1).getString());
    rows_.bind(1, first);
    rows_.executeStep();
  }

  template <typename Read>
  void read(Id interval, const Read& read_row) {
    for (; rows_.hasRow(); rows_.executeStep()) {
      const Id owner = rows_.getColumn(0).getInt64();
      if (owner > interval) return;
      const auto name = names_.find(rows_.getColumn(1).getInt64());
      if (name == names_.end()) throw base::ParseError{"a source or a probe has no name"};
      if (owner == interval) read_row(name->second, rows_);
    }
  }

 private:
  SQLite::Statement rows_;
  std::map<Id, std::string> names_;
};

void write_epoch(const SQLite::Database& database, Id id, const model::Epoch& epoch) {
  SQLite::Statement upsert{database,
                           "INSERT INTO epochs (id, start, facts, floor) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO "
                           "UPDATE SET facts = ?3, floor = ?4 WHERE facts != ?3 OR floor IS NOT ?4"};
  upsert.bind(1, id);
  upsert.bind(2, epoch.start.time_since_epoch().count());
  upsert.bind(3, to_facts_text(epoch.level));
  if (epoch.floor) upsert.bind(4, to_reference_file(*epoch.floor));
  upsert.exec();
}

}  // namespace

Epochs epochs(const SQLite::Database& database, std::size_t newest) {
  Epochs found;
  SQLite::Statement rows{database, "SELECT id, start, facts, floor FROM epochs ORDER BY id DESC LIMIT ?"};
  rows.bind(1, static_cast<Id>(newest));
  while (rows.executeStep()) {
    auto& epoch = found[rows.getColumn(0).getInt64()];
    epoch.start = stored_date(rows.getColumn(1).getDouble());
    epoch.level = parse_facts(rows.getColumn(2).getString());
    if (!rows.isColumnNull(3)) epoch.floor = parse_reference(rows.getColumn(3).getString());
  }
  return found;
}

model::Epoch& epoch_with(Id id, Epochs& epochs) {
  const auto found = epochs.find(id);
  if (found == epochs.end()) throw base::ParseError{"an interval has no epoch"};
  return found->second;
}

void load_intervals(const SQLite::Database& database, Id first, Id end, Epochs& epochs) {
  each_interval(database, first, end, [&](Id /*id*/, Id epoch, const model::Interval& interval) {
    epoch_with(epoch, epochs).intervals.push_back(interval);
  });
}

model::History history_of(Epochs epochs) {
  model::History in_order;
  for (auto& [id, epoch] : epochs) in_order.push_back(std::move(epoch));
  return in_order;
}

model::History whole_history(const SQLite::Database& database) {
  auto all = epochs(database);
  load_intervals(database, 0, past_last_id, all);
  return history_of(std::move(all));
}

void each_interval(const SQLite::Database& database, Id first, Id end,
                   const std::function<void(Id id, Id epoch, const model::Interval&)>& visit) {
  const auto intervals = interval_layout();
  const auto work = work_layout();
  SQLite::Statement rows{database,
                         "SELECT " + intervals.columns() + " FROM intervals WHERE id >= ? AND id < ? ORDER BY id"};
  rows.bind(1, first);
  rows.bind(2, end);
  DetailReader work_rows{database, "SELECT " + work.columns() + " FROM work", first, "sources", stored_source};
  DetailReader cost_rows{database, "SELECT interval, probe, seconds FROM probe_costs", first, "probes", stored_probe};
  SQLite::Statement profiles{database,
                             "SELECT interval, profile FROM kernel_profiles WHERE interval >= ? ORDER BY interval"};
  profiles.bind(1, first);
  profiles.executeStep();
  std::size_t usual_probes = 0;
  while (rows.executeStep()) {
    const Id id = rows.getColumn(0).getInt64();
    auto interval = stored_interval(rows.getColumn(2).getDouble(), rows.getColumn(3).getDouble());
    intervals.read(rows, interval);
    work_rows.read(id, [&](const auto& source, const auto& row) { work.read(row, interval.sources[source]); });
    interval.probes.reserve(usual_probes);
    cost_rows.read(id, [&](const auto& probe, const auto& row) { interval.set(probe, row.getColumn(2).getDouble()); });
    usual_probes = interval.probes.size();
    for (; profiles.hasRow() && profiles.getColumn(0).getInt64() <= id; profiles.executeStep()) {
      if (profiles.getColumn(0).getInt64() == id)
        interval.profile = unpack_when_needed(profiles.getColumn(1).getString());
    }
    visit(id, rows.getColumn(1).getInt64(), interval);
  }
}

void each_start(const SQLite::Database& database, const std::function<void(Id id, Id epoch, base::Date start)>& visit) {
  SQLite::Statement rows{database, "SELECT id, epoch, start FROM intervals ORDER BY id"};
  while (rows.executeStep()) {
    visit(rows.getColumn(0).getInt64(), rows.getColumn(1).getInt64(), stored_date(rows.getColumn(2).getDouble()));
  }
}

void append(SQLite::Database& database, const model::History& history) {
  auto stored = epochs(database, 1);
  IntervalWriter writer{database};
  for (const auto& epoch : history) {
    if (stored.empty() || !stored.rbegin()->second.go_on_with(epoch)) {
      const Id next = stored.empty() ? 1 : stored.rbegin()->first + 1;
      stored[next] = {epoch.start, epoch.level, epoch.floor};
    }
    const auto& [id, current] = *stored.rbegin();
    write_epoch(database, id, current);
    for (const auto& interval : epoch.intervals) writer.write(std::nullopt, id, interval);
  }
}

void replace_all(SQLite::Database& database, const model::History& history) {
  database.exec("DELETE FROM intervals; DELETE FROM epochs");
  append(database, history);
}

void replace(SQLite::Database& database, Id first, Id last, Id epoch, const model::Interval& interval) {
  SQLite::Statement erase{database, "DELETE FROM intervals WHERE id BETWEEN ? AND ?"};
  erase.bind(1, first);
  erase.bind(2, last);
  erase.exec();
  IntervalWriter{database}.write(first, epoch, interval);
}

}  // namespace exporter::tables
