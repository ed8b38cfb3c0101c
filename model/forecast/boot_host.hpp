#pragma once

#include <optional>
#include <set>

#include "model/forecast/boot_flags.hpp"
#include "model/forecast/facts.hpp"
#include "model/readings.hpp"

namespace model {

// A line whose words are not known, as against one that leaves the flaw to the hypervisor.
bool is_unread(const Vulnerability& flaw);

// A host as its kernel sees it while it chooses its mitigations.
class BootHost {
 public:
  // Throws base::Unavailable where the rules do not apply or too little is known.
  BootHost(Vulnerabilities host_flaws, Processor host_processor, const Kernel& kernel);

  Vulnerabilities flaws;
  Processor processor;
  std::vector<std::string> boot_flags;
  KernelVersion version;
  std::set<std::string> features;
  Assumptions known;

  [[nodiscard]] bool is_intel() const { return processor.vendor == "GenuineIntel"; }
  [[nodiscard]] bool is_guest() const { return processor.hypervisor == true; }
  [[nodiscard]] bool has(const std::string& feature) const { return features.contains(feature); }
  [[nodiscard]] bool knows(Flaw flaw) const;
  [[nodiscard]] bool rules_out(const Fact& fact) const { return known.contains(fact) && !known.at(fact); }
  // Whether the flaw's present line has these lower-case words.
  [[nodiscard]] bool says(Flaw flaw, std::string_view words) const;

  // Why the kernel could not do what this flag asks, if the CPU or the flaw's age settles that.
  [[nodiscard]] std::optional<std::string> why_ignored(const BootFlag& flag) const;

 private:
  void add_features_in_lines();
  void settle_smt();
  void settle_flaws();
  void settle_by_cpu();
  void settle_by_release(const std::string& release);

  std::map<std::string_view, std::string> lowercase_lines_;
};

}  // namespace model
