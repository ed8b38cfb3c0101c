#include "model/rollout/costs.hpp"

#include "model/rollout/hurt.hpp"

namespace model::gate {
namespace {

// A rise in system time alone must add this much to the busy CPU time.
constexpr double least_added_by_system_time = 0.02;
// These looks come on top of the main one, and get a smaller part of the chance of a false hold.
constexpr double further_tests = 20;
constexpr double further_doubts = 3;
constexpr double largest_step = 10;  // keeps its exponential finite

bool has_load_throughout(const Strata& strata) {
  std::size_t with_load = 0;
  for (const auto& stratum : strata) with_load += stratum.recipe.has_load ? stratum.patched.size() : 0;
  return 2 * with_load >= compared_in(strata);
}

// Huber's mean takes the hurt hosts for outliers, so they and the rest are pooled apart and then weighed by their
// number.
Effect mean_of_parts(Effect whole, const Effect& hurt, const Effect& rest) {
  const double share = static_cast<double>(hurt.net.size()) / static_cast<double>(whole.net.size());
  whole.value = std::log(std::lerp(std::exp(rest.value), std::exp(hurt.value), share));
  whole.lower_value = whole.value;
  const auto own_error = [](const Effect& part) {
    return std::sqrt(std::max(part.error * part.error - part.controls_error * part.controls_error, 0.0));
  };
  whole.error = std::hypot(share * own_error(hurt), (1 - share) * own_error(rest), whole.controls_error);
  whole.net.clear();
  return whole;
}

class CostJudge {
 public:
  CostJudge(const StrataBySignal& strata, const Limits& limits, const Pace& pace)
      : strata_{strata}, limits_{limits}, pace_{pace} {}

  Outcome run() {
    const auto leading = leading_signal(strata_);
    const auto& strata = strata_.at(leading);
    const auto whole = effect_in(strata, {}, pace_);
    if (whole && limits_.holds(*whole)) outcome_.reasons[Reason::costly];
    if (const auto hurt = find_hurt(strata, limits_, pace_)) add_hurt(*hurt, strata);
    for (const auto& [series, of_signal] : strata_) add_signal(series, of_signal);
    // System time may also be the only figure because too few hosts have all CPU time.
    if (whole ? leading == Series::system : outcome_.leading_change().has_value())
      outcome_.reasons[Reason::only_system_time];
    if (!whole) return std::move(outcome_);

    if (leading == Series::cpu) weigh_system_time();
    const auto& change = outcome_.signals.at(leading).change;
    if (!change || change->high >= limits_.ruled_out) outcome_.reasons[Reason::too_uncertain];
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] std::optional<Effect> effect_on(const Strata& strata, bool of_hurt) const {
    const auto is_wanted = [&](const FleetHost& host) { return hurt_.contains(&host) == of_hurt; };
    return effect_in(strata, {.patched = is_wanted, .fewest = 1}, pace_);
  }

  void add_hurt(const Hurt& hurt, const Strata& strata) {
    hurt_ = {hurt.hosts.begin(), hurt.hosts.end()};
    const auto rest = effect_on(strata, false);
    // Where all pay alike, the steadiest hosts are merely the first to show it.
    const bool are_others_spared = rest && rest->value < hurt.effect.value / 2 &&
                                   rest->value + rest->margin(Limits::chance_at_a_look) < hurt.effect.value;
    const auto change = Limits::change_of(hurt.effect);
    const bool is_whole_story = !outcome_.has(Reason::costly) || (hurt.is_certain && are_others_spared);
    if (!change || !is_whole_story || !hurt.is_certain) hurt_.clear();
    if (!change || !is_whole_story) return;

    HurtHosts found{{}, *change, hurt.in_common, rest ? Limits::change_of(*rest) : std::nullopt};
    for (const auto* host : hurt.hosts) found.names.push_back(host->name);
    std::ranges::sort(found.names);
    outcome_.reasons.erase(Reason::costly);
    outcome_.reasons[hurt.is_certain ? Reason::some_hosts_hurt : Reason::some_hosts_suspect] = found.names;
    outcome_.hurt = std::move(found);
  }

  // A noisy kind of host has next to no weight in the mean. This is the mean if that kind pays all that it might.
  [[nodiscard]] double highest_by_one_kind(const Strata& strata, const Effect& whole) const {
    std::map<std::pair<HostLabels, Basis>, std::set<const FleetHost*>> kinds;
    for (const auto& stratum : strata) {
      for (const auto& one : stratum.patched) kinds[{one.host->kind(), stratum.recipe.basis}].insert(one.host);
    }
    const double mean = std::expm1(whole.value);
    double highest = mean;
    for (const auto& kind : kinds) {
      if (kinds.size() == 1 || kind.second.size() < Fleet::fewest_hosts || !hurt_.empty()) continue;
      const auto is_of_kind = [&](const FleetHost& host) { return kind.second.contains(&host); };
      const auto part = effect_in(strata, {.patched = is_of_kind}, pace_);
      if (!part) continue;
      const double share = static_cast<double>(part->net.size()) / static_cast<double>(compared_in(strata));
      const double most = std::min(part->value + part->margin(Limits::chance_at_a_look), largest_step);
      highest = std::max(highest, std::lerp(mean, std::expm1(most), share));
    }
    return highest;
  }

