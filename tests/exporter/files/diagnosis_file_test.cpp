#include "exporter/files/diagnosis_file.hpp"

#include "base/errors.hpp"
#include "os/file.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/random.hpp"

namespace {

// Written by the first release that had the format. Never regenerate it.
std::string first_diagnosis() { return os::read_file(SOURCE_FOLDER "/tests/formats/diagnosis-1.json"); }

exporter::DiagnosisFile parse_diagnosis(std::string_view text) {
  return exporter::diagnosis_in(formats::parse_json(text));
}

}  // namespace

TEST_CASE_METHOD(PretendHost, "a replay works out the overhead that the host had, under other names") {
  profile = profile_of({{"payroll.service", null_call_tally(3000)}, {"kernel", {.places = {0, 0, 0, 0, 500}}}});
  add_thunk_calibration(*profile);
  const auto seen = watch(3);
  const auto text = exporter::to_diagnosis_file(
      {.diagnosis = model::anonymous({seen.collectors, seen.timings, seen.profile, seen.workload.activity})});
  CHECK_THAT(text, !Catch::Matchers::Contains("payroll"));

  const auto again = model::replayed(parse_diagnosis(text).diagnosis, readings_after(0)).workload.overhead;
  const auto& first = seen.workload.overhead.value();
  REQUIRE(again);
  CHECK(again->method == model::Method::profiler);
  for (const auto end : {&model::Estimate::value, &model::Estimate::low, &model::Estimate::high})
    CHECK(again->ratio.*end == Approx(first.ratio.*end).epsilon(1e-9));
  CHECK(again->services.at(0).name.starts_with("service-"));
}

TEST_CASE("a damaged diagnosis is refused, or else is written back as it was read") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  exporter::DiagnosisFile file;
  try {
    file = parse_diagnosis(Random{seed}.damage(first_diagnosis()));
  } catch (const base::ParseError&) {
    return;
  }
  const auto text = exporter::to_diagnosis_file(file);
  CHECK(exporter::to_diagnosis_file(parse_diagnosis(text)) == text);
}

TEST_CASE("a diagnosis with a wrong field is refused by that field's name") {
  auto text = first_diagnosis();
  const std::string rounds = "\"rounds\": ";
  text.insert(text.find(rounds) + rounds.size(), "-");
  CHECK_THROWS_WITH(parse_diagnosis(text), "\"rounds\" must be a number from 0 to 1e15");
}
