#include "probes/profiler/privileged.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "os/heap.hpp"
#include "os/privileges.hpp"
#include "os/scheduling.hpp"
#include "probes/profiler/calibrator.hpp"
#include "probes/profiler/cpu_streams.hpp"
#include "probes/profiler/sample_counter.hpp"

namespace probes {
namespace {

void try_host_wide_event() { const SampleStream stream{{.cpu = ::sched_getcpu(), .period = base::Seconds{1}}}; }

// Debian's kernels, and all before 5.8, accept only CAP_SYS_ADMIN.
void keep_least_capability() {
  for (const std::optional<int> capability : {std::optional<int>{}, std::optional{CAP_PERFMON}}) {
    try {
      os::use_only_capability(capability);
      try_host_wide_event();
      os::drop_capabilities(capability);
      return;
    } catch (const std::system_error&) {
      continue;
    }
  }
  os::drop_capabilities(CAP_SYS_ADMIN);
  try_host_wide_event();
}

void allow_a_file_for_each_cpu() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

// Only there is the idle task alone in having the ID 0. Elsewhere every process outside the namespace has it too.
bool is_in_first_pid_namespace() {
  constexpr ino_t first_namespace = 0xEFFFFFFC;  // the kernel's PROC_PID_INIT_INO
  struct stat own {};
  return ::stat("/proc/self/ns/pid", &own) == 0 && own.st_ino == first_namespace;
}

// From here on it cannot open a file or a socket, or start a program, whatever its capability would allow.
void confine() {
  constexpr std::string_view failure = "cannot confine the profiler";
  const std::unique_ptr<void, decltype(&::seccomp_release)> filter{::seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                                   &::seccomp_release};
  const auto check = [&](int result) {
    if (result < 0) throw std::system_error{-result, std::generic_category(), std::string{failure}};
  };
  check(filter ? 0 : -ENOMEM);
  // Before Linux 5.16 a filter would also turn on SSBD and STIBP, and the replica would be timed under those.
  ::seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_SSB, 1);
  for (const char* const call : {"perf_event_open", "read", "pread64", "close", "recvfrom", "mmap", "munmap", "mremap",
                                 "madvise", "brk", "futex", "clock_gettime", "rt_sigreturn", "exit_group"}) {
    check(::seccomp_rule_add(filter.get(), SCMP_ACT_ALLOW, ::seccomp_syscall_resolve_name(call), 0));
  }
  // With an address, the datagrams' sockets could reach any other on the host.
  const scmp_arg_cmp has_no_address{.arg = 4, .op = SCMP_CMP_EQ, .datum_a = 0};
  check(::seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SCMP_SYS(sendto), 1, &has_no_address));
  const scmp_arg_cmp sets_period{.arg = 1, .op = SCMP_CMP_EQ, .datum_a = PERF_EVENT_IOC_PERIOD};
  check(::seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 1, &sets_period));
  check(::seccomp_load(filter.get()));
}

// Modules and BPF programs come and go. Reading the list takes a tenth of a second, so it is done when samples land in
// unknown code, after a pause that doubles, and otherwise once an hour.
class SymbolRefresh {
 public:
  bool is_due(std::size_t strangers, base::Instant now) {
    strangers_ += strangers;
    const bool has_strangers = strangers_ >= fewest_strangers;
    if (now - read_at_ < (has_strangers ? pause_ : longest_pause)) return false;
    pause_ = now - read_at_ > 2 * pause_ ? first_pause : std::min(2 * pause_, longest_pause);
    read_at_ = now;
    strangers_ = 0;
    return true;
  }

 private:
  static constexpr std::size_t fewest_strangers = 5;
  static constexpr base::Seconds first_pause{30};
  static constexpr base::Seconds longest_pause = std::chrono::hours{1};

  base::Instant read_at_ = std::chrono::steady_clock::now();
  base::Seconds pause_ = first_pause;
  std::size_t strangers_ = 0;
};

}  // namespace

PrivilegedSide::PrivilegedSide(const ProfilerSettings& settings, std::shared_ptr<MovableTrees> replica,
                               std::vector<int> own_cpus, std::filesystem::path symbols_file)
    : settings_{settings},
      replica_{std::move(replica)},
      own_cpus_{std::move(own_cpus)},
      symbols_file_{std::move(symbols_file)} {}