  void add_signal(Series series, const Strata& strata) {
    if (strata.empty()) return;
    auto& signal = outcome_.signals[series] = {.compared = compared_in(strata)};
    auto effect = effect_in(strata, {}, pace_);
    if (!effect) return;
    const auto hurt = hurt_.empty() ? std::nullopt : effect_on(strata, true);
    if (const auto rest = hurt ? effect_on(strata, false) : std::nullopt) effect = mean_of_parts(*effect, *hurt, *rest);
    signal.change = Limits::change_of(*effect);
    if (signal.change) signal.change->high = std::max(signal.change->high, highest_by_one_kind(strata, *effect));
    if (effect->shared && signal.change) {
      signal.shared = std::expm1(*effect->shared);
      signal.own = std::expm1(*effect->shared + effect->value);
    }
    signal.verdict = verdict_on(signal.change, Better::less, limits_.ruled_out / 2);
    const bool is_wide = signal.change && std::max(-signal.change->low, signal.change->high) >= limits_.ruled_out;
    // With no count of work, less traffic would look like an improvement.
    if ((signal.verdict == Verdict::unchanged && is_wide) ||
        (signal.verdict == Verdict::improvement && !has_load_throughout(strata))) {
      signal.verdict = Verdict::inconclusive;
    }
  }

  // System time is the sharper signal, but counts only for what it adds to all CPU time.
  void weigh_system_time() {
    const auto system = outcome_.signals.find(Series::system);
    const auto& all = outcome_.signals.at(Series::cpu).change;
    if (system == outcome_.signals.end() || system->second.verdict != Verdict::regression || !all) return;
    const double added = system->second.change->value * system_share();
    const bool counts = added >= least_added_by_system_time && added <= all->high;
    if (!counts && outcome_.decision() != Decision::hold) system->second.verdict = Verdict::inconclusive;
    const auto effect = effect_in(strata_.at(Series::system), {}, pace_);
    if (counts && all->value >= limits_.ruled_out / 2 && limits_.holds(*effect, 2) &&
        outcome_.decision() != Decision::hold) {
      outcome_.reasons[Reason::costly];
    }
  }

  // Returns the share that system time would have of all CPU time without the patch.
  [[nodiscard]] double system_share() const {
    double system = 0;
    double all = 0;
    for (const auto& stratum : strata_.at(Series::system)) {
      for (const auto& one : stratum.controls) {
        const auto& usage = one.host->usage;
        const auto whole = usage.cpu.mean_in(one.window.after);
        system += whole ? usage.system.mean_in(one.window.after).value_or(0) : 0;
        all += whole.value_or(0);
      }
    }
    return all > 0 ? system / all : 0;
  }

  const StrataBySignal& strata_;
  const Limits& limits_;
  const Pace& pace_;
  std::set<const FleetHost*> hurt_;
  Outcome outcome_;
};

// The other looks are too noisy to rule a cost out on real servers. They stand in the way once they make one likely.
void add_doubts(Outcome& usual, const Outcome& other, const Strata& strata, const Limits& limits, const Pace& pace) {
  if (other.hurt && !usual.hurt) {
    usual.hurt = other.hurt;
    usual.reasons[Reason::some_hosts_suspect] = other.hurt->names;
  }
  const auto effect = effect_in(strata, {}, pace);
  const double least = other.hours == Hours::total ? limits.ruled_out / 2 : limits.ruled_out;
  if (!effect || std::expm1(effect->value) < least || !limits.is_likely(*effect)) return;
  usual.reasons[Reason::too_uncertain];
  if (const auto change = Limits::change_of(*effect)) usual.doubts.emplace(other.hours, *change);
}

}  // namespace

Outcome judge_costs(const Looks& looks, const Limits& limits, const Pace& pace) {
  auto usual = CostJudge{looks.at(Hours::usual), limits, pace}.run();
  if (usual.decision() == Decision::hold) return usual;
  const Limits stricter{limits.ruled_out, further_tests * limits.holding_tests, further_doubts};
  for (const auto hours : {Hours::total, Hours::latest}) {
    auto other = CostJudge{looks.at(hours), stricter, pace}.run();
    other.hours = hours;
    if (other.decision() == Decision::hold) return other;
    add_doubts(usual, other, looks.at(hours).at(Series::cpu), stricter, pace);
  }
  return usual;
}

}  // namespace model::gate
