#include "model/advice/database_advice.hpp"

#include <algorithm>

#include "model/snapshot.hpp"

namespace model {
namespace {

// All of these are our judgement. docs/advice.md has them in words.
constexpr double many_sessions_per_second = 10;
constexpr double few_transactions_per_session = 10;
constexpr double share_through_pooler = 0.5;
constexpr double many_commits_per_second = 100;
constexpr double few_rows_per_commit = 2.5;
constexpr double fewest_rows_per_commit = 0.5;  // with fewer, the commits are of locks or notifications
constexpr double many_reads_per_second = 2000;
constexpr double many_reads_per_cpu = 500;
constexpr double few_rows_per_read = 5;
constexpr double fewest_rows_per_read = 0.5;  // with fewer, they are health checks

using Noticed = std::optional<ClientPattern>;

double sum_of_rates(const PostgresLoad& load, std::initializer_list<PostgresCount> counts) {
  double sum = 0;
  for (const auto count : counts) sum += load.rate_of(count).value_or(0);
  return sum;
}

bool is_behind_pooler(const Snapshot& snapshot, double transactions) {
  return std::ranges::any_of(snapshot.work, [&](const auto& source) {
    const auto& units = source.second.units;
    return kind_of(source.first) == kind::pgbouncer && units.contains(Unit::transactions) &&
           units.at(Unit::transactions).per_second >= share_through_pooler * transactions;
  });
}

Noticed short_sessions(const Snapshot& snapshot, const PostgresLoad& load) {
  const double sessions = load.rate_of(PostgresCount::sessions).value_or(0);
  if (sessions < many_sessions_per_second || !load.transactions.per_second) return std::nullopt;
  const double transactions = *load.transactions.per_second;
  if (transactions > few_transactions_per_session * sessions || is_behind_pooler(snapshot, transactions))
    return std::nullopt;
  return ClientPattern{sessions, transactions / sessions};
}

Noticed small_commits(const Snapshot& /*snapshot*/, const PostgresLoad& load) {
  using enum PostgresCount;
  // Subtransactions take ids too, and the rows are booked as late as the commits are.
  const double writes = std::min(load.writes_per_second.value_or(0), sum_of_rates(load, {commits}));
  if (!load.server.commits_wait_for_disk || writes < many_commits_per_second) return std::nullopt;
  const double rows = sum_of_rates(load, {inserted, updated, deleted}) / writes;
  return rows >= fewest_rows_per_commit && rows <= few_rows_per_commit ? Noticed{{writes, rows}} : std::nullopt;
}

Noticed tiny_reads(const Snapshot& snapshot, const PostgresLoad& load) {
  using enum PostgresCount;
  if (!load.writes_per_second && !load.server.standby) return std::nullopt;
  const double all = sum_of_rates(load, {commits}) - sum_of_rates(load, {sessions});
  const double reads = all - load.writes_per_second.value_or(0);
  const auto cpus = static_cast<double>(snapshot.cpu ? snapshot.cpu->online_cpus.value_or(0) : 0);
  if (reads < std::max({many_reads_per_second, many_reads_per_cpu * cpus, all / 2})) return std::nullopt;
  const double rows = std::max(sum_of_rates(load, {returned}), sum_of_rates(load, {fetched})) / all;
  return rows >= fewest_rows_per_read && rows <= few_rows_per_read ? Noticed{{reads, rows}} : std::nullopt;
}

// What one of a pattern's events costs the server, beyond the work that the client wanted. These are our judgement, and
// `tests/accuracy/run advice` holds the savings against a real server.
struct FixedCost {
  Estimate most_system_seconds;  // More system time than this is put down to other work.
  Estimate user_for_system;      // the user time that goes with each second of its system time
  Estimate removed;              // the part of all that which the remedy takes away
};
// A process is forked, fills its caches and ends. TLS and SCRAM add much user time.
constexpr FixedCost session_cost{{5e-3, 2e-3, 30e-3}, {0.8, 0.25, 10}, {0.97, 0.8, 1}};
// A round trip, a statement's start and a flush of the log. Ten rows in one statement leave a tenth of those.
constexpr FixedCost commit_cost{{200e-6, 60e-6, 2e-3}, {0.6, 0.15, 4}, {0.88, 0.7, 0.93}};

// The system time of the server's other work.
struct OtherWork {
  double seconds_for_a_transaction;
  double seconds_for_a_block_read;
};
constexpr OtherWork usual_other_work{20e-6, 3e-6};
constexpr OtherWork dearest_other_work{100e-6, 20e-6};

// The share of the server's CPU time that the remedy would save. It rests on the system time, since work that the
// counters do not show, such as a function that computes, adds little to that.
std::optional<Saving> saving_on(double per_second, double other_transactions, const FixedCost& cost,
                                const PostgresLoad& load, const Work& work) {
  const double cores = work.cpu ? work.cpu->cores().value_or(0) : 0;
  if (cores <= 0) return std::nullopt;
  const auto saved = [&](double Estimate::*end, const OtherWork& other) {
    const double others = other_transactions * other.seconds_for_a_transaction +
                          load.rate_of(PostgresCount::blocks_read).value_or(0) * other.seconds_for_a_block_read;
    const double system =
        std::clamp(*work.cpu->system.per_second - others, 0.0, per_second * cost.most_system_seconds.*end);
    return cost.removed.*end * (system + std::min(*work.cpu->user.per_second, system * cost.user_for_system.*end)) /
           cores;
  };
  const double likely = saved(&Estimate::value, usual_other_work);
  // Where other work could account for all of the system time, the pattern's part of it is not known.
  if (likely <= 0) return std::nullopt;
  return Saving{likely, saved(&Estimate::low, dearest_other_work), saved(&Estimate::high, {})};
}

std::optional<Saving> saved_by_pooling(const ClientPattern& sessions, const PostgresLoad& load, const Work& work) {
  return saving_on(sessions.per_second, load.transactions.per_second.value_or(0), session_cost, load, work);
}

std::optional<Saving> saved_by_grouping(const ClientPattern& commits, const PostgresLoad& load, const Work& work) {
  constexpr double transactions_for_a_session = 100;
  const double others = std::max(load.transactions.per_second.value_or(0) - commits.per_second, 0.0) +
                        transactions_for_a_session * load.rate_of(PostgresCount::sessions).value_or(0);
  return saving_on(commits.per_second, others, commit_cost, load, work);
}

struct PatternRule {
  Topic topic;
  Remedy remedy;
  Noticed (*notice)(const Snapshot&, const PostgresLoad&);
  // A cache has none, since what it would save depends on how often it is hit.
  std::optional<Saving> (*saving)(const ClientPattern&, const PostgresLoad&, const Work&) = nullptr;
};

}  // namespace

std::vector<Advice> advise_on_databases(const Snapshot& snapshot) {
  std::vector<Advice> all;
  for (const auto& rule :
       {PatternRule{Topic::many_connections, Remedy::pool_connections, short_sessions, saved_by_pooling},
        PatternRule{Topic::small_commits, Remedy::group_commits, small_commits, saved_by_grouping},
        PatternRule{Topic::tiny_reads, Remedy::cache_reads, tiny_reads}}) {
    Advice advice{rule.topic, rule.remedy};
    for (const auto& [source, load] : snapshot.postgres) {
      const auto pattern = rule.notice(snapshot, load);
      if (!pattern || (advice.pattern && advice.pattern->per_second >= pattern->per_second)) continue;
      const auto& overhead = snapshot.work.at(source).overhead;
      advice.subjects = {source};
      advice.pattern = pattern;
      if (rule.saving != nullptr) advice.saving = rule.saving(*pattern, load, snapshot.work.at(source));
      advice.cost = overhead ? std::optional{overhead->ratio} : std::nullopt;
    }
    if (advice.pattern) all.push_back(std::move(advice));
  }
  return all;
}

}  // namespace model
