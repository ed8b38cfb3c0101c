#include "model/kernel_time/call_chain.hpp"

#include <algorithm>

namespace model {
namespace {

using Chain = std::span<const Frame* const>;

constexpr auto other_ways_in = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"asm_exc_page_fault", entry_name::page_fault},
    {"exc_page_fault", entry_name::page_fault},
    {"do_page_fault", entry_name::page_fault},
    {"do_mem_abort", entry_name::page_fault},
    {"asm_exc_", entry_name::exception},
    {"asm_sysvec_", entry_name::interrupt},
    {"asm_common_interrupt", entry_name::interrupt},
    {"irq_exit", entry_name::interrupt},
    {"__irq_exit", entry_name::interrupt},
    {"el0_interrupt", entry_name::interrupt},
    {"el1_interrupt", entry_name::interrupt},
    {"ret_from_fork", entry_name::kernel_thread},
});

// A tail call takes a wrapper out of the chain, so the functions behind the wrappers count too.
constexpr auto call_prefixes = std::to_array<std::string_view>(
    {"__x64_sys_", "__arm64_sys_", "__ia32_sys_", "__s390x_sys_", "__se_sys_", "__do_sys_", "ksys_", "__sys_", "sys_"});

constexpr auto dispatchers =
    std::to_array<std::string_view>({"do_syscall_64", "x64_sys_call", "el0_svc", "invoke_syscall", "do_el0_svc",
                                     "el0_svc_common", "entry_SYSCALL_64", "entry_SYSCALL_64_after_hwframe"});

constexpr auto resuming_work = std::to_array<std::string_view>(
    {"handle_softirqs", "__do_softirq", "do_softirq", "dev_hard_start_xmit", "__dev_queue_xmit", "ip_output",
     "ip6_output", "ip_local_out", "ip_rcv_finish", "br_handle_frame_finish", "br_dev_queue_push_xmit", "schedule"});

// What the dispatcher calls on the way out, apart from hooks, the scheduler and the area system_calls.
constexpr auto work_on_leaving =
    std::to_array<std::string_view>({"task_work_run", "switch_fpu_return", "fpregs_", "restore_fpregs",
                                     "arch_do_signal", "mem_cgroup_handle", "blkcg_maybe", "nohz_", "ct_", "__ct_"});

std::string_view call_begun_by(std::string_view symbol) {
  for (const auto prefix : call_prefixes) {
    if (symbol.starts_with(prefix)) return symbol.substr(prefix.size());
  }
  return {};
}

std::string_view other_way_in(std::string_view symbol) {
  const auto* const found =
      std::ranges::find_if(other_ways_in, [&](const auto& way) { return symbol.starts_with(way.first); });
  return found == other_ways_in.end() ? std::string_view{} : found->second;
}

bool is_shared_by_all_calls(const Frame& frame) {
  const bool is_of_leaving =
      std::ranges::any_of(work_on_leaving, [&](auto prefix) { return frame.function.starts_with(prefix); });
  return is_of_leaving || frame.is_shared || role_of(frame.area) != AreaRole::core ||
         frame.area == Area::system_calls || (frame.area == Area::scheduler && !frame.function.starts_with("do_futex"));
}

// The chain must end with the way in, if it has one.
std::string_view entry_of(Chain chain) {
  if (!chain.back()->entry.empty()) return chain.back()->entry;
  const auto outermost = std::find_if(chain.rbegin(), chain.rend(), [](auto* frame) { return !frame->call.empty(); });
  if (outermost != chain.rend()) return (*outermost)->call;
  const auto dispatcher = std::ranges::find_if(chain, &Frame::dispatches_calls);
  if (dispatcher == chain.end()) return entry_name::unknown;
  if (dispatcher == chain.begin() || is_shared_by_all_calls(**(dispatcher - 1))) return entry_name::boundary;
  auto hidden_call = FunctionName{(*(dispatcher - 1))->function}.symbol;
  for (const std::string_view prefix : {"__", "do_"}) {
    if (hidden_call.starts_with(prefix)) hidden_call.remove_prefix(prefix.size());
  }
  return hidden_call;
}

const Frame& payer_in(Chain chain) {
  const Chain own{chain.begin(), std::ranges::find_if(chain, &Frame::resumes_work)};
  // A filter's code has no symbol, and could pass for that of whatever lies before it in memory.
  if (const auto filter = std::ranges::find(own, Area::seccomp, &Frame::area); filter != own.end()) return **filter;
  const auto hook = std::ranges::find_if(own, [](auto* frame) { return role_of(frame->area) == AreaRole::hook; });
  if (hook != own.end()) return **hook;
  const auto caller = std::ranges::find_if_not(chain, &Frame::is_shared);
  return caller == chain.end() ? *chain.front() : **caller;
}

}  // namespace

Frame::Frame(std::string_view name)
    : function{name},
      area{area_of(name)},
      is_shared{is_shared_routine(name)},
      resumes_work{std::ranges::count(resuming_work, FunctionName{name}.symbol) > 0},
      dispatches_calls{std::ranges::count(dispatchers, name) > 0},
      call{call_begun_by(FunctionName{name}.symbol)},
      entry{other_way_in(name)} {}

Attribution attribute(Chain chain) {
  // A fault or an interrupt owes nothing to the code that it broke into.
  const auto way_in = std::ranges::find_if(chain, [](auto* frame) { return !frame->entry.empty(); });
  if (way_in != chain.end()) chain = {chain.begin(), way_in + 1};
  return {entry_of(chain), payer_in(chain).function};
}

}  // namespace model
