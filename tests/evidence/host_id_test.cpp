#include "evidence/host_id.hpp"

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

namespace {

using evidence::HostDirectory;
using evidence::Labels;

evidence::Target target(Labels labels, double from = 0, double to = 30) {
  return {std::move(labels), {{on(from * day), on(to * day)}}, base::Seconds{hour}};
}

std::set<std::string> names_in(const HostDirectory& directory) {
  std::set<std::string> names;
  for (const auto& host : directory.hosts()) names.insert(host.name);
  return names;
}

// For each series, its host's name or else a dash.
std::vector<std::string> owners_in(const HostDirectory& directory, const std::vector<Labels>& series) {
  std::vector<std::string> names;
  for (const auto& owner : directory.owners_of(series))
    names.push_back(owner ? directory.hosts().at(*owner).name : "-");
  return names;
}

}  // namespace

TEST_CASE("only a port is taken off an instance") {
  CHECK(evidence::without_port("db1.example:9100") == "db1.example");
  CHECK(evidence::without_port("[fd00::1]:9100") == "[fd00::1]");
  CHECK(evidence::without_port("fd00::1") == "fd00::1");
  CHECK(evidence::without_port("10.0.0.7") == "10.0.0.7");
}

TEST_CASE("targets that tell CPU time at once are different hosts, and are named by what differs") {
  const HostDirectory directory{{target({{"instance", "gw:9101"}}), target({{"instance", "gw:9102"}}),
                                 target({{"instance", "localhost:9100"}, {"job", "node"}, {"host", "a"}}),
                                 target({{"instance", "localhost:9100"}, {"job", "node"}, {"host", "b"}}),
                                 target({{"instance", "db1:9100"}})}};
  CHECK(names_in(directory) ==
        std::set<std::string>{"db1", "gw:9101", "gw:9102", "localhost (host=a)", "localhost (host=b)"});
}

TEST_CASE("a target that takes over from another is the same host, also if the first comes back") {
  const auto* const label = GENERATE("job", "env");
  auto usual = target({{"instance", "db1:9100"}, {label, "usual"}}, 0, 10);
  if (GENERATE(false, true)) usual.seen.push_back({on(11 * day), on(30 * day)});
  const HostDirectory directory{{usual, target({{"instance", "db1:9100"}, {label, "other"}}, 10, 11)}};
  CHECK(owners_in(directory, {{{"instance", "db1:9187"}, {label, "usual"}},
                              {{"instance", "db1:9187"}, {label, "other"}}}) == std::vector<std::string>{"db1", "db1"});
}

TEST_CASE("two targets are one host if they show the same counter") {
  const auto apart = GENERATE(20.0, 5000.0);
  std::vector targets{target({{"instance", "db1:9100"}, {"job", "a"}}),
                      target({{"instance", "db1:9100"}, {"job", "b"}})};
  for (int step = 0; step < 10; ++step) {
    targets[0].idle_seconds[on(step * hour)] = 3000.0 * step;
    targets[1].idle_seconds[on(step * hour)] = 3000.0 * step + apart;
  }
  targets[0].scrape_interval = base::Seconds{30};
  CHECK(HostDirectory{targets}.hosts().size() == (apart < 30 ? 1 : 2));
}

TEST_CASE("a label by which the user chose the host rules out a namesake's series") {
  const std::vector targets{target({{"instance", "localhost:9100"}, {"host", "web1"}})};
  const std::vector<Labels> series{{{"instance", "localhost:9187"}, {"host", "db1"}}};
  CHECK(owners_in(HostDirectory{targets, {"host"}}, series).front() == "-");
}

TEST_CASE("a series belongs to the host of its name and place, and to none where it could be either's") {
  const HostDirectory directory{{target({{"instance", "db1:9100"}, {"cluster", "live"}, {"job", "node"}}),
                                 target({{"instance", "gw:9101"}}), target({{"instance", "gw:9102"}}),
                                 target({{"instance", "web1:9100"}})}};
  using Names = std::vector<std::string>;
  CHECK(owners_in(directory, {{{"instance", "db1:9187"}, {"cluster", "live"}, {"job", "postgres"}},
                              {{"instance", "db1:9187"}, {"cluster", "staging"}},
                              {{"instance", "db2:9187"}}}) == Names{"db1", "-", "-"});
  CHECK(owners_in(directory, {{{"instance", "gw:9101"}}, {{"instance", "gw:9113"}}}) == Names{"gw:9101", "-"});
  CHECK(owners_in(directory, {{{"instance", "web1:9113"}, {"env", "live"}},
                              {{"instance", "web1:9113"}, {"env", "test"}}}) == Names{"-", "-"});
}

TEST_CASE("whatever the targets, each has one host, no two hosts have one name, and no series crosses places") {
  const int seed = GENERATE(range(0, 200));
  CAPTURE(seed);
  Random random{seed};
  const auto drawn = [&] {
    Labels labels{{"instance", std::string{"ab"[random.below(2)]} + ":" + std::to_string(random.below(2))}};
    for (const auto* label : {"cluster", "job"}) {
      if (random.one_in(2)) labels[label] = std::to_string(random.below(2));
    }
    return labels;
  };
  std::set<Labels> distinct;
  for (auto count = 1 + random.below(8); count > 0; --count) distinct.insert(drawn());
  std::vector<evidence::Target> targets;
  for (const auto& labels : distinct) {
    const auto from = 10 * static_cast<double>(random.below(3));
    targets.push_back(target(labels, from, from + 10 * static_cast<double>(1 + random.below(2))));
  }
  const HostDirectory directory{targets};
  CHECK(names_in(directory).size() == directory.hosts().size());

  std::size_t count = 0;
  const std::vector series{drawn(), drawn(), drawn()};
  const auto owners = directory.owners_of(series);
  for (std::size_t host = 0; host < directory.hosts().size(); ++host) {
    const auto& own = directory.hosts()[host].targets;
    count += own.size();
    for (std::size_t one = 0; one < series.size(); ++one) {
      const auto is_elsewhere = [&](std::size_t index) {
        return evidence::are_in_different_places(series[one], targets[index].labels);
      };
      if (owners[one] == host) CHECK_FALSE(std::ranges::all_of(own, is_elsewhere));
    }
  }
  CHECK(count == targets.size());
}
