#include "evidence/csv/vocabulary.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace evidence {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t longest_usual_name = 64;

struct Spelling {
  Part part;
  std::optional<Column> column;  // the one whose --csv.column takes the place of these words
  std::string_view words;        // as letters_of gives them
};

constexpr auto spellings = std::to_array<Spelling>({
    {Part::kernel, Column::kernel, "kernel kernelversion kernelrelease release"},
    {Part::system, Column::system, "system sys sy kernelmode"},
    {Part::irq, {}, "irq irqs hardirq interrupt hiq"},
    {Part::softirq, {}, "softirq softirqs soft siq"},
    {Part::user, Column::user, "user usr us"},
    {Part::nice, {}, "nice"},
    {Part::guest, {}, "guest"},
    {Part::guest_nice, {}, "guestnice gnice"},
    {Part::other, {}, "busyother cpuother"},
    {Part::steal, Column::steal, "steal stolen stl"},
    {Part::iowait, {}, "iowait wait wai wa"},
    {Part::idle, Column::idle, "idle idl"},
    {Part::cpu, Column::cpu, "cpu cpuactive cpuused usageactive"},
    {Part::transactions, Column::tps, "tps transactions txn txns"},
    {Part::commits, Column::tps, "commits commit committed"},
    {Part::rollbacks, Column::tps, "rollbacks rollback rolledback"},
    {Part::queries, Column::tps, "qps queries query questions"},
    {Part::requests, Column::tps, "rps requests request reqs req"},
    {Part::packets, Column::tps, "rxpck"},
    {Part::iops, Column::iops, "iops diskiops"},
    {Part::latency, Column::disk_latency_ms, "disklatency iolatency await"},
});

// Words that may stand around a part's own, and change nothing: "CPU system time", "Transactions per second".
const Words& fillers_of(Quantity quantity) {
  static const std::map<Quantity, Words> fillers{
      {Quantity::text, {}},
      {Quantity::cpu_time,
       base::words("cpu busy time mode usage util utilization utilisation percent percentage pct norm fraction ratio "
                   "seconds total avg avg1 avg5 average mean node kernelall")},
      {Quantity::rate, base::words("per s sec second permin perminute perhour rate count total sum avg average mean "
                                   "db xact pgstatdatabase postgres postgresql mysql globalstatus http nginx")},
      {Quantity::duration, base::words("ms avg average mean")}};
  return fillers.at(quantity);
}

// The places that can be reached from `start` over fillers alone.
std::vector<std::size_t> places_after_fillers(std::string_view letters, std::size_t start, const Words& fillers) {
  std::vector places{start};
  for (std::size_t index = 0; index < places.size(); ++index) {
    for (const auto filler : fillers) {
      const auto next = places[index] + filler.size();
      if (letters.substr(places[index]).starts_with(filler) && std::ranges::count(places, next) == 0)
        places.push_back(next);
    }
  }
  return places;
}

bool is_name_of(const Spelling& row, std::string_view letters) {
  const auto& fillers = fillers_of(quantity_of(row.part));
  const auto words = base::words(row.words);
  return std::ranges::any_of(places_after_fillers(letters, 0, fillers), [&](std::size_t start) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return letters.substr(start).starts_with(word) &&
             std::ranges::count(places_after_fillers(letters, start + word.size(), fillers), letters.size()) > 0;
    });
  });
}

std::optional<Part> part_called(std::string_view name) {
  // Zabbix, Datadog and Metricbeat put every figure of the host's under "system.".
  constexpr std::string_view of_host = "system.cpu.";
  const auto start = name.find(of_host);
  const auto letters = letters_of(name.substr(start == std::string_view::npos ? 0 : start + of_host.find('.')));
  if (letters.size() > longest_usual_name) return std::nullopt;
  for (const auto& row : spellings) {
    const bool is_share_for_rate = quantity_of(row.part) == Quantity::rate && base::contains(name, "%");
    if (!is_share_for_rate && is_name_of(row, letters)) return row.part;
  }
  return std::nullopt;
}

// A name may have more to it: a Prometheus series, a note in brackets, a description after it or a template before it.
std::optional<Part> part_within(std::string_view name) {
  constexpr std::string_view mode = "mode=\"";
  if (const auto start = name.find(mode); start != std::string_view::npos)
    return part_called(base::cut(name.substr(start + mode.size()), '"').first);
  if (const auto part = part_called(name)) return part;

  // What the brackets hold may be a latency's unit, or which of the CPU's figures this is.
  const auto first = part_called(name.substr(0, std::min(name.find_first_of("([{"), name.find(" - "))));
  if (first && first != Part::cpu && first != Part::latency) return first;

  const auto colon = name.rfind(": ");
  const auto last = colon == std::string_view::npos ? std::nullopt : part_called(name.substr(colon));
  // "Connections: idle" is no CPU time.
  const bool fits = last && (quantity_of(*last) != Quantity::cpu_time || base::contains(name, "cpu"));
  return fits ? last : std::nullopt;
}

double per_second_in(std::string_view name) {
  const auto letters = letters_of(name);
  if (base::contains(letters, "permin")) return 1.0 / 60;
  return base::contains(letters, "perhour") ? 1.0 / 3600 : 1;
}

bool is_named_as_rate(std::string_view name) {
  const auto is_of_rate = [](std::string_view word) { return is_called(word, "tps qps rps per rate persec"); };
  return base::contains(name, "/") || std::ranges::any_of(base::split(name, " _.-:()[],"), is_of_rate);
}

// mpstat, Telegraf and Zabbix's agent take the guests' time off user time.
bool is_user_time_without_guests(std::string_view name) {
  return name == "%usr" || base::contains(name, "usage_user") || base::contains(name, "system.cpu.util[");
}

}  // namespace

std::optional<Column> column_given(std::string_view name, const CsvOptions& options) {
  for (const auto& [column, given] : options.names) {
    if (given.size() == name.size() && base::lowercase(given) == base::lowercase(name)) return column;
  }
  return std::nullopt;
}

std::optional<CellMeaning> meaning_of(std::string_view name, const CsvOptions& options) {
  const auto given = column_given(name, options);
  const auto* const row = given ? std::ranges::find(spellings, given, &Spelling::column)
                                : std::ranges::find(spellings, part_within(base::lowercase(name)), &Spelling::part);
  if (row == spellings.end() || (!given && row->column && options.names.contains(*row->column))) return std::nullopt;
  const auto quantity = quantity_of(row->part);
  return CellMeaning{{.part = row->part,
                      .is_given = given.has_value(),
                      .cpu_unit = options.cpu_unit,
                      .cpus = options.cpus,
                      .leaves_out_guests = is_user_time_without_guests(name),
                      .load_unit = is_load(row->part) ? options.load_unit : std::nullopt,
                      .is_named_as_rate = is_named_as_rate(name)},
                     quantity,
                     quantity == Quantity::rate ? per_second_in(name) : 1};
}

bool can_be_given(Part part) { return std::ranges::find(spellings, part, &Spelling::part)->column.has_value(); }

bool is_host_column(std::string_view name, const CsvOptions& options) {
  if (options.names.contains(Column::host)) return column_given(name, options) == Column::host;
  return is_called(name,
                   "host hostname instance instanceid server servername computer computername node nodename machine "
                   "vm vmname");
}

bool is_label_column(std::string_view name) {
  return is_called(name, "datname database db dbname dev device iface interface itemid");
}

}  // namespace evidence
