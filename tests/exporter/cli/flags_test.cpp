#include "exporter/cli/flags.hpp"

#include <sstream>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "exporter/web/gzip.hpp"
#include "formats/duration.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

exporter::Settings parse(std::string_view line) {
  const auto words = base::words(line);
  std::ostringstream out;
  return exporter::parse_flags({words.begin(), words.end()}, out).value();
}

}  // namespace

TEST_CASE("the defaults serve on loopback, with everything on but the probe that writes") {
  const auto settings = parse("");
  CHECK(settings.command == exporter::Command::serve);
  CHECK(to_string(settings.listen_address) == "127.0.0.1:15754");
  CHECK(settings.probe_budget == 0.0002);
  CHECK(settings.collectors_off.empty());
  CHECK(settings.probes_off == std::set<std::string>{"fsync"});
  CHECK(settings.profiler);
}

TEST_CASE("flags go before or after the command, and the last of two switches wins") {
  const auto settings = parse("--path.procfs=/b check --path.procfs /b --format json --web.listen-address=:99");
  CHECK(settings.command == exporter::Command::check);
  CHECK(settings.collection.procfs == "/b");
  CHECK(settings.format == exporter::Format::json);
  CHECK(to_string(settings.listen_address) == ":99");
  CHECK(parse("--collector.cpu --no-collector.cpu --no-collector.disk --collector.disk").collectors_off ==
        std::set<std::string>{"cpu"});
}

TEST_CASE("a probe that is named overrides --no-probes") {
  CHECK(parse("--no-probes").probes_off.contains("syscall"));
  CHECK_FALSE(parse("--probe.syscall --no-probes").probes_off.contains("syscall"));
}

TEST_CASE("--no-probes turns the profiler off too, unless it is named") {
  CHECK_FALSE(parse("--no-probes").profiler);
  CHECK(parse("--profiler --no-probes").profiler);
}

TEST_CASE("naming a folder turns the fsync probe on") {
  CHECK(parse("--probe.fsync.path /data").probes_off.empty());
  CHECK(parse("--no-probe.fsync --probe.fsync.path /data").probes_off.contains("fsync"));
}

TEST_CASE("all that follows -- is the command's") {
  const auto settings = parse("measure --host --format json -- make --help -- --format check");
  CHECK(settings.command == exporter::Command::measure);
  CHECK(settings.whole_host);
  CHECK(settings.format == exporter::Format::json);
  CHECK(base::join(settings.command_line, " ") == "make --help -- --format check");
}

TEST_CASE("a reference is timed for two minutes unless told otherwise") {
  CHECK(parse("check --format reference").duration.count() == 120);
  CHECK(parse("check --format reference --duration 3s").duration.count() == 3);
}

TEST_CASE("a bad flag is named, and no password is repeated") {
  const auto [line, cause] = GENERATE(table<std::string, std::string>({
      {"--postgres.dns=postgres://me:hunter@db", "unknown flag --postgres.dns"},
      {"--postgres.dsn host=db password=hunter", "needs quotes"},
      {"--postgres.dsn password=two hunter", "needs quotes"},
      {"postgres://me:hunter@db", "unexpected argument"},
      {"--log.level --postgres.dsn=password=hunter", "--log.level: expected one of debug, info, warn, error"},
      {"--no-probes=hunter", "no-probes"},
      {"--collector.cpu=hunter", "collector.cpu"},
      {"--path.procfs=/a check --path.procfs=/hunter", "--path.procfs takes one value"},
      {"check --format json --format text", "--format takes one value"},
      {"report /dev/null", "write --csv FILE"},
      {"rollout --csv /dev/null /dev/null", "write --csv FILE for each one"},
      {"report hunter", "a value needs its flag"},
      {"chekc", "unknown command chekc"},
      {"--format json", "goes after the check command"},
      {"check --format yaml", "--format: expected one of text, json, prometheus"},
      {"check --duration 3", "--duration: expected a duration"},
      {"check --duration 2d", "at most 1d"},
      {"measure", "needs a command after --"},
      {"measure psql password=hunter", "needs a command after --"},
      {"measure --format prometheus -- true", "expected one of text, json"},
      {"check -- psql password=hunter", "only measure"},
      {"--host measure -- true", "goes after the measure command"},
      {"--csv x.csv", "goes after the report command"},
      {"report --csv x --prometheus.url http://me:hunter@db", "excludes"},
      {"report --prometheus.url x --prometheus.selector hunter", "expected label matchers"},
      {"report --prometheus.password hunter", "unknown flag --prometheus.password"},
      {"report --csv x --csv.column load=x", "expected one of time, kernel, system"},
      {"report --patched-at 01/02/2026", "--patched-at: expected a time"},
      {"report --compare.before 0s", "at least 1s"},
      {"report --compare.min-change 6", "0.06 for 6%"},
      {"history", "history needs export"},
      {"history import", "FILE is required"},
      {"--probe.fsync", "needs --probe.fsync.path"},
      {"--reference.file /no/such/file", "--reference.file: cannot read /no/such/file"},
      {"--probe.budget 0", "--no-probes"},
      {"--probe.budget nan", "--probe.budget"},
      {"--probe.budget", "--probe.budget"},
      {"--postgres.max-databases -1", "--postgres.max-databases"},
      {"--web.listen-address 15754", "HOST:PORT"},
      {"--web.listen-address :443s", "HOST:PORT"},
      {"--web.listen-address :65536", "HOST:PORT"},
      {"--web.listen-address ::1:80", "[IPv6]:PORT"},
      {"--web.config.file=", "--web.config.file"},
      {"--web.telemetry-path metrics", "starts with /"},
  }));
  CAPTURE(line);
  CHECK_THROWS_AS(parse(line), base::ParseError);
  CHECK_THROWS_WITH(parse(line), Contains(cause) && !Contains("hunter"));
}

