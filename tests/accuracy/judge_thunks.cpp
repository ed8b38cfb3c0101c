// Gives the samples of another process on this CPU to the product's own code, as if they were the kernel's.
//   judge_thunks SYMBOLS PROCESS [FLAW STATUS]...
// It answers each line of input. "begin" starts sampling, "pause" stops it, and "judge" prints the overhead of all that
// was sampled since the last time, and its interval. "calibrate" takes those samples for the profiler's own datagrams.
// "forecast FLAW STATUS..." prints the share of the kernel's code that the last judged work would lose under those
// lines, which are parted by tabs.
#include <sched.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "base/text.hpp"
#include "model/forecast/forecast.hpp"
#include "probes/profiler/sample_counter.hpp"
#include "support/host.hpp"

namespace {

constexpr base::Seconds period{97e-6};
constexpr base::Seconds longest_sampling{1};

// These samples are all of kernel code, with no entry to price.
model::Estimate forecast(const PretendHost& host, const std::vector<std::string_view>& words) {
  static const auto losses = probes::time_all_thunks();
  auto snapshot = host.watch();
  snapshot.replica_losses = losses;
  PretendHost after{.lines = {{"meltdown", "Not affected"}}};
  for (std::size_t index = 0; index < words.size(); index += 2)
    after.lines[std::string{words[index]}] = words.at(index + 1);
  return model::cost_after(model::demand_of(snapshot).value(), model::PricedHost::from(snapshot),
                           {after.watch().defences.value()})
      .overhead;
}

void serve(const std::vector<std::string>& arguments) {
  std::ostringstream text;
  text << std::ifstream{arguments.at(0)}.rdbuf();
  const auto symbols = std::make_shared<probes::KernelSymbols>(text.str());
  probes::SampleCounter counter{{.thunks = probes::ThunkAddresses{symbols}}};
  const auto process = base::to_number<std::uint32_t>(arguments.at(1)).value();
  PretendHost host{.lines = {{"meltdown", "Not affected"}}};
  for (std::size_t index = 2; index < arguments.size(); index += 2)
    host.lines[arguments[index]] = arguments.at(index + 1);
  const auto trials = probes::try_thunks(host.watch().defences.value().thunks);

  model::Tally tally;
  model::Tally datagrams;
  std::optional<probes::SampleStream> stream;
  for (std::string command; std::cin >> command; std::cout << std::endl) {
    if (command == "begin") {
      stream.emplace(probes::SampleStream::Target{::sched_getcpu(), period, longest_sampling});
    } else if (command == "pause") {
      probes::Records records;
      stream.value().drain_into(records);
      stream.reset();
      std::erase_if(records.samples, [&](const auto& sample) { return sample.in_kernel || sample.process != process; });
      for (auto& sample : records.samples) sample.in_kernel = true;
      for (const auto& one : counter.tally(std::move(records))) tally += one.tally;
    } else if (command == "calibrate") {
      datagrams = std::exchange(tally, {});
    } else if (command == "forecast") {
      std::string lines;
      std::getline(std::cin, lines);
      const auto [value, low, high] = forecast(host, base::split(lines, "\t"));
      std::cout << value << ' ' << low << ' ' << high;
    } else {
      host.profile = profile_of({{"kernel", std::exchange(tally, {})}});
      host.profile->datagrams = datagrams;
      host.profile->thunk_trials = trials;
      const auto [value, low, high] = host.overhead().by_part.at(model::CostPart::kernel_code);
      std::cout << value << ' ' << low << ' ' << high;
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  serve({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
