#pragma once

#include <filesystem>

#include "os/channel.hpp"
#include "probes/profiler/messages.hpp"
#include "probes/profiler/thunks.hpp"
#include "probes/replicas/call_tree.hpp"

namespace probes {

// What runs in the profiler's process and in its fork server. The exporter's own copy never learns an address.
class PrivilegedSide {
 public:
  PrivilegedSide(const ProfilerSettings& settings, std::shared_ptr<MovableTrees> replica, std::vector<int> own_cpus,
                 std::filesystem::path symbols_file);

  // Moves to its CPUs, opens the list of symbols once, finds by trying which capability sampling needs, and gives up
  // the rest. Returns that list's descriptor, which a process that is forked later needs. Throws std::system_error.
  int keep_only_profiling_privilege();

  // The whole life of the profiler's process. It does the above, calibrates, gives up all else, and then answers the
  // exporter's requests.
  void run(const os::Channel& exporter);

 private:
  [[nodiscard]] model::ThunksInUse thunks_among(const ThunkAddresses& found) const;

  ProfilerSettings settings_;
  std::shared_ptr<MovableTrees> replica_;
  std::vector<int> own_cpus_;
  std::filesystem::path symbols_file_;
  std::optional<os::Descriptor> symbols_;
};

}  // namespace probes