TEST_CASE("a duration is the sum of its parts") {
  Random random{GENERATE(range(0, 50))};
  const auto days = random.below(400);
  const auto minutes = random.below(200);
  const auto milliseconds = random.below(5000);
  const auto text = std::to_string(days) + "d" + std::to_string(minutes) + "m" + std::to_string(milliseconds) + "ms";
  CAPTURE(text);
  CHECK(formats::parse_duration(text).count() * 1000 ==
        Approx(days * 86400000 + minutes * 60000 + milliseconds).epsilon(1e-12));
}

TEST_CASE("durations that Prometheus refuses are refused") {
  const auto text = GENERATE(as<std::string>{}, "", "s", "1.5s", "-1s", "1s1m", "1s1s", "1S", "1 s", "99999999999s");
  CAPTURE(text);
  CHECK_THROWS_AS(formats::parse_duration(text), base::ParseError);
}

TEST_CASE("gzip is sent only to clients that want it") {
  CHECK(exporter::accepts_gzip("gzip"));
  CHECK(exporter::accepts_gzip("br, GZip;q=0.5"));
  CHECK_FALSE(exporter::accepts_gzip("gzip; q=0, identity"));
  CHECK_FALSE(exporter::accepts_gzip("zstd"));
}

TEST_CASE("several servers of a kind have their names, or their numbers") {
  std::map<std::string, std::string> addresses;
  const auto settings = parse(
      "--postgres.dsn postgres://me@db --postgres.dsn port=5433 --nginx.url edge@http://me:secret@web/status "
      "--nginx.url me:secret@web/other --work.processes nginx:edge=/run/edge.pid --compare.load nginx:edge/requests");
  for (const auto& target : settings.collection.targets)
    addresses[target.source] = target.address + target.processes.value_or("").string();
  CHECK(addresses == std::map<std::string, std::string>{{"postgres", "postgres://me@db"},
                                                        {"postgres:2", "port=5433"},
                                                        {"nginx:edge", "http://me:secret@web/status/run/edge.pid"},
                                                        {"nginx", "me:secret@web/other"}});
  CHECK(settings.compare.load->unit == model::Unit::requests);
}

TEST_CASE("a flag about a source must name one") {
  CHECK_THROWS_WITH(parse("--nginx.url a@x --nginx.url a@y"), Contains("same name"));
  CHECK_THROWS_WITH(parse("--nginx.url a@x --work.processes nginx=/p"), Contains("there is nginx:a, postgres"));
  CHECK_THROWS_WITH(parse("--compare.load mysql"), Contains("--compare.load: there is no such source"));
  CHECK_THROWS_WITH(parse("--compare.load postgres/rows"), Contains("expected one of transactions"));
  std::string many;
  for (int count = 0; count < 17; ++count) many += " --nginx.url x";
  CHECK_THROWS_WITH(parse(many), Contains("at most 16"));
}
