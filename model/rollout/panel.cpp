#include "model/rollout/panel.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"
#include "model/comparison/smoother.hpp"
#include "model/rollout/load_curve.hpp"

namespace model::gate {
namespace {

constexpr double flat_out_percent = 90;
constexpr double share_when_drained = 0.5;  // of the lowest usual load
constexpr std::size_t most_peers_for_a_curve = 50;
constexpr int polishes = 2;
constexpr double least_scatter = 0.02;
constexpr int fewest_days_for_a_rhythm = 6;

using Pasts = std::vector<std::pair<const FleetHost*, BinRange>>;

std::vector<BinRange> stays_of(const FleetHost& host, const Pace& pace, const std::optional<std::string>& kernel = {}) {
  std::vector<BinRange> stays;
  const auto until = host.patch ? host.patch->first_at : Date::max();
  for (std::size_t epoch = 0; epoch < host.epochs.size() && host.epochs[epoch].start < until; ++epoch) {
    if (kernel && host.kernel_in(epoch) != *kernel) continue;
    auto stay = pace.grid.inside(host.span_of(epoch));
    if (epoch == 0) stay.from = host.usage.widest().extent().from;
    // A control with cold caches would make the patched hosts look cheap.
    if (stay.from > 0) stay.from += pace.settle / 8;
    if (stay.size() > 0) stays.push_back(stay);
  }
  return stays;
}

// This turns one signal into a cost at equal load, as learnt from the past of one host or of several.
class Leveller {
 public:
  Leveller(const Pasts& pasts, const PanelRecipe& recipe, int day) : series_{recipe.series} {
    std::vector<double> costs;
    std::vector<double> loads;
    std::vector<double> percents;
    for (const auto& [host, past] : pasts) {
      std::ranges::copy(host->usage.of(series_).known_in(past), std::back_inserter(costs));
      std::ranges::copy(host->usage.load.known_in(past), std::back_inserter(loads));
      std::ranges::copy(host->usage.cpu.known_in(past), std::back_inserter(percents));
    }
    least_cost_ = least_share_of_mean_value * mean_of(costs);
    is_flat_out_ = !percents.empty() && base::median(std::move(percents)) >= flat_out_percent;
    if (!recipe.has_load) {
      is_usable_ = least_cost_ > 0;
      return;
    }
    if (least_cost_ <= 0 || mean_of(loads) < least_tps) return;
    least_load_ = least_share_of_mean_load * mean_of(loads);
    fit_curve(pasts, day, base::median(std::move(loads)));
  }

  [[nodiscard]] bool is_usable() const { return is_usable_; }

  [[nodiscard]] PanelHost level(const FleetHost& host, std::vector<BinRange> stays) const {
    const auto& used = host.usage.of(series_);
    PanelHost one{&host, std::move(stays), Track{used.size()}, 0, is_flat_out_ && !curve_};
    if (curve_) one.drained_below = share_when_drained * std::exp(curve_->lowest_load());
    for (int bin = 0; bin < used.size() && !one.is_flat_out; ++bin) {
      if (!used.has(bin) || (curve_ && !host.usage.load.has(bin))) continue;
      const auto expected = curve_ ? curve_->cost_at(log_load(host.usage.load[bin])) : 0;
      if (expected) one.cost.set(bin, log_cost(used[bin]) - *expected);
    }
    return one;
  }

 private:
  static double mean_of(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += value;
    return values.empty() ? 0 : sum / static_cast<double>(values.size());
  }

  [[nodiscard]] double log_cost(double value) const { return std::log(std::max(value, least_cost_)); }
  [[nodiscard]] double log_load(double value) const { return std::log(std::max(value, least_load_)); }

  void fit_curve(const Pasts& pasts, int day, double usual_load) {
    std::vector<LoadCurve::Sample> samples;
    for (const auto& [host, past] : pasts) {
      const auto& used = host->usage.of(series_);
      for (int bin = past.from; bin < past.to; ++bin) {
        if (used.has(bin) && host->usage.load.has(bin))
          samples.push_back({log_load(host->usage.load[bin]), log_cost(used[bin]), bin / day});
      }
    }
    if (samples.empty()) return;
    curve_ = is_flat_out_ ? LoadCurve::in_proportion_around(log_load(usual_load)) : LoadCurve{std::move(samples)};
    is_usable_ = true;
  }

  Series series_;
  double least_cost_ = 0;
  double least_load_ = 0;
  bool is_flat_out_ = false;
  bool is_usable_ = false;
  std::optional<LoadCurve> curve_;
};

struct Weighted {
  double value = 0;
  double weight = 0;
};

double weighted_median(std::vector<Weighted>& values) {
  std::ranges::sort(values, {}, &Weighted::value);
  double left = 0;
  for (const auto& one : values) left += one.weight / 2;
  auto middle = values.begin();
  for (; middle + 1 != values.end() && left > middle->weight; ++middle) left -= middle->weight;
  return middle->value;
}

// This is one host's stay at one patch level.
struct Stay {
  const Track* cost = nullptr;
  BinRange bins;
  double level = 0;
  double weight = 1;

