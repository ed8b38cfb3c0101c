#include "evidence/prometheus/api.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/json_input.hpp"

namespace evidence {
namespace {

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
  if (answer.contains("error") && answer["error"].is_string()) {
    throw std::runtime_error{"Prometheus says: " + reply.quote(answer["error"].get<std::string>())};
  }
  throw std::runtime_error{fmt::format("--prometheus.url does not lead to Prometheus's API (HTTP {})", status)};
}

void read_data(const PrometheusClient::Answer& answer, const std::function<void(const formats::JsonInput&)>& read) {
  formats::JsonInput document;
  try {
    document = formats::parse_json(answer.body);
  } catch (const base::ParseError&) {
    explain_status(answer, document);
  }
  if (answer.status != 200 || !document.contains("data")) explain_status(answer, document);
  try {
    // As when one of Thanos's stores is down, and the answer is partial.
    for (const auto& warning : document.value("warnings", formats::JsonInput::array())) {
      if (const auto text = warning.get<std::string>(); !text.starts_with("PromQL info"))
        spdlog::warn("Prometheus warns: {}", answer.quote(text));
    }
    read(document["data"]);
  } catch (const formats::JsonInput::exception&) {
    throw std::runtime_error{"the answer from --prometheus.url is not in the form of Prometheus's API"};
  }
}

}  // namespace

std::vector<std::string> PrometheusApi::label_values(const std::string& label, const std::string& series,
                                                     const model::Span& span) {
  std::vector<std::string> names;
  read_data(get_("/api/v1/label/" + label + "/values",
                 {{"match[]", series}, {"start", unix_text(span.from)}, {"end", unix_text(span.to)}}),
            [&](const formats::JsonInput& data) {
              if (!data.is_null()) data.get_to(names);
            });
  return names;
}

std::map<PrometheusApi::Labels, PrometheusApi::Points> PrometheusApi::range(const std::string& query,
                                                                            const model::Span& span,
                                                                            base::Seconds step) {
  spdlog::debug("asking Prometheus for {}", base::to_printable(query));
  std::map<Labels, Points> found;
  const auto keep = [&](const formats::JsonInput& data) {
    for (const auto& series : data.at("result")) {
      auto& points = found[series.at("metric").get<Labels>()];
      for (const auto& point : series.at("values")) {
        const auto value = base::to_number<double>(point.at(1).get<std::string>());
        if (value && std::isfinite(*value)) points[base::Date{base::Seconds{point.at(0).get<double>()}}] = *value;
      }
    }
  };
  const auto pages = static_cast<int>(span.length() / step) / points_per_page + 1;
  for (int page = 0; page < pages && span.from <= span.to; ++page) {
    const auto from = span.from + page * points_per_page * step;
    const auto to = std::min(from + (points_per_page - 1) * step, span.to);
    read_data(get_("/api/v1/query_range", {{"query", query},
                                           {"start", unix_text(from)},
                                           {"end", unix_text(to)},
                                           {"step", fmt::format("{:.0f}", step.count())}}),
              keep);
  }
  return found;
}

}  // namespace evidence
