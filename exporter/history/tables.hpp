#pragma once

#include <SQLiteCpp/Database.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <map>

#include "model/history/epoch.hpp"

// The history's rows. The caller holds the transaction. A row that we cannot have written throws base::ParseError.

namespace exporter::tables {

using Id = std::int64_t;
using Epochs = std::map<Id, model::Epoch>;
inline constexpr Id past_last_id = std::numeric_limits<Id>::max();

// Without their intervals.
Epochs epochs(const SQLite::Database& database, std::size_t newest = std::numeric_limits<int>::max());
model::Epoch& epoch_with(Id id, Epochs& epochs);
// Gives the epochs their intervals from `first` up to but without `end`.
void load_intervals(const SQLite::Database& database, Id first, Id end, Epochs& epochs);
model::History history_of(Epochs epochs);

model::History whole_history(const SQLite::Database& database);

// In the order of recording, from `first` up to but without `end`.
void each_interval(const SQLite::Database& database, Id first, Id end,
                   const std::function<void(Id id, Id epoch, const model::Interval&)>& visit);

// The same order, without the values, and so many times quicker.
void each_start(const SQLite::Database& database, const std::function<void(Id id, Id epoch, base::Date start)>& visit);

void append(SQLite::Database& database, const model::History& history);
void replace_all(SQLite::Database& database, const model::History& history);

// Puts one interval in the place of those from `first` to `last`.
void replace(SQLite::Database& database, Id first, Id last, Id epoch, const model::Interval& interval);

}  // namespace exporter::tables
