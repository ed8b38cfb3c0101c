#include "evidence/zabbix/zabbix.hpp"

#include <algorithm>

#include "evidence/fleet.hpp"
#include "evidence/zabbix/client.hpp"
#include "evidence/zabbix/kernels.hpp"
#include "evidence/zabbix/signals.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr auto reboot_note = "Zabbix has no kernel from before the patch, so a reboot was taken for it.";

base::ParseError no_patch_among(const ZabbixKernels& kernels) {
  auto text = kernels.recorded.empty() ? "Zabbix has no system.uname for this host"
                                       : fmt::format("Zabbix shows no change of kernel since {} UTC",
                                                     formats::date_text(kernels.recorded.front().start));
  if (kernels.last_boot)
    text += fmt::format(", and the host last booted at {} UTC", formats::date_text(*kernels.last_boot));
  return base::ParseError{text + "; say when the patch was with --patched-at"};
}

struct ZabbixMember {
  ZabbixItems items;
  ZabbixKernels kernels;
};
using ZabbixMembers = std::map<std::string, ZabbixMember>;

// A reboot that may have been a patch spoils the days around it, but only the user's date makes it this rollout's.
std::optional<model::Span> find_zabbix_rollout(model::Fleet& fleet, const ZabbixMembers& members,
                                               std::optional<base::Date> begun,
                                               const model::CompareSettings& settings) {
  for (auto& host : fleet.hosts) {
    const auto& kernels = members.at(host.name).kernels;
    host.epochs = begun ? kernels.all() : kernels.recorded;
  }
  const auto span = fleet.find_rollout(begun, settings);
  for (auto& host : fleet.hosts) {
    const auto& kernels = members.at(host.name).kernels;
    host.epochs = kernels.all();
    if (host.patch && !begun) *host.patch += kernels.unrecorded.size();
  }
  return span;
}

}  // namespace

model::Evidence evidence_from_zabbix(const ZabbixOptions& options, std::optional<base::Date> patched_at,
                                     const model::CompareSettings& settings) {
  ZabbixClient client{options};
  ZabbixApi api{std::bind_front(&ZabbixClient::call, &client)};
  return evidence_from_zabbix(api, options, patched_at, settings);
}

model::Evidence evidence_from_zabbix(ZabbixApi& api, const ZabbixOptions& options, std::optional<base::Date> patched_at,
                                     const model::CompareSettings& settings) {
  const auto host = api.host(options.host);
  const auto items = items_of(api, host, options.load);
  const auto kernels = kernels_in(api, items, patched_at, settings);
  if (!model::Evidence::from(kernels.recorded, patched_at, settings)) throw no_patch_among(kernels);
  auto evidence = model::Evidence::from(kernels.all(), patched_at, settings).value();

  const auto& windows = evidence.windows;
  auto read =
      signals_in(api, items, {{windows.earlier, windows.before, windows.since}, settings.bin()}, windows.before.from);
  evidence.intervals = std::move(read.intervals);
  evidence.input = std::move(read.input);
  evidence.input.host = host.name;
  evidence.latest = api.newest(read.cpu_item).value_or(windows.since.from);
  if (!evidence.intervals.empty()) evidence.latest = std::max(evidence.latest, evidence.intervals.back().end());

  auto& notes = evidence.input.notes;
  if (read.pruned_until)
    notes.push_back(
        fmt::format("Hourly trends stand in for the history until {} UTC.", formats::date_text(*read.pruned_until)));
  if (!evidence.input.used.contains("tps"))
    notes.emplace_back("If an item counts the host's work, name it with --zabbix.load.");
  std::ranges::copy(kernels.notes, std::back_inserter(notes));
  if (!evidence.changes.empty() && kernels.is_unrecorded_before(windows.before.to)) {
    evidence.changes.clear();
    notes.emplace_back(reboot_note);
  }
  return evidence;
}

model::Fleet fleet_from_zabbix(const ZabbixOptions& options, std::optional<base::Date> begun,
                               const model::CompareSettings& settings) {
  ZabbixClient client{options};
  ZabbixApi api{std::bind_front(&ZabbixClient::call, &client)};
  const auto found = api.hosts_in(options.groups, options.group_tag);
  if (options.group_tag && std::ranges::all_of(found, &std::string::empty, &ZabbixHost::group)) {
    throw std::runtime_error{fmt::format("no host has a value for the tag {}, which --group-by names",
                                         formats::in_quotes(*options.group_tag))};
  }

  model::Fleet fleet;
  ZabbixMembers members;
  for (const auto& host : found) {
    auto& member = members[host.name];
    unless_it_fails(fleet.hosts.emplace_back(model::FleetHost{host.name, host.group}), [&] {
      member.items = items_of(api, host, options.load);
      member.kernels = kernels_in(api, member.items, begun, settings);
    });
  }
  const auto span = find_zabbix_rollout(fleet, members, begun, settings);
  require_usable_host(fleet);
  if (!span) {
    if (!begun)
      fleet.input.notes.emplace_back("Zabbix soon forgets old kernels. For an older rollout, give --patched-at.");
    return fleet;
  }

  FleetInput input;
  for (auto& host : fleet.hosts) {
    unless_it_fails(host, [&] {
      const auto& [items, kernels] = members.at(host.name);
      const auto read = signals_in(api, items, {{*span}, model::daily_bin(settings)}, span->to);
      host.costs = {read.intervals, *span, settings};
      input.add(read.input);
      input.add({.notes = kernels.notes});
      if (host.patch && kernels.is_unrecorded_before(*host.patched_at())) input.add({.notes = {reboot_note}});
    });
  }
  require_usable_host(fleet);
  fleet.input = input.result();
  return fleet;
}

}  // namespace evidence
