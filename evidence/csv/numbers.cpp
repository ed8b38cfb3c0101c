#include "evidence/csv/numbers.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace evidence {
namespace {

std::string_view without_leading_space(std::string_view text) {
  for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
    if (text.starts_with(space)) text.remove_prefix(space.size());
  }
  return text;
}

using Scales = std::map<std::string, double, std::less<>>;

std::optional<double> scale_in(const Scales& scales, std::string_view unit) {
  const auto found = scales.find(unit);
  return found == scales.end() ? std::nullopt : std::optional{found->second};
}

// Takes a multiple off the front of "K ops/s" or "KiB/s", but not of "keys/s".
double take_multiple(std::string_view& unit) {
  static const Scales multiples{{"K", 1e3},   {"k", 1e3},    {"M", 1e6},   {"Mil", 1e6},     {"G", 1e9},
                                {"Bil", 1e9}, {"Tri", 1e12}, {"Ki", 1024}, {"Mi", 1 << 20U}, {"Gi", 1 << 30U}};
  for (const auto& [prefix, multiple] : multiples) {
    if (!unit.starts_with(prefix)) continue;
    const auto rest = unit.substr(prefix.size());
    const auto noun = rest.substr(0, rest.find('/'));
    if (noun.empty() || rest.starts_with(' ') ||
        is_called(noun, "b bit p c op ops io iops req rd wr bps pps tps qps rps")) {
      unit = base::trim(rest);
      return multiple;
    }
  }
  return 1;
}

// Anything at all may be counted, for any of the usual periods: "rd/s", "req/min", "qps".
std::optional<CellValue> scale_of_rate(std::string_view unit) {
  static const Scales periods{{"s", 1},    {"sec", 1},   {"second", 1},  {"m", 60},    {"min", 60},   {"minute", 60},
                              {"h", 3600}, {"hr", 3600}, {"hour", 3600}, {"d", 86400}, {"day", 86400}};
  const double multiple = take_multiple(unit);
  if (unit.empty()) return CellValue{multiple};
  const auto words = base::lowercase(unit);
  const auto slash = words.rfind('/');
  const auto per = slash != std::string::npos ? slash : words.rfind('p');
  if (per == std::string::npos) return std::nullopt;
  const auto rest = std::string_view{words}.substr(per);
  const auto seconds = scale_in(periods, base::trim(rest.substr(rest.starts_with("per ") ? 4 : 1)));
  return seconds ? std::optional{CellValue{multiple / *seconds, true}} : std::nullopt;
}

std::optional<CellValue> scale_of(std::string_view unit, Quantity quantity) {
  if (unit.empty()) return CellValue{1};
  if (quantity == Quantity::rate) return scale_of_rate(unit);
  static const Scales percent{{"%", 1}};
  static const Scales in_ms{{"ns", 1e-6}, {"us", 1e-3}, {"\u00b5s", 1e-3}, {"\u03bcs", 1e-3},
                            {"ms", 1},    {"s", 1e3},   {"min", 6e4},      {"mins", 6e4}};
  const auto scale = scale_in(quantity == Quantity::cpu_time ? percent : in_ms, unit);
  return scale ? std::optional{CellValue{*scale, true}} : std::nullopt;
}

// Nothing unless the groups are of three digits, after a first of up to three that does not start with 0.
std::optional<std::string> without_grouping(std::string_view whole) {
  const auto groups = base::split(whole, ".,' \u00a0\u202f\u2019");
  if (groups.size() <= 1) return std::string{whole};
  const bool is_grouped = groups.front().size() <= 3 && !groups.front().starts_with('0') &&
                          std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
  return is_grouped ? std::optional{base::join(groups, "")} : std::nullopt;
}

}  // namespace

bool means_no_value(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.front() >= '0' && cell.front() <= '9') return false;
  static const auto words = base::split(
      "null|nan|-nan|n/a|#n/a|#div/0!|#value!|#num!|na|none|nil|undefined|no data|\\n|-|--|\u2013|\u2014|"
      "inf|+inf|-inf|infinity|+infinity|-infinity|\u221e|-\u221e",
      "|");
  // Grafana puts the unit after these too.
  const auto text = base::lowercase(cell);
  const auto word = base::trim(base::cut(text, ' ').first, "%");
  return std::ranges::count(words, text) > 0 || (word.size() > 2 && std::ranges::count(words, word) > 0);
}

std::optional<CellValue> parse_cell(std::string_view cell, Quantity quantity, DecimalMark mark) {
  if (const auto plain = mark == DecimalMark::point ? base::to_number<double>(cell) : std::nullopt)
    return std::isfinite(*plain) ? std::optional{CellValue{*plain}} : std::nullopt;

  if (cell.starts_with('+')) cell.remove_prefix(1);
  const auto digits = cell.substr(0, cell.find_last_of("0123456789") + 1);
  const auto point = std::min(digits.find(mark == DecimalMark::point ? '.' : ','), digits.size());
  const auto whole = without_grouping(digits.substr(0, point));
  auto value = scale_of(without_leading_space(cell.substr(digits.size())), quantity);
  if (!whole || !value || (quantity == Quantity::cpu_time && whole->size() != point)) return std::nullopt;
  const auto number =
      base::to_number<double>(point == digits.size() ? *whole : *whole + "." + std::string{digits.substr(point + 1)});
  value->number *= number.value_or(0);
  return number && std::isfinite(value->number) ? value : std::nullopt;
}

std::optional<DecimalMark> decimal_mark_of(std::string_view cell, Quantity quantity) {
  const bool with_point = parse_cell(cell, quantity, DecimalMark::point).has_value();
  if (with_point == parse_cell(cell, quantity, DecimalMark::comma).has_value()) return std::nullopt;
  return with_point ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace evidence
