#include "model/kernel_time/breakdown.hpp"

#include <cmath>
#include <utility>

#include "model/kernel_time/call_chain.hpp"

namespace model {
namespace {

// A scrape should not pay for sorting every function again, while the new samples could hardly move a share.
constexpr double growth_worth_a_new_breakdown = 1.1;

NamedShares largest_of(const SampleCounts& counts, double busy, std::size_t most) {
  NamedShares shares;
  for (const auto& [name, count] : counts) {
    if (!is_rest_of_an_area(name)) shares.push_back({name, count / busy});
  }
  std::ranges::stable_sort(shares, std::greater{}, &NamedShare::ratio);
  shares.resize(std::min(shares.size(), most));
  return shares;
}

// What is not among the largest comes last, under the name `rest`.
NamedShares largest_and_rest(SampleCounts counts, double busy, std::size_t most, const std::string& rest) {
  const auto pooled = counts.extract(rest);
  auto shares = largest_of(counts, busy, most);
  for (const auto& share : shares) counts.erase(share.name);
  if (const double left = sum_of_counts(counts) + (pooled ? pooled.mapped() : 0); left > 0)
    shares.push_back({rest, left / busy});
  return shares;
}

EntryTime entry_time_of(const NamedShare& share, const SampleCounts& functions, const SampleCounts& services,
                        double busy) {
  EntryTime time{share.name, share.ratio, largest_of(functions, busy, KernelBreakdown::most_in_an_entry),
                 largest_and_rest(services, busy, KernelBreakdown::most_in_an_entry, other_services)};
  for (const auto& [function, count] : functions) {
    const auto area = area_of(function);
    if (function == pseudo_function::entering || function == pseudo_function::leaving) continue;
    if (area != Area::copying) time.code += count / busy;
    if (area == Area::scheduler || area == Area::interrupts_off) time.switching += count / busy;
  }
  return time;
}

}  // namespace

KernelBreakdown::KernelBreakdown(const KernelProfile& profile)
    : samples{profile.busy}, span{profile.span}, ratio{profile.in_kernel() / profile.busy} {
  SampleCounts by_entry;
  SampleCounts by_service;
  SampleCounts by_function;
  for (const auto& [site, counts] : profile.sites) {
    by_entry[site.entry] += sum_of_counts(counts);
    by_service[site.service] += sum_of_counts(counts);
    for (const auto& [function, count] : counts) by_function[function] += count;
  }
  SampleCounts by_area;
  for (const auto& [function, count] : by_function) by_area[std::string{base::name_of(area_of(function))}] += count;
  areas = largest_of(by_area, samples, by_area.size());
  functions = largest_of(by_function, samples, most_functions);
  services = largest_and_rest(by_service, samples, most_named_services, other_services);

  const auto shares = largest_and_rest(by_entry, samples, most_entries, std::string{entry_name::other});
  std::vector<std::pair<SampleCounts, SampleCounts>> details(shares.size());
  for (const auto& [site, counts] : profile.sites) {
    const auto named = std::ranges::find(shares.begin(), shares.end() - 1, site.entry, &NamedShare::name);
    auto& [its_functions, its_services] = details[static_cast<std::size_t>(named - shares.begin())];
    for (const auto& [function, count] : counts) its_functions[function] += count;
    its_services[site.service] += sum_of_counts(counts);
  }
  for (std::size_t index = 0; index < shares.size(); ++index)
    entries.push_back(entry_time_of(shares[index], details[index].first, details[index].second, samples));
}

std::optional<Estimate> KernelBreakdown::mitigations_in(const EntryTime& one,
                                                        const std::optional<Overhead>& overhead) const {
  if (!overhead || !(overhead->kernel_ratio > 0)) return std::nullopt;
  const auto part = [&](CostPart which, const auto& weight_of) {
    double all = 0;
    for (const auto& each : entries) all += std::invoke(weight_of, each);
    const auto found = overhead->by_part.find(which);
    return all > 0 && found != overhead->by_part.end() ? found->second * (std::invoke(weight_of, one) / all)
                                                       : Estimate{};
  };
  const double all_entering = overhead->by_part.at(CostPart::entry_and_exit).value;
  const double on_calls = all_entering > 0 ? std::min(overhead->on_calls.value / all_entering, 1.0) : 1;
  const auto of_calls = [](const EntryTime& each) { return each.entry == entry_name::boundary ? each.ratio : 0; };
  const auto of_others = [](const EntryTime& each) {
    return each.entry == entry_name::page_fault || each.entry == entry_name::interrupt ? each.ratio : 0;
  };
  const auto sum =
      part(CostPart::kernel_code, &EntryTime::code) + part(CostPart::context_switch, &EntryTime::switching) +
      part(CostPart::entry_and_exit, of_calls) * on_calls + part(CostPart::entry_and_exit, of_others) * (1 - on_calls);
  // The overhead is of a shorter time, in which the kernel may have had another share.
  return at_most(sum * (ratio / *overhead->kernel_ratio), one.ratio);
}

std::shared_ptr<const KernelBreakdown> KernelWindow::advance(const KernelProfile& more) {
  if (latest_.span >= length_) {
    earlier_ = std::exchange(latest_, {});
    earlier_.shrink();
    breakdown_.reset();
  }
  latest_ += more;
  latest_.bound();
  const double samples = earlier_.busy + latest_.busy;
  const bool has_grown = !breakdown_ || samples > growth_worth_a_new_breakdown * breakdown_->samples;
  if (samples >= KernelBreakdown::fewest_samples && (has_grown || std::isinf(length_.count()))) {
    auto whole = earlier_;
    breakdown_ = std::make_shared<const KernelBreakdown>(whole += latest_);
  }
  return breakdown_;
}

std::string why_no_breakdown(const std::optional<Profile>& profile) {
  if (!profile) return "the profiler is switched off";
  if (profile->outcome.health != base::Health::up) return "the profiler is not running: " + profile->outcome.cause;
  if (profile->is_starting()) return "the profiler is still starting";
  if (!profile->names_functions) {
    return "the kernel's symbols are hidden: the profiler needs CAP_SYSLOG as it starts, and kernel.kptr_restrict "
           "under 2";
  }
  return "the profiler has too few samples of busy CPUs";
}

}  // namespace model
