#include "exporter/history/repeats.hpp"

#include "model/history/side_by_side.hpp"
#include "model/history/summary.hpp"
#include "support/catch.hpp"
#include "support/patched_host.hpp"

TEST_CASE_METHOD(PatchedHost, "hours that a second exporter recorded again count once, and so does a patch in them") {
  cost = 1.15;
  step = 600;
  const double repeat_from = GENERATE(-3 * day, -6 * hour, 5 * day);
  CAPTURE(repeat_from);
  model::History history;
  const auto record = [&](double start, double end, double shift) {
    for (auto interval : intervals()) {
      if (interval.start < on(start) || interval.start >= on(end)) continue;
      const model::PatchLevel level{{{"kernel", interval.start < on(0) ? "1" : "2"}}};
      interval.start += base::Seconds{shift};
      model::extend(history, {{interval.start, level, {}, {interval}}});
    }
  };
  record(from, repeat_from + 12 * hour, 0);
  record(repeat_from, until, 17);

  const auto once = model::with_dates_in_order(exporter::without_repeats(history));
  REQUIRE(once.size() == 2);
  const auto recorded = model::figures_of(once[0]).recorded + model::figures_of(once[1]).recorded;
  CHECK(recorded.count() == Approx(until - from + 17));
  CHECK(model::summary_of(once, usual_windows).last_patch->comparison.verdict == model::Verdict::regression);
}

TEST_CASE("hours that a clock dated too early after a reboot are not taken for a repeat") {
  const auto [kernel, is_put_right] = GENERATE(table<std::string, bool>({{"2", true}, {"2", false}, {"1", true}}));
  CAPTURE(kernel, is_put_right);
  model::History history;
  const auto record = [&](const std::string& release, double start, double length) {
    model::Epoch epoch{on(start), {{{"kernel", release}}}};
    for (int minute = 0; minute * 60 < length; ++minute)
      epoch.intervals.emplace_back(on(start + minute * 60), base::Seconds{60});
    model::extend(history, {epoch});
  };
  constexpr double reboot = 300;
  record("1", 0, 10 * hour);
  record(kernel, 5 * hour + reboot, 6 * hour);
  record(kernel, (is_put_right ? 16 : 11) * hour + reboot, 8 * hour);

  double recorded = 0;
  for (const auto& epoch : model::with_dates_in_order(exporter::without_repeats(history)))
    recorded += model::figures_of(epoch).recorded.count();
  CHECK(recorded == Approx(24 * hour));
}
