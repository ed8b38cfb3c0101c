#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/readings.hpp"

namespace model {

// The names of the facts. They are stored, and so is each value's spelling: another one would start an epoch.
namespace fact {
inline constexpr auto kernel = "kernel";
inline constexpr auto kernel_build = "kernel build";
inline constexpr auto live_patches = "live patches";
inline constexpr auto boot_flags = "boot flags";
inline constexpr auto clock_source = "clock source";
inline constexpr auto microcode = "microcode";
inline constexpr auto cpu_model = "CPU model";
inline constexpr auto cpu_signature = "CPU signature";
inline constexpr auto smt = "SMT";
inline constexpr auto pcid = "PCID";
inline constexpr auto hypervisor = "hypervisor";
inline constexpr auto pti_flag = "PTI flag";
inline constexpr std::string_view flaw_prefix = "vulnerability ";
inline constexpr std::string_view guest_prefix = "guest protection ";
}  // namespace fact

// All that a patch may change. A fact that could not be read is absent, and differs from nothing.
struct PatchLevel {
  std::map<std::string, std::string> facts;

  [[nodiscard]] std::optional<std::string> operator[](const std::string& name) const;
  [[nodiscard]] bool differs_from(const PatchLevel& other) const;
  // Nothing if no line about a flaw is known.
  [[nodiscard]] std::optional<Mechanisms> mechanisms() const;
  // Takes the facts that it lacks.
  void learn(const PatchLevel& other) { facts.insert(other.facts.begin(), other.facts.end()); }
};

PatchLevel patch_level_of(const std::optional<Kernel>& kernel, const std::optional<Processor>& processor,
                          const std::optional<Vulnerabilities>& vulnerabilities);

// Only those mechanisms that are known to have been off before, or to be off after.
std::pair<std::set<std::string>, std::set<std::string>> mechanisms_turned_on_and_off(PatchLevel before,
                                                                                     PatchLevel after);

// "kernel 6.1.0-58-amd64 to 6.1.0-59-amd64", "pti turned on"
std::vector<std::string> changes_between(const PatchLevel& before, const PatchLevel& after);

}  // namespace model
