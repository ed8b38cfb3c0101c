#include "evidence/series/samples.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantile.hpp"

namespace evidence {
namespace {

constexpr std::size_t neighbours_for_step = 2;
constexpr std::size_t fewest_rises = 10;
constexpr std::size_t rises_for_each_reset = 20;

}  // namespace

std::optional<base::Date> BinGrid::bin_of(base::Date date) const {
  for (const auto& span : spans) {
    if (span.contains(date)) return span.from + std::floor((date - span.from) / bin) * bin;
  }
  return std::nullopt;
}

base::Date BinGrid::end_of_span(base::Date date) const {
  return std::ranges::find_if(spans, [&](const model::Span& span) { return span.contains(date); })->to;
}

void CsvSamples::add(base::Date bin, base::Date date, double value) {
  auto place = bins_.end();
  if (!bins_.empty() && bins_.back().start >= bin)
    place = bins_.back().start == bin ? bins_.end() - 1 : std::ranges::lower_bound(bins_, bin, {}, &Bin::start);
  if (place == bins_.end() || place->start != bin) place = bins_.insert(place, {bin, date, date});
  place->first = std::min(place->first, date);
  if (date >= place->last) std::tie(place->last, place->last_value) = std::pair{date, value};
  place->sum += value;
  ++place->count;
}

// How far apart the rows are here.
base::Seconds CsvSamples::step_in(std::size_t index) const {
  const auto& bin = bins_[index];
  if (bin.last > bin.first) return (bin.last - bin.first) / (bin.count - 1);
  if (index + 1 < bins_.size()) return bins_[index + 1].first - bin.last;
  return index > 0 ? bin.first - bins_[index - 1].last : base::Seconds{1};
}

std::vector<Stretch> CsvSamples::means() const {
  std::vector<Stretch> stretches;
  stretches.reserve(bins_.size());
  for (std::size_t index = 0; index < bins_.size(); ++index) {
    // One export may go from hourly to minutely rows. The median follows that, and passes over a gap.
    std::vector<base::Seconds> steps;
    const auto end = std::min(index + neighbours_for_step + 1, bins_.size());
    for (auto near = index - std::min(index, neighbours_for_step); near < end; ++near) steps.push_back(step_in(near));
    const auto step = base::median(std::move(steps));
    const auto& bin = bins_[index];
    stretches.push_back(
        {bin.start, bin.first, std::min(bin.count * step, bin.last - bin.first + step), bin.sum / bin.count});
  }
  return stretches;
}

std::vector<Stretch> CsvSamples::rates() const {
  auto stretches = means();
  for (std::size_t index = 1; index < bins_.size(); ++index) {
    const auto elapsed = bins_[index].last - bins_[index - 1].last;
    const double rise = bins_[index].last_value - bins_[index - 1].last_value;
    stretches[index].value = elapsed <= 2 * stretches[index].length ? rise / elapsed.count() : -1;
  }
  if (!stretches.empty()) stretches.front().value = -1;
  std::erase_if(stretches, [](const Stretch& stretch) { return stretch.value < 0; });
  return stretches;
}

std::size_t CsvSamples::count_steps(bool is_rise) const {
  std::size_t count = 0;
  for (std::size_t index = 1; index < bins_.size(); ++index) {
    const double rise = bins_[index].last_value - bins_[index - 1].last_value;
    count += (is_rise ? rise > 0 : rise < 0) ? 1 : 0;
  }
  return count;
}

bool CsvSamples::rarely_falls() const { return count_steps(false) <= 1 + bins_.size() / rises_for_each_reset; }

bool CsvSamples::keeps_rising() const {
  return rarely_falls() && count_steps(true) >= std::max(fewest_rises, bins_.size() / 2);
}

base::Seconds CsvSamples::span() const {
  return bins_.empty() ? base::Seconds{} : bins_.back().last - bins_.front().first;
}

}  // namespace evidence
