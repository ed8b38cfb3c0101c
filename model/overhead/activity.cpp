#include "model/overhead/activity.hpp"

#include <algorithm>
#include <utility>

namespace model {
namespace {

constexpr double least_busy_cpus = 0.05;
constexpr Seconds least_busy_time = 4 * longest_tick;
constexpr double slices_per_window = 12;
constexpr double most_guest_share = 0.05;
constexpr Seconds samples_fade_in{1800};

Activity between(const ActivityWindow::Totals& before, const ActivityWindow::Totals& after) {
  const auto gain = [&](std::initializer_list<CpuMode> modes) {
    Seconds sum{};
    for (const auto mode : modes) {
      if (!before.cpu.seconds.contains(mode) || !after.cpu.seconds.contains(mode)) continue;
      sum += Seconds{after.cpu.seconds.at(mode).total - before.cpu.seconds.at(mode).total};
    }
    return sum;
  };
  Activity step{.elapsed = after.at - before.at,
                .system = gain({CpuMode::system, CpuMode::irq, CpuMode::softirq}),
                .guest = gain({CpuMode::guest, CpuMode::guest_nice})};
  step.busy = gain({CpuMode::user, CpuMode::nice}) + step.system + step.guest;
  step.capacity = step.busy + gain({CpuMode::idle, CpuMode::iowait});

  // The probes spend nearly all their time in the kernel.
  const auto own = std::max(after.probe_cpu - before.probe_cpu, Seconds{});
  step.busy -= std::min(own, step.busy);
  step.system -= std::min(own, step.system);
  for (const auto event : base::all_of<Event>()) {
    const bool was_read = before.events.contains(event) && after.events.contains(event);
    if (was_read) step.events[event] = after.events.at(event).total - before.events.at(event).total;
    if (!was_read || after.events.at(event).measured_time == before.events.at(event).measured_time) {
      step.undercounted.insert(event);
    }
  }
  return step;
}

}  // namespace

Activity& Activity::operator+=(const Activity& more) {
  elapsed += more.elapsed;
  capacity += more.capacity;
  busy += more.busy;
  system += more.system;
  guest += more.guest;
  for (const auto& [event, count] : more.events) events[event] += count;
  undercounted.insert(more.undercounted.begin(), more.undercounted.end());
  samples += more.samples;
  partly_sampled = partly_sampled || more.partly_sampled;
  return *this;
}

Estimate Activity::count_of(Event event, double most) const {
  const double seen = events.contains(event) ? events.at(event) : 0;
  return {seen, seen, has_counted(event) ? seen : std::max(seen, most)};
}

bool Activity::is_idle() const { return busy < least_busy_time || (!is_command && busy < least_busy_cpus * elapsed); }

bool Activity::has_guests() const { return guest > most_guest_share * busy; }

Activity ActivityWindow::advance(Totals totals, const std::optional<Profile>& profile) {
  const auto before = std::exchange(last_, std::move(totals));
  const bool is_covered = profile && profile->coverage() == 1.0;
  const bool was_covered = std::exchange(was_covered_, is_covered);
  if (!before) return {};

  auto step = between(*before, *last_);
  if (profile) step.samples = profile->recent;
  step.partly_sampled = !was_covered || !is_covered || profile->recent_has_gaps;

  if (slices_.empty() || slices_.back().elapsed >= length_ / slices_per_window) slices_.emplace_back();
  slices_.back() += step;
  auto oldest = slices_.end();
  for (Seconds covered{}; oldest != slices_.begin() && covered < length_;) covered += (--oldest)->elapsed;
  for (auto slice = slices_.begin(); slice != oldest; ++slice) {
    earlier_ *= std::exp(-slice->elapsed / samples_fade_in);
    if (!slice->has_guests()) earlier_ += slice->samples.total();
  }
  slices_.erase(slices_.begin(), oldest);
  return step;
}

void ActivityWindow::reset() {
  last_.reset();
  slices_.clear();
}

Activity ActivityWindow::whole() const {
  Activity sum;
  for (const auto& slice : slices_) sum += slice;
  return sum;
}

}  // namespace model
