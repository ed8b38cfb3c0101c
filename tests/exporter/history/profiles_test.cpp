#include "exporter/history/profiles.hpp"

#include <SQLiteCpp/Database.h>

#include "exporter/history/archive.hpp"
#include "exporter/history/recorder.hpp"
#include "support/catch.hpp"
#include "support/kernel_work.hpp"
#include "support/patched_host.hpp"
#include "support/scratch.hpp"

namespace {

model::Epoch profiled_epoch(const char* kernel, const KernelWork& work, double from, double until) {
  Random random{1};
  model::Epoch epoch{on(from), {{{"kernel", kernel}}}};
  for (int index = 0; from + index * 1800 < until; ++index) {
    auto profile = work.sample(1000, random);
    profile.span = base::Seconds{1800};
    epoch.intervals.push_back(interval_with(profile, from + index * 1800));
  }
  return epoch;
}

std::pair<std::size_t, double> profiles_and_samples_in(const model::Epoch& epoch) {
  std::pair<std::size_t, double> sum;
  for (const auto& interval : epoch.intervals) {
    if (interval.profile) sum = {sum.first + 1, sum.second + (*interval.profile)().busy};
  }
  return sum;
}

}  // namespace

TEST_CASE("older profiles are added together within their epoch, and still show the patch's cause and a drift") {
  KernelWork patched;
  patched.in("sendto", "nft_do_chain") = 3;
  auto drifted = patched;
  drifted.in("syscall_boundary", "__audit_syscall_exit") = 2;
  const auto old = profiled_epoch("1", {}, -2 * day + hour, hour);
  const Scratch folder;
  exporter::Store store{folder.path(), exporter::Store::Access::write};
  store.append({old, profiled_epoch("2", patched, hour, 4 * day), profiled_epoch("2", drifted, 4 * day, 5 * day)});
  store.tidy(nullptr);

  const auto kept = store.read();
  CHECK(profiles_and_samples_in(kept.at(0)) == std::pair<std::size_t, double>{9, profiles_and_samples_in(old).second});
  CHECK(exporter::to_archive(exporter::parse_archive(exporter::to_archive(kept))) == exporter::to_archive(kept));
  const auto summary = exporter::summary_from(store, {}, usual_windows);
  CHECK(summary.last_patch->causes.value().dearer.at(0).area == "firewall");
  REQUIRE(summary.drift->dearer.size() == 1);
  CHECK(summary.drift->dearer[0].area == "audit");

  SQLite::Database{(folder.path() / "history.db").string(), SQLite::OPEN_READWRITE}.exec(
      "UPDATE kernel_profiles SET profile = substr(profile, 2) WHERE interval <= 96");
  CHECK(exporter::summary_from(store, {}, usual_windows).last_patch->causes->why_unknown == model::NoCauses::damaged);
  CHECK(exporter::parse_archive(exporter::to_archive(store.read())).at(0).intervals.size() == old.intervals.size());
}

TEST_CASE("an export with a damaged profile is read or refused, and what is read can be compared") {
  const auto text = exporter::to_archive({profiled_epoch("1", {}, -1800, 0), profiled_epoch("2", {}, 0, 1800)});
  int refused = 0;
  for (int seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    try {
      const auto history = exporter::parse_archive(Random{seed}.damage(text));
      if (!history.empty()) CHECK(model::summary_of(model::with_dates_in_order(history), usual_windows).since);
    } catch (const base::ParseError&) {
      ++refused;
    }
  }
  CHECK(refused > 50);
}
