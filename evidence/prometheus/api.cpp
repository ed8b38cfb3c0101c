#include "evidence/prometheus/api.hpp"

#include <cmath>

#include "base/text.hpp"

namespace evidence {
namespace {

// These stay under Prometheus's 11,000 points, and under the 32 days that Mimir is often limited to.
constexpr long most_steps_in_a_page = 2000;
constexpr base::Seconds longest_page = std::chrono::days{28};
constexpr base::Seconds label_step = std::chrono::hours{1};
constexpr std::size_t most_gaps = 5;
constexpr int failures_before_splitting = 2;

std::string unix_text(base::Date date) { return fmt::format("{:.3f}", date.time_since_epoch().count()); }

[[noreturn]] void explain_status(const PrometheusClient::Answer& reply, const formats::JsonInput& answer) {
  const auto status = reply.status;
  if (status == 401 && base::contains(reply.body, "no org id")) {
    throw std::runtime_error{"Prometheus wants a tenant (HTTP 401); add --prometheus.header 'X-Scope-OrgID: TENANT'"};
  }
  if (status == 401 || status == 403) {
    throw std::runtime_error{
        fmt::format("Prometheus refused us (HTTP {}); check --prometheus.username and "
                    "--prometheus.password-file, --prometheus.bearer-token-file, or --prometheus.header",
                    status)};
  }
  const bool has_error = answer.contains("error") && answer["error"].is_string();
  const auto words = has_error ? "Prometheus says: " + reply.quote(answer["error"].get<std::string>()) : "";
  // Servers give these for a limit and for a faulty query alike, and only a smaller query can tell which it was.
  if (status == 400 || status == 413 || status == 414 || status == 422 || status == 431) {
    throw TooMuch{has_error ? words
                            : fmt::format("Prometheus refused a query (HTTP {}): {}", status, reply.quote(reply.body))};
  }
  if (is_passing_failure(status))
    throw std::runtime_error{fmt::format("Prometheus is busy or failing, and stayed so (HTTP {}). {}", status, words)};
  throw std::runtime_error{
      has_error ? words : fmt::format("--prometheus.url does not lead to Prometheus's API (HTTP {})", status)};
}

void add_points(PrometheusApi::Matrix& matrix, const formats::JsonInput& series, const model::Span& plausible) {
  auto labels = series.at("metric").get<Labels>();
  std::erase_if(labels, [](const auto& label) { return label.first == "__name__" || label.second.empty(); });
  PrometheusApi::Points* points = nullptr;
  for (const auto& point : series.at("values")) {
    const base::Date date{base::Seconds{point.at(0).get<double>()}};
    const auto value = base::to_number<double>(point.at(1).get_ref<const std::string&>());
    if (!value || !std::isfinite(*value) || !plausible.contains(date)) continue;
    if (points == nullptr) points = &matrix[labels];
    if (points->empty() || date > points->back().first) points->emplace_back(date, *value);
  }
}

}  // namespace

std::set<std::string> PrometheusApi::label_values(const std::string& label, const std::string& series,
                                                  const model::Span& span) {
  observer_.asks(fmt::format("each {} of {}", label, series));
  std::set<std::string> values;
  in_pages(span, label_step, [&](const model::Span& page) {
    ask("/api/v1/label/" + label + "/values", {{"match[]", series}}, {page.from, page.to + label_step},
        [&](const formats::JsonInput& data) {
          if (!data.is_null()) values.merge(data.get<std::set<std::string>>());
        });
  });
  return values;
}

PrometheusApi::Matrix PrometheusApi::range(const std::string& query, const model::Span& span, base::Seconds step) {
  observer_.asks(query);
  Matrix matrix;
  in_pages(span, step, [&](const model::Span& page) {
    // VictoriaMetrics would otherwise move the steps to suit its cache.
    ask("/api/v1/query_range", {{"query", query}, {"step", fmt::format("{:.0f}", step.count())}, {"nocache", "1"}},
        page, [&](const formats::JsonInput& data) {
          for (const auto& series : data.at("result")) add_points(matrix, series, {page.from - step, page.to + step});
        });
  });
  return matrix;
}

void PrometheusApi::in_pages(const model::Span& span, base::Seconds step,
                             const std::function<void(const model::Span&)>& ask_for) {
  const auto usual = std::clamp(static_cast<long>(longest_page / step), 1L, most_steps_in_a_page);
  auto steps = steps_in_a_page_.try_emplace(step, usual).first->second;
  for (auto from = span.from; from <= span.to;) {
    const auto count = std::min(steps, static_cast<long>((span.to - from) / step) + 1);
    try {
      ask_for({from, from + static_cast<double>(count - 1) * step});
      from += static_cast<double>(count) * step;
    } catch (const TooMuch&) {
      if (count == 1) throw;
      // If the page's first moment alone is refused too, shorter pages would not help.
      ask_for({from, from});
      from += step;
      steps = count / 2;
    }
  }
  // Only pages that worked are remembered. The others may have been too large for having too many hosts.
  steps_in_a_page_[step] = steps;
}

void PrometheusApi::ask(const std::string& path, PrometheusClient::Parameters parameters, const model::Span& page,
                        const Read& read) {
  parameters.insert(parameters.end(), {{"start", unix_text(page.from)}, {"end", unix_text(page.to)}});
  auto answer = get_(path, parameters);
  for (; backoff_.waits_after(answer); answer = get_(path, parameters)) {
    // A gateway that keeps giving up may be waiting for a query that is too heavy.
    if (answer.status != 429 && backoff_.failures() == failures_before_splitting && page.length() > label_step)
      throw TooMuch{fmt::format("Prometheus failed (HTTP {})", answer.status)};
  }
  read_answer(answer, read);
}

void PrometheusApi::read_answer(const PrometheusClient::Answer& answer, const Read& read) {
  formats::JsonInput document;
  try {
    document = formats::parse_json(answer.body);
  } catch (const base::ParseError&) {
    explain_status(answer, document);
  }
  if (answer.status != 200 || !document.contains("data")) explain_status(answer, document);
  try {
    // Thanos warns when one of its stores is down. Prometheus's remarks on a query's style leave nothing out.
    for (const auto& warning : document.value("warnings", formats::JsonInput::array())) {
      if (const auto text = warning.get<std::string>(); !text.starts_with("PromQL info") && gaps_.size() < most_gaps)
        gaps_.insert(fmt::format("Prometheus warned: \"{}\".", answer.quote(text)));
    }
    if (document.value("isPartial", false))
      gaps_.insert("The server said that an answer was partial, as when one of its nodes is down.");
    read(document["data"]);
  } catch (const formats::JsonInput::exception&) {
    throw std::runtime_error{"the answer from --prometheus.url is not in the form of Prometheus's API"};
  }
}

}  // namespace evidence
