#include "evidence/zabbix/signals.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "evidence/csv/flag_needed.hpp"
#include "evidence/series/signals.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr base::Seconds trend_hour = std::chrono::hours{1};

struct ItemValues {
  ZabbixItem item;
  CsvSeries series;
  CsvSamples samples;
  std::size_t count = 0;
  std::optional<base::Date> pruned_until;
};

class ItemReader {
 public:
  ItemReader(ZabbixApi& api, const BinGrid& grid, base::Date detailed_from) : api_{api}, grid_{grid} {
    const model::Span whole{grid.spans.front().from, grid.spans.back().to};
    // Hours are too coarse for the bins of short windows.
    const auto split = grid.bin < trend_hour / 2 ? whole.from : detailed_from;
    coarse_ = {whole.from, split};
    fine_ = {split, whole.to};
  }

  // Those that have values.
  [[nodiscard]] std::vector<ItemValues> read(const ZabbixItems::Set& set, bool may_be_counters = false) const {
    std::vector<ItemValues> found;
    for (const auto& measure : set) {
      auto values = read(measure, ZabbixApi::Hourly::mean);
      // A counter's means would give its rate half an hour late.
      if (may_be_counters && values.samples.keeps_rising()) values = read(measure, ZabbixApi::Hourly::highest);
      if (values.count > 0) found.push_back(std::move(values));
    }
    return found;
  }

 private:
  [[nodiscard]] ItemValues read(const ZabbixItems::Measure& measure, ZabbixApi::Hourly figure) const {
    const auto& item = measure.item;
    const Meaning meaning{measure.part, base::row_of(measure.part).quantity, true};
    ItemValues values{item, {.name = item.key, .meaning = meaning}};
    const auto add = [&](base::Date date, const std::string& text) {
      if (const auto bin = grid_.bin_of(date)) {
        values.samples.add(*bin, date, number_in(item, text));
        ++values.count;
      }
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
  model::Span coarse_;
  model::Span fine_;
};

std::vector<ItemValues> first_with_values(const ItemReader& reader, const std::vector<ZabbixItems::Set>& sets,
                                          bool may_be_counters) {
  for (const auto& set : sets) {
    if (auto found = reader.read(set, may_be_counters); !found.empty()) return found;
  }
  return {};
}

bool has_key(const std::vector<ItemValues>& read, const std::string& key) {
  return std::ranges::any_of(read, [&](const ItemValues& one) { return one.item.key == key; });
}

std::vector<std::string> keys_not_read(const ZabbixItems& items, const std::vector<ItemValues>& read) {
  std::vector<std::string> keys;
  for (const auto* sets : {&items.cpu, &items.load}) {
    for (const auto& set : *sets) {
      for (const auto& measure : set) {
        if (!has_key(read, measure.item.key)) keys.push_back(measure.item.key);
      }
    }
  }
  return keys;
}

std::vector<ItemValues> values_of(const ItemReader& reader, const ZabbixItems& items, bool reads_disks) {
  auto read = first_with_values(reader, items.cpu, false);
  if (std::ranges::none_of(read, [](const ItemValues& one) { return tells_cpu_time(one.series.meaning.part); }))
    throw base::ParseError{"Zabbix has neither history nor trends of the host's CPU time around the patch"};
  std::ranges::move(first_with_values(reader, items.load, items.is_load_given), std::back_inserter(read));
  for (const auto& measure : items.is_load_given ? items.load.front() : ZabbixItems::Set{}) {
    if (!has_key(read, measure.item.key))
      throw base::ParseError{
          fmt::format("Zabbix has no values of {} around the patch", formats::in_quotes(measure.item.key))};
  }
  if (reads_disks) std::ranges::move(reader.read(items.disks), std::back_inserter(read));
  return read;
}

}  // namespace

ZabbixSignals signals_in(ZabbixApi& api, const ZabbixItems& items, const BinGrid& grid, base::Date detailed_from) {
  const auto read = values_of({api, grid, detailed_from}, items, detailed_from < grid.spans.back().to);
  ZabbixSignals signals{.cpu_item = read.front().item};
  std::vector<HostParts::Member> members;
  for (const auto& values : read) {
    members.push_back({&values.series, &values.samples});
    signals.pruned_until = std::max(signals.pruned_until, values.pruned_until);
  }

  CsvOptions options{.cpu_unit = CpuUnit::percent};
  if (!items.is_load_given) options.load_unit = LoadUnit::rate;
  HostParts parts{std::move(members), grid, options};
  try {
    signals.intervals = signals_of(parts, options);
  } catch (const CsvFlagNeeded& error) {
    throw base::ParseError{error.cause};
  }
  signals.input = parts.input(keys_not_read(items, read));
  return signals;
}

}  // namespace evidence