int PrivilegedSide::keep_only_profiling_privilege() {
  ::prctl(PR_SET_DUMPABLE, 0);
  os::confine_thread_to({own_cpus_.begin(), own_cpus_.end()});
  os::yield_to_others();
  if (!symbols_) {
    os::use_only_capability(CAP_SYSLOG);  // in the image it is permitted, but not yet in effect
    symbols_.emplace(::open(symbols_file_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  }
  keep_least_capability();
  os::return_free_memory();
  return symbols_->get();
}

model::ThunksInUse PrivilegedSide::thunks_among(const ThunkAddresses& found) const {
  return {found.has(model::Thunk::returns) ? settings_.thunks.returns : model::ReturnThunk::none,
          found.has(model::Thunk::retpoline) && settings_.thunks.retpolines};
}

void PrivilegedSide::run(const os::Channel& exporter) {
  const bool knows_idle_task = is_in_first_pid_namespace();
  StartupMessage startup;
  Calibration calibration;
  std::optional<Calibrator> calibrator;
  const auto symbols = std::make_shared<KernelSymbols>();
  try {
    allow_a_file_for_each_cpu();
    *symbols = KernelSymbols::read(keep_only_profiling_privilege());
    auto addresses = settings_.thunks.any() ? ThunkAddresses{symbols} : ThunkAddresses{};
    const auto thunks = thunks_among(addresses);
    const bool sees_indirect_calls = thunks.retpolines && can_see_indirect_calls();
    // The filter's cost would be a large part of a null call. The thunks' turns all come after it, to be alike.
    calibration = calibrate(*symbols, std::move(addresses), sees_indirect_calls);
    calibrator.emplace(thunks, replica_, sees_indirect_calls, calibration.addresses);
    confine();
    calibrator->start(settings_);
    startup = {.has_symbols = thunks.any(),
               .names_functions = symbols->size() > 0,
               .sees_indirect_calls = sees_indirect_calls,
               .null_calls = calibration.null_calls};
    os::return_free_memory();
  } catch (const std::system_error& error) {
    exporter.send(StartupMessage{.error = error.code().value()});
    static_cast<void>(exporter.receive<char>());  // or it could be found dead before its reason is read
    return;
  }
  exporter.send(startup);

  SampleCounter counter{std::move(calibration.addresses)};
  CpuStreams streams{settings_,
                     {.with_forks = settings_.with_forks,
                      .with_callers = startup.names_functions,
                      .with_idle = startup.names_functions && knows_idle_task,
                      .with_indirect_calls = startup.sees_indirect_calls}};
  SymbolRefresh refresh;
  std::optional<SampleNamer> namer{*symbols};
  while (true) {
    if (const auto process = exporter.receive<std::uint32_t>(); process != 0) counter.follow(process);
    const auto density = std::clamp(exporter.receive<int>(), 1, settings_.density_at_start);
    const auto cpus = exporter.receive_list<int>(os::most_cpus);

    const base::Instant now = std::chrono::steady_clock::now();
    auto records = streams.drain(now);
    SamplingStatus report{
        .period = streams.period(), .density = streams.density(), .lost = records.lost, .throttles = records.throttles};
    streams.cover(cpus, density, now);
    report.cpus_sampled = streams.size();
    calibrator->report_in(report);
    namer->start_batch(report.density);
    const auto tallies = counter.tally(std::move(records), &*namer);
    // All is ready before the first part is sent, so that the exporter need wake only once.
    exporter.send(report);
    exporter.send_list(tallies);
    exporter.send_list(namer->samples());
    exporter.send_list(namer->names());

    calibrator->take_turn(now);
    if (startup.names_functions && refresh.is_due(namer->strangers(), now)) {
      // A kernel before 4.15 asks for the capability at each read, and by now shows no address.
      if (auto fresh = KernelSymbols::read(symbols_->get()); fresh.size() > 0) *symbols = std::move(fresh);
      namer.emplace(*symbols);
      os::return_free_memory();
    }
  }
}

}  // namespace probes
