#include "probes/profiler/sample_namer.hpp"

#include <algorithm>

namespace probes {

void SampleNamer::start_batch(int one_in) {
  // The same callers come up in every read, and telling a function's area is most of the work.
  constexpr std::size_t most_frames_kept = 2048;
  if (frames_.size() > most_frames_kept) frames_.clear();
  numbers_.clear();
  samples_.clear();
  names_.clear();
  strangers_ = 0;
  one_in_ = one_in;
}

void SampleNamer::add(const ClockSample& sample, model::Place place, std::uint32_t tally) {
  if (place == model::Place::user || symbols_.size() == 0) return;
  if (++passed_over_ < one_in_) return;
  passed_over_ = 0;
  const bool is_leaving = place == model::Place::leaving;
  model::Attribution found{model::entry_name::boundary,
                           is_leaving ? model::pseudo_function::leaving : model::pseudo_function::entering};
  if (!is_leaving && place != model::Place::entering) {
    chain_.assign(1, &frame_at(sample.address));
    // A caller's address is that of the instruction after the call, which may belong to the next function.
    for (const auto address : sample.callers) chain_.push_back(&frame_at(address - 1));
    found = model::attribute(chain_);
    // Most packets from a network card are handled on a CPU that has nothing else to do.
    if (sample.is_idle_task && !found.is_in_softirq) return;
    if (sample.is_idle_task) found.entry = model::entry_name::interrupt;
    const auto has = [&](model::Area area) { return std::ranges::count(chain_, area, &model::Frame::area) > 0; };
    if (has(model::Area::no_symbol) && !has(model::Area::seccomp)) ++strangers_;
  }
  samples_.push_back({tally, number_of(found.entry), number_of(found.function)});
}

const model::Frame& SampleNamer::frame_at(std::uint64_t address) {
  if (const auto known = frames_.find(address); known != frames_.end()) return known->second;
  const auto symbol = symbols_.function_at(address);
  return frames_.try_emplace(address, symbol ? symbol->name : model::pseudo_function::no_symbol).first->second;
}

std::uint32_t SampleNamer::number_of(std::string_view name) {
  const auto [known, is_new] = numbers_.try_emplace(name, numbers_.size());
  if (is_new) {
    names_.insert(names_.end(), name.begin(), name.end());
    names_.push_back('\0');
  }
  return known->second;
}

}  // namespace probes
