#include "probes/profiler/thunks.hpp"

#include "os/processes.hpp"
#include "probes/profiler/by_service.hpp"
#include "probes/profiler/sample_namer.hpp"
#include "support/catch.hpp"

TEST_CASE("the kernel's symbols tell thunks, the starts of functions, and where interrupts come back on") {
  const auto symbols = std::make_shared<probes::KernelSymbols>(
      "ffffffff81000ff0 t __pfx_tcp_sendmsg\nffffffff81001000 T tcp_sendmsg\nffffffff81002000 D jiffies\n"
      "ffffffff81003000 t finish_task_switch.isra.0\nffffffff81004104 T srso_alias_safe_ret\n"
      "ffffffff81005000 T __x86_indirect_thunk_r11\n\nnonsense\nffffffffc0001000 t xfs_read\t[xfs]\n");
  const probes::ThunkAddresses found{symbols};
  for (const std::uint64_t address : {0x8100100fU, 0x81004109U, 0xc0001000U})
    CHECK(found.thunk_marked_by({.address = 0xffffffff00000000 + address}) == model::Thunk::returns);
  for (const std::uint64_t address : {0x81000ff0U, 0x81001010U, 0x81002000U})
    CHECK_FALSE(found.thunk_marked_by({.address = 0xffffffff00000000 + address}));
  CHECK_FALSE(found.thunk_marked_by({.address = 0x81001000}));
  CHECK(found.thunk_marked_by({.address = 0xffffffff81005006}) == model::Thunk::retpoline);
  CHECK(found.thunk_marked_by({.address = 0xffffffff81001004, .just_called_indirectly = true}) ==
        model::Thunk::retpoline);
  CHECK_FALSE(found.thunk_marked_by({.address = 0xffffffff81001040, .just_called_indirectly = true}));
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

TEST_CASE("the dense start ends after three minutes") {
  const probes::ProfilerSettings settings{.density_at_start = 7};
  CHECK(settings.density_after(base::Seconds{179}) == 7);
  CHECK(settings.density_after(base::Seconds{181}) == 1);
}

TEST_CASE("a densely sampled time gives as many names as any other, however small its batches") {
  const probes::KernelSymbols symbols{"ffffffff81001000 T do_syscall_64\nffffffff81002100 T tcp_ack\n"};
  probes::SampleNamer namer{symbols};
  std::size_t named = 0;
  for (int batch = 0; batch < 70; ++batch) {
    namer.start_batch(7);
    for (int sample = 0; sample < 3; ++sample) namer.add({.address = 0xffffffff81001010}, model::Place::kernel, 0);
    named += namer.samples().size();
  }
  CHECK(named == 30);
}

TEST_CASE("samples leave the profiler as the names of entries and functions, with those of modules and BPF") {
  const probes::KernelSymbols symbols{
      "ffffffff81001000 T do_syscall_64\nffffffff81002000 t ksys_write.isra.0\nffffffff81002100 T tcp_ack\n"
      "ffffffff81003000 t handle_softirqs\n"
      "ffffffffc0001000 t nft_do_chain\t[nf_tables]\nffffffffc0101000 t bpf_prog_0123456789abcdef_to_host\t[bpf]\n"};
  probes::SampleNamer namer{symbols};
  for (const std::uint64_t address : {0xc0001010U, 0xc0101010U, 0xc0080000U}) {
    // The call to the sampled function is its caller's last instruction.
    namer.add({.address = 0xffffffff00000000 + address, .callers = {0xffffffff81002100, 0xffffffff81001020}},
              model::Place::kernel, 0);
  }
  namer.add({.address = 0x5000}, model::Place::user, 0);
  namer.add({.address = 0x5000}, model::Place::leaving, 0);
  namer.add({.address = 0xffffffff81002100}, model::Place::kernel, 1);
  namer.add({.address = 0xffffffff81002100, .is_idle_task = true}, model::Place::kernel, 0);
  namer.add({.address = 0xffffffff81002100, .is_idle_task = true, .callers = {0xffffffff81003010}},
            model::Place::kernel, 0);
  CHECK(namer.strangers() == 1);

  const auto profile = probes::kernel_profile_of(namer.samples(), {namer.names().data(), namer.names().size()},
                                                 {probes::Service{"redis"}, std::nullopt});
  CHECK(profile.sites ==
        std::map<model::Site, model::SampleCounts>{
            {{"kernel", "interrupt"}, {{"tcp_ack", 1}}},
            {{"redis", "syscall_boundary"}, {{"[leaving]", 1}}},
            {{"redis", "write"}, {{"nft_do_chain [nf_tables]", 1}, {"bpf_prog_to_host", 1}, {"[no symbol]", 1}}}});
}
