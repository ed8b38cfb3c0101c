#pragma once

#include <functional>
#include <map>
#include <set>

#include "evidence/prometheus/client.hpp"
#include "evidence/source.hpp"
#include "formats/json_input.hpp"

namespace evidence {

// Asks in pages of time, which get shorter for as long as the server refuses them. It throws TooMuch where even one
// moment is refused.
class PrometheusApi {
 public:
  using Points = std::vector<std::pair<base::Date, double>>;  // in order
  using Matrix = std::map<Labels, Points>;

  using Get = std::function<PrometheusClient::Answer(const std::string& path, const PrometheusClient::Parameters&)>;

  PrometheusApi(Get get, Observer& observer) : get_{std::move(get)}, observer_{observer} {}

  // Of the series that there were during the span.
  std::set<std::string> label_values(const std::string& label, const std::string& series, const model::Span& span);

  // At the span's start and every step after it, without the metric's name. Values that are not finite are left out.
  Matrix range(const std::string& query, const model::Span& span, base::Seconds step);

  // Sentences on the answers that the server itself called incomplete.
  [[nodiscard]] std::vector<std::string> gaps() const { return {gaps_.begin(), gaps_.end()}; }

 private:
  using Read = std::function<void(const formats::JsonInput& data)>;

  void in_pages(const model::Span& span, base::Seconds step, const std::function<void(const model::Span&)>& ask_for);
  void ask(const std::string& path, PrometheusClient::Parameters parameters, const model::Span& page, const Read& read);
  void read_answer(const PrometheusClient::Answer& answer, const Read& read);

  Get get_;
  Observer& observer_;
  Backoff backoff_;
  std::map<base::Seconds, long> steps_in_a_page_;  // by the step
  std::set<std::string> gaps_;
};

}  // namespace evidence
