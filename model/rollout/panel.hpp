#pragma once

#include "model/rollout/fleet.hpp"
#include "model/rollout/pace.hpp"

// A panel holds one signal of hosts that can be compared, with the load's effect and each hour's effect taken off.
// The hours' effects are those of the hosts that were not patched by then. Every cost is a logarithm.

namespace model::gate {

// This is what a patched host is held against.
enum class Basis { own_past, peers };

struct PanelRecipe {
  Series series = Series::cpu;
  Basis basis = Basis::own_past;
  bool has_load = false;

  auto operator<=>(const PanelRecipe&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct PanelHost {
  const FleetHost* host = nullptr;
  std::vector<BinRange> stays;  // each is at one patch level, in which it can be a control
  Track cost;                   // unknown at a load that it cannot be compared at
  double drained_below = 0;     // a load
  bool is_flat_out = false;     // with no count of work, so that no cost can show
};

class Panel {
 public:
  // Leaves out the hosts that lack the signal, the load or the past that the recipe needs.
  Panel(const Hosts& hosts, const PanelRecipe& recipe, const Candidate& candidate, const Pace& pace);

  [[nodiscard]] const PanelRecipe& recipe() const { return recipe_; }
  [[nodiscard]] const std::vector<PanelHost>& hosts() const { return hosts_; }
  // What the controls have in common in each bin is unknown where they are too few.
  [[nodiscard]] const Track& hours() const { return hours_; }
  [[nodiscard]] int controls_in(int bin) const { return controls_.at(static_cast<std::size_t>(bin)); }

 private:
  void add_by_own_past(const Hosts& hosts, int begun);
  void add_as_peers(const Hosts& hosts, int begun, const std::string& old_kernel);
  void fit_hours();
  void take_off_daily_rhythm(PanelHost& one, int begun) const;

  PanelRecipe recipe_;
  Pace pace_;
  std::vector<PanelHost> hosts_;
  Track hours_;
  std::vector<int> controls_;
};

}  // namespace model::gate
