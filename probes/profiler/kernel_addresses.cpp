#include "probes/profiler/kernel_addresses.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/errors.hpp"

namespace probes {
namespace {

using base::Seconds;

constexpr Seconds null_call_time{0.2};
constexpr Seconds copy_time{0.024};
constexpr std::size_t fewest_samples_at_address = 10;
constexpr double least_entry_share = 0.02;
// Under Safe RET, a copy between warm pages has only about 15% of its call's samples.
constexpr double least_copy_share = 0.08;
constexpr double least_clear_share = 0.2;
constexpr std::size_t copy_pages = 64;
constexpr int null_call_pairs = 500;  // between two looks at the clock
constexpr int lock_turns = 100;

// Two calls that cost the same, so that only the code they share can be the commonest address.
void make_null_calls() {
  for (int turn = 0; turn < null_call_pairs; ++turn) {
    ::syscall(SYS_getuid);
    ::syscall(SYS_getgid);
  }
}

// These calls take the two kinds of lock that turn interrupts off, and do little else.
void take_locks() {
  cpu_set_t cpus;
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  for (int turn = 0; turn < lock_turns; ++turn) {
    ::sched_getaffinity(0, sizeof cpus, &cpus);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
}

std::set<std::uint64_t> learn_copying(OwnSamples& own, const KernelSymbols& symbols) {
  const os::Descriptor file{::memfd_create("calibration", MFD_CLOEXEC)};
  if (file.get() < 0) return {};
  const os::Mapping memory{copy_pages};
  const auto bytes = memory.bytes();
  const auto samples_of = [&](const auto& work) { return own.during(copy_time, work); };
  const auto write = [&] { return ::pwrite(file.get(), bytes.data(), bytes.size(), 0); };
  const auto read = [&] { return ::pread(file.get(), bytes.data(), bytes.size(), 0); };
  const auto clear = [&] {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    ::munmap(::mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, flags, -1, 0), bytes.size());
  };

  std::set<std::uint64_t> found;
  for (const auto address :
       {copying_address_in(samples_of(write), symbols), copying_address_in(samples_of(read), symbols),
        clearing_address_in(samples_of(clear), samples_of(take_locks), symbols)}) {
    if (address) found.insert(*address);
  }
  return found;
}

// Those that are set aside still count among all the samples, or a lesser address would reach the share.
void set_aside(std::vector<ClockSample>& samples, const auto& is_ruled_out) {
  for (auto& sample : samples) sample.in_kernel = sample.in_kernel && !is_ruled_out(sample.address);
}

}  // namespace

model::Place KernelAddresses::place_of(const ClockSample& sample) const {
  if (!sample.in_kernel) return sample.just_returned ? model::Place::leaving : model::Place::user;
  if (sample.address == entry) return model::Place::entering;
  return copying.contains(sample.address) ? model::Place::copying : model::Place::kernel;
}

void KernelAddresses::count(const ClockSample& sample, model::Tally& into) const {
  const auto place = place_of(sample);
  ++into[place];
  if (place != model::Place::kernel) return;
  if (thunks.turns_interrupts_on(sample.address)) {
    ++into.late;
  } else if (const auto thunk = thunks.thunk_marked_by(sample)) {
    ++into.in_thunks[*thunk];
  }
}

std::optional<std::uint64_t> commonest_kernel_address(const std::vector<ClockSample>& samples, double least_share) {
  std::map<std::uint64_t, std::size_t> counts;
  for (const auto& sample : samples) {
    if (sample.in_kernel) ++counts[sample.address];
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  if (most == counts.end() || most->second < fewest_samples_at_address) return std::nullopt;
  if (static_cast<double>(most->second) < least_share * static_cast<double>(samples.size())) return std::nullopt;
  return most->first;
}

std::optional<std::uint64_t> copying_address_in(std::vector<ClockSample> samples, const KernelSymbols& symbols) {
  set_aside(samples, [&](std::uint64_t address) { return is_shared_by_all_code(symbols, address); });
  return commonest_kernel_address(samples, least_copy_share);
}

std::optional<std::uint64_t> clearing_address_in(std::vector<ClockSample> samples,
                                                 const std::vector<ClockSample>& control,
                                                 const KernelSymbols& symbols) {
  if (symbols.size() == 0 && !commonest_kernel_address(control, 0)) return std::nullopt;
  set_aside(samples, [&](std::uint64_t address) {
    return is_shared_by_all_code(symbols, address) ||
           std::ranges::find(control, address, &ClockSample::address) != control.end();
  });
  return commonest_kernel_address(samples, least_clear_share);
}

Calibration calibrate(const KernelSymbols& symbols, ThunkAddresses thunks, bool with_indirect_calls) {
  OwnSamples own{with_indirect_calls};
  const auto samples = own.during(null_call_time, make_null_calls);
  Calibration calibration{
      {commonest_kernel_address(samples, least_entry_share), learn_copying(own, symbols), std::move(thunks)}};
  for (const auto& sample : samples) calibration.addresses.count(sample, calibration.null_calls);
  return calibration;
}

}  // namespace probes
