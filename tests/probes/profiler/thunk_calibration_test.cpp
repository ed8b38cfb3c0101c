#include "probes/profiler/thunk_calibration.hpp"

#include "probes/replicas/trials.hpp"
#include "support/catch.hpp"
#include "support/time.hpp"

namespace {

// The turns of timing and of sampling in each of the first two hours.
std::array<std::pair<int, int>, 2> turns_by_hour(bool may_sample_again, int seconds_between_reads) {
  probes::CalibrationPace pace{probes::CalibrationPace::turns_at_start, may_sample_again, at(0)};
  std::array<std::pair<int, int>, 2> hours{};
  for (int second = 0; second < 7200; second += seconds_between_reads) {
    const auto due = pace.take(at(second));
    auto& [timings, samplings] = hours.at(second < 3600 ? 0 : 1);
    timings += due.timing ? 1 : 0;
    samplings += due.sampling ? 1 : 0;
  }
  return hours;
}

}  // namespace

TEST_CASE("the calibration is quick until it has enough turns, and then never stops, however often it is read") {
  const auto hours = turns_by_hour(true, GENERATE(1, 5));
  CHECK(hours[0].second == 50 - 12 + 5);
  CHECK(hours[1] == std::pair{60, 6});
}

TEST_CASE("a host with reserved CPUs is not sampled densely again") {
  for (const auto& [timings, samplings] : turns_by_hour(false, 5)) {
    CHECK(timings > 0);
    CHECK(samplings == 0);
  }
}

#if defined(__x86_64__)
TEST_CASE("newer turns take the place of older ones") {
  probes::ThunkCalibration calibration{{model::ReturnThunk::plain}, std::make_shared<probes::MovableTrees>()};
  const auto share_after = [&](int turns_taken, double marks) {
    for (; turns_taken > 0; --turns_taken)
      calibration.add_datagrams({.places = {0, 0, 0, 0, 100}, .in_thunks = {{marks, 0}}});
    return calibration.datagrams().in_thunks[model::Thunk::returns] / calibration.datagrams().count();
  };
  CHECK(share_after(50, 10) == Approx(0.1));
  CHECK(share_after(1, 20) == Approx(0.102));
  CHECK(share_after(250, 20) == Approx(0.2).margin(0.001));
  CHECK(calibration.datagrams().count() == Approx(5000));
}

TEST_CASE("each timing runs the same replica at another address") {
  using enum model::ReturnThunk;
  const model::ThunksInUse thunks{GENERATE(none, plain, safe_ret), GENERATE(false, true)};
  const auto bytes_of = [](const probes::CallTree& tree) {
    return std::string_view{reinterpret_cast<const char*>(tree.run),
                            tree.retpoline.end - reinterpret_cast<std::uintptr_t>(tree.run)};
  };
  probes::MovableTrees trees;
  std::set<std::uint64_t> addresses;
  for (int turn = 0; turn < 5; ++turn) {
    probes::loss_between(trees, thunks, {});
    addresses.insert(trees.with(thunks).retpoline.first);
    CHECK((bytes_of(trees.with(thunks)) == bytes_of(probes::call_tree_with(thunks))));
  }
  // A sanitizer may put the code only into the gaps that it has just left.
  CHECK(addresses.size() > 1);
}
#endif

TEST_CASE("the replica's loss is the mean of its turns, with their standard error") {
  const auto loss = probes::mean_loss({0.1, 0.1, 0.3, 0.3, 0.2});
  CHECK(loss.value == Approx(0.2));
  CHECK(loss.high == Approx(0.2 + 2 * 0.1 / std::sqrt(5)));
}
