#include "exporter/history/store.hpp"

#include "base/errors.hpp"
#include "exporter/history/archive.hpp"
#include "exporter/history/recorder.hpp"
#include "model/history/recording.hpp"
#include "os/file.hpp"
#include "probes/all.hpp"
#include "support/catch.hpp"
#include "support/host.hpp"
#include "support/patched_host.hpp"
#include "support/scratch.hpp"

namespace {

using exporter::Store;

// Every series has a value that takes all of its eight bytes. PostgreSQL is the source with the most of them.
model::Intervals full_intervals(double from, double until, double step, int servers = 1) {
  static const auto all_probes = probes::all();
  model::Intervals intervals;
  for (int index = 0; from + index * step < until; ++index) {
    auto& interval = intervals.emplace_back(on(from + index * step + 0.25), base::Seconds{step});
    const double value = index % 2 == 0 ? 0.1 : 0.3;
    for (const auto series : model::stored_series()) interval.set(series, value);
    for (const auto& probe : all_probes) interval.set(probe.name, value);
    for (int server = 0; server < servers; ++server) {
      auto& means = interval.sources["postgres:cluster" + std::to_string(server)];
      using enum model::SourceSeries;
      for (const auto series : {transactions, system, cpu, rows_read, rows_written}) means.set(series, value);
      means.set(postgres_version, 150004);
    }
  }
  return intervals;
}

}  // namespace

TEST_CASE("400 days of 16 servers fit in 26 MB, with the newest week whole and the rest blended") {
  const Scratch folder;
  Store store{folder.path(), Store::Access::write};
  store.append({{on(0), {}, {}, full_intervals(0, 370 * day, 1800, 6)}});
  store.append({{on(0), {}, {}, full_intervals(370 * day, 400 * day, 1800, 16)}});
  for (int part = 0; part < 16; ++part) {
    const double from = 400 * day + part * day / 2;
    store.append({{on(0), {}, {}, full_intervals(from, from + day / 2, 60, 16)}});
    store.tidy(nullptr);
  }
  CHECK(std::filesystem::file_size(folder.path() / "history.db") < 26'000'000);

  const auto kept = store.read().at(0).intervals;
  CHECK(model::blend_of(kept).length.count() == Approx(400 * day).margin(1800));
  CHECK(kept.at(kept.size() - Store::newest_kept_whole).length.count() == 60);
  const auto& blended = kept.at(kept.size() - Store::newest_kept_whole - 40);
  CHECK(blended.length.count() == 1800);
  CHECK(*blended[model::Series::iops] == Approx(0.2));
  CHECK(*blended.sources.at("postgres:cluster15")[model::SourceSeries::transactions] == Approx(0.2));
  CHECK(kept.front().sources.empty());
  CHECK(kept.at(kept.size() - Store::newest_kept_whole - std::size_t{16} * 48).sources.size() ==
        16);  // all of a comparison's windows
}

TEST_CASE("a final verdict stays as it is, however old it gets beside 16 sources") {
  const auto with_sources = [](model::Interval& interval, bool /*is_after*/) {
    interval.sources = full_intervals(0, 1, 1, 15).front().sources;
    interval.sources["postgres"].set(model::SourceSeries::transactions, interval[model::Series::tps]);
  };
  // The patch is off the half hours that older intervals are blended into.
  constexpr double offset = 600;
  const auto epoch_of = [&](const char* kernel, double from, double until, double step) {
    const PatchedHost host{
        .cost = 1.15, .traffic = 0.8, .from = from, .until = until, .step = step, .alter = with_sources};
    model::Epoch epoch{on(from + offset), {{{"kernel", kernel}}}, {}, host.intervals()};
    for (auto& interval : epoch.intervals) interval.start += base::Seconds{offset};
    return epoch;
  };
  const Scratch folder;
  Store store{folder.path(), Store::Access::write};
  store.append({epoch_of("1", -8 * day, 0, 900), epoch_of("2", 0, 16 * day, 900)});
  const auto last_patch = [&] { return exporter::summary_from(store, {}, usual_windows).last_patch; };
  const auto at_first = last_patch();
  REQUIRE(at_first->comparison.verdict == model::Verdict::regression);

  store.append({epoch_of("2", 16 * day, 420 * day, 1800), epoch_of("2", 420 * day, 427 * day, 60)});
  store.tidy(at_first.get());
  CHECK(last_patch()->comparison.verdict == model::Verdict::regression);
  const auto change_in = [](const auto& report) {
    return report->comparison.signal(model::Series::cpu).change.value();
  };
  CHECK(change_in(last_patch()).low == Approx(change_in(at_first).low).epsilon(1e-9));

  const auto later = store.read_within({on(100 * day), on(101 * day)})->back().intervals.front();
  CHECK(later.sources.size() == 1);
  CHECK(later.sources.contains("postgres"));
}

