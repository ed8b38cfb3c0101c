#include "collectors/servers/server_cpu.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <list>

#include "os/child.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

// Under init, an nginx master (10) with two workers, on port 80.
struct ProcessTable : Scratch {
  ProcessTable() {
    add(1, "systemd", 0, "10");
    add(10, "nginx", 1, "11 12");
    add(11, "nginx", 10);
    add(12, "nginx", 10);
    write("proc/net/tcp",
          "sl local rem st queue timer retransmits uid timeout\n"
          "0: 00000000:0050 00000000:0000 0A 0:0 0:0 0 0 0 5\n"
          "1: 00000000:0051 00000000:0000 0A 0:0 0:0 0 33 0 6\n"
          "2: 0100007F:0050 0100007F:A000 01 0:0 0:0 0 33 0 7\n");
  }

  // Each has used 1 s of user time and 2 s of system time, and its ended children a tenth of that.
  void add(int id, const char* name, int parent, const char* children = "", int owner = 0, int started = 5) const {
    const auto folder = "proc/" + std::to_string(id);
    write(folder + "/stat",
          fmt::format("{} ({}) S {} 0 0 0 -1 0 0 0 0 0 100 200 10 20 20 0 1 0 {}", id, name, parent, started));
    write(folder + "/status", fmt::format("Name:\t{0}\nUid:\t{1}\t{1}\t{1}\t{1}\n", name, owner));
    write(folder + "/cgroup", "0::/system.slice/nginx.service\n");
    write(fmt::format("{}/task/{}/children", folder, id), children);
  }

  void add_cgroup(const char* members) const {
    write(unit / "cgroup.procs", members);
    write(unit / "cgroup.stat", "nr_descendants 0\n");
    write(unit / "cpu.stat", "usage_usec 9000000\nuser_usec 4000000\nsystem_usec 5000000\n");
  }

  [[nodiscard]] collectors::ServerCpuReader finder(std::optional<std::filesystem::path> named = {}) const {
    return {{path() / "proc", path() / "sys"}, {"nginx", "", std::move(named)}, "nginx"};
  }

  [[nodiscard]] double user_seconds() const { return finder().read(reply).user.count(); }

  std::filesystem::path unit = "sys/fs/cgroup/system.slice/nginx.service";
  collectors::Reply reply{.peer = {.is_local = true, .port = 80}};
};

}  // namespace

TEST_CASE_METHOD(ProcessTable, "a server's time is that of its whole tree, by whichever clue leads there") {
  SECTION("its port") {}
  SECTION("its socket") { reply.peer = {.is_local = true, .listener = 11}; }
  SECTION("its own word") { reply = {.peer = {.is_local = true}, .reported_pid = 12}; }
  SECTION("its port, beside another user's server") { add(20, "nginx", 1, "", 33); }
  const auto reading = finder().read(reply);
  CHECK(reading.user.count() == Approx(3.3));
  CHECK(reading.system.count() == Approx(6.6));
  CHECK(reading.service == "nginx.service");
}

TEST_CASE_METHOD(ProcessTable, "a cgroup stands for the tree only if it holds nothing else") {
  add_cgroup("10\n11\n12\n13\n");  // the last has just ended
  CHECK(user_seconds() == Approx(4));
  add(13, "cron", 1);
  CHECK(user_seconds() == Approx(3.3));
}

TEST_CASE_METHOD(ProcessTable, "another server's processes are never taken for this one's") {
  std::string cause;
  SECTION("it is remote") {
    reply = {.reported_pid = 11};
    cause = "another host";
  }
  SECTION("its word is of another PID namespace") {
    reply = {.peer = {.is_local = true}, .reported_pid = 1};
    cause = "hidden";
  }
  SECTION("another user has the port, as for a tunnel") {
    reply.peer.port = 81;
    cause = "has its port";
  }
  SECTION("there are two") {
    add(20, "nginx", 1);
    cause = "--work.processes nginx=PATH";
  }
  CHECK_THROWS_WITH(user_seconds(), Contains(cause));
}

TEST_CASE_METHOD(ProcessTable, "the user may name a PID file or a cgroup") {
  reply = {};
  auto by_file = finder(path() / "pid");
  CHECK_THROWS_WITH(by_file.read(reply), Contains("No such file"));
  write("pid", "11\n/var/lib/data\n");
  CHECK(by_file.read(reply).user.count() == Approx(1.1));
  write("pid", "nginx");
  CHECK_THROWS_WITH(finder(path() / "pid").read(reply), Contains("process ID"));
  add_cgroup("1");
  CHECK(finder(path() / unit).read(reply).system.count() == Approx(5));
}

TEST_CASE_METHOD(ProcessTable, "an application's children count, whichever thread started them") {
  add(20, "java", 1);
  add(22, "worker", 20);
  write("proc/20/task/21/children", "22");
  write("pid", "20");
  collectors::ServerCpuReader application{{path() / "proc", path() / "sys"}, {"app", "", path() / "pid"}, ""};
  CHECK(application.read({}).user.count() == Approx(2.2));
}

TEST_CASE_METHOD(ProcessTable, "a restarted server's times do not follow on, even under the same process ID") {
  auto cpu_reader = finder();
  const auto first = cpu_reader.read(reply).counted_in;
  CHECK(cpu_reader.read(reply).counted_in == first);
  add(10, "nginx", 1, "", 0, 900);
  CHECK(cpu_reader.read(reply).counted_in != first);
}

TEST_CASE_METHOD(ProcessTable, "a word from another tree starts a new search, and one from another worker does not") {
  auto cpu_reader = finder();
  reply.reported_pid = 11;
  const auto first = cpu_reader.read(reply).counted_in;
  add_cgroup("10\n11\n12\n");  // a search would find it
  reply.reported_pid = 12;
  CHECK(cpu_reader.read(reply).counted_in == first);
  add(20, "nginx", 1);
  reply.reported_pid = 20;
  CHECK(cpu_reader.read(reply).user.count() == Approx(1.1));
}

TEST_CASE_METHOD(Scratch, "files that are kept open follow a real tree as it grows and shrinks, up to a limit") {
  const auto open_files = [] { return os::list_folder("/proc/self/fd", 1000).size(); };
  write("pid", std::to_string(::getpid()));
  collectors::ServerCpuReader ours{{"/proc", path()}, {"app", "", path() / "pid"}, ""};
  ours.read({});
  const auto alone = open_files();

  std::list<os::Child> children;
  while (children.size() < 2 * collectors::ServerCpuReader::most_followed) {
    children.emplace_back("waiting", [](const os::Channel& channel) { std::ignore = channel.receive<int>(); });
  }
  const auto with_channels = open_files();
  ours.read({});
  CHECK(open_files() - with_channels == 2 * (collectors::ServerCpuReader::most_followed - 1));

  children.clear();
  ours.read({});
  CHECK(open_files() == alone);
}
