#pragma once

#include "base/names.hpp"
#include "model/rollout/matching.hpp"
#include "model/rollout/trend.hpp"

namespace model {

enum class Decision { go, hold, wait };
constexpr auto names_of(Decision /*tag*/) {
  using enum Decision;
  return std::to_array<base::Named<Decision>>({{go, "go"}, {hold, "hold"}, {wait, "wait"}});
}

// Each change is a ratio at equal load.
struct RolloutSignal {
  std::optional<Change> change;  // the patched hosts' less the controls'
  std::optional<double> own;     // the patched hosts' by themselves
  std::optional<double> shared;  // the controls'
  std::size_t compared = 0;      // the patched hosts that had controls
  Verdict verdict = Verdict::inconclusive;
};

// Of one group, or of the whole fleet.
struct WaveOutcome {
  std::map<Series, RolloutSignal> signals;
  std::size_t patched = 0;
  std::size_t controls = 0;
  Verdict verdict = Verdict::inconclusive;
  Decision decision = Decision::wait;

  [[nodiscard]] bool has_figure() const;
};

struct HostOutcome {
  std::string name;
  std::string group;
  std::optional<Date> patched_at;
  std::optional<Series> load;
  std::map<Series, double> own;      // its change at equal load
  std::map<Series, double> changes;  // that, less the controls'
  std::map<Series, double> usual;    // how large its change is with no patch
  bool is_outlier = false;
  std::optional<Omission> omission;
  std::string problem;  // where the omission is bad data

  // A host that only waits for more time or for controls does not count as left out.
  [[nodiscard]] bool is_left_out() const;
  // Returns the change in all CPU time, or else the change in system time.
  [[nodiscard]] std::optional<double> change() const;
};

// What a wave of patches cost, as a difference in differences against the hosts that it has not reached.
struct Rollout {
  // The fleet's rollout must have been found, and its costs read.
  Rollout(const Fleet& fleet, CompareSettings chosen);

  // A change from which an interval above zero holds the rollout. It goes on once twice this is ruled out.
  [[nodiscard]] double holding_change() const { return settings.min_change / 2; }

  CompareSettings settings;
  Input input;
  WaveOutcome outcome;
  std::map<std::string, WaveOutcome> groups;  // only one, with no name, unless the hosts are grouped
  std::vector<HostOutcome> hosts;
  std::optional<Span> patches;                 // from the first to the last
  std::map<std::string, std::size_t> changes;  // what the patches changed, and on how many hosts
  std::optional<Date> fills_at;                // the last patch's window, while that is still to come
  std::vector<std::string> costly_kernels;     // where the hosts reached several
  bool has_many_rollbacks = false;
  bool has_controls_of_other_waves = false;
  std::map<Series, Trend> trends;
};

}  // namespace model
