#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/forecast/flaws.hpp"

namespace model {

struct KernelVersion {
  int major = 0;
  int minor = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 that this compares with for a pointer
  auto operator<=>(const KernelVersion&) const = default;
  [[nodiscard]] std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
};

// Nothing unless the release begins with two numbers.
std::optional<KernelVersion> version_of(std::string_view release);

// The newest kernel that the tests boot. A later flag is known from the kernel's source alone.
inline constexpr KernelVersion newest_booted{7, 3};
inline constexpr KernelVersion attack_vectors_since{6, 17};

// What a flag asks of its flaw.
enum class Choice {
  as_it_is,
  automatic,
  off,
  on,
  retpoline,
  ibrs,
  eibrs,
  eibrs_and_retpoline,
  untrain,
  ibpb,
  stuff,
  microcode,
  users_only,
  guests_only,
  on_request,
  seccomp,
  ibpb_always,
  seccomp_and_ibpb_always,
  flush_always,
};

// What the CPU must have, or else the kernel does not follow the flag.
enum class Needs { nothing, intel, amd, intel_ibrs, eibrs, ibpb, amd_ibpb, ssbd };

enum class SmtChoice { as_it_is, off_if_affected, off, off_for_good };

struct BootFlag {
  std::string_view text;
  std::optional<Flaw> flaw;  // none for a flag that is not one flaw's own
  Choice choice = Choice::automatic;
  std::string_view does;
  bool is_listed = false;  // in a forecast that names no flags
  // None where the flag is as old as its flaw's file. Vendors carry those back, so the file is the better test.
  std::optional<KernelVersion> since;
  Needs needs = Needs::nothing;
  SmtChoice smt = SmtChoice::as_it_is;
  std::optional<Attack> ignores;
  bool forces_flaw = false;  // has the kernel take the CPU to be affected

  [[nodiscard]] std::string_view name() const;
  // Of two flags for the same setting, one replaces the other.
  [[nodiscard]] std::string_view setting() const;
  // What the kernel must be built with, or else it does not follow the flag.
  [[nodiscard]] std::optional<KernelOption> needed_option() const;
  [[nodiscard]] bool is_untried() const { return since > newest_booted; }
};

std::span<const BootFlag> known_boot_flags();

// One row, or one for each part of a value that is a list. None for a flag that is not known.
std::vector<const BootFlag*> rows_for(std::string_view flag);

// The rows with this flag's name, whatever its value.
std::vector<const BootFlag*> rows_named_as(std::string_view flag);

}  // namespace model
