#pragma once

#include <memory>

#include "model/forecast/reboot.hpp"

namespace model {

struct Snapshot;

// Throws base::Unavailable where the snapshot lacks what the rules need.
RebootRules reboot_rules_of(const Snapshot& snapshot);

// What the present boot flags leave open that the kernel's defaults would not.
struct PresentExposure {
  Exposure exposure;
  std::vector<std::string> unjudged_flags;  // they have no rule, so they may leave more open
  std::string why_unknown;                  // where none of the flags can be judged

  [[nodiscard]] bool is_proven_none() const {
    return exposure.is_proven_none() && unjudged_flags.empty() && why_unknown.empty();
  }
  // All that is open is known, and only a guest of this host could use it.
  [[nodiscard]] bool is_only_to_guests() const;
};

// All that can be said of a host's boot flags without its workload.
struct UsualReboots {
  std::vector<Reboot> options;        // those of the usual flags that change something here, each in its own way
  std::vector<std::string> left_out;  // why others, which may matter here, have no forecast
  std::string why_none;               // where the rules do not apply
  PresentExposure present;
};

UsualReboots usual_reboots_of(const Snapshot& snapshot);

// Works the usual reboots out again only when the host's state changes.
class UsualRebootsCache {
 public:
  std::shared_ptr<const UsualReboots> of(const Snapshot& snapshot);

 private:
  std::vector<std::string> lines_;
  std::optional<Processor> processor_;
  std::optional<Kernel> kernel_;
  std::shared_ptr<const UsualReboots> reboots_;
};

}  // namespace model
