#include "evidence/csv/outline.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/quantile.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_kernels = 1000;
constexpr std::size_t last_gaps_sampled = 100;

}  // namespace

std::uint32_t CsvOutline::fingerprint_of(const CsvRecord& record) {
  std::size_t sum = 0;
  for (const auto& [series, cell] : record.values) sum += std::hash<std::string_view>{}(cell) * (2 * series + 1);
  return static_cast<std::uint32_t>(sum);
}

void CsvOutline::add(base::Date date, const CsvRecord& record) {
  if (moments_.size() < catalog_.series().size()) {
    moments_.resize(catalog_.series().size());
    has_values_.resize(moments_.size());
  }
  for (const auto& [series, cell] : record.values) has_values_[series] = true;
  const auto& [last, cell] = record.values.back();
  const auto kernel = catalog_.series()[last].meaning.part == Part::kernel ? number_of(cell) : 0;
  moments_[record.values.front().first].push_back({date, fingerprint_of(record), kernel});
}

std::uint32_t CsvOutline::number_of(std::string_view kernel) {
  if (const auto known = kernel_numbers_.find(kernel); known != kernel_numbers_.end()) return known->second;
  if (kernels_.size() >= most_kernels) throw base::ParseError{"there are more than 1,000 different kernels"};
  kernels_.emplace_back(kernel);
  return kernel_numbers_[kernels_.back()] = static_cast<std::uint32_t>(kernels_.size());
}

void CsvOutline::finish() {
  moments_.resize(catalog_.series().size());
  has_values_.resize(moments_.size());
  for (; !moments_.empty(); moments_.pop_front()) rows_.push_back(rows_from(std::move(moments_.front())));
}

CsvOutline::Rows CsvOutline::rows_from(std::deque<Moment> moments) {
  if (!std::ranges::is_sorted(moments, {}, &Moment::date)) std::ranges::sort(moments, {}, &Moment::date);
  Rows rows;
  std::deque<base::Seconds> gaps;
  const Moment* previous = nullptr;
  for (const auto& moment : moments) {
    if (previous == nullptr || moment.date > previous->date) {
      ++rows.times;
      if (previous != nullptr) gaps.push_back(moment.date - previous->date);
      if (gaps.size() > last_gaps_sampled) gaps.pop_front();
    } else if (moment.fingerprint != previous->fingerprint &&
               (rows.clashes.empty() || rows.clashes.back() < moment.date)) {
      rows.clashes.push_back(moment.date);
    }
    previous = &moment;

    auto& kernels = rows.kernels;
    if (moment.kernel == 0) continue;
    if (kernels.empty() || kernels.back().second != moment.kernel)
      kernels.insert(kernels.end(), 2, {moment.date, moment.kernel});
    kernels.back().first = moment.date;
  }
  if (!gaps.empty()) rows.step = base::median(std::vector(gaps.begin(), gaps.end()));
  if (previous != nullptr) rows.seen = {moments.front().date, previous->date + rows.step};
  return rows;
}

model::History CsvOutline::epochs_of(const std::vector<SeriesId>& all) const {
  decltype(Rows::kernels) kernels;
  for (const auto series : all)
    kernels.insert(kernels.end(), rows_[series].kernels.begin(), rows_[series].kernels.end());
  std::ranges::stable_sort(kernels, {}, &decltype(kernels)::value_type::first);

  model::History epochs;
  std::uint32_t current = 0;
  for (const auto& [date, kernel] : kernels) {
    if (std::exchange(current, kernel) != kernel)
      epochs.push_back({date, {{{model::fact::kernel, kernels_[kernel - 1]}}}});
  }
  return epochs;
}

}  // namespace evidence
