#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "model/overhead/profile.hpp"
#include "os/helper.hpp"
#include "os/kernel_file.hpp"
#include "os/steady_condition.hpp"
#include "probes/profiler/by_service.hpp"
#include "probes/profiler/messages.hpp"

namespace probes {

class MovableTrees;

// The exporter's side of the profiler: it chooses the CPUs, fetches the tallies and adds them up by service.
class Profiler {
 public:
  // Forks the profiler's process, so make it before any thread and before giving up capabilities.
  // Without a replica, thunks keep their published prices.
  Profiler(const ProfilerSettings& settings, std::shared_ptr<MovableTrees> replica, const std::filesystem::path& procfs,
           std::filesystem::path sysfs, std::filesystem::path container_logs);

  struct Scope {
    const os::Helper* other_helper = nullptr;  // left out of every tally, as we are
    pid_t command = 0;                         // about to start
    bool only_command = false;                 // and what it starts
  };

  // Starts the thread that fetches the tallies.
  void start(Scope scope);

  // Fetches them now, and waits up to 30 s for a profiler that is calibrating or slow.
  void catch_up();

  // From now on, the samples of each of these processes and its descendants are also tallied by themselves.
  void watch(std::set<int> roots);

  // Its tallies are those since the last call. It never waits for the profiler's process.
  model::Profile take();

 private:
  void run(const std::stop_token& stop);
  void read(const std::stop_token& stop);
  const std::vector<int>& cpus_to_sample();
  void fetch(const os::Child& process, const std::vector<int>& cpus, const std::stop_token& stop);
  void await_answer(const os::Child& process, base::Seconds late_after, const std::stop_token& stop);
  ServicesOfTallies services_of(const std::vector<ProcessTally>& tallies);
  void publish(base::Outcome outcome);

  // Once the thread has started, it alone uses these.
  ProfilerSettings settings_;
  std::filesystem::path sysfs_;
  os::KernelFile online_file_{sysfs_ / "devices/system/cpu/online"};
  std::optional<os::Helper> helper_;
  Scope scope_;
  int density_ = 1;
  pid_t started_process_ = 0;
  base::Seconds cpu_counted_{};  // of that process
  std::string online_list_;
  std::size_t online_count_ = 0;
  std::vector<int> cpus_;
  Services services_;

  std::mutex mutex_;
  model::Profile profile_;
  std::set<int> roots_;
  std::uint64_t reads_wanted_ = 0;
  std::uint64_t reads_done_ = 0;
  os::SteadyCondition changed_;
  std::jthread thread_;
};

}  // namespace probes
