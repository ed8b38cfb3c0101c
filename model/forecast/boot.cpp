#include "model/forecast/boot_state.hpp"

namespace model {
namespace {

std::string store_bypass_line(BootState& state) {
  auto choice = state.host.has("ssbd") ? state.chosen(Flaw::ssb) : Choice::off;
  if (choice == Choice::off) return "Vulnerable";
  if (choice == Choice::automatic && state.assumes(Hidden::ssbd_under_seccomp)) choice = Choice::seccomp;
  std::string line = "Mitigation: Speculative Store Bypass disabled";
  if (choice != Choice::on) line += choice == Choice::seccomp ? " via prctl and seccomp" : " via prctl";
  return line;
}

const char* gds_line(BootState& state) {
  if (state.host.says(Flaw::gds, "(locked)")) return "Mitigation: Microcode (locked)";
  const auto choice = state.chosen(Flaw::gds);
  if (state.assumes(microcode_for(Flaw::gds))) return choice == Choice::off ? "Vulnerable" : "Mitigation: Microcode";
  const bool gives_up_avx =
      choice == Choice::on || (choice == Choice::automatic && state.assumes(KernelOption::gds_force));
  return gives_up_avx ? "Mitigation: AVX disabled, no microcode" : "Vulnerable: No microcode";
}

void choose_all(BootState& state) {
  using enum Flaw;
  choose_smt_for_l1tf(state);
  choose_buffer_clearing(state);
  choose_branch_defences(state);
  choose_kvm_defences(state);

  state.result.pti = state.mitigates(meltdown) || (state.given(meltdown) && state.asked(meltdown) == Choice::on);
  state.say(meltdown, [&] { return state.result.pti ? "Mitigation: PTI" : "Vulnerable"; });
  // PTI also hides the kernel's addresses, which is why hardening guides force it on any CPU.
  if (state.result.pti && !state.is_affected(meltdown))
    state.protect(kaslr_leaks, {Attack::user_kernel}, Protection::partial);
  state.say(spectre_v1, [&] {
    return state.mitigates(spectre_v1)
               ? "Mitigation: usercopy/swapgs barriers and __user pointer sanitization"
               : "Vulnerable: __user pointer sanitization and usercopy barriers only; no swapgs barriers";
  });
  state.say(ssb, [&] { return store_bypass_line(state); });
  state.say(gds, [&] { return gds_line(state); });
  if (state.given(l1d_snooping) && state.is_affected(l1d_snooping))
    state.protect(l1d_snooping, {Attack::user_user}, Protection::partial);
}

}  // namespace

bool Booted::ends_as(const Booted& other) const {
  return smt == other.smt && pti == other.pti && lines == other.lines && beyond_lines == other.beyond_lines;
}

Protections Booted::protections() const {
  auto all = beyond_lines;
  for (const auto& [flaw, line] : lines) {
    const auto file = file_of(flaw);
    all.merge(protections_in(file, parse_status(file, line), smt));
  }
  return all;
}

Booted boot(const BootHost& host, const std::vector<std::string>& flags, Assumptions assumed) {
  BootState state{host, flags, std::move(assumed)};
  choose_all(state);
  return std::move(state.result);
}

std::vector<Booted> possible_boots(const BootHost& host, const std::vector<std::string>& flags,
                                   const Assumptions& assumed) {
  std::vector<Booted> results;
  std::vector<Assumptions> to_try;
  const auto try_both = [&](const Assumptions& so_far, const Fact& fact) {
    for (const bool is_so : {false, true}) to_try.emplace_back(so_far)[fact] = is_so;
  };
  for (try_both(assumed, Hidden::has_the_rest); !to_try.empty();) {
    auto booted = boot(host, flags, std::move(to_try.back()));
    to_try.pop_back();
    if (booted.stopped_at) {
      try_both(booted.assumed, *booted.stopped_at);
    } else {
      results.push_back(std::move(booted));
    }
  }
  return results;
}

}  // namespace model
