#include <fmt/format.h>

#include "os/processes.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/scratch.hpp"

namespace {

std::string service_of_cgroup(const std::string& path) {
  return os::Processes{"/none"}.service_in("0::" + path + "\n").value_or("");
}

}  // namespace

TEST_CASE("each container and guest has a name of its own, and each run of a unit has not") {
  const auto [path, service] = GENERATE(table<std::string, std::string>({
      {"/lxc/101/ns/system.slice/postgresql.service", "lxc/101"},
      {"/lxc/102/ns/system.slice/postgresql.service", "lxc/102"},
      {"/lxc.payload/web/system.slice/nginx.service", "lxc.payload.web"},
      {"/qemu.slice/200.scope", "qemu/200"},
      {"/system.slice/run-r3f8e2a61c09b47d5a1e6b2c4d8f07a93.service", "run-*.service"},
      {"/system.slice/run-u217.service", "run-*.service"},
      {"/system.slice/run-p4242-i4243.service", "run-*.service"},
      {"/system.slice/systemd-coredump@3-4242-0.service", "systemd-coredump@.service"},
      {"/system.slice/run-reports.service", "run-reports.service"},
      {"/system.slice/ceph-osd@12.service", "ceph-osd@12.service"},
      {"/system.slice/postgresql@15-main.service", "postgresql@15-main.service"},
  }));
  CHECK(service_of_cgroup(path) == service);
}

TEST_CASE("no client's address is in the name of a service") {
  Random random{GENERATE(range(0, 50))};
  const bool is_ipv6 = random.one_in(2);
  const auto address = [&] {
    return is_ipv6 ? fmt::format("2001:db8::{:x}", random.below(65536)) : fmt::format("192.0.2.{}", random.below(256));
  };
  const auto count = random.one_in(4) ? "" : fmt::format("{}-", random.below(100000));
  const auto unit = fmt::format("sshd@{}{}:22-{}:{}.service", count, address(), address(), random.below(65536));
  CAPTURE(unit);
  CHECK(service_of_cgroup("/system.slice/system-sshd.slice/" + unit) == "sshd@.service");
}

TEST_CASE("a process that cannot be read does not pass for one that has ended") {
  const Scratch proc;
  proc.write("7/cgroup/in-its-place", "");
  proc.write("7/stat", "garbled");
  const os::Processes processes{proc.path()};
  CHECK_FALSE(processes.stat(8));
  CHECK(processes.threads(8).empty());
  CHECK_THROWS(processes.stat(7));
  CHECK_THROWS(processes.cgroup(7));
  CHECK_THROWS_WITH(processes.owners_of_port(80), Contains("net/tcp"));
}
