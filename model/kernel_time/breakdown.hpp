#pragma once

#include <optional>
#include <vector>

#include "model/kernel_time/kernel_profile.hpp"
#include "model/overhead/overhead.hpp"

namespace model {

// Each ratio here is a share of the busy CPU time. Each list has the largest first.
struct NamedShare {
  std::string name;
  double ratio = 0;
};
using NamedShares = std::vector<NamedShare>;

struct EntryTime {
  std::string entry;
  double ratio = 0;
  NamedShares functions;
  NamedShares services;
  double code = 0;       // without copying, which no mitigation slows
  double switching = 0;  // in the scheduler, and with interrupts off
};

// Where the kernel's time goes.
struct KernelBreakdown {
  static constexpr double fewest_samples = 50;
  static constexpr std::size_t most_entries = 10;
  static constexpr std::size_t most_functions = 10;
  static constexpr std::size_t most_in_an_entry = 5;

  explicit KernelBreakdown(const KernelProfile& profile);

  // The overhead's parts, shared out among the entries by their samples. Nothing unless it rests on samples too.
  [[nodiscard]] std::optional<Estimate> mitigations_in(const EntryTime& one,
                                                       const std::optional<Overhead>& overhead) const;

  double samples = 0;
  Seconds span{};
  double ratio = 0;
  std::vector<EntryTime> entries;  // the rest come last, as one
  NamedShares services;            // the same
  NamedShares areas;
  NamedShares functions;
};

// Keeps the samples of the last one or two `length`s.
class KernelWindow {
 public:
  explicit KernelWindow(Seconds length) : length_{length} {}

  // Null with too few samples.
  std::shared_ptr<const KernelBreakdown> advance(const KernelProfile& more);

 private:
  Seconds length_;
  KernelProfile earlier_;
  KernelProfile latest_;
  std::shared_ptr<const KernelBreakdown> breakdown_;
};

// Why there is no breakdown, or nothing to put in one.
std::string why_no_breakdown(const std::optional<Profile>& profile);

}  // namespace model
