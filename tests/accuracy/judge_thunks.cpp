// Gives the samples of another process on this CPU to the product's own code, as if they were the kernel's.
//   judge_thunks SYMBOLS PROCESS [FLAW STATUS]...
// It answers each line of input, whose words are parted by tabs.
//   begin            Starts sampling.
//   pause WORK       Stops it, and adds the samples to those of that work.
//   datagrams        Prints for how many seconds the profiler runs its datagrams in a turn.
//   turn WORK        Takes a turn of the profiler's calibration, and uses up that work's samples as its datagrams.
//   judge WORK       Prints that work's overhead, its interval, and then what the fit needs.
//   forecast FLAW STATUS...  Prints the share that the work last judged would lose under those lines.
#include <sched.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "base/text.hpp"
#include "model/forecast/forecast.hpp"
#include "probes/profiler/sample_counter.hpp"
#include "probes/profiler/thunk_calibration.hpp"
#include "probes/replicas/trials.hpp"
#include "support/host.hpp"

namespace {

constexpr base::Seconds period{97e-6};
constexpr base::Seconds longest_sampling{0.1};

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

// The time that User-Mode Linux spends in the real kernel has no thunks patched in, just as a program's has none.
probes::Records as_the_kernels(probes::Records records, std::uint32_t process) {
  std::erase_if(records.samples, [&](const auto& sample) { return sample.process != process; });
  for (auto& sample : records.samples) sample.in_kernel = !sample.in_kernel;
  return records;
}

// The kernel's share of the samples, and for each thunk the replica's loss and the marks against the known work's.
void print_for_the_fit(const model::Tally& tally, const model::Profile& profile) {
  const auto own = model::code_samples_in(tally, 0, profile);
  std::cout << ' ' << own.all / tally.count();
  for (const auto thunk : base::all_of<model::Thunk>()) {
    const auto known = model::calibration_samples(thunk, profile);
    const double marks = own.marks[thunk] / own.watched_for(thunk) * known.watched_for(thunk);
    std::cout << ' ' << profile.thunk_trials[thunk].loss.value << ' '
              << (known.marks[thunk] > 0 ? marks / known.marks[thunk] : 0);
  }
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
  const auto thunks = host.watch().defences.value().thunks;
  probes::ThunkCalibration calibration{thunks, std::make_shared<probes::MovableTrees>()};

  std::map<std::string, model::Tally> tallies;
  std::optional<probes::SampleStream> stream;
  for (std::string line; std::getline(std::cin, line); std::cout << std::endl) {
    const auto [command, rest] = base::cut(line, '\t');
    auto& tally = tallies[std::string{rest}];
    if (command == "begin") {
      stream.emplace(probes::SampleStream::Target{.cpu = ::sched_getcpu(),
                                                  .period = period,
                                                  .longest_unread = longest_sampling,
                                                  .with_indirect_calls = thunks.retpolines});
    } else if (command == "pause") {
      probes::Records records;
      stream.value().drain_into(records);
      stream.reset();
      for (const auto& one : counter.tally(as_the_kernels(std::move(records), process))) tally += one.tally;
    } else if (command == "datagrams") {
      std::cout << calibration.datagrams_in_a_turn().count();
    } else if (command == "turn") {
      calibration.time_replica();
      probes::OwnSamples own{thunks.retpolines};
      calibration.sample_replica(own);
      calibration.add_datagrams(std::exchange(tally, {}));
    } else if (command == "forecast") {
      const auto [value, low, high] = forecast(host, base::split(rest, "\t"));
      std::cout << value << ' ' << low << ' ' << high;
    } else {
      auto& profile = host.profile.emplace(profile_of({{"kernel", tally}}));
      profile.has_symbols = true;
      profile.sees_indirect_calls = thunks.retpolines;
      profile.datagrams = calibration.datagrams();
      profile.thunk_trials = calibration.trials();
      const auto [value, low, high] = host.overhead().by_part.at(model::CostPart::kernel_code);
      std::cout << value << ' ' << low << ' ' << high;
      print_for_the_fit(tally, profile);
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
