#pragma once

#include <optional>
#include <vector>

namespace model::gate {

// This says how a cost follows the load. It is Tukey's median trace: straight lines through the medians of slices of
// the loads. Loads and costs are logarithms.
class LoadCurve {
 public:
  struct Sample {
    double load = 0;
    double cost = 0;
    int day = 0;
  };

  // There must be a sample. A step from one day to another does not bend the curve.
  explicit LoadCurve(std::vector<Sample> samples);
  // A host that runs flat out cannot use more CPU time, so its cost is that of each unit of work.
  static LoadCurve in_proportion_around(double load);

  // Returns nothing for a load unlike any that the curve was fitted to.
  [[nodiscard]] std::optional<double> cost_at(double load) const;
  [[nodiscard]] double lowest_load() const { return knots_.front().load; }

 private:
  LoadCurve() = default;
  void fit(const std::vector<Sample>& by_load, const std::vector<double>& of_days);
  [[nodiscard]] double extended_to(double load) const;

  std::vector<Sample> knots_;
  double outer_slope_ = 1;
};

}  // namespace model::gate
