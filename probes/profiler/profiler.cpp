#include "probes/profiler/profiler.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/attempt.hpp"
#include "os/scheduling.hpp"
#include "probes/cores.hpp"
#include "probes/profiler/privileged.hpp"

namespace probes {
namespace {

// Past these it counts as failed, and is still waited for. The calibration yields to the host's own work.
constexpr base::Seconds startup_late_after{30};
constexpr base::Seconds answer_late_after{3};
// One that gets any CPU time at all is only slow, and another would be no quicker.
constexpr base::Seconds hung_after{30};
constexpr std::chrono::milliseconds answer_poll{200};
constexpr std::chrono::seconds message_timeout{5};
constexpr std::size_t most_tallies = 1U << 20U;
constexpr double lookups_per_sample = 0.2;

std::string read_online_list(os::KernelFile& file) {
  const auto list = file.read_optional();
  if (!list) throw base::Unavailable{"sysfs does not list the online CPUs"};
  return *list;
}

std::vector<int> unreserved(const std::filesystem::path& sysfs, const std::set<int>& cpus) {
  std::vector<int> numbers;
  for (const auto& core : cores_to_visit(sysfs, cpus)) numbers.push_back(core.cpu);
  if (numbers.empty()) throw base::Unavailable{"every CPU that the exporter may use is isolated or nohz_full"};
  return numbers;
}

[[noreturn]] void explain_refusal(int error) {
  if (error == EACCES || error == EPERM) {
    throw base::Unavailable{"it needs root or CAP_PERFMON, or on Debian's and Ubuntu's kernels CAP_SYS_ADMIN"};
  }
  if (error == ENOSYS || error == ENOENT) throw base::Unavailable{"this kernel or sandbox has no perf events"};
  throw std::system_error{error, std::generic_category(), "it could not start"};
}

}  // namespace

Profiler::Profiler(const ProfilerSettings& settings, std::shared_ptr<MovableTrees> replica,
                   const std::filesystem::path& procfs, std::filesystem::path sysfs,
                   std::filesystem::path container_logs)
    : settings_{settings}, sysfs_{std::move(sysfs)}, services_{os::Processes{procfs, std::move(container_logs)}} {
  profile_.outcome = base::attempt([&] {
    read_online_list(online_file_);
    settings_.has_reserved_cpus = !reserved_cpus(sysfs_).empty();
    PrivilegedSide side{settings_, std::move(replica), unreserved(sysfs_, os::allowed_cpus()), procfs / "kallsyms"};
    helper_.emplace(
        "mitigation_prof", [&](const os::Channel& exporter) { side.run(exporter); },
        [&] { return side.keep_only_profiling_privilege(); });
  });
}

void Profiler::start(Scope scope) {
  if (!helper_) return;
  scope_ = scope;
  thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
}

void Profiler::catch_up() {
  std::unique_lock lock{mutex_};
  const auto wanted = ++reads_wanted_;
  changed_.notify_all();
  changed_.wait_for(lock, {}, startup_late_after, [&] {
    return reads_done_ >= wanted || !thread_.joinable() || profile_.outcome.health == base::Health::unavailable;
  });
}

model::Profile Profiler::take() {
  const std::lock_guard lock{mutex_};
  auto samples = std::exchange(profile_.recent, {});
  auto in_kernel = std::exchange(profile_.kernel, {});
  auto profile = profile_;
  profile.kernel = std::move(in_kernel);
  profile.recent = std::move(samples);
  profile_.recent_has_gaps = false;
  return profile;
}

void Profiler::watch(std::set<int> roots) {
  const std::lock_guard lock{mutex_};
  roots_ = std::move(roots);
}

void Profiler::run(const std::stop_token& stop) {
  ::pthread_setname_np(::pthread_self(), "profile");
  os::yield_to_others();
  const base::Instant started_at = std::chrono::steady_clock::now();
  std::unique_lock lock{mutex_};
  while (helper_ && !stop.stop_requested()) {
    const auto wanted = reads_wanted_;
    const base::Instant now = std::chrono::steady_clock::now();
    density_ = settings_.density_after(now - started_at);
    services_.watch(roots_, now);
    lock.unlock();
    read(stop);
    lock.lock();
    reads_done_ = wanted;
    changed_.notify_all();
    changed_.wait_for(lock, stop, settings_.read_every / density_, [&] { return reads_wanted_ > reads_done_; });
  }
}

void Profiler::read(const std::stop_token& stop) {
  std::vector<int> cpus;
  auto choosing = base::attempt([&] { cpus = cpus_to_sample(); });
  auto fetching = base::attempt([&] { fetch(helper_->child(), cpus, stop); });
  if (fetching.health == base::Health::up) return publish(std::move(choosing));

  if (fetching.health == base::Health::unavailable && started_process_ == 0) {
    helper_.reset();  // this host will never allow it
  } else {
    helper_->replace(fetching.cause);  // after a failure halfway, the two sides could not find their place again
    fetching.health = base::Health::failed;
  }
  publish(std::move(fetching));
}

void Profiler::publish(base::Outcome outcome) {
  const std::lock_guard lock{mutex_};
  if (outcome.health == base::Health::up && profile_.cpus_sampled == 0) {
    outcome = {base::Health::failed, "it cannot open a perf event on any CPU"};
  }
  if (outcome.health != base::Health::up) {
    profile_.cpus_sampled = 0;
    profile_.recent_has_gaps = true;
  }
  profile_.outcome = std::move(outcome);
  changed_.notify_all();
}

const std::vector<int>& Profiler::cpus_to_sample() {
  if (auto list = read_online_list(online_file_); list != online_list_ || cpus_.empty()) {
    const auto online = parse_cpu_list(list);
    cpus_ = unreserved(sysfs_, online);
    online_list_ = std::move(list);
    online_count_ = online.size();
  }
  return cpus_;
}

void Profiler::await_answer(const os::Child& process, base::Seconds late_after, const std::stop_token& stop) {
  const base::Instant asked_at = std::chrono::steady_clock::now();
  auto ran_at = asked_at;
  base::Seconds cpu_time{};
  while (!process.channel().wait_to_receive(answer_poll)) {
    const base::Instant now = std::chrono::steady_clock::now();
    if (const auto used = os::process_cpu_time(process.id()); std::exchange(cpu_time, used) != used) ran_at = now;
    if (stop.stop_requested() || now - ran_at > hung_after) throw std::runtime_error{"its process stopped answering"};
    if (now - asked_at > late_after) {
      publish({base::Health::failed, "its process is slow to answer; it may be stopped, or get too little CPU time"});
    }
  }
}

void Profiler::fetch(const os::Child& process, const std::vector<int>& cpus, const std::stop_token& stop) {
  const auto& channel = process.channel();
  const bool is_first = started_process_ != process.id();
  if (is_first) {
    channel.limit_waits_to(message_timeout);
    await_answer(process, startup_late_after, stop);
    const auto startup = channel.receive<StartupMessage>();
    if (startup.error != 0) explain_refusal(startup.error);
    started_process_ = process.id();
    cpu_counted_ = {};
    const std::lock_guard lock{mutex_};
    profile_.null_calls = startup.null_calls;
    profile_.has_symbols = startup.has_symbols;
    profile_.names_functions = startup.names_functions;
    profile_.sees_indirect_calls = startup.sees_indirect_calls;
  }
  channel.send(static_cast<std::uint32_t>(is_first ? scope_.command : 0));
  channel.send(density_);
  channel.send_list(cpus);
  await_answer(process, answer_late_after, stop);
  const auto report = channel.receive<SamplingStatus>();
  await_answer(process, answer_late_after, stop);
  const auto tallies = channel.receive_list<ProcessTally>(most_tallies);
  await_answer(process, answer_late_after, stop);
  const auto named = channel.receive_list<NamedSample>(most_tallies);
  await_answer(process, answer_late_after, stop);
  const auto names = channel.receive_list<char>(most_tallies);
  const auto services = services_of(tallies);
  const auto samples = by_service(tallies, services, report.period);
  const auto in_kernel = kernel_profile_of(named, {names.data(), names.size()}, services);
  const auto cpu_time = os::process_cpu_time(process.id());

  const std::lock_guard lock{mutex_};
  profile_.datagrams = report.datagrams;
  profile_.thunk_trials = report.thunk_trials;
  profile_.recent += samples;
  (profile_.kernel += in_kernel).bound();
  if (profile_.names_functions) profile_.kernel.busy += samples.total()[model::Place::user] / report.density;
  profile_.samples += samples.total().count();
  profile_.lost += report.lost;
  profile_.throttles += report.throttles;
  if (report.lost + report.throttles > 0) profile_.recent_has_gaps = true;
  // Together, or a scrape just after hotplug would divide the old count by the new one.
  profile_.cpus_sampled = report.cpus_sampled;
  profile_.cpus_online = online_count_;
  profile_.cpu_spent += cpu_time - std::exchange(cpu_counted_, cpu_time);
}

ServicesOfTallies Profiler::services_of(const std::vector<ProcessTally>& tallies) {
  // The busiest are looked up first.
  std::vector<std::size_t> order(tallies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::size_t index) { return tallies[index].tally.count(); });
  const auto lookups = lookups_per_sample * settings_.most_per_second * settings_.read_every.count();
  services_.start_batch(std::chrono::steady_clock::now(), static_cast<std::size_t>(lookups));

  const std::array ours{::getpid(), helper_->id(), scope_.other_helper != nullptr ? scope_.other_helper->id() : -1};
  ServicesOfTallies services(tallies.size());
  for (const auto index : order) {
    const auto& process = tallies[index];
    if (std::ranges::count(ours, static_cast<pid_t>(process.process)) > 0) continue;
    if (scope_.only_command && !process.followed) continue;
    auto service = services_.of(process.process);
    if (!service) service = services_.of(process.parent);
    services[index] = service.value_or(Service{model::other_services});
  }
  return services;
}

}  // namespace probes
