#include "render/words/causes.hpp"
#include "model/kernel_time/account.hpp"
#include "support/catch.hpp"
#include "support/kernel_work.hpp"

namespace {

struct ChangedKernel {
  KernelWork before;
  KernelWork after;
  double samples_before = 17000;
  double samples_after = 17000;
  bool is_settling = false;
  model::LevelChange level{.has_other_mitigations = false};

  [[nodiscard]] model::Causes find(int seed = 1) const {
    Random random{seed};
    return model::find_causes({interval_with(before.sample(samples_before, random), -600),
                               interval_with(after.sample(samples_after, random), 0)},
                              {on(-3600), on(0)}, {on(0), on(3600)}, level, is_settling);
  }
};

}  // namespace

TEST_CASE_METHOD(ChangedKernel, "a new hook is named, sized and placed, whatever the load and the mix of calls do") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random{seed};
  after.in("sendto", "nft_do_chain [nf_tables]") = 2;
  after.in("sendto", "nf_hook_slow") = 1;
  const double calls = random.between(0.5, 2);
  after.multiply("sendto", calls);
  after.user *= random.between(0.5, 2);
  const double truth = 3 * calls / (model::KernelProfile{.sites = after.sites}.in_kernel() + after.user);

  const auto causes = find(seed);
  REQUIRE(causes.dearer.size() == 1);
  const auto& cause = causes.dearer.front();
  CHECK(cause.area == "firewall");
  CHECK(cause.functions.at(0).name == "nft_do_chain [nf_tables]");
  CHECK(cause.site == model::Site{"redis", "sendto"});
  CHECK(cause.size.value == Approx(truth).epsilon(0.2));
  CHECK(cause.is_mitigation == false);
  CHECK_THAT(render::cause_sentences(cause),
             Contains("The firewall takes") && Contains("redis's sendto. That is not a mitigation."));
  CHECK(causes.cheaper.empty());
}

TEST_CASE_METHOD(ChangedKernel, "more calls, bytes, connections or sleeping, and a firewall that stays are no causes") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  Random random{seed};
  before.in("sendto", "nft_do_chain") = after.in("sendto", "nft_do_chain") = 4;
  before.in("sendto", "__inet_lookup_established") = 0.1;
  after.in("sendto", "__inet_lookup_established") = 0.5;
  after.in("sendto", "_copy_from_iter") *= random.between(0.2, 5);
  // Far more sleeping than this would be a suspect.
  for (const auto* function : {"_raw_spin_unlock_irqrestore", "try_to_wake_up"})
    after.in("sendto", function) *= random.between(0.2, 1.6);
  for (const auto* entry : {"sendto", "read", "syscall_boundary"}) after.multiply(entry, random.between(0.3, 3));
  after.in("read", "ext4_file_read_iter") = 0.2;
  samples_before *= random.between(0.3, 300);
  const auto causes = find(seed);
  CHECK_FALSE(causes.why_unknown);
  CHECK(causes.dearer.empty());
  CHECK(causes.cheaper.empty());
}

TEST_CASE_METHOD(ChangedKernel, "far more sleeping is never named as a cause") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random{seed};
  for (const auto* function : {"_raw_spin_unlock_irqrestore", "try_to_wake_up"})
    after.in("sendto", function) *= random.between(1.6, 5);
  const auto causes = find(seed);
  CHECK(causes.dearer.empty());
  CHECK(causes.cheaper.empty());
}

TEST_CASE_METHOD(ChangedKernel, "a core function that leaps is a cause, and the reverse got cheaper") {
  after.in("sendto", "kmem_cache_free") = 5;
  const auto dearer = find().dearer;
  REQUIRE(dearer.size() == 1);
  CHECK(dearer[0].area == "memory");
  CHECK(dearer[0].size.value == Approx(4.0 / 104).epsilon(0.2));

  std::swap(before, after);
  before.in("sendto", "kmem_cache_free") = 8;
  const auto causes = find();
  CHECK(causes.dearer.empty());
  REQUIRE(causes.cheaper.size() == 1);
  CHECK(causes.cheaper[0].size.value == Approx(-0.07).epsilon(0.25));
}

TEST_CASE_METHOD(ChangedKernel, "a leap of a call's largest function is not taken for a saving in the others") {
  for (auto* work : {&before, &after}) {
    work->sites[{"redis", "epoll_wait"}] = {
        {"ep_poll", 3}, {"do_epoll_wait", 0.5}, {"ep_item_poll", 0.5}, {"fdget", 0.5}};
  }
  after.in("epoll_wait", "ep_poll") = 9;
  CHECK(find().dearer.at(0).size.value == Approx(6 / 110.5).epsilon(0.25));
  CHECK(find().cheaper.empty());
}

