#include "probes/profiler/thunks.hpp"

#include "os/processes.hpp"
#include "support/catch.hpp"

TEST_CASE("the kernel's symbols tell thunks, the starts of functions, and where interrupts come back on") {
  const auto symbols = std::make_shared<probes::KernelSymbols>(
      "ffffffff81000ff0 t __pfx_tcp_sendmsg\nffffffff81001000 T tcp_sendmsg\nffffffff81002000 D jiffies\n"
      "ffffffff81003000 t finish_task_switch.isra.0\nffffffff81004104 T srso_alias_safe_ret\n"
      "ffffffff81005000 T __x86_indirect_thunk_r11\n\nnonsense\nffffffffc0001000 t xfs_read\t[xfs]\n");
  const probes::ThunkAddresses found{symbols};
  for (const std::uint64_t address : {0x8100100fU, 0x81004109U, 0xc0001000U})
    CHECK(found.thunk_at(0xffffffff00000000 + address) == model::Thunk::returns);
  for (const std::uint64_t address : {0x81000ff0U, 0x81001010U, 0x81002000U})
    CHECK_FALSE(found.thunk_at(0xffffffff00000000 + address));
  CHECK_FALSE(found.thunk_at(0x81001000));
  CHECK(found.thunk_at(0xffffffff81005006) == model::Thunk::retpoline);
  CHECK(found.turns_interrupts_on(0xffffffff81003090));
  CHECK(!found.turns_interrupts_on(0xffffffff81001090));
}

TEST_CASE("symbols whose addresses are hidden are none") {
  const auto symbols =
      std::make_shared<probes::KernelSymbols>("0000000000000000 T srso_safe_ret\n0000000000000000 T tcp_sendmsg\n");
  CHECK_FALSE(probes::ThunkAddresses{symbols}.has(model::Thunk::returns));
}

TEST_CASE("a process's status tells its own restrictions from those of the whole kernel") {
  const auto [bypass, branches, is_own] =
      GENERATE(table<std::string, std::string, bool>({{"thread force mitigated", "conditional force disabled", true},
                                                      {"thread mitigated", "conditional disabled", true},
                                                      {"thread vulnerable", "conditional enabled", false},
                                                      {"globally mitigated", "always disabled", false}}));
  const auto found = os::restrictions_in_status("Name:\tsh\nSpeculation_Store_Bypass:\t" + bypass +
                                                "\nSpeculationIndirectBranch:\t" + branches + "\n");
  CHECK(found.store_bypass == is_own);
  CHECK(found.indirect_branches == is_own);
}
