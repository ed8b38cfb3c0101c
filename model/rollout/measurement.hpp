#pragma once

#include <functional>

#include "model/rollout/panel.hpp"
#include "model/rollout/pooling.hpp"

// Measures how one host's cost stepped, and how far it has stepped before with no patch.

namespace model::gate {

// This is why a host has no figure, or none that covers all the time since its patch.
enum class Omission {
  bad_data,
  too_soon,
  no_controls,
  no_data,  // on one side of the patch
  other_patch,
  nearly_idle,
  flat_out,  // with no count of work
  drained,
  other_load,
  silent,
  rolled_back,
};

struct Window {
  BinRange before;  // is empty where the host is compared with its peers
  BinRange after;
  BinRange latest;
  int watched_until = 0;  // a host may be drained after the controls have run out
};

// Medians are steady, but hide a cost that comes in bursts, only at the peak, or only of late. So there are three
// looks.
enum class Hours {
  usual,   // the median hour
  total,   // the sum of all hours, in which a busy one counts for more
  latest,  // the median of the last few
};
constexpr auto names_of(Hours /*tag*/) {
  using enum Hours;
  return std::to_array<base::Named<Hours>>({{usual, "usual"}, {total, "total"}, {latest, "latest"}});
}

// These are the shares of placebo windows, at times with no patch, in which each thing befell the host.
struct PastShares {
  double leapt = 0;
  double fell = 0;
  double drained = 0;
  double other_load = 0;
};

struct Measurement {
  const FleetHost* host = nullptr;
  Window window;
  std::optional<Omission> omission;
  std::optional<Step> step;
  std::optional<double> load_step;
  double level_before = 0;
  double shared = 0;  // the step that the hours' effects made
  double fade = 0;    // how far the cost fell from the first half of the hours to the second
  PastShares past;
  double shortfall = 1;  // its placebo windows had to be so many times shorter than its own
};

using HostFilter = std::function<bool(const FleetHost&)>;

std::vector<Step> steps_of(const std::vector<Measurement>& side, const HostFilter& is_wanted = {});

// A peer has no past, so the scales of its steps are left for its stratum to set.
Measurement measure(const PanelHost& one, const Panel& panel, Window window, Hours hours, const Pace& pace);

// Where the past is short, a scale assumes that a longer window drifts further. The hosts' own scatter may show that it
// does not. This lowers their scales accordingly, at most to what noise without any drift would give.
void calibrate_scales(std::vector<Measurement>& patched, std::vector<Measurement>& controls);

// A leap is a step that is large, and far beyond the host's usual ones.
bool is_leap(const Step& step);

}  // namespace model::gate
