#include "evidence/series/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace evidence {
namespace {

constexpr std::size_t neighbours_for_step = 2;
constexpr std::size_t fewest_rises = 10;
constexpr std::size_t bins_for_each_decline = 20;
constexpr std::size_t rises_for_each_reset = 4;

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

void Samples::add(base::Date bin, base::Date date, double value) {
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
base::Seconds Samples::step_in(std::size_t index) const {
  const auto& bin = bins_[index];
  if (bin.last > bin.first) return (bin.last - bin.first) / (bin.count - 1);
  if (index + 1 < bins_.size()) return bins_[index + 1].first - bin.last;
  return index > 0 ? bin.first - bins_[index - 1].last : base::Seconds{1};
}

// One export may go from hourly to minutely rows. The median follows that, and passes over a gap.
std::vector<base::Seconds> Samples::row_periods() const {
  std::vector<base::Seconds> steps(bins_.size());
  for (std::size_t index = 0; index < steps.size(); ++index) steps[index] = step_in(index);
  auto periods = steps;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto first = index - std::min(index, neighbours_for_step);
    const auto count = std::min(index + neighbours_for_step + 1, steps.size()) - first;
    std::array<base::Seconds, 2 * neighbours_for_step + 1> near{};
    std::ranges::copy(std::span{steps}.subspan(first, count), near.begin());
    std::ranges::sort(std::span{near}.first(count));
    periods[index] = near.at(count / 2);
  }
  return periods;
}

std::vector<std::pair<base::Seconds, double>> Samples::periods() const {
  const auto lengths = row_periods();
  std::vector<std::pair<base::Seconds, double>> periods;
  periods.reserve(bins_.size());
  for (const auto& bin : bins_) periods.emplace_back(lengths[periods.size()], bin.sum / bin.count);
  return periods;
}

std::vector<Stretch> Samples::counts_as_rates() const {
  const auto periods = row_periods();
  auto stretches = means();
  for (std::size_t index = 0; index < stretches.size(); ++index) stretches[index].value /= periods[index].count();
  return stretches;
}

double Samples::mean() const {
  double sum = 0;
  for (const auto& bin : bins_) sum += bin.sum / bin.count;
  return bins_.empty() ? 0 : sum / static_cast<double>(bins_.size());
}

std::vector<Stretch> Samples::means() const {
  const auto periods = row_periods();
  std::vector<Stretch> stretches;
  stretches.reserve(bins_.size());
  for (const auto& bin : bins_) {
    const auto step = periods[stretches.size()];
    stretches.push_back(
        {bin.start, bin.first, std::min(bin.count * step, bin.last - bin.first + step), bin.sum / bin.count});
  }
  return stretches;
}

std::vector<Stretch> Samples::rates() const {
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

Samples::Steps Samples::steps() const {
  Steps steps;
  for (std::size_t index = 1; index < bins_.size(); ++index) {
    const double before = bins_[index - 1].last_value;
    const double value = bins_[index].last_value;
    if (value > before) ++steps.rises;
    if (value < before) ++(value < before / 2 ? steps.resets : steps.declines);
  }
  return steps;
}

bool Samples::rarely_falls() const {
  const auto [rises, declines, resets] = steps();
  return declines <= 1 + bins_.size() / bins_for_each_decline && resets <= 1 + rises / rises_for_each_reset;
}

// A counter may stand still for most of the time, as over nights and weekends.
bool Samples::keeps_rising() const {
  const auto [rises, declines, resets] = steps();
  return rarely_falls() && rises >= fewest_rises * std::max<std::size_t>(declines, 1);
}

base::Seconds Samples::span() const {
  return bins_.empty() ? base::Seconds{} : bins_.back().last - bins_.front().first;
}

}  // namespace evidence
