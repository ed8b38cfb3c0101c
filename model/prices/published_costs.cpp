#include "model/prices/published_costs.hpp"

#include "model/prices/floor.hpp"
#include "model/prices/price_list.hpp"

namespace model {
namespace {

using Charges = std::vector<Charge>;

constexpr Seconds nominal_cycle{1 / 3e9};
constexpr int last_family_of_zen2 = 0x17;
constexpr Estimate switches_that_change_process{0.7, 0.3, 1};

// The kernel's source says how often a null call runs each mechanism. That varies with its version and its build.
constexpr Estimate once = Estimate::exactly(1);
constexpr Estimate about_once{1, 0.3, 2};
constexpr Estimate returns_in_a_call{8, 5, 12};
constexpr double share_of_returns_under_its = 0.5;

// A probe's timing stands for anything from this part of its quiet cost to this multiple of its typical one.
constexpr double least_of_quiet = 0.8;
constexpr double most_of_typical = 1.3;

class Pricing {
 public:
  Pricing(const Defences& defences, const Processor& processor, const Timings& timings)
      : defences_{defences}, processor_{processor}, timings_{timings} {}

  [[nodiscard]] Charges of(Mechanism mechanism) const {
    using namespace price;
    switch (mechanism) {
      case Mechanism::pti:
        if (processor_.is_arm) return {arm_pti_entry, pti_code};
        if (processor_.pcid != false) return {pti_entry, pti_code};
        return {processor_.hypervisor == true ? no_pcid_guest_entry : no_pcid_entry, no_pcid_code};
      case Mechanism::verw:
        // On AMD the instruction is quick in user mode even where the kernel's is not, so the probe says nothing there.
        return {processor_.vendor == "AuthenticAMD" ? amd_verw_entry : replayed(verw_entry, probe::verw, once)};
      case Mechanism::ibrs:
        return {ibrs_entry, ibrs_code};
      case Mechanism::eibrs:
        return {eibrs_code};
      case Mechanism::retpoline:
        return {replayed(retpoline_entry, probe::indirect_branch, about_once), retpoline_code};
      case Mechanism::return_thunk:
        return of_return_thunk();
      case Mechanism::call_depth_tracking:
        return {stuffing_entry, stuffing_code};
      case Mechanism::bhi_loop:
        return {replayed(bhi_call, probe::bhi_loop, once)};
      case Mechanism::ibpb_entry:
        return {flushes("ibpb_entry", entry, once),
                processor_.vendor == "AuthenticAMD" && processor_.family <= last_family_of_zen2 ? early_ibpb_code
                                                                                                : ibpb_code};
      case Mechanism::ibpb_always:
        return {flushes("ibpb_always", context_switch, switches_that_change_process)};
      case Mechanism::stibp_always:
      case Mechanism::ssbd_always:
        break;  // they slow user code, and cannot be switched off to see by how much
    }
    return {};
  }

  // Prices the defences that have no Mechanism of their own.
  [[nodiscard]] Charges of_the_rest() const {
    using namespace price;
    Charges charges;
    if (defences_.barriers) charges = {replayed(barriers_entry, probe::barrier, about_once), barriers_code};
    if (defences_.rsb_filling) charges.push_back(rsb_switch);
    // The same words stand for a call to the firmware, or an instruction, on cores where the probe does not run.
    if (processor_.is_arm && defences_.mechanisms.others.contains(std::string{arm_history_entry.mechanism}) &&
        timings_.fastest(probe::bhi_loop) != nullptr) {
      charges.push_back(replayed(arm_history_entry, probe::bhi_loop, once));
    }
    return charges;
  }

 private:
  [[nodiscard]] Charges of_return_thunk() const {
    using namespace price;
    if (defences_.thunks.returns == ReturnThunk::safe_ret)
      return {replayed(safe_ret_entry, probe::safe_ret, returns_in_a_call), safe_ret_code};
    if (defences_.thunks.returns == ReturnThunk::its)
      return {replayed(its_entry, probe::return_thunk, returns_in_a_call * share_of_returns_under_its), its_code};
    return {retbleed_entry, retbleed_code};  // the untraining cannot be replayed
  }

  [[nodiscard]] Charge replayed(Charge charge, const char* probe, const Estimate& times) const {
    const auto* timing = timings_.fastest(probe);
    if (timing == nullptr) return charge;
    const auto cycle = cycle_of(*timing);
    const Estimate each{timing->typical / cycle, least_of_quiet * std::min(timing->quiet, timing->typical) / cycle,
                        most_of_typical * timing->typical / cycle};
    // Less than a cycle is noise, or a control that is slowed as well, as an indirect call is under STIBP.
    if (each.value < 1 || each.low <= 0) return charge;
    charge.amount = independent_product(each, times);
    charge.source = Source::this_host;
    charge.rests_on = "Its replica, timed on this CPU";
    return charge;
  }

  [[nodiscard]] Charge flushes(std::string_view mechanism, PaidOn paid_on, const Estimate& times) const {
    return {mechanism,         "",
            paid_on,           independent_product(published_ibpb_cycles(processor_), times),
            Source::published, "Behrens' time of one IBPB"};
  }

  const Defences& defences_;
  const Processor& processor_;
  const Timings& timings_;
};

Expected& place_for(const Charge& charge, PublishedCosts& costs) {
  if (charge.paid_on == PaidOn::kernel_code) return costs.code_share;
  return charge.paid_on == PaidOn::context_switch ? costs.switch_cycles : costs.entry_cycles;
}

}  // namespace

Estimate Expected::sum() const {
  Estimate total;
  for (const auto& charge : active) total = total + charge.amount;
  return total;
}

bool Expected::is_all_from_this_host() const {
  return undecided_high == 0 && !active.empty() &&
         std::ranges::all_of(active, [](const Charge& charge) { return charge.source == Source::this_host; });
}

bool Expected::varies_widely() const {
  const std::set<std::string_view> slight{unsplit, base::name_of(Mechanism::eibrs),
                                          base::name_of(Mechanism::retpoline)};
  return std::ranges::any_of(active, [&](const Charge& charge) { return !slight.contains(charge.mechanism); });
}

Seconds cycle_of(const Timing& timing) { return timing.cycle.value_or(nominal_cycle); }

PublishedCosts published_costs(const Defences& defences, const Processor& processor, const Timings& timings) {
  PublishedCosts costs{.refill_cycles = processor.pcid == false ? price::no_pcid_refill : price::pti_refill};
  const Pricing pricing{defences, processor, timings};
  const auto add = [&](const Charges& charges) {
    for (const auto& charge : charges) place_for(charge, costs).active.push_back(charge);
  };
  for (const auto mechanism : defences.mechanisms.active) add(pricing.of(mechanism));
  add(pricing.of_the_rest());
  for (const auto mechanism : defences.mechanisms.undecided) {
    for (const auto& charge : pricing.of(mechanism)) place_for(charge, costs).undecided_high += charge.amount.high;
  }
  return costs;
}

}  // namespace model