  void fit_level(const Track& hours) {
    std::vector<double> residuals;
    for (int bin = bins.from; bin < bins.to; ++bin) {
      if (cost->has(bin)) residuals.push_back((*cost)[bin] - (hours.has(bin) ? hours[bin] : 0));
    }
    if (residuals.empty()) return;
    level = base::middle_of(residuals);
    for (auto& residual : residuals) residual = std::abs(residual - level);
    weight = std::pow(std::hypot(base::quantile(std::move(residuals), 0.68), least_scatter), -2);
  }
};

}  // namespace

Panel::Panel(const Hosts& hosts, const PanelRecipe& recipe, const Candidate& candidate, const Pace& pace)
    : recipe_{recipe}, pace_{pace} {
  auto begun = candidate.patches.value().to;
  Hosts having;
  for (const auto* host : hosts) {
    if (host->usage.of(recipe.series).size() == 0 || (recipe.has_load && host->usage.load.size() == 0)) continue;
    having.push_back(host);
    if (host->patch) begun = std::min(begun, host->patch->baseline ? host->patch->baseline->to : host->patch->first_at);
  }
  const int first_bin = pace.grid.inside({Date::min(), begun}).to;
  recipe.basis == Basis::own_past ? add_by_own_past(having, first_bin)
                                  : add_as_peers(having, first_bin, candidate.old_kernel);
  fit_hours();
  for (auto& one : hosts_) {
    for (int bin = 0; bin < one.cost.size(); ++bin) one.cost.set(bin, one.cost[bin] - hours_[bin]);
    if (recipe.basis == Basis::own_past) take_off_daily_rhythm(one, first_bin);
  }
}

// Every curve is fitted before the rollout began, so that what came with it bends no host's curve more than another's.
void Panel::add_by_own_past(const Hosts& hosts, int begun) {
  for (const auto* host : hosts) {
    auto stays = stays_of(*host, pace_);
    if (stays.empty()) continue;
    const int born = host->usage.widest().extent().from;
    const BinRange past{born, std::min(std::max(begun, born + pace_.shortest_past()), stays.back().to)};
    if (past.size() < pace_.shortest_past()) continue;
    const Leveller leveller{{{host, past}}, recipe_, pace_.day};
    if (leveller.is_usable()) hosts_.push_back(leveller.level(*host, std::move(stays)));
  }
}

void Panel::add_as_peers(const Hosts& hosts, int begun, const std::string& old_kernel) {
  Pasts pasts;
  for (const auto* host : hosts) {
    const auto stays = stays_of(*host, pace_, old_kernel);
    const auto past = stays.empty() ? BinRange{} : stays.back().within({begun - pace_.before, begun + pace_.before});
    if (host->usage.of(recipe_.series).count_in(past) > 0 && pasts.size() < most_peers_for_a_curve)
      pasts.emplace_back(host, past);
  }
  const Leveller leveller{pasts, recipe_, pace_.day};
  if (!leveller.is_usable()) return;
  for (const auto* host : hosts) hosts_.push_back(leveller.level(*host, stays_of(*host, pace_, old_kernel)));
}

// This is Tukey's median polish, in which a steady host counts for more. Peers are compared as they are.
void Panel::fit_hours() {
  std::vector<Stay> stays;
  for (const auto& one : hosts_) {
    for (const auto& bins : one.stays) stays.push_back({&one.cost, bins});
  }
  const int size = pace_.grid.size();
  hours_ = Track{size};
  controls_.resize(static_cast<std::size_t>(size));
  std::vector<Weighted> costs;
  for (int polish = 0; polish < (recipe_.basis == Basis::peers ? 1 : polishes); ++polish) {
    for (auto& stay : stays) {
      if (recipe_.basis == Basis::own_past) stay.fit_level(hours_);
    }
    for (int bin = 0; bin < size; ++bin) {
      costs.clear();
      for (const auto& [cost, bins, level, weight] : stays) {
        if (bins.covers({bin, bin + 1}) && cost->has(bin)) costs.push_back({(*cost)[bin] - level, weight});
      }
      controls_[static_cast<std::size_t>(bin)] = static_cast<int>(costs.size());
      if (costs.size() >= Fleet::fewest_hosts) hours_.set(bin, weighted_median(costs));
    }
  }
}

// A nightly job would pass for a step. The rhythm is taken off only as far as the odd and the even days agree on it.
void Panel::take_off_daily_rhythm(PanelHost& one, int begun) const {
  const int day = pace_.day;
  const BinRange past{one.cost.extent().from, begun};
  if (past.size() < fewest_days_for_a_rhythm * day) return;
  std::vector<std::array<std::vector<double>, 2>> by_time(static_cast<std::size_t>(day));
  for (int start = past.to - day; start >= past.from; start -= day) {
    const auto level = one.cost.median_in({start, start + day});
    for (int bin = start; level && bin < start + day; ++bin) {
      if (one.cost.has(bin))
        by_time[static_cast<std::size_t>(bin % day)].at(start / day % 2 == 0 ? 0 : 1).push_back(one.cost[bin] - *level);
    }
  }
  std::vector<double> rhythm;
  double agreed = 0;
  double whole = 0;
  for (auto& [even, odd] : by_time) {
    const bool is_known = !even.empty() && !odd.empty();
    const double first = is_known ? base::middle_of(std::move(even)) : 0;
    const double second = is_known ? base::middle_of(std::move(odd)) : 0;
    rhythm.push_back((first + second) / 2);
    agreed += first * second;
    whole += rhythm.back() * rhythm.back();
  }
  if (agreed <= 0) return;
  for (int bin = 0; bin < one.cost.size(); ++bin)
    one.cost.set(bin, one.cost[bin] - agreed / whole * rhythm[static_cast<std::size_t>(bin % day)]);
}

}  // namespace model::gate
