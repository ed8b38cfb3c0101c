#include "probes/profiler/thunks.hpp"

#include <algorithm>
#include <array>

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

const ThunkSymbol* thunk_named(std::string_view name) {
  const auto* const known =
      std::ranges::find_if(thunk_symbols, [&](const ThunkSymbol& one) { return name.starts_with(one.start_of_name); });
  return known == thunk_symbols.end() ? nullptr : known;
}

bool ends_interrupts_off(std::string_view name) {
  return std::ranges::any_of(ends_of_interrupts_off, [&](auto start) { return name.starts_with(start); });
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

std::optional<Thunk> ThunkAddresses::thunk_marked_by(const ClockSample& sample) const {
  const auto address = sample.address;
  const auto found = std::ranges::find_if(ranges_, [&](const auto& range) { return range.first.contains(address); });
  if (found != ranges_.end()) return found->second;
  const auto function = symbols_->function_at(address);
  const bool is_at_start =
      function && address - function->address < bytes_at_start_of_function && thunk_named(function->name) == nullptr;
  if (!is_at_start) return std::nullopt;
  return sample.just_called_indirectly ? Thunk::retpoline : Thunk::returns;
}

bool ThunkAddresses::turns_interrupts_on(std::uint64_t address) const {
  const auto function = symbols_->function_at(address);
  return function && ends_interrupts_off(function->name);
}

bool is_shared_by_all_code(const KernelSymbols& symbols, std::uint64_t address) {
  const auto function = symbols.function_at(address);
  return function && (ends_interrupts_off(function->name) || thunk_named(function->name) != nullptr);
}

}  // namespace probes
