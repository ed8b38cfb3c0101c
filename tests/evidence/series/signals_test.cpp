#include "evidence/series/signals.hpp"

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/time.hpp"

namespace {

using evidence::Part;

constexpr int hours_read = 7 * 24;

evidence::BinGrid hourly_grid() { return {{{on(0), on(hours_read * hour)}}, base::Seconds{hour}}; }

evidence::Series hourly(const std::string& name, Part part, const std::function<double(int)>& value_at) {
  evidence::Series series{.name = name, .meaning = {.part = part}};
  for (int index = 0; index < hours_read; ++index)
    series.samples.add(on(index * hour), on(index * hour), value_at(index));
  return series;
}

evidence::Series steady_series(const std::string& name, Part part, double value) {
  return hourly(name, part, [=](int /*index*/) { return value; });
}

}  // namespace

TEST_CASE("a counter and its rate give the same load, across resets and idle hours") {
  const int seed = GENERATE(range(0, 50));
  CAPTURE(seed);
  Random random{seed};
  const double idle_share = random.between(0, 0.7);
  const auto reset_at = static_cast<int>(1 + random.below(hours_read - 1));
  std::vector<double> rates;
  std::vector<double> totals;
  for (int index = 0; index < hours_read; ++index) {
    rates.push_back(random.between(0, 1) < idle_share ? 0 : random.between(10, 1000));
    totals.push_back(index == reset_at ? 0 : (index == 0 ? 1e9 : totals.back()) + rates.back() * hour);
  }
  for (const auto* values : {&rates, &totals}) {
    const auto load =
        hourly("work", Part::requests, [&](int index) { return values->at(static_cast<std::size_t>(index)); });
    const auto intervals = evidence::signals_of({steady_series("cpu", Part::cpu, 30), load}, hourly_grid()).intervals;
    REQUIRE(intervals.size() == rates.size());
    for (std::size_t index = 1; index < rates.size(); ++index) {
      if (std::cmp_not_equal(index, reset_at))
        REQUIRE(intervals[index][model::Series::tps].value() == Approx(rates[index]));
    }
  }
}

TEST_CASE("a counter that is reset several times a day is still a counter") {
  const auto load = hourly("work", Part::requests, [](int index) { return 100 * hour * (1 + index % 6); });
  const auto signals = evidence::signals_of({steady_series("cpu", Part::cpu, 30), load}, hourly_grid());
  CHECK(signals.intervals.at(9)[model::Series::tps] == 100);
}

TEST_CASE("idle time settles whether user time holds the guests', in any unit") {
  const int seed = GENERATE(range(0, 50));
  CAPTURE(seed);
  Random random{seed};
  const bool is_inside = random.one_in(2);
  const double unit = std::array{1.0, 0.01, 16.0}.at(random.below(3));
  const double guest_share = random.between(0.1, 0.9);
  const auto work = [](int index) { return 20 + std::abs(index % 24 - 12); };
  const auto intervals =
      evidence::signals_of({steady_series("system", Part::system, 5 * unit),
                            hourly("user", Part::user,
                                   [&](int index) { return unit * work(index) * (is_inside ? 1 : 1 - guest_share); }),
                            hourly("guest", Part::guest, [&](int index) { return unit * work(index) * guest_share; }),
                            hourly("idle", Part::idle, [&](int index) { return unit * (95 - work(index)); })},
                           hourly_grid())
          .intervals;
  CHECK(intervals.at(10)[model::Series::cpu].value() == Approx(27));
}

TEST_CASE("the load is the first server's that has work to do") {
  const auto of_server = [](const char* server, Part part, double rate) {
    auto series = steady_series(server, part, rate);
    series.server = server;
    return series;
  };
  const auto input =
      evidence::signals_of({steady_series("cpu", Part::cpu, 30), of_server("postgres", Part::commits, 0.2),
                            of_server("redis", Part::requests, 900), of_server("nginx", Part::requests, 2000)},
                           hourly_grid())
          .input;
  CHECK(input.used.at("tps") == std::vector<std::string>{"redis"});
  CHECK(input.ignored == std::vector<std::string>{"postgres", "nginx"});
}
