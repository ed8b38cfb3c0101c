#pragma once

#include <cmath>

#include "model/kernel_time/causes.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

// A made-up server's time in the kernel, as weights. Changing them plants a cost, or changes the workload.
struct KernelWork {
  std::map<model::Site, model::SampleCounts> sites{
      {{"redis", "sendto"},
       {{"tcp_ack", 4},
        {"tcp_write_xmit", 3},
        {"tcp_sendmsg_locked", 3},
        {"ip_finish_output2", 2},
        {"net_rx_action", 2},
        {"kmem_cache_free", 1},
        {"kmem_cache_alloc", 1},
        {"kfree", 1},
        {"try_to_wake_up", 1},
        {"_copy_from_iter", 1},
        {"_raw_spin_unlock_irqrestore", 3}}},
      {{"redis", "read"}, {{"tcp_recvmsg_locked", 3}, {"sock_read_iter", 2}, {"vfs_read", 2}, {"fdget_pos", 1}}},
      {{"redis", "syscall_boundary"}, {{"[entering]", 3}, {"[leaving]", 3}, {"do_syscall_64", 1}}}};
  double user = 57;  // With it, the weights add up to 100.
  std::map<std::string, double> mitigations;

  double& in(const char* entry, const char* function) { return sites[{"redis", entry}][function]; }
  void multiply(const char* entry, double times) {
    for (auto& [function, weight] : sites[{"redis", entry}]) weight *= times;
  }

  // Each count has the noise of sampling, and wanders by up to a tenth.
  [[nodiscard]] model::KernelProfile sample(double samples, Random& random) const {
    model::KernelProfile profile{.span = base::Seconds{600}, .sites = sites};
    const double each = samples / (profile.in_kernel() + user);
    for (auto& [site, counts] : profile.sites) {
      for (auto& [function, count] : counts) {
        const double mean = count * each * random.between(0.9, 1.1);
        count = std::max(std::round(mean + std::sqrt(3 * mean) * random.between(-1, 1)), 0.0);
      }
      std::erase_if(counts, [](const auto& one) { return one.second == 0; });
    }
    profile.priced = profile.busy = profile.in_kernel() + std::round(user * each);
    for (const auto& [name, share] : mitigations)
      profile.mitigations[name] = model::Estimate{1, 0.5, 2} * (share * profile.busy);
    return profile;
  }
};

inline model::Interval interval_with(model::KernelProfile profile, double start) {
  model::Interval interval{on(start), profile.span};
  interval.profile = model::keep_profile(std::move(profile));
  return interval;
}
