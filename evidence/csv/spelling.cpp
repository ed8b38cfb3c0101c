#include "evidence/csv/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr double spreadsheet_day_of_1970 = 25569;
constexpr double most_of_anything = 2e19;        // a counter of 64 bits
constexpr double first_spreadsheet_day = 36000;  // in 1998
constexpr double last_spreadsheet_day = 80000;   // in 2119

std::optional<double> spreadsheet_day_in(std::string_view cell) {
  std::string time{cell};
  std::ranges::replace(time, ',', '.');
  const auto day = base::to_number<double>(time);
  return day > first_spreadsheet_day && day < last_spreadsheet_day ? day : std::nullopt;
}

// What the rows have shown so far.
struct Survey {
  std::optional<formats::DateOrder> order;
  std::optional<DecimalMark> mark;
  std::string unclear_date;
  std::string unclear_number;

  void see_time(std::string_view time, std::optional<base::Seconds> utc_offset) {
    const auto day_first = formats::parse_date(time, formats::DateOrder::day_first, utc_offset);
    const auto month_first = formats::parse_date(time, formats::DateOrder::month_first, utc_offset);
    if (day_first.has_value() != month_first.has_value())
      order = day_first ? formats::DateOrder::day_first : formats::DateOrder::month_first;
    if (day_first != month_first && unclear_date.empty()) unclear_date = time;
    // A date that starts with its year or a word, or is a count, has no order to find.
    const auto digits = time.find_first_not_of("0123456789");
    if (!order && unclear_date.empty() && (digits >= 4 || (digits == 0 && !base::contains(time, "/"))))
      order = formats::DateOrder::day_first;
  }

  void see_number(std::string_view cell, Quantity quantity, char separator) {
    mark = decimal_mark_of(cell, quantity);
    // Only where a semicolon hints at a decimal comma is a point in any doubt.
    if (unclear_number.empty() && cell.find_first_of(separator == ';' ? ".," : ",") != std::string_view::npos &&
        parse_cell(cell, quantity, DecimalMark::point)) {
      unclear_number = cell;
    }
  }
};

}  // namespace

CsvSpelling::CsvSpelling(CsvRecords& records, const CsvCatalog& catalog, const CsvOptions& options)
    : utc_offset_{options.utc_offset} {
  Survey survey{options.date_order, options.decimal_mark};
  std::optional<std::string> first_time;
  records.each([&](const CsvRecord& record) {
    if (!first_time) first_time = record.time;
    if (!survey.order) survey.see_time(record.time, utc_offset_);
    for (const auto& [series, cell] : record.values) {
      const auto quantity = catalog.series()[series].meaning.quantity;
      if (!survey.mark && quantity != Quantity::text) survey.see_number(cell, quantity, records.separator());
    }
    return !survey.order || !survey.mark;
  });
  if (!survey.order && !survey.unclear_date.empty()) {
    throw base::ParseError{fmt::format("dates such as {} are ambiguous; give --csv.date-order day-first or month-first",
                                       formats::in_quotes(survey.unclear_date))};
  }
  if (!survey.mark && !survey.unclear_number.empty()) {
    throw base::ParseError{fmt::format("numbers such as {} are ambiguous; give --csv.decimal-mark point or comma",
                                       formats::in_quotes(survey.unclear_number))};
  }
  order_ = survey.order.value_or(formats::DateOrder::day_first);
  mark_ = survey.mark.value_or(DecimalMark::point);
  if (!first_time) return;
  counts_days_ = spreadsheet_day_in(*first_time).has_value();
  lacks_seconds_ = std::ranges::count(*first_time, ':') == 1;
  lacks_zone_ = counts_days_ || formats::parse_date(*first_time, order_) !=
                                    formats::parse_date(*first_time, order_, std::chrono::hours{1});
}

base::Date CsvSpelling::date_in(std::string_view time) const {
  if (const auto day = counts_days_ ? spreadsheet_day_in(time) : std::nullopt) {
    return base::Date{base::Seconds{std::round((*day - spreadsheet_day_of_1970) * 86400)}} -
           utc_offset_.value_or(base::Seconds{});
  }
  if (const auto date = formats::parse_date(time, order_, utc_offset_)) return *date;
  if (formats::parse_date(time, order_, base::Seconds{})) {
    throw base::ParseError{
        fmt::format("the zone in {} is not known to mean one offset; give it as in --csv.utc-offset +05:30",
                    formats::in_quotes(time))};
  }
  throw BadRow{fmt::format(
      "{} is not a time that we can read; write it as 2026-01-09 13:00:00, with +01:00 for a zone, or in Unix seconds",
      formats::in_quotes(time))};
}

CellValue CsvSpelling::number_in(std::string_view cell, const CsvSeries& series) const {
  const auto quantity = series.meaning.quantity;
  const auto value = parse_cell(cell, quantity, mark_);
  if (const auto number = value ? as_measured(value->number) : std::nullopt; number && *number <= most_of_anything)
    return {*number, value->has_unit};

  const auto refuse = [&](std::string_view problem) {
    return base::ParseError{
        fmt::format("{} in {} {}", formats::in_quotes(cell), formats::in_quotes(series.name), problem)};
  };
  if (value) throw refuse(value->number < 0 ? "is negative" : "is too large");
  if (parse_cell(cell.substr(0, cell.find_last_of("0123456789") + 1), quantity, mark_))
    throw refuse(fmt::format("has a unit that does not fit {}", base::name_of(series.meaning.part)));
  throw refuse(fmt::format("is not a number with a decimal {}", base::name_of(mark_)));
}

}  // namespace evidence
