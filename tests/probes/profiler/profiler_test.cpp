#include "os/services.hpp"
#include "probes/profiler/sample_counter.hpp"
#include "probes/profiler/services.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/scratch.hpp"
#include "support/time.hpp"

namespace {

using model::Place;
using probes::ClockSample;

ClockSample in_kernel(std::uint64_t address) { return {.address = address, .process = 7, .in_kernel = true}; }
ClockSample in_user(std::uint32_t process, std::uint64_t time, std::uint64_t address = 0x5000) {
  return {time, address, process};
}

}  // namespace

TEST_CASE("a kernel address needs a real pile of samples") {
  std::vector<ClockSample> samples(900, in_user(7, 0));
  for (std::uint64_t address = 0; address < 80; ++address) samples.push_back(in_kernel(address));
  CHECK_FALSE(probes::commonest_kernel_address(samples, 0.001));
  samples.insert(samples.end(), 20, in_kernel(42));
  CHECK(probes::commonest_kernel_address(samples, 0.02) == 42);
  CHECK_FALSE(probes::commonest_kernel_address(samples, 0.2));
}

TEST_CASE("a copy between warm pages is found, and the end of a lock is not taken for it") {
  const probes::KernelSymbols symbols{
      "ffffffff81001000 T _copy_to_iter\nffffffff81002000 T _raw_spin_unlock_irqrestore\n"};
  std::vector samples(220, in_kernel(0xffffffff8100201d));
  samples.insert(samples.end(), 11, in_kernel(0xffffffff81001007));
  CHECK_FALSE(probes::copying_address_in(samples, symbols));
  samples.insert(samples.end(), 20, in_kernel(0xffffffff81001007));
  CHECK(probes::copying_address_in(samples, symbols) == 0xffffffff81001007);
}

TEST_CASE("without symbols, the control tells the end of a lock from the instruction that clears pages") {
  constexpr std::uint64_t lock = 1;
  constexpr std::uint64_t clear = 2;
  std::vector control(100, in_kernel(3));
  control.push_back(in_kernel(lock));
  std::vector samples(50, in_kernel(lock));
  samples.insert(samples.end(), 11, in_kernel(clear));
  CHECK_FALSE(probes::clearing_address_in(samples, control, {}));
  samples.insert(samples.end(), 20, in_kernel(clear));
  CHECK(probes::clearing_address_in(samples, control, {}) == clear);
  CHECK_FALSE(probes::clearing_address_in(samples, {}, {}));
}

TEST_CASE("the symbols rule out what all kernel code shares, even if the control missed it") {
  const std::string name = GENERATE("handle_softirqs", "srso_safe_ret", "clear_page_erms");
  const probes::KernelSymbols symbols{"ffffffff81002000 T " + name + "\n"};
  const std::vector samples(50, in_kernel(0xffffffff81002005));
  CHECK(probes::clearing_address_in(samples, {}, symbols).has_value() == (name == "clear_page_erms"));
  CHECK(probes::copying_address_in(samples, symbols).has_value() == (name == "clear_page_erms"));
}

TEST_CASE("each sample is counted in one place") {
  const ClockSample leaving{.process = 7, .just_returned = true};
  probes::SampleCounter counter{{1, {2, 3}}};
  const auto tallies =
      counter.tally({{in_kernel(1), in_kernel(2), in_kernel(3), in_kernel(4), leaving, in_user(7, 0, 1)}});
  REQUIRE(tallies.size() == 1);
  CHECK(tallies[0].tally.places == std::array<double, 5>{1, 1, 1, 2, 1});
}

TEST_CASE("a process's page of code is compared with its own last one, across reads") {
  probes::SampleCounter counter{{}};
  counter.tally({{in_user(7, 1, 0x5000), in_user(8, 2, 0x9000)}});
  const auto tally = counter.tally({{in_user(7, 3, 0x5ff0), in_user(7, 4, 0x9000)}}).at(0).tally;
  CHECK(tally.compared == 2);
  CHECK(tally.on_same_page == 1);
}

