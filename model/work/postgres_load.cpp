#include "model/work/postgres_load.hpp"

#include <algorithm>

namespace model {
namespace {

// The server books a transaction within a minute, and we make at most one a second. Older ones were lost.
constexpr double most_own_not_yet_seen = 64;

double transactions_in(const PostgresCounts& counts) {
  return static_cast<double>(counts.at(PostgresCount::commits) + counts.at(PostgresCount::rollbacks));
}

// Each session starts up in a transaction, which is none of its client's work.
Step transactions_of(const std::map<PostgresCount, Step>& steps) {
  auto both = steps.at(PostgresCount::commits);
  both += steps.at(PostgresCount::rollbacks);
  if (steps.contains(PostgresCount::sessions))
    both.amount -= std::min(steps.at(PostgresCount::sessions).amount, both.amount);
  return both;
}

// A fall is the only sound sign. A crash leaves stats_reset alone, and resetting one table's statistics moves it.
bool was_reset(const PostgresCounts& before, const PostgresCounts& after) {
  return before.size() != after.size() ||  // another major version
         std::ranges::any_of(after, [&](const auto& count) { return count.second < before.at(count.first); });
}

}  // namespace

PostgresLoad PostgresTracker::advance(PostgresReading reading) {
  const auto elapsed = stopwatch_.lap(reading.read_at);
  const bool has_baseline =
      previous_ ? !is_another_server(reading, *elapsed)
                : origin_ == Origin::counter_start;  // The work since a restart counts. The time before it,
                                                     // when the server was down, would dilute the rates.
  const bool has_restarted = previous_ && reading.server.started != previous_->server.started;

  Steps totals;
  Step transactions;
  std::map<std::string, DatabaseSeries::Activity> by_name;
  for (const auto& [oid, database] : reading.databases) {
    auto steps = steps_of(oid, database.counts);
    for (auto& [count, step] : steps) {
      step = has_baseline ? Step{step.amount, step.complete && !has_restarted} : Step::unknown();
    }
    const auto with_own = steps;
    if (oid == reading.own_database) leave_out_own(steps, reading.own_counts);
    // The published count of sessions includes ours, so that it shows an exporter that keeps connecting.
    for (const auto& [count, step] : steps)
      totals[count] += count == PostgresCount::sessions ? with_own.at(count) : step;
    transactions += transactions_of(steps);

    auto& activity = by_name[database.name];
    activity.step += transactions_of(steps);
    activity.lifetime += transactions_in(database.counts);
  }

  PostgresLoad load{.server = reading.server};
  for (const auto& [count, step] : totals) {
    counts_[count].add(step, elapsed);
    load.counts[count] = counts_[count].flow(shortest_window_);
  }
  transactions_.add(transactions, elapsed);
  load.transactions = transactions_.flow(shortest_window_);
  databases_.add(by_name, elapsed);
  load.transactions_by_database = databases_.flows(shortest_window_);

  // Writes are counted over the same steps as the transactions, because the two are compared.
  const bool ids_follow_on = previous_ && transactions.complete && reading.next_write_id >= previous_->next_write_id;
  writes_.add(
      ids_follow_on ? Step{static_cast<double>(reading.next_write_id - previous_->next_write_id)} : Step::unknown(),
      elapsed);
  if (!reading.server.standby) load.writes_per_second = writes_.flow(shortest_window_).per_second;

  previous_ = std::move(reading);
  return load;
}

// After a failover or a restore, the counters are another server's. It passes for a restart of the same one only if
// it started after our last reading, and its counters follow on from that.
bool PostgresTracker::is_another_server(const PostgresReading& reading, Seconds elapsed) const {
  if (reading.server.started == previous_->server.started) return false;
  if (reading.server.started < previous_->server.clock) return true;
  double gained = 0;
  for (const auto& [oid, database] : reading.databases) {
    gained += transactions_of(steps_of(oid, database.counts)).amount;
  }
  return !follows_on(gained, transactions_.flow({}), elapsed);
}

PostgresTracker::Steps PostgresTracker::steps_of(std::uint32_t oid, const PostgresCounts& counts) const {
  const auto* before = previous_ && previous_->databases.contains(oid) ? &previous_->databases.at(oid).counts : nullptr;
  const bool reset = before != nullptr && was_reset(*before, counts);
  Steps steps;
  for (const auto& [count, value] : counts) {
    const auto baseline = before == nullptr || reset ? 0 : before->at(count);
    steps[count] = {.amount = static_cast<double>(value - baseline), .complete = !reset};
  }
  return steps;
}

// Our own queries reach the server's counters some seconds late, so what cannot be taken off now is taken off later.
void PostgresTracker::leave_out_own(Steps& steps, const PostgresCounts& own_counts) {
  for (const auto& [count, made] : own_counts) {
    if (!steps.contains(count)) continue;  // An old server does not count sessions.
    const auto made_before = previous_ ? previous_->own_counts.at(count) : 0;
    double& owed = own_not_yet_seen_[count];
    owed = std::min(owed + static_cast<double>(made - made_before), most_own_not_yet_seen);
    const double taken = std::min(owed, steps.at(count).amount);
    steps.at(count).amount -= taken;
    owed -= taken;
  }
}

}  // namespace model
