#include "render/html/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/html/html.hpp"

namespace render {
namespace {

// There is room for labels of six letters, in the larger type that a phone gets.
constexpr double left_edge = 58;
constexpr double right_edge = 408;
constexpr double top_edge = 30;
constexpr double bottom_edge = 190;

struct Canvas {
  const Axis& across;
  Axis up;

  [[nodiscard]] double x(double at) const {
    return std::lerp(left_edge, right_edge, (at - across.from) / (across.to - across.from));
  }
  [[nodiscard]] double y(double value) const {
    return std::lerp(bottom_edge, top_edge, (value - up.from) / (up.to - up.from));
  }
};

Axis vertical_axis(const Chart& chart) {
  double least = 0;
  double most = 0;
  for (const auto& plot : chart.plots) {
    for (const auto& dot : plot.dots) std::tie(least, most) = std::pair{std::min(least, dot.y), std::max(most, dot.y)};
  }
  return chart.is_of_changes ? change_axis(chart.y_title, least, most) : amount_axis(chart.y_title, most);
}

bool is_scatter(const Chart::Plot& plot) {
  return plot.drawn == Chart::Drawn::dots || plot.drawn == Chart::Drawn::large_dots;
}

std::string classes_of(const Chart::Plot& plot) {
  const auto* stroke = plot.drawn == Chart::Drawn::line ? "line" : "level";
  return fmt::format("{} {}", plot.side == Chart::Side::before ? "before" : "after",
                     is_scatter(plot) ? "dots" : stroke);
}

std::string circles_of(const Chart::Plot& plot, const Canvas& canvas) {
  const double small = plot.side == Chart::Side::before ? 2 : 1.2;
  const double radius = plot.drawn == Chart::Drawn::large_dots ? 3.5 : small;
  std::string steps;
  for (const auto& dot : plot.dots)
    steps += fmt::format("M{0:.1f} {1:.1f}a{2} {2} 0 1 0 .1 0", canvas.x(dot.x), canvas.y(dot.y) - radius, radius);
  return steps;
}

std::string line_of(const Chart::Plot& plot, const Canvas& canvas, double widest_step) {
  std::string steps;
  const Chart::Dot* last = nullptr;
  for (const auto& dot : plot.dots) {
    const bool is_joined = last != nullptr && (plot.drawn == Chart::Drawn::level || dot.x - last->x <= widest_step);
    // A line of no length with round ends is a dot.
    steps += fmt::format("{}{:.1f} {:.1f}{}", is_joined ? "L" : "M", canvas.x(dot.x), canvas.y(dot.y),
                         is_joined ? "" : "h0");
    last = &dot;
  }
  return steps;
}

std::string text_at(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, escaped(text));
}

std::string band_svg(const Chart::Band& band, const Canvas& canvas) {
  const double from = canvas.x(band.from);
  const double width = std::max(canvas.x(band.to) - from, 1.5);
  return fmt::format("<rect x=\"{:.1f}\" y=\"{}\" width=\"{:.1f}\" height=\"{}\"/>\n", from, top_edge, width,
                     bottom_edge - top_edge) +
         text_at(from + width / 2, bottom_edge - 6, "middle", band.label);
}

std::string axes_svg(const Canvas& canvas) {
  auto svg = text_at(1, top_edge - 15, "start", canvas.up.title) +
             text_at((left_edge + right_edge) / 2, bottom_edge + 37, "middle", canvas.across.title);
  for (const auto& [at, label] : canvas.up.ticks) {
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left_edge, canvas.y(at), right_edge) +
           text_at(left_edge - 6, canvas.y(at) + 4, "end", label);
  }
  for (const auto& [at, label] : canvas.across.ticks) {
    svg += fmt::format(R"(<path class="grid" d="M{:.1f} {}v4"/>)", canvas.x(at), bottom_edge) +
           text_at(canvas.x(at), bottom_edge + 18, "middle", label);
  }
  return svg;
}

std::string legend_html(std::vector<Chart::Plot> plots) {
  std::ranges::stable_sort(plots, {}, &Chart::Plot::side);
  std::string html;
  for (const auto& plot : plots) {
    if (!plot.legend.empty())
      html += fmt::format(R"(<span><i class="{}"></i>{}</span> )", classes_of(plot), escaped(plot.legend));
  }
  return fmt::format("<div class=\"legend\">{}</div>\n", html);
}

}  // namespace

std::string figure_html(const Chart& chart) {
  const Canvas canvas{chart.x, vertical_axis(chart)};
  auto html = fmt::format(
      "<figure><figcaption>{0}</figcaption>\n{1}<svg viewBox=\"0 0 440 234\" role=\"img\" aria-label=\"{0}\">\n",
      escaped(chart.title), legend_html(chart.plots));
  if (chart.shaded) html += band_svg(*chart.shaded, canvas);
  html += axes_svg(canvas);
  for (const auto& plot : chart.plots) {
    html += fmt::format("<path class=\"{}\" d=\"{}\"/>\n", classes_of(plot),
                        is_scatter(plot) ? circles_of(plot, canvas) : line_of(plot, canvas, chart.widest_step));
  }
  html += "</svg>";
  if (!chart.note.empty()) html += fmt::format("<p class=\"note\">{}</p>\n", escaped(chart.note));
  return html + "</figure>\n";
}

}  // namespace render
