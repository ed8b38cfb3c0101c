#include "probes/profiler/sample_counter.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace probes {
namespace {

constexpr std::uint64_t code_page_size = 4096;

}  // namespace

void SampleCounter::follow(std::uint32_t process) {
  if (process >= followed_.size()) followed_.resize(process + 1);
  followed_[process] = true;
}

std::vector<ProcessTally> SampleCounter::tally(Records records, SampleNamer* namer) {
  // Each CPU has its own buffer, so a process's samples may come before the record of its start.
  std::ranges::sort(records.samples, {}, &ClockSample::time);
  std::ranges::sort(records.forks, {}, &Fork::time);

  std::vector<ProcessTally> tallies;
  std::map<std::pair<std::uint32_t, bool>, std::uint32_t> places;
  auto fork = records.forks.begin();
  for (const auto& sample : records.samples) {
    while (fork != records.forks.end() && fork->time <= sample.time) note(*fork++);
    const auto [place, is_new] = places.try_emplace({sample.process, is_followed(sample.process)}, tallies.size());
    if (is_new) tallies.emplace_back();
    count(sample, tallies[place->second]);
    if (namer != nullptr) namer->add(sample, addresses_.place_of(sample), place->second);
  }
  while (fork != records.forks.end()) note(*fork++);
  return tallies;
}

SampleCounter::Memory& SampleCounter::memory_of(std::uint32_t process) {
  auto& memory = memories_[process % memories_.size()];
  if (memory.process != process) memory = {process};
  return memory;
}

bool SampleCounter::is_followed(std::uint32_t process) const {
  return process < followed_.size() && followed_[process];
}

void SampleCounter::note(const Fork& fork) {
  memory_of(fork.child) = {fork.child, fork.parent};
  if (is_followed(fork.parent)) {
    follow(fork.child);
  } else if (is_followed(fork.child)) {
    followed_[fork.child] = false;  // the ID has passed to a stranger
  }
}

void SampleCounter::count(const ClockSample& sample, ProcessTally& into) {
  auto& memory = memory_of(sample.process);
  into = {sample.process, memory.parent, into.tally, is_followed(sample.process)};
  addresses_.count(sample, into.tally);
  if (addresses_.place_of(sample) != model::Place::user) return;
  const auto page = sample.address / code_page_size;
  const auto last_page = std::exchange(memory.code_page, page);
  if (last_page == page) ++into.tally.on_same_page;
  if (last_page != 0) ++into.tally.compared;
}

}  // namespace probes