TEST_CASE_METHOD(ChangedKernel, "larger replies, more pages, and functions that were counted together are no causes") {
  SECTION("larger replies") {
    after.in("sendto", "_copy_from_iter") = 5;
    after.in("sendto", "tcp_sendmsg_locked") = 8;
  }
  SECTION("more pages") { after.in("sendto", "post_alloc_hook") = 3; }
  SECTION("counted together") {
    before.in("sendto", "[network]") = 6;
    for (int small = 0; small < 12; ++small) after.in("sendto", ("tcp_" + std::to_string(small)).c_str()) = 0.5;
  }
  CHECK(find().dearer.empty());
}

TEST_CASE_METHOD(ChangedKernel, "a driver that grows with the packets among the interrupts is no cause") {
  for (const auto& [work, packets] : {std::pair{&before, 1.0}, std::pair{&after, 4.0}}) {
    work->sites[{"kernel", "interrupt"}] = {
        {"poll_ring [a_card]", packets}, {"tcp_v4_rcv", packets / 2}, {"nvme_irq", 2}, {"blk_update_request", 2}};
  }
  CHECK(find().dearer.empty());
}

TEST_CASE_METHOD(ChangedKernel, "time that moves to another name in a new kernel is no cause, but what it adds is") {
  level.has_other_build = true;
  const auto* const heir = GENERATE("tcp_ack_noprof", "tcp_write_xmit", "a_name_of_no_area");
  const double added = GENERATE(0, 8);
  CAPTURE(heir, added);
  after.in("sendto", heir) += std::exchange(after.in("sendto", "tcp_ack"), 0) + added;
  const auto causes = find();
  CHECK(causes.cheaper.empty());
  if (added == 0) CHECK(causes.dearer.empty());
  if (added > 0 && model::area_of(heir) == model::Area::network)
    CHECK(causes.dearer.at(0).size.value == Approx(added / (100 + added)).epsilon(0.25));
}

TEST_CASE_METHOD(ChangedKernel, "a container with a new ID is still compared, and named") {
  after.in("sendto", "ipt_do_table") = 3;
  for (const auto& [site, counts] : std::exchange(before.sites, {}))
    before.sites[{"container 77e0", site.entry}] = counts;
  for (const auto& [site, counts] : std::exchange(after.sites, {}))
    after.sites[{"container 4f1c", site.entry}] = counts;
  CHECK(find().dearer.at(0).site == model::Site{"container 4f1c", "sendto"});
}

TEST_CASE_METHOD(ChangedKernel, "a slow clock is named, although its system call is new") {
  level.has_other_clock = true;
  after.in("clock_gettime", GENERATE("read_hpet", "__x64_sys_clock_gettime")) = 25;
  const auto cause = find().dearer.at(0);
  CHECK(cause.area == "clock");
  CHECK(cause.size.value == Approx(0.2).epsilon(0.15));
  CHECK(cause.is_mitigation == false);
}

TEST_CASE_METHOD(ChangedKernel, "a mitigation that came goes by its price, and casts doubt on the core's leaps") {
  level = {.has_other_mitigations = true, .came = {"pti"}};
  before.mitigations = {{"retpoline", 0.02}};
  after.mitigations = {{"retpoline", 0.02}, {"pti", 0.1}};
  after.in("sendto", "kmem_cache_free") = 5;
  after.in("syscall_boundary", "__audit_syscall_exit") = 2;
  const auto causes = find();
  REQUIRE(causes.dearer.size() == 3);
  CHECK(causes.dearer[0].area == "pti");
  CHECK(causes.dearer[0].is_mitigation == true);
  CHECK(causes.dearer[0].size.high == Approx(0.2));
  CHECK_FALSE(causes.dearer[1].is_mitigation.has_value());
  CHECK(causes.dearer[2].is_mitigation == false);

  const auto account = model::account_of(causes, {0.25, 0.2, 0.3}, true);
  CHECK(account.mitigations.value().value == Approx(0.1));
  CHECK(account.named.value == Approx(causes.dearer[2].size.value));
  CHECK(account.unexplained.value == Approx(0.2 - 0.1 - account.named.value));
}

TEST_CASE_METHOD(ChangedKernel, "a change is put down to more calls only if a call is known to cost what it did") {
  const bool has_more_calls = GENERATE(true, false);
  const bool null_call_is_unchanged = GENERATE(true, false);
  for (const auto* entry : {"sendto", "read"}) after.multiply(entry, 2);
  if (has_more_calls) after.multiply("syscall_boundary", 2);
  const double change = has_more_calls ? 0.37 : 0.3;
  const auto account = model::account_of(find(), {change, change - 0.02, change + 0.02}, null_call_is_unchanged);
  CHECK(account.more_calls.has_value() == (has_more_calls && null_call_is_unchanged));
  CHECK(account.unexplained.value == Approx(account.more_calls ? 0 : account.whole.value).margin(0.05));
}

