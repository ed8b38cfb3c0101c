#include "model/rollout/releases.hpp"
#include "support/catch.hpp"
#include "support/patched_fleet.hpp"

// A go speaks for every patched host, and for one kernel.

using HostNames = std::vector<std::string>;

TEST_CASE_METHOD(PatchedFleet, "a hurt role is found by itself, with its hosts and its cost") {
  seed = GENERATE(1, 2, 3);
  is_grouped = GENERATE(false, true);
  CAPTURE(seed, is_grouped);
  add(3, patched(1.25, "db"));
  add(9, patched(1, "web"));
  add(4, {.role = "db"});
  add(6, {.role = "web"});
  const auto found = judge();
  REQUIRE(found.outcome.has(model::gate::Reason::some_hosts_hurt));
  const auto& hurt = found.outcome.hurt.value();
  CHECK(hurt.names == HostNames{"db100", "db101", "db102"});
  CHECK(hurt.in_common == model::gate::HostLabels{{"role", "db"}});
  CHECK(hurt.change.value == Approx(0.25).margin(0.05));
  CHECK(found.outcome.leading_change().value().second.value == Approx(0.25 / 4).margin(0.025));
}

TEST_CASE_METHOD(PatchedFleet, "hurt hosts that no label sets apart hold the rollout, and one alone makes it wait") {
  const auto [hurt, expected] = GENERATE(table<int, std::string>({{1, "wait"}, {4, "hold"}, {8, "hold"}}));
  add(hurt, patched(1.25));
  add(20 - hurt, patched());
  add(8, {});
  const auto outcome = judge().outcome;
  CHECK(base::name_of(outcome.decision()) == expected);
  CHECK(std::cmp_equal(outcome.hurt.value().names.size(), hurt));
  CHECK(outcome.hurt.value().in_common.empty());
}

TEST_CASE_METHOD(PatchedFleet, "two canaries are enough for a hold, though not for a go") {
  add(2, patched(1.3));
  add(6, {});
  CHECK(answer() == "hold some_hosts_hurt");
}

TEST_CASE_METHOD(PatchedFleet, "steady hosts do not clear a role that is too noisy to show a cost") {
  for (int index = 0; index < 12; ++index) {
    Member member = index % 2 == 0 ? patched(1, "batch") : Member{.role = "batch"};
    member.alter = [index](double days, double, double&, double& user) {
      user *= std::exp(0.6 * std::sin(days * (1 + 0.23 * index) + index));
    };
    add(1, member);
  }
  add(8, patched(1, "web"));
  add(8, {.role = "web"});
  CHECK(answer() == "wait too_uncertain");
}

TEST_CASE_METHOD(PatchedFleet, "a release that reaches one role is not blamed on the patch") {
  const auto released = [](double days, double, double&, double& user) { user *= days >= 0 ? 1.4 : 1; };
  add(4, {.kernels = {{0, "2"}}, .role = "db", .alter = released});
  add(4, {.role = "db", .alter = released});
  add(6, patched(1, "web"));
  add(8, {.role = "web"});
  CHECK(answer() == "go");
}

TEST_CASE_METHOD(PatchedFleet, "hosts with all CPU time do not clear those that have only system time") {
  const auto [partly_known, known] = GENERATE(table<int, int>({{2, 8}, {8, 2}, {8, 0}}));
  CAPTURE(partly_known, known);
  const auto dearer = [](double days, double, double&, double& user) { user *= days >= 0 ? 1.5 : 1; };
  add(partly_known, {.kernels = {{0, "2"}}, .alter = dearer, .has_user_time = false});
  add(known, patched());
  add(8, {});
  REQUIRE(answer() == "wait only_system_time");
  const auto names = judge().outcome.reasons.at(model::gate::Reason::only_system_time);
  REQUIRE(std::cmp_equal(names.size(), partly_known));
  CHECK(names.back() == "db" + std::to_string(99 + partly_known));
}

