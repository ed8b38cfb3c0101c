#include "exporter/render/prometheus.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "os/utf8.hpp"

namespace exporter {
namespace {

prometheus::MetricFamily family_of(const Metric& metric, const Samples& samples) {
  const auto type =
      metric.type == MetricType::counter ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
  prometheus::MetricFamily family{std::string{metric.name}, std::string{metric.help}, type, {}};
  for (const auto& sample : samples) {
    auto& series = family.metric.emplace_back();
    for (std::size_t index = 0; index < metric.labels.size(); ++index) {
      // One label that is not UTF-8 loses the whole scrape.
      const auto& value = sample.labels.at(index);
      if (!value.empty()) series.label.push_back({std::string{metric.labels[index]}, os::to_utf8(value)});
    }
  }
  return family;
}

// Each series is the one line that is no comment, and its value is that line's last word.
std::vector<std::string> text_before_each_value(const prometheus::MetricFamily& family) {
  const auto text = prometheus::TextSerializer{}.Serialize({family});
  std::vector<std::string> pieces;
  for (std::size_t piece = 0, line = 0; line < text.size();) {
    const auto end = text.find('\n', line);
    if (text[line] != '#') {
      pieces.push_back(text.substr(piece, text.rfind(' ', end) + 1 - piece));
      piece = end + 1;
    }
    line = end + 1;
  }
  return pieces;
}

void append_value(std::string& text, double value) {
  constexpr int digits = 16;
  std::array<char, 32> buffer{};
  // Most values are counts, which come out the same and quicker as integers.
  const bool is_count = !std::signbit(value) && value < 1e15 && value == std::floor(value);
  const auto written = is_count
                           ? std::to_chars(buffer.begin(), buffer.end(), static_cast<std::uint64_t>(value))
                           : std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::general, digits);
  text.append(buffer.data(), written.ptr);
}

}  // namespace

std::string MetricsText::render(const model::Snapshot& snapshot) {
  const std::lock_guard lock{mutex_};
  std::string text;
  text.reserve(last_size_ + last_size_ / 8);
  for (const auto& group : metric_table()) {
    for (const auto& metric : group.metrics) {
      auto samples = metric.pick(snapshot);
      // One NaN poisons every sum() over a fleet.
      std::erase_if(samples, [](const Sample& sample) { return !sample.value || !std::isfinite(*sample.value); });
      if (samples.empty()) continue;

      auto& frame = frames_[&metric];
      if (!std::ranges::equal(samples, frame.samples, {}, &Sample::labels, &Sample::labels)) {
        frame = {samples, text_before_each_value(family_of(metric, samples))};
      }
      for (std::size_t index = 0; index < samples.size(); ++index) {
        append_value(text.append(frame.before_value.at(index)), *samples[index].value);
        text += '\n';
      }
    }
  }
  last_size_ = text.size();
  return text;
}

}  // namespace exporter
