#include "evidence/zabbix/kernels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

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
    const auto seconds = number_in(text);
    if (!seconds) return;
    const base::Date boot{base::Seconds{*seconds}};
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

model::PatchLevel level_in_uname(std::string_view text) {
  // The system, the host's name, the release, some words of the build, and the machine.
  const auto words = base::words(text);
  if (words.size() < 3 || words[0] != "Linux") return {};
  model::PatchLevel level{{{model::fact::kernel, std::string{words[2]}}}};
  if (words.size() > 4)
    level.facts[model::fact::kernel_build] = base::join(std::vector(words.begin() + 3, words.end() - 1), " ");
  return level;
}

void read_patch_levels(ZabbixApi& api, const ZabbixItems& items, const Question& question, Host& host) {
  std::vector<std::string> keys;
  const auto sightings = sightings_of(api, items, keys);
  model::extend(host.epochs, sightings);
  if (!keys.empty()) host.notes.push_back(fmt::format("The patch level is from {}.", formats::quoted_list(keys)));

  auto span = ZabbixApi::all_time;
  if (question.patched_at || !host.epochs.empty()) {
    const auto patched_at = question.patched_at ? *question.patched_at : host.epochs.back().start;
    span.from = model::windows_around(patched_at, {}, question.settings).earlier.from;
  }
  const auto boots = items.boot_time ? boots_in(api, *items.boot_time, span) : std::vector<base::Date>{};
  start_at_boots(host.epochs, sightings, boots);
  host.earlier_boots = unrecorded_epochs(boots, host.epochs);

  host.why_no_patch = host.epochs.empty() ? "Zabbix has no system.uname for this host"
                                          : fmt::format("Zabbix shows no change of kernel since {} UTC",
                                                        formats::date_text(host.epochs.front().start));
  if (boots.empty()) return;
  host.why_no_patch += fmt::format(", and the host last booted at {} UTC", formats::date_text(boots.back()));
  host.notes.push_back(fmt::format("Reboots are from {}.", formats::in_quotes(items.boot_time->key)));
}

}  // namespace evidence