TEST_CASE_METHOD(ChangedKernel, "nothing is said to have got dearer only where that could have been seen") {
  SECTION("too few samples") {
    samples_after = 500;
    const auto causes = find();
    CHECK(causes.why_unknown == model::NoCauses::too_few_samples);
    CHECK(causes.wait.value().count() == Approx(1800).epsilon(0.1));
    CHECK_THAT(render::why_no_causes_sentences(causes), Contains("needs 2,000") && Contains("ask again in about"));
  }
  SECTION("calls that were not made before") {
    after.in("io_uring_enter", "tcp_ack") = 5;
    CHECK(find().why_unknown == model::NoCauses::suspects);
  }
  SECTION("a whole area that grew") {
    for (const auto* function : {"kmem_cache_free", "kmem_cache_alloc", "kfree"}) after.in("sendto", function) *= 3;
    CHECK_THAT(render::why_no_causes_sentences(find()), Contains("memory management by"));
  }
  SECTION("a lock that is now fought over") {
    after.in("sendto", "native_queued_spin_lock_slowpath") = 10;
    const auto causes = find();
    CHECK(causes.why_unknown == model::NoCauses::suspects);
    CHECK(causes.suspects.at(0).function == "native_queued_spin_lock_slowpath");
    CHECK(causes.suspects.at(0).size == Approx(10.0 / 110).epsilon(0.2));
  }
  SECTION("a scheduler that got dearer as a whole") {
    for (const auto* function : {"try_to_wake_up", "enqueue_entity", "update_load_avg"}) {
      before.in("sendto", function) = 2;
      after.in("sendto", function) = 6;
    }
    CHECK_THAT(render::why_no_causes_sentences(find()), Contains("the scheduler by"));
  }
  SECTION("a new service") {
    after.sites[{"backup", "read"}] = {{"vfs_read", 1}, {"fdget_pos", 0.5}, {"ext4_file_read_iter", 4}};
    CHECK(find().suspects.at(0).function == "ext4_file_read_iter");
    CHECK(find().why_unknown == model::NoCauses::suspects);
  }
  SECTION("caches that still fill") {
    is_settling = true;
    after.in("read", "filemap_get_pages") = 1.5;
    CHECK(find().why_unknown == model::NoCauses::suspects);
  }
  SECTION("more connections than the CPU's caches hold") {
    before.in("sendto", "__inet_lookup_established") = 0.5;
    after.in("sendto", "__inet_lookup_established") = 1.5;
    after.in("sendto", "sock_def_readable") = 1.5;
    CHECK(find().why_unknown == model::NoCauses::suspects);
  }
  SECTION("a new flaw's mitigation") {
    const model::PatchLevel old{{{"kernel", "1"}, {"vulnerability meltdown", "Not affected"}}};
    model::PatchLevel patched{{{"kernel", "2"}, {"vulnerability newbleed", "Mitigation: Something new"}}};
    patched.learn(old);
    level = model::LevelChange::between(old, patched);
    CHECK(find().why_unknown == model::NoCauses::unpriced_mitigation);
  }
  SECTION("no call chains") {
    for (auto* work : {&before, &after}) work->sites = {{{"redis", "unknown"}, work->sites.begin()->second}};
    CHECK(find().why_unknown == model::NoCauses::no_call_chains);
  }
  SECTION("mitigations that could not be read") {
    level.has_other_mitigations.reset();
    CHECK(find().why_unknown == model::NoCauses::unread_mitigations);
  }
  SECTION("a mitigation that came and has no price") {
    level = {.has_other_mitigations = true, .came = {"ssbd_always"}};
    CHECK(find().why_unknown == model::NoCauses::unpriced_mitigation);
  }
}

TEST_CASE_METHOD(ChangedKernel, "a profile that straddles the change is left out, and a nightly job is no cause") {
  Random random{1};
  after.in("sendto", "kmem_cache_free") = 5;
  model::Intervals intervals;
  for (int index = -24; index <= 0; ++index)
    intervals.push_back(interval_with((index % 6 == 0 ? after : before).sample(17000, random), 600 * index));
  const auto around = [&](double change) {
    return model::find_causes(intervals, {on(-20000), on(change)}, {on(change), on(3600)}, level);
  };
  CHECK_FALSE(around(0).why_unknown);
  CHECK(around(0).dearer.empty());
  CHECK(around(200).why_unknown == model::NoCauses::no_profile);
}
