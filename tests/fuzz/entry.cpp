// What libFuzzer calls. FUZZ_TARGET chooses the target; without it, the table is printed for tests/fuzz/run.

#include "fuzz/entry.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "fuzz/targets.hpp"

namespace {

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
  std::string_view seeds;  // patterns under tests/; a test's source gives its string literals
};

constexpr auto fuzz_targets = std::to_array<FuzzTarget>({
    {"kernel", fuzz::kernel,
     "hosts/*/proc/** hosts/*/sys/** collectors/parsers_test.cpp collectors/servers/server_cpu_test.cpp "
     "model/mitigations/vulnerability_test.cpp probes/*_test.cpp probes/profiler/*_test.cpp os/os_test.cpp"},
    {"replies", fuzz::replies, "collectors/servers/replies_test.cpp fuzz/seeds/replies-*"},
    {"settings", fuzz::settings,
     "collectors/servers/mysql_login_test.cpp collectors/servers/postgres_dsn_test.cpp exporter/cli/flags_test.cpp "
     "evidence/evidence_test.cpp"},
    {"flags", fuzz::flags, "exporter/cli/flags_test.cpp"},
    {"web", fuzz::web, "exporter/web/access_test.cpp fuzz/seeds/web-*"},
    {"csv", fuzz::csv, "integration/evidence/test_csv.py evidence/evidence_test.cpp fuzz/seeds/csv-*"},
    {"stored", fuzz::stored, "formats/*.json exporter/files/reference_file_test.cpp fuzz/seeds/stored-*"},
    {"prometheus", fuzz::prometheus, "fuzz/seeds/prometheus-*"},
    {"zabbix", fuzz::zabbix, "fuzz/seeds/zabbix-*"},
});

const FuzzTarget* chosen_target = nullptr;

}  // namespace

// NOLINTBEGIN(concurrency-mt-unsafe): there is only one thread yet
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* const name = std::getenv("FUZZ_TARGET");
  for (const auto& target : fuzz_targets) {
    if (name == nullptr) {
      std::cout << target.name << ' ' << target.seeds << '\n';
    } else if (target.name == name) {
      chosen_target = &target;
    }
  }
  if (chosen_target == nullptr) std::exit(name == nullptr ? 0 : 2);
  return 0;
}
// NOLINTEND(concurrency-mt-unsafe)

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
