#include "probes/profiler/own_samples.hpp"

#include <system_error>

#include "os/scheduling.hpp"

namespace probes {
namespace {

constexpr base::Seconds calibration_period{80e-6};
constexpr base::Seconds slice_length{0.001};
constexpr base::Seconds longest_unread{0.02};
constexpr double most_period_stretch = 1.2;

}  // namespace

OwnSamples::OwnSamples(bool with_indirect_calls, base::Instant deadline)
    : stream_{{.period = calibration_period,
               .longest_unread = longest_unread,
               .with_indirect_calls = with_indirect_calls}},
      deadline_{deadline},
      random_{static_cast<std::minstd_rand::result_type>(std::chrono::steady_clock::now().time_since_epoch().count())} {
}

std::vector<ClockSample> OwnSamples::during(base::Seconds length, const std::function<void()>& work) {
  Records records;
  work();  // The first pass would show only cold caches.
  stream_.drain_into(records);
  records.samples.clear();
  const auto end = os::thread_cpu_time() + length;
  while (os::thread_cpu_time() < end && base::Instant{std::chrono::steady_clock::now()} < deadline_) {
    // One fixed period could fall into step with the loop.
    stream_.set_period(calibration_period * std::uniform_real_distribution{1.0, most_period_stretch}(random_));
    for (const auto slice_end = os::thread_cpu_time() + slice_length; os::thread_cpu_time() < slice_end;) work();
    stream_.drain_into(records);
  }
  return std::move(records.samples);
}

bool can_see_indirect_calls() {
  try {
    const OwnSamples trial{true};
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace probes
