#pragma once

#include <optional>
#include <vector>

#include "model/comparison/verdict.hpp"
#include "model/comparison/windows.hpp"
#include "model/history/interval.hpp"
#include "model/history/patch_level.hpp"
#include "model/kernel_time/areas.hpp"
#include "model/kernel_time/kernel_profile.hpp"

// What got dearer in the kernel. Each size is the share of the later busy CPU time that something added.

namespace model {

inline constexpr auto unnamed_mitigations = "other_mitigations";  // the area of those that are no mechanism

struct KernelCause {
  struct Function {
    std::string name;
    double before = 0;  // what it would have taken of the later busy time, had it kept its proportions
    double after = 0;
  };

  std::string area;                   // or the mechanism
  Change size;                        // below zero for what got cheaper
  std::optional<bool> is_mitigation;  // not known where a mitigation that changed could have slowed this code
  bool is_priced = false;             // The size is from the mechanism's price, and not from its samples.
  std::vector<Function> functions;    // the one that moved most first; a price may have none
  std::optional<Site> site;           // where it moved most
};

// An area that grew in a way that the workload, or caches that are still filling, can cause too.
struct Suspect {
  Area area{};
  std::string function;  // the one that grew most
  double size = 0;
};

// How the patch level differs between the two sides.
struct LevelChange {
  static LevelChange between(const PatchLevel& before, const PatchLevel& after);

  bool has_other_build = false;
  bool has_other_clock = false;
  std::optional<bool> has_other_mitigations;  // or other microcode, or another line about a flaw
  std::set<std::string> came;                 // mechanisms
  std::set<std::string> went;
};

enum class NoCauses {
  no_profile,
  damaged,
  too_few_samples,
  no_call_chains,
  unread_mitigations,
  unpriced_mitigation,
  suspects,
  other_calls
};

struct Causes {
  // It takes this many busy samples on each side to say that nothing got dearer. A large cause shows sooner.
  static constexpr double samples_to_clear = 2000;

  // The busy samples on one side, and those of them that were entering the kernel for a system call.
  struct Side {
    double samples = 0;
    double entering = 0;
    double in_calls = 0;
  };

  std::optional<NoCauses> why_unknown = NoCauses::no_profile;
  std::vector<KernelCause> dearer;  // the largest first
  std::vector<KernelCause> cheaper;
  std::vector<Suspect> suspects;
  Side before;
  Side after;
  double not_compared = 0;            // the share of the busy time in calls that had no earlier samples to go by
  std::optional<Seconds> wait;        // until there are enough samples after the change
  std::optional<Change> mitigations;  // of all that came or went; unknown if one has no price
  LevelChange level;

  [[nodiscard]] bool has_unpriced_change() const { return level.has_other_mitigations == true && !mitigations; }
};

// A profile counts for a side if its middle lies in that side's span, and none of it lies on the other's.
Causes find_causes(const Intervals& intervals, const Span& before, const Span& after, const LevelChange& level,
                   bool is_settling = false);

}  // namespace model
