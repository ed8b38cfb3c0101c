#include <fmt/format.h>

#include "base/errors.hpp"
#include "evidence/csv/csv.hpp"
#include "evidence/csv/numbers.hpp"
#include "evidence/csv/vocabulary.hpp"
#include "evidence/gather.hpp"
#include "evidence/prometheus/selector.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"
#include "support/scratch.hpp"

using evidence::DecimalMark;
using evidence::Quantity;
using formats::DateOrder;

TEST_CASE("each spelling of a time gives the same moment") {
  const std::string text = GENERATE(
      "2026-01-13T13:30:00Z", "2026-01-13t13:30:00.000z", "2026-01-13 13:30:00", "2026-01-13 13:30",
      "2026-01-13T14:30:00+01:00", "2026-01-13 08:00:00 -0530", "2026-01-13 13:30:00+00", "2026-01-13 13:30:00 UTC",
      "2026/01/13 13:30", "13.01.2026 13:30:00", "13.1.26, 13:30", "1/13/2026 1:30:00 PM", "1/13/26 13:30",
      "13 Jan 2026 13:30", "13-Jan-26 13:30", "January 13, 2026, 1:30 pm", "Tue, 13 Jan 2026 13:30:00 GMT",
      "2026-01-13 14:30:00 CET", "Tue Jan 13 08:30:00 EST 2026", "Tue Jan 13 13:30:00 2026",
      "13/Jan/2026:13:30:00 +0000", "Jan 13, 2026 @ 13:30:00.000",
      "Tue Jan 13 2026 14:30:00 GMT+0100 (Central European Standard Time)", "2026-01-13 13:30:00 +0000 UTC",
      "20260113T133000Z", "20260113133000", "1768311000", "1768311000.0", "1768311000000", "1768311000000000000");
  CAPTURE(text);
  CHECK(formats::parse_date(text, DateOrder::month_first) == on(4 * day + 13.5 * hour));
}

TEST_CASE("what is not one moment is no time") {
  const std::string text = GENERATE("", "13:30", "2026-02-30 10:00", "2026-01-13 25:00", "2026-01-13 13:30 CST",
                                    "2026-01-13 13:30 PM", "1.76831E+12", "-5", "nan", "2026-01-13T", "13/13/2026");
  CAPTURE(text);
  CHECK_FALSE(formats::parse_date(text, DateOrder::month_first));
}

TEST_CASE("a time that we print reads back, and damaged ones read as nothing or a plausible time") {
  Random random{1};
  for (int round = 0; round < 500; ++round) {
    const auto date = on(std::floor(random.between(-1e9, 1e9)));
    REQUIRE(formats::parse_date(formats::to_rfc3339(date), DateOrder::day_first) == date);
    const auto damaged =
        formats::parse_date(random.damage(formats::to_rfc3339(date)), DateOrder::day_first).value_or(date);
    REQUIRE((damaged >= base::Date{} && damaged < on(175 * 365 * day)));
  }
}

TEST_CASE("numbers are read as they are formatted, or not at all") {
  const auto [text, quantity, mark, value] = GENERATE(table<std::string, Quantity, DecimalMark, double>({
      {"1,234.5", Quantity::rate, DecimalMark::point, 1234.5},
      {"1.234,5", Quantity::rate, DecimalMark::comma, 1234.5},
      {"1\u202f234,5", Quantity::rate, DecimalMark::comma, 1234.5},
      {"1'234.5", Quantity::rate, DecimalMark::point, 1234.5},
      {"1,2345E+03", Quantity::rate, DecimalMark::comma, 1234.5},
      {"1.23 K ops/s", Quantity::rate, DecimalMark::point, 1230},
      {"940 rd/s", Quantity::rate, DecimalMark::point, 940},
      {"5 keys/s", Quantity::rate, DecimalMark::point, 5},
      {"2 KiB/s", Quantity::rate, DecimalMark::point, 2048},
      {"1.2 Mpps", Quantity::rate, DecimalMark::point, 1.2e6},
      {"120 rpm", Quantity::rate, DecimalMark::point, 2},
      {"1.2K c/m", Quantity::rate, DecimalMark::point, 20},
      {"7200 orders per hour", Quantity::rate, DecimalMark::point, 2},
      {"12,5 %", Quantity::cpu_time, DecimalMark::comma, 12.5},
      {"850 \u00b5s", Quantity::duration, DecimalMark::point, 0.85},
      {"12,5", Quantity::rate, DecimalMark::point, -1},
      {"1,234", Quantity::cpu_time, DecimalMark::point, -1},
      {"12%", Quantity::rate, DecimalMark::point, -1},
      {"5 ms", Quantity::rate, DecimalMark::point, -1},
      {"inf", Quantity::rate, DecimalMark::point, -1},
  }));
  CAPTURE(text);
  CHECK(evidence::parse_cell(text, quantity, mark).value_or(evidence::CellValue{-1}).number == Approx(value));
}

