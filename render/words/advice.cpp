#include "render/words/advice.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/forecast/exposure_words.hpp"
#include "render/words/numbers.hpp"
#include "render/words/sources.hpp"
#include "render/words/terms.hpp"

namespace render {
namespace {

using model::Remedy;
using model::Topic;

constexpr std::string_view clock_warning =
    " Do not force a clock that the kernel found unstable, as time may then jump.";

bool costs_something(const model::Advice& advice) { return advice.cost && advice.cost->high > 0; }

// The wording takes the rate and the size.
std::string pattern_finding(const model::Advice& advice, fmt::format_string<std::string, double> wording) {
  return fmt::format("{} {}{}", source_title(advice.subjects.front()),
                     fmt::format(wording, rough_count_text(advice.pattern->per_second), double{advice.pattern->size}),
                     costs_something(advice)
                         ? fmt::format(" Mitigations take {} of its CPU time.", text_with_range(*advice.cost))
                         : "");
}

std::string payer_name(const model::Payer& payer) {
  if (!payer.source.empty()) return source_title(payer.source);
  return payer.service.empty() ? "the command" : payer.service;
}

std::string saving_text(const model::Saving& saving) {
  return text_with_range(model::Estimate{saving.value, saving.low, saving.high});
}

std::string payers_finding(const model::Advice& advice) {
  std::vector<std::string> sentences;
  sentences.reserve(advice.payers.size());
  for (const auto& payer : advice.payers) {
    sentences.push_back(fmt::format(
        "{} makes about {} system calls for each second of CPU time, and loses {} of that time to the mitigations on "
        "them.",
        payer.service.empty() && payer.source.empty() ? "The command" : payer_name(payer),
        rough_count_text(payer.calls_per_cpu_second), text_with_range(payer.cost)));
  }
  return base::join(sentences, " ");
}

std::string fewer_calls_remedy(const model::Advice& advice) {
  std::string text = " Pipeline or batch the requests, or use larger buffers.";
  for (const auto& payer : advice.payers) {
    text += fmt::format(" With half the calls, {} would save {} of its CPU time.", payer_name(payer),
                        saving_text(payer.saving));
  }
  return text;
}

std::string finding(const model::Advice& advice) {
  const auto flaws = flaw_names_of_files(advice.subjects);
  const auto cost = [&](std::string_view what) {
    return costs_something(advice) ? fmt::format(" {} {} of busy CPU time.", what, text_with_range(*advice.cost)) : "";
  };
  switch (advice.topic) {
    case Topic::open_flaws:
      return fmt::format("The kernel does not fully protect against {}.", flaws);
    case Topic::unknown_flaws:
      return fmt::format("It is not known whether this host is protected against {}.", flaws);
    case Topic::boot_flags_may_expose:
      return present_exposure_text(*advice.exposure);
    case Topic::pti_without_pcid:
      return "PTI is on and the CPU shows no PCID, so every system call empties the TLB." +
             cost("PCID would save most of the refills, which take");
    case Topic::legacy_ibrs:
      return fmt::format("Legacy IBRS is on ({}). It slows every kernel entry and the kernel's own code.", flaws) +
             cost("It takes");
    case Topic::missing_microcode:
      return fmt::format("The kernel mitigates {}, but without the microcode that would make it work in full.", flaws) +
             cost("For that incomplete protection it takes");
    case Topic::smt_off:
      return "SMT is off. The work that the second threads could do is lost, and is not in the overhead." +
             (flaws.empty() ? "" : fmt::format(" The protection against {} counts on it.", flaws));
    case Topic::smt_exposed:
      return fmt::format("SMT is on, so code on one thread of a core can attack the other through {}.", flaws);
    case Topic::syscall_heavy_service:
      return payers_finding(advice);
    case Topic::slow_clock_source:
      return fmt::format(
          "The clock source is {}, so a program needs a system call each time it reads the precise time.",
          advice.subjects.front());
    case Topic::many_connections:
      return pattern_finding(
          advice, "starts a process for about {} new connections a second, with {:.1f} transactions for each.");
    case Topic::small_commits:
      return pattern_finding(
          advice,
          "commits about {} writes a second, of {:.1f} rows each, and by its settings each waits for the disk.");
    case Topic::tiny_reads:
      return pattern_finding(advice, "answers about {} read-only transactions a second, at {:.1f} rows a transaction.");
  }
  return {};
}

std::string remedy_text(const model::Advice& advice) {
  switch (advice.remedy) {
    case Remedy::none:
      break;
    case Remedy::look_for_protection:
      return " If that is not on purpose, look at the boot flags, and update the kernel and the microcode.";
    case Remedy::ask_the_hypervisor:
      return " A guest often cannot tell. Read the kernel's own words, and ask whoever runs the hypervisor.";
    case Remedy::ask_the_vendor:
      return " Read the kernel's own words, and hold them against the CPU vendor's advisory.";
    case Remedy::weigh_defaults:
      if (!advice.exposure->why_unknown.empty()) return " Hold them against your kernel's list of parameters.";
      return " If that is not on purpose, run `mitigation_exporter forecast --boot-flags defaults` to see what the "
             "default protection would cost.";
    case Remedy::weigh_defaults_before_guests:
      return " No guest ran while this host was watched. If it ever runs one, run "
             "`mitigation_exporter forecast --boot-flags defaults` to see what the default protection would cost.";
    case Remedy::expose_pcid:
      return " Expose pcid and invpcid in this guest's CPU model, or move to an instance type that does.";
    case Remedy::remove_boot_flag:
      return " Remove the nopcid boot flag.";
    case Remedy::newer_cpu:
      return " Check that no boot flag hides it; otherwise move work that makes many calls to a newer CPU.";
    case Remedy::expose_eibrs:
      return " This CPU model has enhanced IBRS, which the guest does not use. Unless a boot flag chose otherwise, "
             "expose arch-capabilities and ibrs-all in its CPU model.";
    case Remedy::boot_with_flags:
      return fmt::format(" Booting with {} would replace it, and would expose nothing.", advice.boot_flags);
    case Remedy::no_flag_as_safe:
      return " No boot flag is known to replace it with the same protection. The forecast shows what each would save, "
             "and what it would expose.";
    case Remedy::update_microcode:
      return " Update the microcode, if the vendor has issued any. The cost may then rise.";
    case Remedy::update_host_microcode:
      return " The host needs newer microcode, if there is any, or this guest's CPU model must show it. The cost may "
             "then rise.";
    case Remedy::turn_smt_off:
      return " If this host runs untrusted code or guests, the nosmt boot flag takes that way from them, at the price "
             "of the second threads.";
    case Remedy::weigh_smt_off:
      return " Turning SMT off would take that way from untrusted code, at the price of the second threads. It is not "
             "known what else that would change on this kernel; the forecast says why.";
    case Remedy::ask_for_whole_cores:
      return " Only the hypervisor decides what shares a core. If that matters here, ask for a machine without SMT.";
    case Remedy::fewer_calls:
      return fewer_calls_remedy(advice);
    case Remedy::find_who_chose_clock:
      return fmt::format(
          " The kernel also lists {}, which needs none. Look for a clocksource or tsc boot flag, or a tuning "
          "script, and search the kernel's log for \"clocksource\" to learn why it is not used.{}",
          advice.subjects.back(), clock_warning);
    case Remedy::ask_for_guest_clock:
      return fmt::format(
          " Search the kernel's log for \"clocksource\" to learn why, and ask whoever runs the hypervisor "
          "for its own clock, such as kvm-clock, or for a stable TSC.{}",
          clock_warning);
    case Remedy::find_why_clock_was_dropped:
      return fmt::format(
          " Search the kernel's log for \"clocksource\" and \"TSC\" to learn why. If it found the TSC unstable, "
          "look for newer firmware or a newer kernel.{}",
          clock_warning);
    case Remedy::pool_connections:
      return " Keep connections open, in the application's own pool or with PgBouncer.";
    case Remedy::group_commits:
      return " Where rows can wait for each other, write many in one statement, or with COPY.";
    case Remedy::cache_reads:
      return " Every such read is a round trip through the kernel, so cache the answers or ask for several rows at "
             "once.";
  }
  return "";
}

}  // namespace

std::string advice_text(const model::Advice& advice) {
  auto text = finding(advice).append(remedy_text(advice));
  if (advice.saving && advice.pattern) {
    text += fmt::format(" {} would save the server {} of its CPU time.",
                        advice.remedy == Remedy::group_commits ? "Ten times the rows in each" : "That",
                        saving_text(*advice.saving));
  } else if (const auto& saving = advice.saving) {
    text += fmt::format(" The forecast is that this workload would then need {} CPU time ({} to {}).",
                        more_or_less_text(-saving->value), change_text(-saving->high), change_text(-saving->low));
  }
  return text;
}

}  // namespace render
