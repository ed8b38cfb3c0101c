#include "evidence/zabbix/items.hpp"
#include "evidence/zabbix/kernels.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

TEST_CASE("an item's key gives back the parameters that it was made of") {
  const int seed = GENERATE(range(0, 100));
  CAPTURE(seed);
  Random random{seed};
  std::vector<std::string> parameters(1 + random.below(4));
  std::string key = "some.key";
  for (auto& parameter : parameters) {
    key += key.size() == 8 ? "[\"" : ", \"";
    for (auto length = random.below(6); length > 0; --length) {
      const char letter = std::string_view{"a ,[]\""}.at(random.below(6));
      parameter += letter;
      key += letter == '"' ? "\\\"" : std::string{letter};
    }
    key += '"';
  }
  const evidence::ItemKey read{key + "]"};
  CHECK(read.name == "some.key");
  CHECK(read.parameters == parameters);
}

TEST_CASE("a host's new name is no new kernel") {
  const auto level = evidence::level_in_uname("Linux db1 6.1.0-58-amd64 #1 SMP Debian 6.1.1-1 (2026-01-02) x86_64");
  CHECK(level[model::fact::kernel] == "6.1.0-58-amd64");
  CHECK_FALSE(level.differs_from(
      evidence::level_in_uname("Linux db2 6.1.0-58-amd64 #1 SMP Debian 6.1.1-1 (2026-01-02) x86_64")));
  CHECK(evidence::level_in_uname("Windows DB1 10.0.17763 Microsoft Windows Server x64").facts.empty());
}
