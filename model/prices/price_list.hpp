#pragma once

#include <array>

#include "model/prices/published_costs.hpp"

// What each mechanism costs where this host cannot say. This folder's README.md is made from these.
// The pairs in tests/model/prices/held_out_test.cpp set none of them.

namespace model::price {

using enum PaidOn;
using enum Source;

// clang-format off
inline constexpr Charge
  pti_entry{"pti", "", entry, {450, 300, 700}, published, "Behrens: two swaps of about 200. Munro: 116 to 131 ns"},
  pti_code{"pti", "", kernel_code, {0.02, 0, 0.05}, judged, "The kernel's pages are no longer global"},
  pti_refill{"pti", "", refill, {130, 0, 400}, judged, "The pages stay in the TLB"},
  no_pcid_entry{"pti", "no PCID", entry, {760, 550, 1000}, published, "T-Systems: 760 on Broadwell"},
  no_pcid_guest_entry{"pti", "no PCID, in a guest", entry, {1250, 800, 1700}, published,
                      "T-Systems: 1,250 and 1,550 on Haswell"},
  no_pcid_code{"pti", "no PCID", kernel_code, {0.10, 0.03, 0.25}, judged, "Each entry empties the TLB"},
  no_pcid_refill{"pti", "no PCID", refill, {1600, 600, 4000}, judged, "A page walk for each page"},
  arm_pti_entry{"pti", "arm64", entry, {200, 50, 600}, judged, "Two swaps of a register, which flush nothing"},
  arm_history_entry{"branch_history_clearing", "arm64", entry, {70, 30, 300}, published,
                    "Two developers' notes: 22 to 26 ns"},
  verw_entry{"verw", "", entry, {530, 300, 900}, published, "Behrens: 458 to 610"},
  amd_verw_entry{"verw", "AMD", entry, {530, 300, 900}, judged, "Taken to be as on Intel"},
  ibrs_entry{"ibrs", "", entry, {1100, 600, 2600}, published, "Munro: about 300 ns. T-Systems: up to 2,550"},
  ibrs_code{"ibrs", "", kernel_code, {0.18, 0.09, 0.32}, published, "Phoronix: PostMark loses about 32%"},
  eibrs_code{"eibrs", "", kernel_code, {0.015, 0, 0.045}, published, "Behrens: LEBench slows by 1.6% to 4.8%"},
  retpoline_entry{"retpoline", "", entry, {25, 0, 100}, published, "Behrens: 13 to 50 for each"},
  retpoline_code{"retpoline", "", kernel_code, {0.025, 0.008, 0.2}, published,
                 "Behrens: LEBench slows by 1.5% to 5.8%. The top is our own timing of Linux's sockets"},
  safe_ret_entry{"return_thunk", "Safe RET", entry, {300, 150, 500}, published, "fixbolt: 342 on Zen 2"},
  safe_ret_code{"return_thunk", "Safe RET", kernel_code, {0.48, 0.29, 0.72}, published,
                "fixbolt: 58% to 63% on Zen 2. firebuild: 29% to 54% on Zen 3"},
  retbleed_entry{"return_thunk", "Retbleed", entry, {80, 20, 300}, judged, "One return is untrained"},
  retbleed_code{"return_thunk", "Retbleed", kernel_code, {0.08, 0.03, 0.18}, judged, "A jump before every return"},
  its_entry{"return_thunk", "ITS", entry, {6, 1, 20}, judged, "A few jumps"},
  its_code{"return_thunk", "ITS", kernel_code, {0.022, 0.008, 0.055}, published,
           "Intel's kernel test robot: aim7's system time rose by 2.2%"},
  stuffing_entry{"call_depth_tracking", "", entry, {40, 10, 150}, judged, "The depth is reset"},
  stuffing_code{"call_depth_tracking", "", kernel_code, {0.11, 0.02, 0.24}, published,
                "Phoronix: PostMark loses about 16%. The ends are from Chen's fio and Gleixner's first prototype"},
  bhi_call{"bhi_loop", "", system_call, {156, 80, 300}, published, "Intel's kernel test robot: 156 on Cooper Lake"},
  early_ibpb_code{"ibpb_entry", "up to Zen 2", kernel_code, {0.72, 0.5, 0.8}, published,
                  "ETH Zurich: 75% of a pipe's time on Zen 2"},
  ibpb_code{"ibpb_entry", "other CPUs", kernel_code, {0.3, 0, 0.75}, judged,
            "ETH Zurich found none on Zen 3 and 4, but later microcode flushes more"},
  barriers_entry{unsplit, "Spectre v1's barriers", entry, {20, 5, 60}, judged, "About one fence"},
  barriers_code{unsplit, "Spectre v1's barriers", kernel_code, {0.005, 0.001, 0.02}, judged, "A fence in each copy"},
  rsb_switch{unsplit, "RSB filling", context_switch, {130, 40, 350}, published,
             "Behrens: 40 to 130. Intel's kernel test robot: 310"};

inline constexpr std::array all{
  pti_entry, pti_code, pti_refill, no_pcid_entry, no_pcid_guest_entry, no_pcid_code, no_pcid_refill, arm_pti_entry,
  arm_history_entry, verw_entry, amd_verw_entry, ibrs_entry, ibrs_code, eibrs_code, retpoline_entry, retpoline_code,
  safe_ret_entry, safe_ret_code, retbleed_entry, retbleed_code, its_entry, its_code, stuffing_entry, stuffing_code,
  bhi_call, early_ibpb_code, ibpb_code, barriers_entry, barriers_code, rsb_switch};
// clang-format on

// What SSBD adds to all of a program's time: the middle and the ends of Behrens' 24 pairs of PARSEC. Only a forecast
// uses it.
inline constexpr Estimate ssbd_added_time{0.03, 0, 0.34};

}  // namespace model::price