TEST_CASE_METHOD(PatchedFleet, "a control that has only system time does not stand in the way") {
  add(8, patched());
  add(8, {});
  add(2, {.has_user_time = false});
  CHECK(answer() == "go");
}

TEST_CASE_METHOD(PatchedFleet, "the survivors do not clear a patch") {
  const auto idle = [](double, double, double& system, double& user) { system = user = 0.1; };
  const auto [lost, expected] = GENERATE_COPY(table<Member, std::string>(
      {{{.kernels = {{0, "2"}}, .gone = 0.2}, "wait hosts_lost"},
       {{.kernels = {{0, "2"}}, .gone = 1.9}, "wait hosts_lost"},
       {{.gone = 0}, "wait hosts_vanished"},
       {{.gone = -0.4}, "wait hosts_vanished"},
       {{.kernels = {{0, "2"}}, .traffic = 0, .born = 0, .alter = idle}, "wait hosts_drained"},
       {{.kernels = {{0, "2"}}, .cost = 1.25, .traffic = 0}, "wait hosts_drained"},
       {{.kernels = {{0, "2"}, {0.05, "1"}}, .cost = 1.25}, "wait rolled_back"},
       {{.kernels = {{0, "2"}, {1.5, "1"}}}, "wait rolled_back"}}));
  add(2, lost);
  add(6, patched());
  add(6, {});
  const auto found = judge();
  CHECK(answer() == expected);
  CHECK(found.outcome.reasons.begin()->second == HostNames{"db100", "db101"});
  CHECK_FALSE(found.ask_again_at);
}

TEST_CASE_METHOD(PatchedFleet, "hosts that come and go as they always did do not stand in the way") {
  add(8, patched());
  add(8, {});
  for (int born = -7; born < 2; ++born) {
    Member scaled{.born = born + 0.25, .gone = born + 0.6};
    if (born >= 0) scaled.kernels = {{scaled.born, "2"}};
    add(2, scaled);
  }
  CHECK(answer() == "go");
}

TEST_CASE_METHOD(PatchedFleet, "hosts that come and go do not excuse the loss of those that replaced lasting ones") {
  add(8, {.gone = 0});
  add(4, {.kernels = {{0, "2"}}, .born = 0});
  add(4, {.kernels = {{0, "2"}}, .born = 0, .gone = 1});
  add(10, {});
  for (int born = -7; born < 0; ++born) add(2, {.born = born + 0.25, .gone = born + 0.6});
  CHECK(judge().outcome.has(model::gate::Reason::hosts_lost));
}

TEST_CASE_METHOD(PatchedFleet, "a loss counts on the last day, and after the windows have filled") {
  until_day = 20;
  const bool is_drained = GENERATE(true, false);
  has_load = !is_drained;
  add(3, {.kernels = {{0, "2"}},
          .gone = is_drained ? HUGE_VAL : 18,
          .alter = [](double days, double, double& system, double& user) {
            if (days > 19.7) system = user = 0.6;
          }});
  add(5, patched());
  add(5, {});
  CHECK(judge().outcome.has(is_drained ? model::gate::Reason::hosts_drained : model::gate::Reason::hosts_lost));
}

TEST_CASE_METHOD(PatchedFleet, "a kernel that all hosts went back from is still judged") {
  add(5, {.kernels = {{0, "2"}, {1, "1"}}, .cost = 1.25});
  add(5, {});
  CHECK(answer() == "hold costly rolled_back");
  CHECK(judge().candidate.kernel == "2");
}

TEST_CASE_METHOD(PatchedFleet, "a second try at a kernel is no rollback") {
  add(6, {.kernels = {{-2, "2"}, {-1.7, "1"}, {0, "2"}}});
  add(6, {});
  CHECK(answer() == "go");
}

