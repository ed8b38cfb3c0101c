#include "evidence/csv/vocabulary.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace evidence {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t longest_usual_name = 64;

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const char letter : base::lowercase(name)) {
    if (letter == '/') letters += "per";
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) letters += letter;
  }
  return letters;
}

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

bool is_name_of(const PartRow& row, std::string_view letters) {
  const auto& fillers = fillers_of(row.quantity);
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
  const auto letters = letters_of(name.substr(name.starts_with("system.cpu.") ? name.find('.') : 0));
  if (letters.size() > longest_usual_name) return std::nullopt;
  for (const auto& row : base::table_of<Part>) {
    const bool is_share_for_rate = row.quantity == Quantity::rate && base::contains(name, "%");
    if (!is_share_for_rate && is_name_of(row, letters)) return row.value;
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
  const bool fits = last && (base::row_of(*last).quantity != Quantity::cpu_time || base::contains(name, "cpu"));
  return fits ? last : std::nullopt;
}

double per_second_in(std::string_view name) {
  const auto letters = letters_of(name);
  if (base::contains(letters, "permin")) return 1.0 / 60;
  return base::contains(letters, "perhour") ? 1.0 / 3600 : 1;
}

}  // namespace

std::optional<Column> column_given(std::string_view name, const CsvOptions& options) {
  for (const auto& [column, given] : options.names) {
    if (given.size() == name.size() && base::lowercase(given) == base::lowercase(name)) return column;
  }
  return std::nullopt;
}

std::optional<Meaning> meaning_of(std::string_view name, const CsvOptions& options) {
  const auto& parts = base::table_of<Part>;
  const auto given = column_given(name, options);
  const auto* const row = given ? std::ranges::find(parts, given, &PartRow::column)
                                : std::ranges::find(parts, part_within(base::lowercase(name)), &PartRow::value);
  if (row == parts.end() || (!given && row->column && options.names.contains(*row->column))) return std::nullopt;
  return Meaning{row->value, row->quantity, given.has_value(),
                 row->quantity == Quantity::rate ? per_second_in(name) : 1};
}

bool is_called(std::string_view name, std::string_view words) {
  return std::ranges::count(base::words(words), letters_of(name)) > 0;
}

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
