#include "probes/profiler/thunks.hpp"

#include <algorithm>
#include <array>

#include "base/quantile.hpp"
#include "probes/probe.hpp"
#include "probes/profiler/own_samples.hpp"

namespace probes {
namespace {

using model::Thunk;

struct ThunkSymbol {
  std::string_view start_of_name;
  std::uint64_t bytes;
  Thunk thunk;
};

// Until Linux 6.5, the first was Retbleed's thunk too.
constexpr auto thunk_symbols = std::to_array<ThunkSymbol>({{"__x86_return_thunk", 8, Thunk::returns},
                                                           {"retbleed_return_thunk", 2, Thunk::returns},
                                                           {"its_return_thunk", 2, Thunk::returns},
                                                           {"srso_return_thunk", 8, Thunk::returns},
                                                           {"srso_safe_ret", 7, Thunk::returns},
                                                           {"srso_alias_return_thunk", 8, Thunk::returns},
                                                           {"srso_alias_safe_ret", 7, Thunk::returns},
                                                           {"__x86_indirect_thunk_r", 21, Thunk::retpoline},
                                                           {"__x86_indirect_call_thunk_r", 32, Thunk::retpoline},
                                                           {"__x86_indirect_jump_thunk_r", 32, Thunk::retpoline},
                                                           {"__x86_retpoline_r", 17, Thunk::retpoline}});

constexpr std::array ends_of_interrupts_off{"_raw_spin_unlock_irq", "_raw_write_unlock_irq", "_raw_read_unlock_irq",
                                            "finish_task_switch",   "handle_softirqs",       "__do_softirq"};

constexpr std::uint32_t bytes_at_start_of_function = 16;
constexpr Seconds sampled_for{0.3};
constexpr int timed_pairs = 100;
constexpr std::size_t passes_at_a_time = 50;

// The share of the first tree's time that the second does not take. They take turns, so noise meets both alike.
model::Estimate loss_between(const CallTree& with, const CallTree& without) {
  std::vector<double> losses;
  losses.reserve(timed_pairs);
  for (int pair = 0; pair < timed_pairs; ++pair) {
    const auto shorter = timed(passes_at_a_time, without.run);
    losses.push_back(std::max(1 - shorter / timed(passes_at_a_time, with.run), 0.0));
  }
  // The ranks between which a median of so many lies, 19 times in 20.
  return {base::median(losses), base::quantile(losses, 0.4), base::quantile(losses, 0.6)};
}

model::ThunkTrial retpoline_trial(const CallTree& with, const CallTree& without) {
  model::ThunkTrial trial{.loss = loss_between(with, without)};
  for (const auto& sample : OwnSamples{}.during(sampled_for, [&] { timed(passes_at_a_time, with.run); })) {
    if (sample.in_kernel) continue;  // the sampling's own calls
    ++trial.samples;
    if (with.retpoline.contains(sample.address)) ++trial.in_thunk;
  }
  return trial;
}

const ThunkSymbol* thunk_named(std::string_view name) {
  const auto* const known =
      std::ranges::find_if(thunk_symbols, [&](const ThunkSymbol& one) { return name.starts_with(one.start_of_name); });
  return known == thunk_symbols.end() ? nullptr : known;
}

}  // namespace

ThunkAddresses::ThunkAddresses(std::shared_ptr<const KernelSymbols> symbols) : symbols_{std::move(symbols)} {
  for (std::size_t index = 0; index < symbols_->size(); ++index) {
    const auto [address, name] = (*symbols_)[index];
    if (const auto* known = thunk_named(name))
      ranges_.emplace_back(AddressRange{address, address + known->bytes}, known->thunk);
  }
}

bool ThunkAddresses::has(Thunk thunk) const {
  return std::ranges::count(ranges_, thunk, &decltype(ranges_)::value_type::second) > 0;
}

std::optional<Thunk> ThunkAddresses::thunk_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(ranges_, [&](const auto& range) { return range.first.contains(address); });
  if (found != ranges_.end()) return found->second;
  const auto function = symbols_->function_at(address);
  const bool is_at_start =
      function && address - function->address < bytes_at_start_of_function && thunk_named(function->name) == nullptr;
  return is_at_start ? std::optional{Thunk::returns} : std::nullopt;
}

bool ThunkAddresses::turns_interrupts_on(std::uint64_t address) const {
  const auto function = symbols_->function_at(address);
  return function &&
         std::ranges::any_of(ends_of_interrupts_off, [&](auto start) { return function->name.starts_with(start); });
}

model::ThunkTrials try_thunks(const model::ThunksInUse& thunks) {
  model::ThunkTrials trials;
  const auto returns_only = call_tree_with({thunks.returns});
  if (thunks.returns != model::ReturnThunk::none)
    trials[Thunk::returns].loss = loss_between(returns_only, call_tree_with({}));
  if (thunks.retpolines) trials[Thunk::retpoline] = retpoline_trial(call_tree_with(thunks), returns_only);
  return trials;
}

model::ReplicaLosses time_all_thunks() {
  using enum model::ReturnThunk;
  const auto loss_with = [](const model::ThunksInUse& thunks) {
    return loss_between(call_tree_with(thunks), call_tree_with({}));
  };
  return {{{its, loss_with({its})}, {plain, loss_with({plain})}, {safe_ret, loss_with({safe_ret})}},
          loss_with({.retpolines = true})};
}

}  // namespace probes
