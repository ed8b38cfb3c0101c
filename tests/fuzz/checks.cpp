#include "fuzz/checks.hpp"

#include <bit>
#include <cstdlib>
#include <iostream>
#include <set>

#include "base/text.hpp"
#include "exporter/json/report.hpp"
#include "exporter/json/snapshot.hpp"
#include "exporter/metrics/exposition.hpp"
#include "render/html/html.hpp"
#include "render/report/report.hpp"
#include "render/summary/summary.hpp"
#include "render/terminal/terminal.hpp"
#include "support/host.hpp"

namespace fuzz {

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "broken promise: " << promise << '\n';
  std::abort();
}

bool is_utf8(std::string_view text) {
  constexpr std::array<unsigned, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 1 || length > 4 || length > text.size()) return false;
    unsigned letter = lead & (0x7FU >> length);
    for (std::size_t index = 1; index < length; ++index) {
      const auto next = static_cast<unsigned char>(text[index]);
      if (next >> 6U != 2) return false;
      letter = letter << 6U | (next & 0x3FU);
    }
    if (letter < least_of_length.at(length) || letter > 0x10FFFF || letter >> 11U == 0x1B) return false;
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return true;
}

void require_presentable(std::string_view output, std::string_view input) {
  require(is_utf8(output), "output is valid UTF-8");
  const auto is_letter = [&](std::size_t at) { return at < output.size() && output[at] >= 'A' && output[at] <= 'z'; };
  for (const std::string_view word : {"inf", "nan"}) {
    for (auto at = output.find(word); at != std::string_view::npos; at = output.find(word, at + 1)) {
      if (is_letter(at - 1) || is_letter(at + word.size()) || base::contains(base::lowercase(input), word)) continue;
      require(false, "numbers are finite, unlike in: " + std::string{output.substr(at < 80 ? 0 : at - 80, 120)});
    }
  }
}

void publish(const model::Readings& before, const model::Readings& after, std::string_view input) {
  static const auto probes = PretendHost{}.probes;
  model::Tracker tracker{{.origin = model::Origin::counter_start}};
  tracker.advance(before, probes, at(0));
  const auto snapshot = tracker.advance(after, probes, at(10));

  const auto scrape = exporter::to_prometheus(snapshot);
  require_presentable(scrape, input);
  std::set<std::string_view> series;
  for (const auto line : base::lines(scrape)) {
    require(line.starts_with('#') || series.insert(line.substr(0, line.rfind(' '))).second, "no series is there twice");
  }
  const auto text = render::to_terminal(render::summarise(snapshot), false);
  require_presentable(text, input);
  require(!base::contains(text, "\x1b"), "input cannot steer a terminal");
  require(is_utf8(exporter::to_json(snapshot)), "JSON is valid UTF-8");
}

void report(std::optional<model::Evidence> evidence, std::string_view input) {
  if (!evidence) return;
  const model::Report found{std::move(*evidence), windows};
  const auto text = render::to_terminal(render::report_document(found), false);
  require_presentable(text, input);
  require(!base::contains(text, "\x1b"), "input cannot steer a terminal");
  require(is_utf8(exporter::report_json(found)), "JSON is valid UTF-8");
  const auto page = render::to_page(render::report_document(found), "1.0");
  require_presentable(page, input);
  require(!base::contains(page, "<script"), "input cannot add markup");
}

}  // namespace fuzz
