#include "evidence/zabbix/values.hpp"

#include <algorithm>

#include "evidence/series/signals.hpp"
#include "formats/dates.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr base::Seconds trend_hour = std::chrono::hours{1};
constexpr std::size_t values_for_each_bad_one = 20;

struct ItemValues {
  Samples samples;
  std::size_t count = 0;
  std::size_t bad = 0;
  std::optional<base::Date> pruned_until;  // trends were read until then, where history was wanted
};

class ItemReader {
 public:
  ItemReader(ZabbixApi& api, const Wanted& wanted, Host& host) : api_{api}, grid_{wanted.grid}, host_{host} {
    const auto whole = wanted.whole();
    // Hours are too coarse for the bins of short windows.
    const auto split = grid_.bin < trend_hour / 2 ? whole.from : wanted.detailed_from;
    coarse_ = {whole.from, split};
    fine_ = {split, whole.to};
  }

  // Returns whether the item has values, and so has become one of the host's series.
  bool add(const ZabbixItems::Measure& measure, const std::string& server = "") {
    const auto& item = measure.item;
    auto values = read(item, ZabbixApi::Hourly::mean);
    // A counter's means would give its rate half an hour late.
    if (is_load(measure.part) && values.samples.keeps_rising()) values = read(item, ZabbixApi::Hourly::highest);
    if (values.bad * values_for_each_bad_one > values.count + values.bad) {
      throw base::ParseError{
          fmt::format("many values of {} are negative, or are no number", formats::in_quotes(item.key))};
    }
    if (values.bad > 0) {
      host_.notes.push_back(
          fmt::format("A few values of {} are negative, and were left out.", formats::in_quotes(item.key)));
    }
    if (values.count == 0) return false;
    pruned_until_ = std::max(pruned_until_, values.pruned_until);
    // The agent and our template both take guests' time off user time.
    const Meaning meaning{.part = measure.part,
                          .is_given = true,
                          .cpu_unit = CpuUnit::percent,
                          .leaves_out_guests = true,
                          .is_named_as_rate = true};
    host_.series.push_back(
        {.name = item.key, .meaning = meaning, .server = server, .samples = std::move(values.samples)});
    return true;
  }

  [[nodiscard]] std::optional<base::Date> pruned_until() const { return pruned_until_; }

 private:
  [[nodiscard]] ItemValues read(const ZabbixItem& item, ZabbixApi::Hourly figure) const {
    ItemValues values;
    const auto add = [&](base::Date date, const std::string& text) {
      const auto bin = grid_.bin_of(date);
      const auto number = number_in(text);
      if (bin && number) values.samples.add(*bin, date, *number);
      if (bin) ++(number ? values.count : values.bad);
    };
    // Returns where the last hour ends. One that reaches across the patch belongs to neither side.
    const auto add_trends = [&](const model::Span& span) {
      auto end = span.from;
      api_.trends(item, span, figure, [&](base::Date start, const std::string& text) {
        end = start + trend_hour;
        if (grid_.bin_of(start) && end <= std::min(span.to, grid_.end_of_span(start))) add(start, text);
      });
      return end;
    };

    api_.history(item, {add_trends(coarse_), coarse_.to}, add);
    auto oldest = fine_.to;
    api_.history(item, fine_, [&](base::Date date, const std::string& text) {
      oldest = std::min(oldest, date);
      add(date, text);
    });
    const auto count = values.count;
    const auto end = add_trends({fine_.from, oldest});
    if (values.count > count) values.pruned_until = std::min(end, oldest);
    return values;
  }

  ZabbixApi& api_;
  const BinGrid& grid_;
  Host& host_;
  model::Span coarse_;
  model::Span fine_;
  std::optional<base::Date> pruned_until_;
};

// Of the first set that has values. Returns one of the items that tell it.
ZabbixItem read_cpu_items(ItemReader& reader, const ZabbixItems& items, Host& host) {
  for (const auto& set : items.cpu) {
    std::optional<ZabbixItem> telling;
    for (const auto& measure : set) {
      if (reader.add(measure) && tells_cpu_time(measure.part)) telling = measure.item;
    }
    if (telling) return *telling;
    host.series.clear();
  }
  throw base::ParseError{"Zabbix has neither history nor trends of the host's CPU time around the patch"};
}

void read_load_items(ItemReader& reader, const ZabbixItems& items, const Host& host) {
  for (const auto& set : items.load) {
    if (busy_server_among(host.series)) return;
    for (const auto& measure : set) {
      if (!reader.add(measure, set.front().item.key) && items.is_load_given) {
        throw base::ParseError{
            fmt::format("Zabbix has no values of {} around the patch", formats::in_quotes(measure.item.key))};
      }
    }
  }
}

}  // namespace

void read_item_values(ZabbixApi& api, const ZabbixItems& items, const Wanted& wanted, Host& host) {
  ItemReader reader{api, wanted, host};
  const auto cpu_item = read_cpu_items(reader, items, host);
  read_load_items(reader, items, host);
  for (const auto* sets : {&items.cpu, &items.load}) {
    for (const auto& set : *sets) {
      for (const auto& [item, part] : set) {
        if (std::ranges::count(host.series, item.key, &Series::name) == 0) host.ignored.push_back(item.key);
      }
    }
  }
  if (!wanted.has_details()) return;

  for (const auto& measure : items.disks) reader.add(measure);
  host.latest = api.newest(cpu_item);
  if (const auto until = reader.pruned_until()) {
    host.notes.push_back(
        fmt::format("Hourly trends stand in for the history until {} UTC.", formats::date_text(*until)));
  }
}

}  // namespace evidence