TEST_CASE("a command is followed through its descendants, in whatever order the CPUs report") {
  probes::SampleCounter counter{{}};
  counter.follow(10);
  // 12 is the command's grandchild until time 50, when a stranger's child gets its ID.
  const auto tallies = counter.tally({{in_user(12, 60), in_user(12, 40), in_user(12, 30), in_user(99, 5)},
                                      {{50, 99, 12}, {20, 11, 12}, {10, 10, 11}}});
  double followed = 0;
  for (const auto& process : tallies) followed += process.followed ? process.tally[Place::user] : 0;
  CHECK(followed == 2);
}

TEST_CASE("a cgroup names its service or its container") {
  const std::string id = "4f1c2a9be0d7" + std::string(52, 'a');
  const auto [cgroups, service] = GENERATE_COPY(table<std::string, std::string>({
      {"0::/system.slice/system-postgresql.slice/postgresql@15-main.service\n", "postgresql@15-main.service"},
      {"4:memory:/\n1:name=systemd:/system.slice/nginx.service\n0::/\n", "nginx.service"},
      {"0::/system.slice/docker-" + id + ".scope/system.slice/cron.service", "container 4f1c2a9be0d7"},
      {"3:cpu,cpuacct:/kubepods/burstable/pod0a1b/" + id, "container 4f1c2a9be0d7"},
      {"0::/system.slice/containerd.service/kubepods-pod1.slice:cri-containerd:" + id, "container 4f1c2a9be0d7"},
      {"0::/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-" + id + ".scope", "container 4f1c2a9be0d7"},
      {"0::/lxc.payload.web/system.slice/nginx.service", "lxc.payload.web"},
      {"0::/user.slice/user-1000.slice/session-3.scope", ""},
      {"", ""},
  }));
  CAPTURE(cgroups);
  CHECK(os::service_in_cgroups(cgroups).value_or("") == service);
  for (int seed = 0; seed < 50; ++seed) CHECK(os::service_in_cgroups(Random{seed}.damage(cgroups)) != "");
}

TEST_CASE("outside any service a process goes by its name, and lookups are rationed") {
  const Scratch proc;
  proc.write("1/stat", "1 (odd ) name) S 0 1 1 0 -1 4194560 0 0 0 0 7 8 0 0 20 0 1 0 5");
  proc.write("2/stat", "2 (kworker/0:1) I 2 0 0 0 -1 69238880 0 0 0 0 0 9 0 0 20 0 1 0 5");
  proc.write("3/stat", "3 (cut sho");
  probes::Services services{os::Processes{proc.path()}};
  services.start_batch(at(0), 1);
  CHECK(services.of(1).value().name == "odd ) name");
  CHECK_FALSE(services.of(2));

  proc.write("1/cgroup", "0::/system.slice/new.service");
  services.start_batch(at(1), 9);
  CHECK(services.of(1).value().name == "odd ) name");
  CHECK(services.of(2).value().name == "kernel");
  CHECK_FALSE(services.of(3));
  CHECK_FALSE(services.of(4));
  services.start_batch(at(200), 1);
  CHECK(services.of(1).value().name == "new.service");
}

TEST_CASE("programs whose names give one label are one service") {
  const Scratch proc;
  // The kernel cuts a name at 15 bytes, even inside a letter.
  for (const auto& [id, name] : {std::pair{"1", "w-数据处理甲"}, std::pair{"2", "w-数据处理乙"}}) {
    proc.write(std::string{id} + "/stat",
               "1 (" + std::string{name}.substr(0, 15) + ") S 0 1 1 0 -1 4194560 0 0 0 0 7 8 0 0 20 0 1 0 5");
  }
  probes::Services services{os::Processes{proc.path()}};
  services.start_batch(at(0), 2);
  CHECK(services.of(1).value().name == "w-数据处理\uFFFD");
  CHECK(services.of(2).value().name == services.of(1).value().name);
}
