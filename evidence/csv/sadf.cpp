#include "evidence/csv/sadf.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace evidence {
namespace {

constexpr std::size_t leading_cells = 3;  // the host, the interval and the time
constexpr std::string_view sadf_header = "# hostname;interval;timestamp";
constexpr std::string_view repeat_mark = "[...]";

bool is_item_column(std::string_view name) {
  return std::ranges::count(base::words("CPU DEV IFACE TTY INTR FILESYSTEM MOUNTPOINT FCHOST FAN TEMP IN"), name) > 0;
}

const CsvHeader& long_header_for(std::string_view kind) {
  const auto header = [](const char* item) {
    return CsvHeader{.names = {"hostname", "timestamp", item, "name", "value"},
                     .time = 1,
                     .host = 0,
                     .long_value = 4,
                     .long_name = 3};
  };
  static const std::array headers{header("CPU"), header("IFACE"), header("DEV"), header("device")};
  return *std::find_if(headers.begin(), headers.end() - 1, [&](const CsvHeader& one) { return one.names[2] == kind; });
}

// A CPU is a whole number before a figure with decimals, and a device is a name.
bool starts_item(std::string_view kind, const CsvRow& row, std::size_t place) {
  const auto cell = row.cells[place];
  if (kind != "CPU") return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell.front())) == 0;
  return base::to_number<int>(cell) >= 0 && row.cells[place + 1].find_first_of(".,") != std::string_view::npos;
}

}  // namespace

std::optional<char> SadfRows::separator_in(std::string_view text) {
  if (base::contains(text, sadf_header)) return ';';
  constexpr std::array fields{"\tall\t%us", "\t-\ttps\t", "\trxpck/s\t", "\t-\tcswch/s\t"};
  const bool is_long = std::ranges::any_of(fields, [&](const char* field) { return base::contains(text, field); });
  const auto first_row = base::split(base::cut(text, '\n').first, "\t");
  return is_long && first_row.size() > 1 && base::to_number<int>(first_row[1]) ? std::optional{'\t'} : std::nullopt;
}

bool SadfRows::read(const CsvRow& row, const Visit& visit) {
  const auto& cells = row.cells;
  if (cells.front() == "# hostname") read_header(row);
  // A restart and a comment have -1 for their interval.
  if (cells.size() <= leading_cells || !(base::to_number<int>(cells[1]) >= 0)) return true;
  if (!groups_.empty()) return read_groups(row, visit);

  constexpr std::size_t cells_of_long_form = 6;
  if (cells.size() != cells_of_long_form)
    throw base::ParseError{fmt::format("it has {} cells, and a row of sadf -p has 6", cells.size())};
  const bool is_cpu = cells[3] == "all" || cells[3].starts_with("cpu");
  return visit_value(row, is_cpu ? "CPU" : "", cells[3], cells[4], cells[5], visit);
}

void SadfRows::read_header(const CsvRow& row) {
  groups_.assign(1, {});
  for (auto place = leading_cells; place < row.cells.size(); ++place) {
    auto name = row.cells[place];
    if (is_item_column(name)) {
      // Nothing shows where one list of devices ends and the next begins.
      if (auto list = groups_.rbegin() + 1; name != "CPU" && list != groups_.rend() && groups_.back().names.empty())
        list->is_ambiguous = list->is_ambiguous || list->item != "CPU";
      groups_.push_back({std::string{name}});
      continue;
    }
    const bool repeats = name.ends_with(repeat_mark);
    groups_.back().names.emplace_back(name.substr(0, name.size() - (repeats ? repeat_mark.size() : 0)));
    groups_.back().repeats = repeats;
    groups_.back().is_ambiguous = groups_.back().is_ambiguous || name.starts_with("CPU*");  // as many as there are
    if (repeats) groups_.emplace_back();
  }
}

bool SadfRows::read_groups(const CsvRow& row, const Visit& visit) {
  auto place = leading_cells;
  bool is_lost = false;
  for (const auto& group : groups_) {
    is_lost = is_lost || group.is_ambiguous;
    const auto width = group.names.size() + (group.item.empty() ? 0 : 1);
    if (!is_lost && place + width > row.cells.size())
      throw base::ParseError{fmt::format("it has {} cells, which are too few for its header", row.cells.size())};
    do {
      const auto item = group.item.empty() || is_lost ? "all" : row.cells[place++];
      for (const auto& name : group.names) {
        if (!visit_value(row, group.item, item, name, is_lost ? "" : row.cells[place++], visit)) return false;
      }
    } while (!is_lost && group.repeats && place + width <= row.cells.size() && starts_item(group.item, row, place));
  }
  return true;
}

bool SadfRows::visit_value(const CsvRow& row, std::string_view kind, std::string_view item, std::string_view name,
                           std::string_view value, const Visit& visit) {
  long_row_.line = row.line;
  long_row_.cells = {row.cells[0], row.cells[2], item == "-1" || item == "-" ? "all" : item, name, value};
  return visit(long_header_for(kind), long_row_);
}

}  // namespace evidence
