#include "probes/runner.hpp"

#include <algorithm>
#include <utility>

#include "base/attempt.hpp"
#include "base/quantile.hpp"

namespace probes {
namespace {

// A batch is long against the clock's own cost, and short against the time between interrupts.
constexpr Seconds shortest_batch{4e-6};
constexpr std::size_t smallest_batch = 2;
constexpr std::size_t largest_batch = 1U << 16U;
constexpr int batches_per_round = 5;
// On a shared host quiet moments are rare, and only many short rounds catch one.
constexpr std::size_t primary_turns_per_other = 4;
constexpr int most_unseen_in_a_row = 5;
constexpr Seconds retry_after{10};
constexpr Seconds poll_interval{0.1};

const std::vector<Core>& usable_cores(const Machine& machine) {
  const auto& cores = machine.cores();
  if (cores.empty()) throw base::Unavailable{"every CPU that the exporter may use is isolated or nohz_full"};
  return cores;
}

}  // namespace

Runner::Runner(const std::vector<Entry>& entries, double budget, Machine machine)
    : machine_{std::move(machine)}, timings_{.budget = budget} {
  for (const auto& entry : entries) {
    timings_.probes[entry.name];
    if (const auto* batched = std::get_if<Batched>(&entry.how)) {
      slots_.push_back({entry.name, *batched, Rounds{batched->kind == Kind::difference}});
    } else {
      blocking_.push_back({entry.name, nullptr, Rounds{false}});
      blocking_.back().probe = std::make_unique<BlockingProbe>(std::get<Blocking>(entry.how));
    }
  }
  const auto primary = std::ranges::find(slots_, Kind::primary, [](const Slot& slot) { return slot.how.kind; });
  const auto add_turn = [&](std::size_t index) {
    if (primary != slots_.end() && slots_[index].how.kind != Kind::primary) {
      turns_.insert(turns_.end(), primary_turns_per_other, static_cast<std::size_t>(primary - slots_.begin()));
    }
    turns_.push_back(index);
  };
  std::vector<std::size_t> usual;
  std::vector<std::size_t> rare;
  for (std::size_t index = 0; index < slots_.size(); ++index)
    (slots_[index].how.is_rare ? rare : usual).push_back(index);
  if (rare.empty()) std::ranges::for_each(usual, add_turn);
  for (const auto index : rare) {
    std::ranges::for_each(usual, add_turn);
    add_turn(index);
  }
}

void Runner::step() {
  for (auto& slot : blocking_) poll(slot);
  if (!turns_.empty()) run_round(slots_.at(turns_.at(turn_++ % turns_.size())));
}

void Runner::sprint(std::size_t rounds) {
  for (std::size_t round = 0; round < rounds; ++round) {
    for (auto& slot : slots_) run_round(slot);
  }
  rest();
}

Seconds Runner::rest() {
  const auto spent_before = std::exchange(timings_.cpu_spent, machine_.cpu_time() + spent_elsewhere_);
  const auto owed = (timings_.cpu_spent - spent_before) / timings_.budget;
  auto idle = blocking_.empty() ? retry_after : poll_interval;
  for (const auto& slot : slots_) idle = std::min(idle, slot.retry_at - machine_.now());
  return std::max(owed, idle);
}

void Runner::run_round(Slot& slot) {
  if (machine_.now() < slot.retry_at) return;

  auto& published = timings_.probes[slot.name];
  published.outcome = base::attempt([&] {
    const auto core = move_to_next_core(slot);
    if (!slot.probe) slot.probe = slot.how.make();
    const auto cost = measure(slot);
    spent_elsewhere_ += slot.probe->take_helper_time();
    if (!cost) return;
    slot.rounds.add(core.type, {machine_.now(), *cost, machine_.cycle()});
    ++published.rounds;
  });
  if (published.outcome.health == base::Health::up) {
    published.by_core_type = slot.rounds.timings();
  } else {
    published.by_core_type.clear();
    slot.probe.reset();
    slot.retry_at = machine_.now() + retry_after;
  }
}

void Runner::poll(BlockingSlot& slot) {
  std::optional<BlockingProbe::Result> result;
  auto outcome = base::attempt([&] { result = slot.probe->poll(machine_.now(), usable_cores(machine_)); });
  auto& published = timings_.probes[slot.name];
  if (result) {
    spent_elsewhere_ += result->cpu_spent;
    slot.rounds.add({}, {machine_.now(), result->cost});
    ++published.rounds;
    published.outcome = std::move(outcome);
    published.by_core_type = slot.rounds.timings();
  } else if (outcome.health != base::Health::up) {
    published.outcome = std::move(outcome);
    published.by_core_type.clear();
  }
}

Core Runner::move_to_next_core(Slot& slot) const {
  const auto& cores = usable_cores(machine_);
  slot.rounds.follow(cores);
  for (std::size_t tries = 0; tries < cores.size(); ++tries) {
    const auto next = std::ranges::upper_bound(cores, slot.last_cpu, {}, &Core::cpu);
    const auto& core = next == cores.end() ? cores.front() : *next;
    slot.last_cpu = core.cpu;
    if (machine_.move_to(core.cpu)) return core;
  }
  throw std::runtime_error{"cannot move to any of the allowed CPUs"};
}

std::optional<Seconds> Runner::measure(Slot& slot) {
  // The warm-up doubles as the search for the batch size, starting a little below the last one.
  auto& size = slot.batch_size = std::max(slot.batch_size / 2, smallest_batch);
  slot.probe->run(1);
  while (slot.probe->run(size) < shortest_batch && size < largest_batch) size *= 2;

  std::vector<Seconds> differences;
  differences.reserve(batches_per_round);
  for (int batch = 0; batch < batches_per_round; ++batch) {
    const auto control = slot.probe->control(size);
    differences.push_back(slot.probe->run(size) - control);
  }
  const auto cost = base::median(std::move(differences)) / static_cast<double>(size);
  if (cost > Seconds{} || slot.how.kind == Kind::difference) {
    slot.unseen_in_a_row = 0;
    return cost;
  }
  if (++slot.unseen_in_a_row < most_unseen_in_a_row) return std::nullopt;
  throw std::runtime_error{"the clock is too coarse to time this probe"};
}

}  // namespace probes