TEST_CASE("a name is known with the words that tools put around it, and not where they change its meaning") {
  const auto [name, part] = GENERATE(table<std::string, std::string>({
      {"System CPU", "system"},
      {"system.cpu.util[,system,avg1]", "system"},
      {"system.cpu.util", "cpu"},
      {"node_cpu_seconds_total{cpu=\"0\",mode=\"softirq\"}", "softirq"},
      {"Linux: CPU guest nice time", "guest_nice"},
      {"CPUUtilization", "cpu"},
      {"Percentage CPU", "cpu"},
      {"MySQL: Queries per second", "tps"},
      {"TPS (primary)", "tps"},
      {"Connections sum: Idle", ""},
      {"CPU (cores)", ""},
      {"Disk latency (s)", ""},
      {"%commit", ""},
      {"interrupts", ""},
      {"users", ""},
      {"load", ""},
      {"tps_min", ""},
  }));
  CAPTURE(name);
  const auto meaning = evidence::meaning_of(name, {});
  CHECK((meaning ? base::name_of(meaning->part) : "") == part);
}

TEST_CASE("a damaged CSV file gives an error that names it, or evidence that can be compared") {
  std::string whole = "Title\ntime,kernel,system,\"tps\"\n";
  for (int row = 0; row < 12; ++row)
    whole += fmt::format("{},6.{},2.5,\"1,000\"\n", formats::to_rfc3339(on(row * hour)), row / 6);
  const Scratch folder;
  Random random{1};
  for (int round = 0; round < 150; ++round) {
    const auto text = round == 0 ? whole : random.damage(whole);
    CAPTURE(text);
    folder.write("data.csv", text);
    try {
      evidence::Observer quiet;
      const evidence::Question question{.patched_at = on(6 * hour), .settings = usual_windows, .observer = &quiet};
      const auto evidence =
          evidence::gather_host(*evidence::csv_source({{folder.path() / "data.csv"}}, question), question);
      CHECK(model::compare(evidence.intervals, evidence.windows, evidence.latest, usual_windows).verdict !=
            model::Verdict::unchanged);
    } catch (const std::runtime_error& error) {
      CHECK(round > 0);
      CHECK_THAT(error.what(), Contains("data.csv: "));
    }
  }
}

TEST_CASE("a selector is matchers and nothing else, and a server's label stays text") {
  CHECK(evidence::parse_selector(R"({ instance = "db1:9100", job=~'a\'b' })") == R"(instance="db1:9100",job=~'a\'b',)");
  CHECK(evidence::parse_selector("instance=db1:9100,job!=x") == R"(instance="db1:9100",job!="x",)");
  const std::string text = GENERATE("db1", "a=\"b\"} or up{", "a=\"b", "a==\"b\"", "up{a=\"b\"}", "a=", "a=b}[1d]");
  CAPTURE(text);
  CHECK_THROWS_AS(evidence::parse_selector(text), base::ParseError);
  CHECK(evidence::label_is("instance", "a\"}\\\n") == R"(instance="a\"}\\\n",)");
  CHECK(evidence::label_is_any_of("instance", {"db1.example", "db2"}, "(:1)?") ==
        R"(instance=~"(db1\\.example|db2)(:1)?",)");
  CHECK(evidence::parse_selector(R"(k8s.cluster.name=prod,"a b"="c")") == R"("k8s.cluster.name"="prod","a b"="c",)");
}
