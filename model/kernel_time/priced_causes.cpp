#include "model/kernel_time/priced_causes.hpp"

#include "model/prices/published_costs.hpp"

namespace model {
namespace {

constexpr double least_priced_cause = 0.005;
constexpr double most_of_a_saving = 0.95;  // keeps the division below finite

// Nothing unless the overhead was known for most of the samples.
std::optional<Estimate> share_of_mechanism(const KernelProfile& profile, const std::string& name) {
  const auto found = profile.mitigations.find(name);
  if (found == profile.mitigations.end() || 2 * profile.priced < profile.busy) return std::nullopt;
  return at_most(found->second * (1 / profile.priced), 1);
}

// What took `share` of the earlier busy time would take this much of the time that is left without it.
double without(double share) { return std::min(share, most_of_a_saving) / (1 - std::min(share, most_of_a_saving)); }

std::optional<Change> size_of(const std::string& name, const KernelProfile& before, const KernelProfile& after,
                              const LevelChange& level) {
  const auto was = share_of_mechanism(before, name);
  const auto is = share_of_mechanism(after, name);
  if (level.came.contains(name)) return is ? std::optional{Change{is->value, is->low, is->high}} : std::nullopt;
  if (level.went.contains(name))
    return was ? std::optional{Change{-without(was->value), -without(was->high), -without(was->low)}} : std::nullopt;
  // One that stayed may have another price, as with new microcode. Its share also follows the kernel's share of the
  // work, and it counts only where the two intervals lie apart.
  if (!is || (!was && 2 * before.priced < before.busy) || before.in_kernel() <= 0) return Change{};
  const auto expected =
      was.value_or(Estimate{}) * (after.in_kernel() / after.busy / (before.in_kernel() / before.busy));
  const Change change{is->value - expected.value, is->low - expected.high, is->high - expected.low};
  return change.low > 0 || change.high < 0 ? change : Change{};
}

}  // namespace

PricedCauses priced_causes(const KernelProfile& before, const KernelProfile& after, const LevelChange& level) {
  if (!level.has_other_mitigations) return {};
  if (!*level.has_other_mitigations) return {.net = Change{}};
  auto names = level.came;
  names.insert(level.went.begin(), level.went.end());
  for (const auto& [name, part] : after.mitigations) names.insert(name);

  PricedCauses priced;
  Change net;
  bool is_complete = true;
  for (const auto& name : names) {
    const auto size = size_of(name, before, after, level);
    is_complete = is_complete && size;
    if (!size) continue;
    net = {net.value + size->value, net.low + size->low, net.high + size->high};
    if (std::abs(size->value) >= least_priced_cause)
      priced.causes.push_back({name == unsplit ? unnamed_mitigations : name, *size, true, true});
  }
  // If none was seen to come, go or change its price, what changed is still not known to be free.
  if (is_complete && net.high > net.low) priced.net = net;
  return priced;
}

}  // namespace model
