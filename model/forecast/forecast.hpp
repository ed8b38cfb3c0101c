#pragma once

#include "model/forecast/repricing.hpp"
#include "model/snapshot.hpp"

namespace model {

// The share of a busy host's capacity that goes with SMT. It is published, and says nothing of this workload: next to
// none for Ruan and others' network servers, and up to 29% for openGauss's transactions. See README.md.
inline constexpr double most_lost_without_smt = 0.29;

// Where a forecast's workload is from.
enum class Watched { now, history, command };
constexpr auto names_of(Watched /*tag*/) {
  using enum Watched;
  return std::to_array<base::Named<Watched>>({{now, "now"}, {history, "history"}, {command, "command"}});
}

struct Option {
  Reboot reboot;
  std::optional<Cost> cost;
  std::optional<Cost> typical;     // to a busy database
  std::set<std::string> unpriced;  // what comes or goes, and is not in the cost
  std::optional<int> threads;      // that come with SMT, or go with it
};

struct Forecast {
  Watched watched = Watched::now;
  std::optional<Demand> demand;
  std::optional<Demand> typical;  // only where the host does too little for a useful figure of its own
  std::string why_no_demand;
  std::optional<Basis> basis;      // of the present overhead
  std::set<std::string> unpriced;  // what is on now, and in no figure
  Mechanisms mechanisms;
  std::vector<std::string> boot_flags;
  PresentExposure exposed_by_present_flags;
  std::vector<Option> options;  // those that expose nothing first, and then the cheapest
  std::string why_no_options;
  std::vector<std::string> left_out;  // why some of the usual flags have no option

  std::optional<Estimate> overhead_here;  // where all the rest is of another host
  std::string other_cpu;
};

// Nothing without an overhead that rests on prices.
std::optional<Demand> demand_of(const Snapshot& snapshot);

struct ForecastRequest {
  std::optional<std::string> flags;  // or else the usual ones
  std::optional<Demand> recorded;    // or else the snapshot's own workload
  const Snapshot* other_host = nullptr;
};

// Throws base::ParseError, or base::Unavailable, only where the flags that were asked for cannot be forecast.
Forecast forecast_of(const Snapshot& snapshot, const ForecastRequest& request = {});

// In cores, by flags: the usual reboots that would need less CPU time and are proven to expose nothing more.
std::map<std::string, Saving> safe_savings(const Snapshot& snapshot);

}  // namespace model
