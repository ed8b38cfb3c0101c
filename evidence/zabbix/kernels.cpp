#include "evidence/zabbix/kernels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_zabbix_epochs = 1000;

// One epoch for each value, in order.
model::History sightings_of(ZabbixApi& api, const ZabbixItems& items, std::vector<std::string>& keys) {
  model::History sightings;
  for (const auto& level_item : items.levels) {
    const auto count = sightings.size();
    api.history(level_item.item, ZabbixApi::all_time, [&](base::Date date, const std::string& text) {
      const auto* fact = level_item.fact;
      auto level = fact == nullptr ? level_in_uname(text) : model::PatchLevel{{{fact, text}}};
      if (!text.empty() && !level.facts.empty()) sightings.push_back({date, std::move(level)});
    });
    if (sightings.size() > count) keys.push_back(level_item.item.key);
  }
  std::ranges::stable_sort(sightings, {}, &model::Epoch::start);
  return sightings;
}

std::vector<base::Date> boots_in(ZabbixApi& api, const ZabbixItem& item, model::Span span) {
  std::vector<base::Date> boots;
  std::optional<base::Date> last_seen;
  const auto see = [&](base::Date date, const std::string& text) {
    const base::Date boot{base::Seconds{number_in(item, text)}};
    // The value moves whenever the clock is set. After a reboot it is later than the previous sample.
    const bool is_new = !last_seen || (boot > *last_seen && boot > boots.back() + std::chrono::minutes{1});
    if (boot > date + std::chrono::hours{2}) return;
    if (is_new) boots.push_back(boot);
    last_seen = date;
  };
  api.trends(item, span, ZabbixApi::Hourly::highest, see);
  if (last_seen) span.from = *last_seen;
  api.history(item, span, see);
  return boots;
}

// The agent is asked for the kernel only now and then, and a new one has run since the boot.
void start_at_boots(model::History& epochs, const model::History& sightings, const std::vector<base::Date>& boots) {
  for (auto& epoch : epochs) {
    const auto next = std::ranges::upper_bound(boots, epoch.start);
    if (next == boots.begin()) continue;
    const auto sighting = std::ranges::lower_bound(sightings, epoch.start, {}, &model::Epoch::start);
    if (sighting == sightings.begin() || (sighting - 1)->start < *(next - 1)) epoch.start = *(next - 1);
  }
}

model::History unrecorded_epochs(std::vector<base::Date> boots, const model::History& recorded) {
  if (!recorded.empty()) std::erase_if(boots, [&](base::Date boot) { return boot >= recorded.front().start; });
  model::History epochs;
  for (const auto boot : boots) {
    const auto back = boots.size() - epochs.size();
    epochs.push_back(
        {boot, {{{model::fact::kernel, back == 1 ? "unknown" : fmt::format("unknown ({} boots back)", back)}}}});
  }
  return epochs;
}

}  // namespace

model::History ZabbixKernels::all() const {
  auto epochs = unrecorded;
  epochs.insert(epochs.end(), recorded.begin(), recorded.end());
  return epochs;
}

model::PatchLevel level_in_uname(std::string_view text) {
  // The system, the host's name, the release, some words of the build, and the machine.
  const auto words = base::words(text);
  if (words.size() < 3 || words[0] != "Linux") return {};
  model::PatchLevel level{{{model::fact::kernel, std::string{words[2]}}}};
  if (words.size() > 4)
    level.facts[model::fact::kernel_build] = base::join(std::vector(words.begin() + 3, words.end() - 1), " ");
  return level;
}

ZabbixKernels kernels_in(ZabbixApi& api, const ZabbixItems& items, std::optional<base::Date> patched_at,
                         const model::CompareSettings& settings) {
  ZabbixKernels kernels;
  std::vector<std::string> keys;
  const auto sightings = sightings_of(api, items, keys);
  model::extend(kernels.recorded, sightings);
  if (!keys.empty()) kernels.notes.push_back(fmt::format("The patch level is from {}.", formats::quoted_list(keys)));

  std::vector<base::Date> boots;
  if (items.boot_time) {
    auto span = ZabbixApi::all_time;
    if (!patched_at && !kernels.recorded.empty()) patched_at = kernels.recorded.back().start;
    if (patched_at) span.from = model::windows_around(*patched_at, {}, settings).earlier.from;
    boots = boots_in(api, *items.boot_time, span);
  }
  if (std::max(boots.size(), kernels.recorded.size()) > most_zabbix_epochs)
    throw base::ParseError{"the kernel or the boot time changes more than 1,000 times; is this more than one host?"};
  if (boots.empty()) return kernels;

  kernels.last_boot = boots.back();
  kernels.notes.push_back(fmt::format("Reboots are from {}.", formats::in_quotes(items.boot_time->key)));
  start_at_boots(kernels.recorded, sightings, boots);
  kernels.unrecorded = unrecorded_epochs(boots, kernels.recorded);
  return kernels;
}

}  // namespace evidence