TEST_CASE("every probe in the table is recorded, stored, exported and compared") {
  for (const auto& probe : probes::all()) {
    CAPTURE(probe.name);
    const auto epoch_of = [&](const char* kernel, double from, double nanoseconds) {
      model::Epoch epoch{on(from), {{{"kernel", kernel}}}};
      const model::Snapshot after{.taken_at = at(hour), .timings = timings({{probe.name, steady(nanoseconds)}})};
      for (int hours = 0; hours < 72; ++hours) {
        epoch.intervals.push_back(model::interval_between({}, after, on(from + hours * hour)));
      }
      return epoch;
    };
    const Scratch folder;
    Store store{folder.path(), Store::Access::write};
    store.append({epoch_of("1", -3 * day, 100), epoch_of("2", 0, 150)});
    const auto found = model::summary_of(exporter::parse_archive(exporter::to_archive(store.read())), usual_windows);
    const auto& signal = found.last_patch->comparison.signals.back();
    CHECK(signal.name() == probe.name);
    CHECK(signal.raw_change() == Approx(0.5));
  }
}

TEST_CASE("a clock that leaps ahead ages nothing out") {
  const Scratch folder;
  Store store{folder.path(), Store::Access::write};
  store.append(
      {{on(0), {}, {}, full_intervals(0, day, hour)}, {on(0), {}, {}, full_intervals(9000 * day, 9001 * day, hour)}});
  store.tidy(nullptr);
  CHECK(store.read().at(0).intervals.size() == 48);
}

TEST_CASE("a stored epoch goes on at the same level, and learns what it could not read") {
  const Scratch folder;
  const auto restart_with = [&](double date, const std::map<std::string, std::string>& facts) {
    Store{folder.path(), Store::Access::write}.append({{on(date), {facts}}});
    return Store{folder.path(), Store::Access::read}.read();
  };
  restart_with(0, {{"kernel", "1"}});
  restart_with(1, {{"microcode", "a"}});
  const auto history = restart_with(2, {{"kernel", "1"}, {"microcode", "b"}});
  REQUIRE(history.size() == 2);
  CHECK(history[0].start == on(0));
  CHECK(history[1].start == on(2));
  CHECK(model::changes_at(history, 1) == std::vector<std::string>{"microcode a to b"});
}

TEST_CASE("a damaged export is refused, or read as a history that exports again") {
  const auto whole = exporter::to_archive(
      {{on(0), {{{"kernel", "1"}}}, {}, full_intervals(0, 120, 60)}, {on(120), {{{"kernel", "2"}}}}});
  CHECK(exporter::to_archive(exporter::parse_archive(whole)) == whole);
  Random random{1};
  for (int round = 0; round < 300; ++round) {
    const auto text = random.damage(whole);
    CAPTURE(text);
    std::string again;
    try {
      again = exporter::to_archive(exporter::parse_archive(text));
    } catch (const base::ParseError&) {
      continue;
    }
    CHECK(exporter::to_archive(exporter::parse_archive(again)) == again);
  }
}
