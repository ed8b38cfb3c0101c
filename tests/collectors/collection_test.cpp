#include "collectors/collection.hpp"

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

using base::Health;

struct Host : Scratch {
  Host() {
    std::filesystem::copy(SOURCE_FOLDER "/tests/hosts/zen3-guest", path(), std::filesystem::copy_options::recursive);
  }

  model::Readings read() { return collection.read({}); }

  collectors::Collection collection{{path() / "proc", path() / "sys"}, {}};
};

}  // namespace

TEST_CASE("a missing or damaged file fails its own collector and no other") {
  const auto [file, collector] = GENERATE(table<std::string, std::string>({{"proc/stat", "cpu"},
                                                                           {"proc/vmstat", "vmstat"},
                                                                           {"proc/diskstats", "disk"},
                                                                           {"proc/cpuinfo", "cpuinfo"},
                                                                           {"proc/sys/kernel/osrelease", "kernel"}}));
  const auto damage = GENERATE(as<std::string>{}, "remove", "", "\xff\xfe not\nthis");
  CAPTURE(file, damage);
  Host host;
  host.write(file, damage);
  if (damage == "remove") std::filesystem::remove(host.path() / file);

  for (const auto& [name, status] : host.read().collectors) {
    CHECK(status.outcome.health == (name == collector ? Health::failed : Health::up));
    if (name == collector) CHECK_THAT(status.outcome.cause, Contains(std::filesystem::path{file}.filename()));
  }
}

TEST_CASE("one unreadable vulnerability costs only its own line") {
  Host host;
  std::filesystem::create_directory(host.path() / "sys/devices/system/cpu/vulnerabilities/unreadable");
  auto readings = host.read();
  CHECK_THAT(readings.collectors["vulnerabilities"].outcome.cause, Contains("unreadable"));
  CHECK(readings.vulnerabilities->at("unreadable").state == model::State::unknown);
  CHECK(readings.vulnerabilities->at("spectre_v2").state == model::State::mitigated);
}

TEST_CASE("state is read afresh") {
  Host host;
  CHECK(host.read().processor->smt == false);
  host.write("sys/devices/system/cpu/smt/active", "1\n");
  host.write("sys/devices/system/cpu/smt/control", "4\n");
  host.write("sys/devices/system/cpu/vulnerabilities/tsa", "Vulnerable");
  const auto readings = host.read();
  CHECK(readings.processor->smt == true);
  CHECK(readings.processor->smt_control == "4");
  CHECK(readings.vulnerabilities->at("tsa").state == model::State::vulnerable);
}

TEST_CASE("the clock source is one name or unknown, and never costs the kernel's other facts") {
  const std::string folder = "sys/devices/system/clocksource/clocksource0/";
  Host host;
  CHECK_FALSE(host.read().kernel->clock_source);
  CHECK_FALSE(host.read().kernel->available_clock_sources);

  host.write(folder + "available_clocksource", "tsc-early hpet \n");
  CHECK(host.read().kernel->available_clock_sources == std::vector<std::string>{"tsc", "hpet"});
  for (const auto& [text, name] : std::map<std::string, std::string>{
           {"hpet\n", "hpet"}, {"tsc-early\n", "tsc"}, {"\n", "unknown"}, {"two names\n", "unknown"}}) {
    host.write(folder + "current_clocksource", text);
    CHECK(host.read().kernel->clock_source.value_or("unknown") == name);
  }

  std::filesystem::remove(host.path() / folder / "current_clocksource");
  std::filesystem::create_directory(host.path() / folder / "current_clocksource");
  auto readings = host.read();
  CHECK_FALSE(readings.kernel->clock_source);
  CHECK(readings.collectors["kernel"].outcome.health == Health::up);
}

TEST_CASE("flags that run past what is read of cpuinfo are unknown, not missing") {
  Host host;
  host.write("proc/cpuinfo", "processor: 0\nflags: " + std::string(9000, 'x') + " pcid\n");
  CHECK_FALSE(host.read().processor->pcid.has_value());
}

TEST_CASE("a device that sysfs shows on top of others is not counted, whatever its name") {
  Host host;
  host.write("proc/diskstats", "8 0 sda 1 0 0 1 1 0 0 1 0 0 0\n250 0 cache1 1 0 0 1 1 0 0 1 0 0 0\n");
  host.write("sys/block/cache1/slaves/sda", "");
  const auto disks = host.read().disks.value();
  CHECK(disks.size() == 1);
  CHECK(disks.contains("sda"));
}

TEST_CASE("a host without disks has no IOPS, and no failure") {
  Host host;
  host.write("proc/diskstats", "7 0 loop0 1 0 0 1 1 0 0 1 0 0 0\n");
  auto readings = host.read();
  CHECK_FALSE(readings.disks);
  CHECK(readings.collectors["disk"].outcome.health == Health::unavailable);
}
