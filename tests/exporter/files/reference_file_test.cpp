#include "exporter/files/reference_file.hpp"

#include "base/errors.hpp"
#include "os/file.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/random.hpp"

namespace {

// Written by the first release that had the format. Never regenerate it.
std::string first_format() { return os::read_file(SOURCE_FOLDER "/tests/formats/reference-1.json"); }

std::string with_change(const std::string& from, const std::string& to) {
  auto text = first_format();
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE_METHOD(PretendHost, "a reference reads back as it was written") {
  lines = {{"meltdown", "Vulnerable"}, {"gather_data_sampling", "Mitigation: Microcode (locked)"}};
  const std::vector read{exporter::parse_reference(exporter::to_reference_file(watch()))};
  REQUIRE(model::reference_for(read, cpu, kernel) != nullptr);
  CHECK(read[0].kernel == kernel.release);
  CHECK(read[0].probes.at("tcp_round_trip").quiet == steady(11600).quiet);
  CHECK(read[0].probes.at("syscall").cycle == steady(400).cycle);
}

TEST_CASE_METHOD(PretendHost, "only an unmitigated host writes a reference") {
  CHECK_THROWS_WITH(exporter::to_reference_file(watch()), Contains("uses pti"));
  lines = {{"spectre_v2", GENERATE("Words that we do not know", "Mitigation: IBP disabled", "Vulnerable: LFENCE")}};
  CHECK_THROWS_WITH(exporter::to_reference_file(watch()), Contains("may mitigate"));
  lines.clear();
  CHECK_THROWS_WITH(exporter::to_reference_file(watch()), Contains("vulnerabilities"));
}

TEST_CASE("format 1 opens whole, however an editor saved it") {
  const auto text = GENERATE(first_format(), "\xef\xbb\xbf" + first_format(), "// rack 12\r\n\r\n" + first_format(),
                             with_change("\"kernel\"", "\"note\": [1], \"kernel\""));
  const auto reference = exporter::parse_reference(text);
  CHECK(reference.processor.model == 85);
  CHECK(reference.processor.hypervisor == true);
  CHECK_THAT(reference.kernel, Contains("6.12"));
  CHECK(reference.probes.size() == 4);
}

TEST_CASE("a bad reference names its cause, and is never quoted") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"\n\npassword=hunter", "line 3 is not valid JSON"},
      {"\xff\xfe{", "UTF-16"},
      {R"({"kernel": "6.1", "probes": {}})", "check --format reference"},
      {"[1]", "check --format reference"},
      {std::string(5000, '['), "nested"},
      {"1e999", "too large"},
      {with_change("reference\": 1", "reference\": 2"), "newer version"},
      {with_change("reference\": 1", "reference\": null"), "is missing"},
      {with_change("\"syscall\"", "\"Syscall\""), "\"syscall\" is missing"},
      {with_change("\"quiet_seconds\": ", "\"quiet_seconds\": -"), "\"quiet_seconds\" must be a time"},
      {with_change("85", "\"hunter\""), "\"model\" cannot be a string"},
      {with_change("85", "1e30"), "\"model\" must be a whole number"},
  }));
  CAPTURE(cause);
  CHECK_THROWS_AS(exporter::parse_reference(text), base::ParseError);
  CHECK_THROWS_WITH(exporter::parse_reference(text), Contains(cause) && !Contains("hunter"));
}

TEST_CASE("a damaged reference is refused, or has times that can be divided by") {
  const int seed = GENERATE(range(0, 300));
  CAPTURE(seed);
  try {
    for (const auto& [name, probe] : exporter::parse_reference(Random{seed}.damage(first_format())).probes) {
      CHECK(std::min(probe.quiet, probe.typical).count() > 0);
    }
  } catch (const base::ParseError& error) {
    CHECK_THAT(error.what(), !Contains("\n"));
  }
}
