#include "model/history/series.hpp"

#include <algorithm>
#include <iterator>

#include "model/prices/timings.hpp"

namespace model {

const std::vector<Series>& stored_series() {
  static const auto stored = [] {
    std::vector<Series> some;
    std::ranges::copy_if(base::all_of<Series>(), std::back_inserter(some),
                         [](Series one) { return base::row_of(one).is_stored; });
    return some;
  }();
  return stored;
}

bool SeriesKey::follows_clock() const { return is_probe() && !probe::waits_for_device(*probe()); }

bool is_probe_name(std::string_view name) {
  // A probe cannot have these names. The first two are signals, and the others are columns of the export.
  constexpr std::array taken{"disk_latency", "overall", "start", "seconds", "sources"};
  return is_server_name(name) && !base::named<Series>(name) && std::ranges::count(taken, name) == 0;
}

}  // namespace model
