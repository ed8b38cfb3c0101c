#include "render/document/chart.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace render {
namespace {

// Each plot has its own say, as all of one side may lie far from the other.
double reach_of(const Chart& chart, double Chart::Dot::*coordinate) {
  constexpr std::size_t fewest_to_judge_by = 5;
  constexpr std::size_t dots_for_each_far_one = 50;
  constexpr double slack = 1.5;
  double reach = 0;
  for (auto plot : chart.plots) {
    auto& dots = plot.dots;
    if (dots.empty()) continue;
    std::ranges::sort(dots, std::greater{}, coordinate);
    const auto may_be_far = dots.size() < fewest_to_judge_by ? 0 : 1 + dots.size() / dots_for_each_far_one;
    reach = std::max(reach, slack * dots[may_be_far].*coordinate);
  }
  return reach;
}

}  // namespace

void leave_out_far_dots(Chart& chart) {
  const Chart::Dot reach{reach_of(chart, &Chart::Dot::x), reach_of(chart, &Chart::Dot::y)};
  std::size_t count = 0;
  for (auto& plot : chart.plots)
    count += std::erase_if(plot.dots, [&](const Chart::Dot& dot) { return dot.x > reach.x || dot.y > reach.y; });
  if (count > 0)
    chart.note = fmt::format("{} far off the chart.", count == 1 ? "1 dot lies" : fmt::format("{} dots lie", count));
}

}  // namespace render
