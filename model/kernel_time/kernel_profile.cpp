#include "model/kernel_time/kernel_profile.hpp"

#include <algorithm>
#include <vector>

#include "model/kernel_time/call_chain.hpp"
#include "model/overhead/profile.hpp"

namespace model {
namespace {

constexpr std::size_t room_in_a_running_sum = 4;

using Sites = std::map<Site, SampleCounts>;

void add_counts(SampleCounts& counts, const SampleCounts& more) {
  for (const auto& [function, count] : more) counts[function] += count;
}

// Of the sites that `may_move`, all but the largest `kept` are added to the site that `moved` names.
template <typename MayMove, typename Moved>
void pool_smallest(Sites& sites, std::size_t kept, const MayMove& may_move, const Moved& moved) {
  std::vector<std::pair<double, Site>> sizes;
  for (const auto& [site, counts] : sites) {
    if (may_move(site)) sizes.emplace_back(sum_of_counts(counts), site);
  }
  std::ranges::stable_sort(sizes, std::greater{}, [](const auto& size) { return size.first; });
  for (auto rank = kept; rank < sizes.size(); ++rank) {
    const auto node = sites.extract(sizes[rank].second);
    add_counts(sites[moved(node.key())], node.mapped());
  }
}

void pool_smallest_functions(Sites& sites, std::size_t kept) {
  std::vector<std::pair<SampleCounts*, SampleCounts::iterator>> named;
  for (auto& [site, counts] : sites) {
    for (auto one = counts.begin(); one != counts.end(); ++one) {
      if (!is_rest_of_an_area(one->first)) named.emplace_back(&counts, one);
    }
  }
  std::ranges::stable_sort(named, std::greater{}, [](const auto& one) { return one.second->second; });
  for (auto rank = kept; rank < named.size(); ++rank) {
    const auto [counts, one] = named[rank];
    (*counts)[rest_of(area_of(one->first))] += one->second;
    counts->erase(one);
  }
}

}  // namespace

double sum_of_counts(const SampleCounts& counts) {
  double sum = 0;
  for (const auto& [name, count] : counts) sum += count;
  return sum;
}

KernelProfile& KernelProfile::operator+=(const KernelProfile& more) {
  span += more.span;
  busy += more.busy;
  priced += more.priced;
  for (const auto& [site, counts] : more.sites) add_counts(sites[site], counts);
  for (const auto& [name, part] : more.mitigations) mitigations[name] = mitigations[name] + part;
  return *this;
}

double KernelProfile::in_kernel() const {
  double sum = 0;
  for (const auto& [site, counts] : sites) sum += sum_of_counts(counts);
  return sum;
}

double KernelProfile::in_entry(std::string_view entry) const {
  double sum = 0;
  for (const auto& [site, counts] : sites) sum += site.entry == entry ? sum_of_counts(counts) : 0;
  return sum;
}

void KernelProfile::shrink(std::size_t times) {
  pool_smallest(
      sites, times * most_sites, [](const Site& site) { return site.service != other_services; },
      [](const Site& site) {
        return Site{other_services, site.entry};
      });
  pool_smallest(
      sites, times * most_sites / 2 - 1,
      [](const Site& site) { return site.service == other_services && site.entry != entry_name::other; },
      [](const Site& /*site*/) {
        return Site{other_services, std::string{entry_name::other}};
      });
  pool_smallest_functions(sites, times * most_functions);
}

void KernelProfile::bound() {
  std::size_t functions = 0;
  for (const auto& [site, counts] : sites) functions += counts.size();
  constexpr auto room = room_in_a_running_sum;
  if (sites.size() > 2 * room * most_sites || functions > 2 * room * most_functions) shrink(room);
}

KeptProfile keep_profile(KernelProfile profile) {
  profile.shrink();
  return std::make_shared<const std::function<KernelProfile()>>([kept = std::move(profile)] { return kept; });
}

}  // namespace model
