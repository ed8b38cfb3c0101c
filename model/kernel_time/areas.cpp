#include "model/kernel_time/areas.hpp"

#include <map>

#include "base/text.hpp"

namespace model {
namespace {

// How the names of each area's functions and modules begin, without leading underscores. The longest match decides.
const auto area_prefixes = std::to_array<std::pair<Area, std::string_view>>({
    {Area::network,
     "tcp udp ip_ ip6 ipv4 ipv6 inet sock sk_ skb kfree_skb consume_skb alloc_skb build_skb napi_ net netif_ dev_queue "
     "dev_hard dev_gro eth_ loopback_ veth br_ bridge bond vlan vxlan unix_ scm_ dst_ rt_cache rt_dst rt6_ fib neigh_ "
     "arp_ raw_send raw_recv raw_local raw_v4 rawv6 icmp "
     "release_sock lock_sock process_backlog enqueue_to_backlog validate_xmit cubictcp bictcp bbr_ gro_ rps_ "
     "reqsk_ secure_tcp move_addr sys_send sys_recv sys_accept sys_connect sys_socket do_accept do_tcp do_sock tls_ "
     "virtio_net virtnet ena_ mlx ixgbe i40e iavf ice_ igb e1000 bnxt tg3 sfc_ gve_ hv_netvsc vmxnet3 xen_netfront "
     "tun_"},
    {Area::files,
     "vfs_ ksys_read ksys_write ksys_pread ksys_pwrite fget fput fdget fd_ file close_fd alloc_fd alloc_file "
     "alloc_empty_file init_file do_filp do_dentry do_sys_open path_ link_path lookup_ walk_comp step_into d_ dput "
     "dentry legitimize getname putname inode iput may_open mntput generic_file generic_perform generic_permission "
     "generic_fillattr rw_verify new_sync cp_new_stat touch_atime atime_ ext4 jbd2 xfs btrfs zfs spl_ nfs sunrpc ovl_ "
     "overlay fuse shmem iomap block_write block_commit buffer_ pipe_ anon_pipe splice do_splice do_sendfile ep_ "
     "do_epoll eventpoll eventfd do_poll do_sys_poll do_select core_sys_select poll proc_ seq_ kernfs io_ aio_"},
    {Area::disks, "blk bio_ submit_bio bdev nvme scsi sd_ dm_ md_ raid virtblk virtio_blk sbitmap elv_ bfq wbt_"},
    {Area::memory,
     "kmem kmalloc kfree kvfree kvmalloc ksize slab slub cache_ refill_obj alloc_pages alloc_frozen alloc_tagging "
     "free_ get_page rmqueue prep_new post_alloc kernel_init_pages page folio lru_ release_pages mem_cgroup memcg "
     "mod_memcg mod_lruvec mod_node mod_zone mod_objcg lruvec obj_cgroup try_charge charge_memcg uncharge "
     "count_memcg handle_mm handle_pte do_user_addr do_anonymous do_fault do_wp wp_page finish_fault set_pte pte_ "
     "pmd_ vma vm_ find_vma lock_vma anon_vma mmap do_mmap unmap zap_ copy_pte copy_page_range dup_mmap exit_mmap "
     "mas_ mt_ tlb flush_tlb native_flush_tlb shrink_ compact isolate_ migrate_ swap zswap kswapd khugepaged huge "
     "next_uptodate filemap_map"},
    {Area::scheduler,
     "sched try_to_wake_up ttwu wake_ default_wake autoremove_wake select_task select_idle available_idle pick_ "
     "put_prev set_next enqueue_ dequeue_ update_curr update_load update_cfs update_rq update_sd load_balance "
     "newidle psi_ cpuacct switch_ futex do_futex prepare_to_wait finish_wait add_wait remove_wait wait_woken "
     "cond_resched preempt_sched smp_call rseq"},
    {Area::clock,
     "acpi_pm read_hpet hpet read_tsc pit_ jiffies_read kvm_clock pvclock xen_clocksource read_hv_ arch_counter "
     "ktime_get timekeeping posix_get"},
    {Area::system_calls,
     "do_syscall x64_sys x32_sys ia32_sys se_sys do_sys_ arm64_sys entry_SYSCALL syscall_ exit_to_user "
     "arch_exit_to_user el0_svc do_el0_svc invoke_syscall"},
    {Area::firewall,
     "nf_ nft nfnetlink ipt_ ip6t_ iptable ip6table ip_tables ip6_tables xt_ x_tables ebt ip_set_ ip_vs "
     "ipv4_conntrack ipv6_conntrack br_nf br_netfilter"},
    {Area::traffic_control, "sch_ qdisc dev_qdisc tc_ tcf_ cls_ act_ u32_classify htb_ tbf_ fq_ pfifo netem hfsc cake"},
    {Area::packet_capture, "dev_queue_xmit_nit packet_rcv tpacket_rcv"},
    {Area::ipsec, "xfrm esp_ esp4 esp6"},
    {Area::audit, "audit kauditd"},
    {Area::seccomp, "seccomp secure_computing"},
    {Area::security,
     "security_ selinux apparmor aa_ avc_ smack tomoyo landlock ima_ bpf_lsm check_object_size check_heap_object"},
    {Area::file_watching, "fsnotify inotify fanotify"},
    {Area::tracing, "trace_ traceiter perf_trace perf_tp perf_syscall ftrace kprobe kretprobe uprobe bpf_trace_run"},
    {Area::bpf, "bpf_prog_ bpf_trampoline cgroup_bpf_run"},
    {Area::other, "bpf_prog_run"},  // It also runs the filters of sockets.
    {Area::pti, "pti_"},
    {Area::verw, "mds_clear x86_clear_cpu_buffers x86_verw"},
    {Area::retpoline, "x86_indirect_thunk x86_indirect_call_thunk x86_indirect_jump_thunk x86_retpoline"},
    {Area::return_thunk,
     "x86_return_thunk srso_ retbleed_ zen_untrain its_return_thunk x86_indirect_its entry_untrain_ret"},
    {Area::call_depth_tracking, "call_depth_return x86_return_skl"},
    {Area::bhi_loop, "clear_bhb"},
    {Area::ibpb_entry, "entry_ibpb write_ibpb"},
    // The workload chooses how many bytes are copied.
    {Area::copying,
     "rep_movs copy_user copy_to_ copy_from_ copy_page_to copy_page_from copy_folio_from copyin copyout arch_copy_ "
     "copy_mc_ csum_partial"},
    // A sample that fell due with interrupts off is taken in one of these, and that time follows the load. So does a
    // wait for a lock, a device or another CPU.
    {Area::interrupts_off,
     "raw_spin_unlock_irq raw_write_unlock_irq raw_read_unlock_irq finish_task_switch irqentry_exit handle_softirqs "
     "do_softirq softirqentry pv_queued_spin_lock queued_spin_lock native_queued_spin_lock osq_lock mutex_spin "
     "rwsem_spin rwsem_optimistic smp_call_function default_idle pv_native_safe_halt native_safe_halt "
     "cpuidle_enter iowrite ioread vp_notify native_write_msr native_apic x2apic_send kvm_kick_cpu"},
    {Area::guests, "vcpu_ vmx_ svm_ kvm_arch_vcpu kvm_vcpu kvm_intel kvm_amd"},
});

constexpr std::string_view shared_routine_prefixes =
    "memset memcpy memmove memcmp pi_mem strlen strncpy strcmp strncmp clear_page pi_clear_page copy_page rep_stos "
    "raw_spin_lock raw_spin_rq raw_spin_trylock raw_spin_unlock_bh raw_read_lock raw_write_lock mutex_lock "
    "mutex_unlock down_ up_ "
    "rcu_read rcu_all_qs srcu_read local_bh preempt_count list_add list_del rb_ xa_ xas_ radix_tree siphash jhash "
    "find_next find_first get_user put_user lockref percpu_counter refcount_ virt_addr_valid";

template <typename Value>
using ByPrefix = std::map<std::string_view, Value>;

template <typename Value>
std::optional<Value> longest_match(const ByPrefix<Value>& table, std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  // Each prefix of the name sorts before it, and no other row can lie further back than the letters that they share.
  for (auto next = table.upper_bound(name); next != table.begin(); next = table.upper_bound(name)) {
    const auto& [prefix, value] = *std::prev(next);
    if (name.starts_with(prefix)) return value;
    name = {name.begin(), std::ranges::mismatch(name, prefix).in1};
  }
  return std::nullopt;
}

const ByPrefix<Area>& areas_by_prefix() {
  static const auto table = [] {
    ByPrefix<Area> all;
    for (const auto& [area, prefixes] : area_prefixes) {
      for (const auto prefix : base::words(prefixes)) all.emplace(prefix, area);
    }
    return all;
  }();
  return table;
}

std::optional<Area> area_in_brackets(std::string_view function) {
  return function.starts_with('[') ? base::named<Area>(base::trim(function, "[]")) : std::nullopt;
}

}  // namespace

std::string rest_of(Area area) { return "[" + std::string{base::name_of(area)} + "]"; }

bool is_rest_of_an_area(std::string_view function) { return area_in_brackets(function).has_value(); }

FunctionName::FunctionName(std::string_view function) : symbol{function} {
  if (const auto space = function.find(" ["); space != std::string_view::npos) {
    symbol = function.substr(0, space);
    module = base::trim(function.substr(space), " []");
  }
}

Area area_of(std::string_view function) {
  if (function == pseudo_function::entering) return Area::system_calls;
  if (function == pseudo_function::leaving) return Area::interrupts_off;
  if (function == pseudo_function::no_symbol) return Area::no_symbol;
  if (const auto area = area_in_brackets(function)) return *area;
  // A module's own functions have any names, such as a firewall's tcp_mt, so the module's name goes first.
  const FunctionName name{function};
  const auto of_module =
      name.module.empty() ? std::nullopt : longest_match(areas_by_prefix(), std::string{name.module} + "_");
  if (of_module) return *of_module;
  return longest_match(areas_by_prefix(), name.symbol).value_or(name.module.empty() ? Area::other : Area::module);
}

bool is_shared_routine(std::string_view function) {
  static const auto table = [] {
    ByPrefix<bool> all;
    for (const auto prefix : base::words(shared_routine_prefixes)) all.emplace(prefix, true);
    return all;
  }();
  if (function == "_raw_spin_unlock") return true;
  return longest_match(table, function).has_value() && area_of(function) == Area::other;
}

}  // namespace model
