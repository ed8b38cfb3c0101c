#include "probes/profiler/by_service.hpp"

#include "base/utf8.hpp"
#include "model/kernel_time/call_chain.hpp"

namespace probes {

model::Samples by_service(const std::vector<ProcessTally>& tallies, const ServicesOfTallies& services,
                          base::Seconds period) {
  model::Samples samples;
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const auto& service = services.at(index);
    if (!service || tallies[index].tally.count() == 0) continue;
    samples.add(service->name, tallies[index].tally, period);
    if (service->root != 0) samples.servers[service->root] += tallies[index].tally;
    if (service->restrictions.store_bypass) samples.restricted[service->name].emplace("ssbd");
    if (service->restrictions.indirect_branches) samples.restricted[service->name].emplace("stibp");
  }
  return samples;
}

model::KernelProfile kernel_profile_of(const std::vector<NamedSample>& samples, std::string_view names,
                                       const ServicesOfTallies& services) {
  std::vector<std::string> listed;
  for (auto end = names.find('\0'); end != std::string_view::npos; end = names.find('\0')) {
    listed.push_back(base::to_printable(names.substr(0, end)));
    names.remove_prefix(end + 1);
  }
  model::KernelProfile profile;
  for (const auto& sample : samples) {
    const auto& service = services.at(sample.tally);
    if (!service) continue;
    // An interrupt breaks into whatever runs, so that service has no part in it.
    const auto& entry = listed.at(sample.entry);
    ++profile
          .sites[{entry == model::entry_name::interrupt ? "kernel" : service->name, entry}][listed.at(sample.function)];
    ++profile.busy;
  }
  return profile;
}

}  // namespace probes
