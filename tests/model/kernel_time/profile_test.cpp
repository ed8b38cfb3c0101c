#include "base/text.hpp"
#include "model/kernel_time/breakdown.hpp"
#include "model/kernel_time/call_chain.hpp"
#include "support/catch.hpp"
#include "support/kernel_work.hpp"

TEST_CASE("a call chain gives its entry, and the function that pays") {
  const auto [names, entry, function] = GENERATE(table<std::string, std::string, std::string>({
      {"tcp_ack,handle_softirqs,tcp_sendmsg,__sys_sendto,__x64_sys_sendto,do_syscall_64", "sendto", "tcp_ack"},
      {"do_sys_poll,__se_sys_ppoll,do_syscall_64", "ppoll", "do_sys_poll"},
      {"vfs_write,ksys_write,do_syscall_64", "write", "vfs_write"},
      {"futex_wake,do_futex,do_syscall_64", "futex", "futex_wake"},
      {"memset_orig,kmem_cache_free,__arm64_sys_close,invoke_syscall", "close", "kmem_cache_free"},
      {"kmem_cache_alloc,__nf_conntrack_alloc [nf_conntrack],nf_hook_slow,ksys_write", "write",
       "__nf_conntrack_alloc [nf_conntrack]"},
      {"tcp_mt [xt_tcpudp],ipt_do_table,ksys_write", "write", "tcp_mt [xt_tcpudp]"},
      {"virtnet_xmit,dev_hard_start_xmit,sch_direct_xmit,ksys_write", "write", "virtnet_xmit"},
      {"nft_do_chain,__seccomp_filter,syscall_trace_enter,do_syscall_64", "syscall_boundary", "__seccomp_filter"},
      {"unroll_tree_refs,__audit_syscall_exit,syscall_exit_work,do_syscall_64", "syscall_boundary",
       "__audit_syscall_exit"},
      {"finish_task_switch,schedule,do_syscall_64", "syscall_boundary", "finish_task_switch"},
      {"clear_page_erms,post_alloc_hook,asm_exc_page_fault,nft_do_chain,ksys_read", "page_fault", "post_alloc_hook"},
      {"tcp_ack,handle_softirqs,irq_exit_rcu,asm_common_interrupt,ksys_read", "interrupt", "tcp_ack"},
      {"shrink_node,kswapd,kthread,ret_from_fork", "kernel_thread", "shrink_node"},
      {"_raw_spin_lock,futex_wake,__x64_sys_futex", "futex", "futex_wake"},
      {"tcp_sendmsg,bpf_trampoline,ksys_write", "write", "tcp_sendmsg"},
      {"[no symbol],bpf_prog_run_clear_cb,packet_rcv,ksys_write", "write", "packet_rcv"},
      {"memcpy", "unknown", "memcpy"},
  }));
  CAPTURE(names);
  std::vector<model::Frame> frames;
  for (const auto name : base::split(names, ",")) frames.emplace_back(name);
  std::vector<const model::Frame*> chain(frames.size());
  std::ranges::transform(frames, chain.begin(), [](const model::Frame& frame) { return &frame; });
  CHECK(model::attribute(chain).entry == entry);
  CHECK(model::attribute(chain).function == function);
}

TEST_CASE("a function's area goes by its module, and then by the longest known start of its name") {
  using enum model::Area;
  const auto [function, area] = GENERATE(table<std::string, model::Area>({{"ip_rcv", network},
                                                                          {"ip_set_test", firewall},
                                                                          {"ip_setup_cork", network},
                                                                          {"split_vma", other},
                                                                          {"handle_rx [ena]", network},
                                                                          {"__x86_indirect_thunk_rax", retpoline},
                                                                          {"scan_file [some_agent]", module},
                                                                          {"xlog_write [xfs]", files},
                                                                          {"bpf_prog_cil_to_host", bpf},
                                                                          {"[memory]", memory},
                                                                          {"___", other},
                                                                          {"zzz", other}}));
  CAPTURE(function);
  CHECK(model::area_of(function) == area);
}

TEST_CASE("a profile of 500 services shrinks to its limits, and keeps each area's total") {
  const int seed = GENERATE(range(0, 3));
  CAPTURE(seed);
  Random random{seed};
  const std::array starts{"tcp_", "nft_", "kmem_", "vfs_", "other_"};
  model::KernelProfile profile{.busy = 5000};
  for (int sample = 0; sample < 5000; ++sample) {
    ++profile.sites[{std::to_string(random.below(500)), std::to_string(random.below(100))}]
                   [starts.at(random.below(starts.size())) + std::to_string(random.below(300))];
  }
  const model::KernelBreakdown whole{profile};
  profile.shrink();
  std::size_t named = 0;
  for (const auto& [site, counts] : profile.sites) {
    for (const auto& [function, count] : counts) named += model::is_rest_of_an_area(function) ? 0 : 1;
  }
  CHECK(profile.sites.size() <= 60);
  CHECK(named == model::KernelProfile::most_functions);

  const model::KernelBreakdown shrunk{profile};
  for (std::size_t index = 0; index < starts.size(); ++index)
    CHECK(shrunk.areas.at(index).ratio == Approx(whole.areas.at(index).ratio));
  CHECK(whole.entries.size() == 11);
  CHECK(whole.services.size() == 6);
  double sum = 0;
  for (const auto& entry : whole.entries) sum += entry.ratio;
  CHECK(sum == Approx(1));
}

TEST_CASE("the mitigations' parts of the entries add up to the overhead, and are unknown without it") {
  const model::KernelBreakdown time{{.busy = 100, .sites = KernelWork{}.sites}};
  model::Overhead overhead;
  overhead.kernel_ratio = time.ratio;
  overhead.on_calls = overhead.by_part[model::CostPart::entry_and_exit] = {0.03, 0.02, 0.04};
  overhead.by_part[model::CostPart::kernel_code] = {0.06, 0.03, 0.09};
  double sum = 0;
  for (const auto& entry : time.entries) sum += time.mitigations_in(entry, overhead).value().value;
  CHECK(sum == Approx(0.09));
  CHECK(time.entries.back().entry == "syscall_boundary");
  CHECK(time.mitigations_in(time.entries.back(), overhead)->value == Approx(0.032));
  CHECK_FALSE(time.mitigations_in(time.entries.front(), std::nullopt));
}