TEST_CASE_METHOD(PatchedFleet, "a respin is compared with what the controls run") {
  until_day = 5;
  const bool is_mended = GENERATE(false, true);
  add(6,
      {.kernels = {{0, "2"}, {3, "3"}}, .cost = 1.25, .alter = [&](double days, double, double& system, double& user) {
         for (auto* time : {&system, &user}) *time /= is_mended && days >= 3 ? 1.25 : 1;
       }});
  add(GENERATE(0, 3), patched(1.25));
  add(6, {});
  CHECK(answer() == (is_mended ? "go" : "hold costly"));
  CHECK(judge().candidate.old_kernel == "1");
  CHECK(answer({.kernel = "2"}) == "hold costly");
}

TEST_CASE_METHOD(PatchedFleet, "last month's rollout does not answer for this month's") {
  from_day = -24;
  add(6, {.kernels = {{-20, "2"}}});
  add(6, {});
  CHECK(answer({.kernel = "3"}) == "wait kernel_not_seen");
  add(2, {.kernels = {{-20, "2"}, {0, "3"}}});
  CHECK(answer() == "wait too_few_hosts");
  CHECK(judge({.begun = on(-20 * day)}).outcome.patched == 8);
}

TEST_CASE_METHOD(PatchedFleet, "a harmless kernel does not answer for another that goes out beside it") {
  add(3, {.kernels = {{-0.5, "other"}}, .cost = 1.3, .born = GENERATE(-HUGE_VAL, -0.5)});
  add(6, patched());
  add(6, {});
  CHECK(answer() == "wait several_kernels");
  CHECK(answer({.kernel = "2"}) == "go");
  CHECK(answer({.kernel = "other"}) == "hold costly");
}

TEST_CASE_METHOD(PatchedFleet, "a group that waits keeps the whole rollout waiting") {
  is_grouped = true;
  add(6, patched(1, "web"));
  add(6, {.role = "web"});
  const bool is_patched = GENERATE(true, false);
  add(3, is_patched ? patched(1, "db") : Member{.role = "db"});
  CHECK(answer() == (is_patched ? "wait no_controls" : "wait no_canaries"));
  CHECK(judge().groups.at("web").decision() == model::gate::Decision::go);
}

TEST_CASE("the newest kernel is not one that an old image brought back") {
  model::gate::Fleet fleet;
  const auto epoch = [](double days, const char* kernel) {
    return model::Epoch{on(days * day), {{{model::fact::kernel, kernel}}}};
  };
  fleet.hosts = {{.name = "a", .epochs = {epoch(-9, "6.1.0-9-amd64"), epoch(0, "6.1.0-10-amd64")}},
                 {.name = "b", .epochs = {epoch(1, "6.1.0-8-amd64")}}};
  model::gate::find_rollout(fleet, {}, std::nullopt, usual_windows);
  CHECK(fleet.candidate.kernel == "6.1.0-10-amd64");
  CHECK(model::gate::is_earlier_in_line("5.14.0-362.8.1.el9_3.x86_64", "5.14.0-427.13.1.el9_4.x86_64"));
  CHECK_FALSE(model::gate::is_earlier_in_line("5.14.0-362.8.1.el9_3.x86_64", "6.8.0-40-generic"));
}

TEST_CASE("new microcode alone is a rollout, whatever each CPU model calls it") {
  model::gate::Fleet fleet;
  const auto epoch = [](double days, const char* kernel, const char* microcode) {
    return model::Epoch{on(days * day), {{{model::fact::kernel, kernel}, {model::fact::microcode, microcode}}}};
  };
  fleet.hosts = {{.epochs = {epoch(-60, "1", "0xa1"), epoch(-30, "2", "0xa1"), epoch(0, "2", "0xa2")}},
                 {.epochs = {epoch(-60, "2", "0xb1"), epoch(1, "2", "0xb7")}},
                 {.epochs = {epoch(-60, "1", "0xa1"), epoch(-29, "2", "0xa1")}}};
  model::gate::find_rollout(fleet, {}, std::nullopt, usual_windows);
  CHECK(fleet.hosts[0].patched_at() == on(0));
  CHECK(fleet.hosts[1].patched_at() == on(day));
  CHECK_FALSE(fleet.hosts[2].patch);
}
