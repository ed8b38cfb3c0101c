#pragma once

#include "model/forecast/flag_changes.hpp"
#include "model/forecast/present_boots.hpp"
#include "model/mitigations/defences.hpp"

namespace model {

// How the protection against one way of attack differs between two boots.
struct ProtectionGap {
  bool is_certain = false;          // or else it depends on what the kernel does not show
  bool is_still_mitigated = false;  // the weaker of the two is a mitigation all the same

  bool operator==(const ProtectionGap&) const = default;
};
using Openings = std::map<Opening, ProtectionGap>;

// All that may be less protected after one boot than after another.
struct Exposure {
  Openings openings;
  std::set<KernelOption> rests_on;                 // not known to be in the build, and needed to keep an opening shut
  std::map<std::string, Unexplained> unexplained;  // by file; anything may become of these

  // The one test for calling a change of flags safe. The rules explain every line, and no protection gets weaker in
  // any of the boots that can be, whatever the kernel was built with where that is not known.
  [[nodiscard]] bool is_proven_none() const { return openings.empty() && unexplained.empty(); }
  [[nodiscard]] std::set<std::string> files() const;
};

// The host after a reboot with other flags.
struct Reboot {
  std::string flags;                    // as they were asked for
  std::vector<std::string> boot_flags;  // with the present ones that stay
  std::vector<std::string> kept_flags;  // those that stay in spite of `defaults`, as they have no rule
  std::vector<Defences> possible;       // more than one where that depends on what the kernel does not show
  Mechanisms mechanisms;
  std::map<std::string, State> states;
  Exposure exposes;
  Exposure protects;  // what the way back would expose
  bool smt = false;
  bool changes_smt = false;
  bool keeps_smt_off_by_hand = false;
  bool changes_anything = false;          // as far as the rules tell
  bool changes_unexplained_line = false;  // so that its mechanisms, and with them the cost, are not known
  bool is_untried = false;
};

// Says what other boot flags would make of one host.
//
// The rules must first give the host's present lines from its present flags. That settles most of what the kernel does
// not show, and finds the lines of a vendor's kernel that follow other rules. Those are never forecast.
class RebootRules {
 public:
  explicit RebootRules(BootHost host) : host_{std::move(host)}, present_{present_boots_of(host_)} {}

  [[nodiscard]] const BootHost& host() const { return host_; }

  // The flags are added to the present ones. It throws as flags_after does.
  [[nodiscard]] Reboot with(std::string_view flags) const;

 private:
  void follow_boots(Reboot& reboot) const;

  BootHost host_;
  PresentBoots present_;
};

}  // namespace model
