#include "probes/profiler/sample_stream.hpp"

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "os/checked.hpp"

namespace probes {
namespace {

// The layouts that perf_event_open(2) gives for what open_event() asks.
struct SampleRecord {
  perf_event_header header;
  std::uint64_t address;
  std::uint32_t process;
  std::uint32_t thread;
  std::uint64_t time;
  // Then come the call chain's length and its addresses, if they were asked for, and then the registers.
};

// Each set of registers follows a word that is 0 if there are none.
constexpr std::size_t bytes_of_user_registers = 2 * sizeof(std::uint64_t);
#if defined(__x86_64__)
// A compiler may call through any general register but the stack pointer. The first two arguments are left out.
constexpr std::uint64_t call_registers = 1U << PERF_REG_X86_AX | 1U << PERF_REG_X86_BX | 1U << PERF_REG_X86_CX |
                                         1U << PERF_REG_X86_DX | 1U << PERF_REG_X86_BP | 0xFFU << PERF_REG_X86_R8;
#else
constexpr std::uint64_t call_registers = 0;
#endif
constexpr std::size_t bytes_of_call_registers = (1 + std::popcount(call_registers)) * sizeof(std::uint64_t);

struct ForkRecord {
  perf_event_header header;
  std::uint32_t process;
  std::uint32_t parent;
  std::uint32_t thread;
  std::uint32_t parent_thread;
  std::uint64_t time;
};

struct LostRecord {
  perf_event_header header;
  std::uint64_t event;
  std::uint64_t count;
};

constexpr std::size_t bytes_for_forks = std::size_t{32} << 10U;
// The mean over busy samples, with those in user code, which have none. The buffer has room for several reads.
constexpr std::size_t usual_callers = 20;
constexpr std::size_t bytes_for_one_deep_chain = 1024;

std::uint64_t in_nanoseconds(base::Seconds time) { return static_cast<std::uint64_t>(time.count() * 1e9); }

os::Descriptor open_event(const SampleStream::Target& target) {
  perf_event_attr wanted{.type = PERF_TYPE_SOFTWARE, .size = sizeof wanted, .config = PERF_COUNT_SW_CPU_CLOCK};
  wanted.sample_period = in_nanoseconds(target.period);
  wanted.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  wanted.exclude_idle = target.with_idle ? 0 : 1;
  wanted.task = target.with_forks ? 1 : 0;
  if (target.with_callers) wanted.sample_type |= PERF_SAMPLE_CALLCHAIN;
  wanted.exclude_callchain_user = 1;
#if defined(__x86_64__)
  wanted.sample_type |= PERF_SAMPLE_REGS_USER;
  wanted.sample_regs_user = 1U << PERF_REG_X86_CX;
#endif
  if (target.with_indirect_calls) {
    wanted.sample_type |= PERF_SAMPLE_REGS_INTR;
    wanted.sample_regs_intr = call_registers;
  }
  const pid_t task = target.cpu < 0 ? 0 : -1;
  const auto event = ::syscall(SYS_perf_event_open, &wanted, task, target.cpu, -1, PERF_FLAG_FD_CLOEXEC);
  return os::Descriptor{static_cast<int>(os::checked(event, "cannot open a perf event"))};
}

std::size_t buffer_pages(const SampleStream::Target& target) {
  const auto samples = static_cast<std::size_t>(target.longest_unread / target.period);
  const auto chain = target.with_callers ? usual_callers * sizeof(std::uint64_t) : 0;
  const auto registers = bytes_of_user_registers + (target.with_indirect_calls ? bytes_of_call_registers : 0);
  const auto bytes = samples * (sizeof(SampleRecord) + chain + registers) + (target.with_forks ? bytes_for_forks : 0) +
                     (target.with_callers ? bytes_for_one_deep_chain : 0);
  return 1 + std::bit_ceil(bytes / os::page_size() + 1);
}

// A record may wrap around the ring's end, and be shorter than the struct.
template <typename Record>
Record record_at(std::span<const char> ring, std::uint64_t position, std::size_t size) {
  std::array<char, sizeof(Record)> bytes{};
  const auto wanted = std::min(size, bytes.size());
  const auto to_the_end = ring.subspan(position % ring.size());
  const auto first = std::min(wanted, to_the_end.size());
  std::copy_n(ring.begin(), wanted - first, std::copy_n(to_the_end.begin(), first, bytes.begin()));
  return std::bit_cast<Record>(bytes);
}

ClockSample sample_at(std::span<const char> ring, std::uint64_t position, std::size_t size,
                      const SampleStream::Target& target) {
  const auto end = position + size;
  const auto next = [&]<typename Part>(Part& part) {
    part = record_at<Part>(ring, position, end - std::min(position, end));
    position += sizeof part;
  };
  SampleRecord record{};
  next(record);
  const bool in_kernel = (record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  ClockSample sample{record.time, record.address, record.process, in_kernel};
  sample.is_idle_task = target.with_idle && record.process == 0;

  std::uint64_t depth = 0;
  if (target.with_callers) next(depth);
  sample.callers.reserve(std::min<std::uint64_t>(depth, size));
  for (std::uint64_t address = 0; depth > 0 && position < end; --depth) {
    next(address);
    // The chain opens with a mark for its context, and with the sample's own address.
    const bool is_own = sample.callers.empty() && address == record.address;
    if (address < PERF_CONTEXT_MAX && !is_own) sample.callers.push_back(address);
  }
  const auto word = [&] {
    std::uint64_t value = 0;
    next(value);
    return value;
  };
  // The sysret instruction jumps to the address in RCX.
  const bool has_user_registers = word() != 0;
  sample.just_returned = has_user_registers && word() == record.address && !in_kernel;
  // These may hold anybody's data, so they are compared here and not kept.
  if (target.with_indirect_calls && word() != 0) {
    while (position < end) sample.just_called_indirectly |= record.address - word() < bytes_at_start_of_function;
  }
  return sample;
}

}  // namespace

SampleStream::SampleStream(const Target& target)
    : target_{target}, event_{open_event(target)}, buffer_{buffer_pages(target), event_.get()} {}

void SampleStream::drain_into(Records& records) {
  auto& control = *reinterpret_cast<perf_event_mmap_page*>(buffer_.bytes().data());
  const auto ring = buffer_.bytes().subspan(os::page_size());
  const auto end = std::atomic_ref{control.data_head}.load(std::memory_order_acquire);
  for (auto position = control.data_tail; position < end;) {
    const auto header = record_at<perf_event_header>(ring, position, sizeof(perf_event_header));
    if (header.size < sizeof header) break;
    if (header.type == PERF_RECORD_SAMPLE) {
      records.samples.push_back(sample_at(ring, position, header.size, target_));
    } else if (header.type == PERF_RECORD_FORK) {
      const auto fork = record_at<ForkRecord>(ring, position, header.size);
      if (fork.process != fork.parent) records.forks.push_back({fork.time, fork.parent, fork.process});
    } else if (header.type == PERF_RECORD_LOST) {
      records.lost += record_at<LostRecord>(ring, position, header.size).count;
    } else if (header.type == PERF_RECORD_THROTTLE) {
      ++records.throttles;
    }
    position += header.size;
  }
  std::atomic_ref{control.data_tail}.store(end, std::memory_order_release);
}

void SampleStream::set_period(base::Seconds period) const {
  auto nanoseconds = in_nanoseconds(period);
  os::checked(::ioctl(event_.get(), PERF_EVENT_IOC_PERIOD, &nanoseconds), "cannot change the sampling period");
}

std::uint64_t SampleStream::nanoseconds_run() const {
  std::uint64_t count = 0;
  os::checked(::read(event_.get(), &count, sizeof count), "cannot read a perf event");
  return count;
}

}  // namespace probes
