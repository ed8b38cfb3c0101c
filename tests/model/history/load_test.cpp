#include "model/history/load.hpp"

#include "exporter/json/report.hpp"
#include "render/html/html.hpp"
#include "render/report/report.hpp"
#include "render/terminal/terminal.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"

namespace {

using model::SourceSeries;

struct TwoSides {
  TwoSides() {
    for (auto& side : sides) side.set(model::Series::cpu, 50);
  }

  void add(const std::string& source, const std::map<SourceSeries, double>& means, std::size_t count = 2) {
    for (std::size_t side = 0; side < count; ++side) {
      for (const auto& [series, mean] : means) sides[side].sources[source].set(series, mean);
    }
  }

  [[nodiscard]] std::string chosen(const std::optional<model::LoadChoice>& choice = {}) const {
    const auto load = model::choose_load(sides, choice);
    if (!load) return "none";
    return base::join(
        std::array{std::string_view{load->source}, base::name_of(load->unit), base::name_of(load->reason)}, " ");
  }

  model::Intervals sides{{on(0), base::Seconds{day}}, {on(day), base::Seconds{day}}};
};

// Its history has one HAProxy, and from the patch on a neighbour may take some of the CPUs.
struct ProxyHost : PatchedHost {
  [[nodiscard]] model::Report report() const {
    using enum model::Series;
    auto all = intervals();
    for (auto& interval : all) {
      const double others = interval.start >= on(0) ? neighbour : 0;
      auto& own = interval.sources["haproxy"];
      own.set(SourceSeries::requests, interval[tps]);
      if (is_local) own.set(SourceSeries::system, interval[system]);
      if (is_local) own.set(SourceSeries::cpu, interval[cpu]);
      interval.set(tps, std::nullopt);
      interval.set(system, *interval[system] + others / 3);
      interval.set(cpu, *interval[cpu] + others);
    }
    return {{model::windows_around(on(0), patches, usual_windows), {}, all, on(until)}, usual_windows};
  }

  double neighbour = 0;
  bool is_local = true;
};

}  // namespace

TEST_CASE_METHOD(TwoSides, "the default load is the one that says most about the host") {
  using enum SourceSeries;
  CHECK(chosen() == "none");
  add("postgres:idle", {{transactions, 0.1}, {rows_read, 1}, {cpu, 30}});
  add("nginx", {{requests, 100}, {connections, 10}});
  CHECK(chosen() == "nginx requests only_one");
  add("pgbouncer", {{transactions, 900}, {queries, 5000}});
  CHECK(chosen() == "pgbouncer transactions most_work");
  add("postgres", {{transactions, 800}, {rows_read, 1}});
  CHECK(chosen() == "postgres transactions database");
  add("haproxy", {{requests, 6}, {connections, 300}, {cpu, 10}});
  CHECK(chosen() == "haproxy connections most_cpu");
  add("app:gone", {{operations, 50}}, 1);
  CHECK(chosen() == "haproxy connections most_cpu");
  add("app", {{operations, 20}});
  CHECK(chosen() == "app operations application");

  CHECK(chosen({{"pgbouncer", model::Unit::queries}}) == "pgbouncer queries named");
  CHECK(chosen({{"nginx", model::Unit::queries}}) == "none");
}

TEST_CASE_METHOD(TwoSides, "a counter that did not survive the reboot is not the load") {
  add("mysql", {{SourceSeries::queries, 2000}});
  add("mysql", {{SourceSeries::transactions, 100}}, 1);
  CHECK(chosen() == "mysql queries only_one");
}

TEST_CASE_METHOD(TwoSides, "a small server's CPU time speaks for the host only if the user says so") {
  add("nginx", {{SourceSeries::requests, 100}, {SourceSeries::cpu, 2}});
  CHECK_FALSE(model::choose_load(sides, {})->has_server_cpu);
  CHECK(model::choose_load(sides, {{"nginx"}})->has_server_cpu);
}

TEST_CASE_METHOD(ProxyHost, "a neighbour that starts with the patch is not blamed on it") {
  neighbour = 15;
  const auto found = report().comparison;
  CHECK(found.verdict == model::Verdict::unchanged);
  CHECK(found.is_by_server_cpu);
  CHECK(found.has<model::cause::OtherWork>());
  CHECK(found.signal(model::Series::cpu).raw_change() > 0.4);
  CHECK_THAT(exporter::report_json(report()), Contains(R"("cpu_of": "server")") && Contains("Other programs"));

  is_local = false;  // which shows what the host's time alone would say
  CHECK(report().comparison.verdict == model::Verdict::regression);
}

TEST_CASE_METHOD(ProxyHost, "a proxy's regression is found beside a neighbour, and told in its own unit") {
  neighbour = GENERATE(0, 15);
  cost = 1.15;
  traffic = 0.8;
  const auto found = report().comparison;
  CHECK(found.verdict == model::Verdict::regression);
  CHECK(found.signal(model::Series::system).change->value == Approx(0.15).margin(0.01));
  CHECK_THAT(base::join(base::words(render::to_terminal(render::report_document(report()), false)), " "),
             Contains("The load is the requests of haproxy.") && Contains("Requests/s") && !Contains("TPS"));
  CHECK_THAT(render::to_page(render::report_document(report()), "1.0"),
             Contains("Load, in requests a second") && !Contains("TPS"));
}

TEST_CASE_METHOD(ProxyHost, "on a saturated host, the throughput that a neighbour takes is no regression") {
  neighbour = 30;
  alter = [this](model::Interval& interval, bool is_after) {
    const double left = is_after ? 1 - neighbour / 100 : 1;
    interval.set(model::Series::cpu, 99 * left);
    interval.set(model::Series::system, 30 * left);
    interval.set(model::Series::tps, 1000 * left / (is_after ? cost : 1));
  };
  CHECK(report().comparison.verdict == model::Verdict::inconclusive);
  cost = 1.2;
  CHECK(report().comparison.verdict == model::Verdict::regression);
}
