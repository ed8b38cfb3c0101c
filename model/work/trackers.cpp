#include "model/work/trackers.hpp"

#include <algorithm>
#include <utility>

namespace model {
namespace {

constexpr Seconds uptime_slack{2};  // it comes in whole seconds, and a little late
constexpr std::size_t most_parts_gone = 1000;
constexpr std::size_t most_unexplained_falls = 2;  // a failover, and back
constexpr Seconds fall_memory{600};

double count_in(const WorkCounts& counts, Unit unit) { return counts.contains(unit) ? counts.at(unit) : 0; }

bool has_fallen(const WorkCounts& before, const WorkCounts& after) {
  return std::ranges::any_of(after, [&](const auto& count) { return count.second < count_in(before, count.first); });
}

}  // namespace

std::optional<std::map<Unit, Flow>> WorkTracker::advance(const WorkReading& reading) {
  const auto elapsed = stopwatch_.lap(reading.read_at);
  const auto continuity = elapsed ? continuity_of(reading, *elapsed) : Continuity::continuous;
  const bool restarted = continuity != Continuity::continuous;
  const bool may_be_kept = elapsed && restarted && reading.may_outlive_process;
  if (restarted && !may_be_kept) last_.parts.clear();
  const auto gains = may_be_kept ? gains_if_kept(reading, *elapsed) : gains_in(reading);
  if (may_be_kept) last_.parts.clear();

  std::map<Unit, Step> steps;
  bool has_unexplained_fall = false;
  for (const auto& [unit, gain] : gains) {
    const auto meter = meters_.find(unit);
    const bool is_known = elapsed && meter != meters_.end();
    const bool is_all_new = continuity == Continuity::restarted && !may_be_kept;
    const bool follows = is_known && continuity != Continuity::another_server &&
                         (is_all_new || follows_on(gain.doubtful, meter->second.flow({}), *elapsed));
    const bool is_unexplained = restarted ? continuity != Continuity::restarted : gain.has_fallen;
    if (is_known && !follows && is_unexplained) has_unexplained_fall = true;
    const double own = count_in(reading.own, unit) - count_in(last_.own, unit);
    const Step step{std::max(gain.step.amount - own, 0.0), gain.step.complete && !restarted};
    steps[unit] = follows || (!elapsed && origin_ == Origin::counter_start) ? step : Step::unknown();
  }
  remember(reading);

  const bool is_believed = is_steady(reading.read_at, has_unexplained_fall);
  std::map<Unit, Flow> flows;
  for (const auto& [unit, step] : steps) {
    meters_[unit].add(is_believed ? step : Step::unknown(), elapsed);
    flows[unit] = meters_[unit].flow(shortest_window_);
  }
  return is_believed ? std::optional{flows} : std::nullopt;
}

WorkTracker::Continuity WorkTracker::continuity_of(const WorkReading& reading, Seconds elapsed) const {
  if (!has_restarted(reading, elapsed)) return Continuity::continuous;
  if (!reading.uptime) return Continuity::restarted_or_another;
  return *reading.uptime > elapsed + uptime_slack ? Continuity::another_server : Continuity::restarted;
}

bool WorkTracker::has_restarted(const WorkReading& reading, Seconds elapsed) const {
  if (reading.process != last_.process) return true;
  if (reading.uptime && last_.uptime) {
    // HAProxy's uptime stands still while it is frozen, so lagging shows a restart only if there was time for one.
    const bool lags = *reading.uptime < *last_.uptime + elapsed - uptime_slack;
    if (*reading.uptime < *last_.uptime || (lags && *reading.uptime <= elapsed + uptime_slack)) return true;
  }
  return reading.parts_reset_together && std::ranges::any_of(reading.parts, [&](const auto& part) {
           return last_.parts.contains(part.first) && has_fallen(last_.parts.at(part.first), part.second);
         });
}

std::map<Unit, WorkTracker::Gain> WorkTracker::gains_in(const WorkReading& reading) const {
  std::map<Unit, Gain> gains;
  for (const auto& [name, counts] : reading.parts) {
    const auto before = last_.parts.find(name);
    const bool is_new = before == last_.parts.end();
    const bool is_reset = !is_new && has_fallen(before->second, counts);
    const bool is_back = before_fall_.contains(name) && !has_fallen(before_fall_.at(name), counts);
    for (const auto& [unit, count] : counts) {
      const bool starts_anew = is_new || is_reset || !before->second.contains(unit);
      const double amount = starts_anew ? count : count - before->second.at(unit);
      auto& gain = gains[unit];
      gain.step += {amount, !is_reset};
      gain.has_fallen = gain.has_fallen || is_reset;
      if (starts_anew || is_back) gain.doubtful += amount;
    }
  }
  return gains;
}

// Counts are saved a little before a restart, so one that was kept may have fallen. One that started from 0 is seldom
// halfway back already, unless restarts come close together: then we go by what it did the last time.
std::map<Unit, WorkTracker::Gain> WorkTracker::gains_if_kept(const WorkReading& reading, Seconds elapsed) {
  std::map<Unit, Gain> gains;
  const auto were_not_kept = std::exchange(not_kept_, {});
  for (const auto& [name, counts] : reading.parts) {
    for (const auto& [unit, count] : counts) {
      const double before = last_.parts.contains(name) ? count_in(last_.parts.at(name), unit) : 0;
      const bool may_all_be_new = meters_.contains(unit) && follows_on(count, meters_.at(unit).flow({}), elapsed);
      const bool is_kept = count >= before / 2 && !(were_not_kept.contains({name, unit}) && may_all_be_new);
      if (!is_kept) not_kept_.emplace(name, unit);
      const double amount = is_kept ? std::max(count - before, 0.0) : count;
      gains[unit].step += {amount};
      gains[unit].doubtful += amount;
    }
  }
  return gains;
}

bool WorkTracker::is_steady(Instant now, bool has_unexplained_fall) {
  if (has_unexplained_fall) unexplained_falls_.push_back(now);
  std::erase_if(unexplained_falls_, [&](Instant fall) { return now - fall > fall_memory; });
  return unexplained_falls_.size() <= most_unexplained_falls;
}

void WorkTracker::remember(const WorkReading& reading) {
  for (const auto& [name, counts] : reading.parts) {
    if (before_fall_.contains(name) && !has_fallen(before_fall_.at(name), counts)) before_fall_.erase(name);
    const auto before = last_.parts.find(name);
    if (before != last_.parts.end() && has_fallen(before->second, counts)) before_fall_[name] = before->second;
  }
  auto earlier = std::move(last_.parts);
  last_ = reading;
  if (earlier.size() <= reading.parts.size() + most_parts_gone) last_.parts.merge(earlier);
  std::erase_if(before_fall_, [&](const auto& part) { return !last_.parts.contains(part.first); });
}

// A child that ends while the tree is read is missed once, and is then in its parent's times. One that nobody waits
// for takes its time away for good. Only the next reading tells which, and neither step gives a rate.
ServerCpu ServerCpuTracker::advance(ServerCpuReading reading) {
  const auto elapsed = stopwatch_.lap(reading.read_at);
  if (!last_ && origin_ == Origin::counter_start) last_ = {.counted_in = reading.counted_in};
  const bool is_same = last_ && last_->counted_in == reading.counted_in;
  const bool falls = is_same && (reading.user < last_->user || reading.system < last_->system);
  const bool is_counted = is_same && !falls;
  const auto follow = [&](Meter& meter, Seconds ServerCpuReading::*time) {
    meter.add(is_counted ? Step{(reading.*time - *last_.*time).count(), !had_fallen_} : Step::unknown(), elapsed);
    return meter.flow(shortest_window_);
  };
  ServerCpu cpu{reading.service, follow(user_, &ServerCpuReading::user), follow(system_, &ServerCpuReading::system),
                reading.root};
  had_fallen_ = falls && !had_fallen_;
  if (!had_fallen_) last_ = std::move(reading);
  return cpu;
}

}  // namespace model
