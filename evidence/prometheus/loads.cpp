#include "evidence/prometheus/loads.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "evidence/prometheus/selector.hpp"
#include "evidence/series/signals.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

// A metric with or without matchers, as against any other PromQL.
struct BareSeries {
  std::string metric;
  std::string matchers;
};

std::optional<BareSeries> bare_series_in(std::string_view text) {
  const auto metric = base::trim(text.substr(0, text.find('{')));
  if (metric.find_first_of("([ +*/-") != std::string_view::npos) return std::nullopt;
  try {
    return BareSeries{std::string{metric}, parse_selector(text.substr(std::min(text.find('{'), text.size())))};
  } catch (const base::ParseError&) {
    return std::nullopt;
  }
}

std::set<std::string> spellings_of(const LoadMetric& metric) {
  std::set<std::string> names;
  for (const auto* prefix : {"", "cnpg_"}) {
    if (*prefix != '\0' && metric.server != "postgres") continue;
    for (const auto* suffix : {"", "_total"}) names.insert(fmt::format("{}{}{}", prefix, metric.name, suffix));
  }
  return names;
}

Meaning rate_of(Part part) { return {.part = part, .is_given = true, .load_unit = LoadUnit::rate}; }

bool all_have_load(std::span<Host* const> batch) {
  return std::ranges::all_of(batch, [](const Host* host) { return busy_server_among(host->series).has_value(); });
}

// For one host, the user may choose an exporter that goes by another name, such as a pod's. Several are never added.
void give_to_only_host(std::vector<Host*>& owners, const PrometheusApi::Matrix& matrix, Host& host,
                       const Labels& its_own, std::string_view flag) {
  std::vector<std::string> titles;
  std::set<std::string> instances;
  const auto& first = matrix.begin()->first;
  bool is_one_place = true;
  for (const auto& [labels, points] : matrix) {
    titles.push_back(title_of(labels));
    instances.insert(label_in(labels, instance_label));
    is_one_place = is_one_place && !are_in_different_places(labels, first) && !are_in_different_places(labels, its_own);
  }
  if (instances.size() > 1 || !is_one_place) {
    throw std::runtime_error{fmt::format("{} matches {}, and none is surely this host's; add matchers that leave one",
                                         flag, formats::quoted_list(titles))};
  }
  std::ranges::fill(owners, &host);
}

}  // namespace

void LoadReader::read(const Sampling& sampling, std::span<Host* const> batch) {
  if (options_.load) {
    read_users(sampling, batch);
    return;
  }
  // Each exporter's own count of work goes best with its CPU time.
  const bool is_ours = &targets_.exporter() != &host_exporters.front() && !options_.postgres_selector;
  if (is_ours) read_own_work(sampling, batch);
  if (!all_have_load(batch)) read_usual(sampling, batch);
  if (!is_ours && !options_.postgres_selector && !all_have_load(batch)) read_own_work(sampling, batch);
}

PrometheusApi::Matrix LoadReader::sum_of(const Sampling& sampling, std::string_view function,
                                         const std::string& series) const {
  return sampling.of([&](const std::string& range) {
    return fmt::format("sum by ({}) ({}({}{}))", targets_.host_labels(), function, series, range);
  });
}

void LoadReader::read_usual(const Sampling& sampling, std::span<Host* const> batch) {
  const auto& chosen = options_.postgres_selector;
  const auto matchers = chosen.value_or("") + (chosen && !is_of_fleet_ ? "" : targets_.any_exporter_on(batch));
  std::set<std::string> known;
  for (const auto& metric : load_metrics) {
    if (!chosen || metric.server == "postgres") known.merge(spellings_of(metric));
  }
  const auto present = api_.label_values("__name__", "{" + label_is_any_of("__name__", known) + matchers + "}",
                                         sampling.wanted().whole());

  std::string_view server;
  for (const auto& metric : load_metrics) {
    if (std::exchange(server, metric.server) != server && all_have_load(batch)) return;
    if (!is_load(metric.part) && !sampling.wanted().has_details()) continue;
    for (const auto& name : spellings_of(metric)) {
      if (!present.contains(name)) continue;
      const auto* const function = quantity_of(metric.part) == Quantity::rate ? "rate" : "max_over_time";
      hand_out(sampling, sum_of(sampling, function, fmt::format("{}{{{}}}", name, matchers)), batch,
               {.name = name, .meaning = rate_of(metric.part), .server = std::string{server}},
               chosen ? "--prometheus.postgres-selector" : "");
    }
  }
}

void LoadReader::read_own_work(const Sampling& sampling, std::span<Host* const> batch) {
  const auto matrix = sampling.of([&](const std::string& range) {
    return fmt::format("sum by ({},source,unit) (rate({}{{{}}}{}))", targets_.host_labels(), own_work_metric,
                       targets_.any_exporter_on(batch), range);
  });
  for (const auto& [source, unit] : own_loads_best_first()) {
    PrometheusApi::Matrix of_load;
    for (const auto& [labels, points] : matrix) {
      if (label_in(labels, "source") == source && label_in(labels, "unit") == unit) of_load[labels] = points;
    }
    const auto name = fmt::format(R"({}{{source="{}",unit="{}"}})", own_work_metric, source, unit);
    hand_out(sampling, of_load, batch, {.name = name, .meaning = rate_of(Part::transactions), .server = name});
  }
}

void LoadReader::read_users(const Sampling& sampling, std::span<Host* const> batch) {
  const auto& text = *options_.load;
  Series like{.name = text, .meaning = {.part = Part::transactions, .is_given = true, .is_named_as_rate = true}};
  const auto bare = bare_series_in(text);
  // A metric's bare name says nothing of whose it is.
  const bool is_chosen = !is_of_fleet_ && (!bare || !bare->matchers.empty());
  PrometheusApi::Matrix matrix;
  if (bare) {
    const auto series =
        fmt::format("{}{{{}{}}}", bare->metric, bare->matchers, is_chosen ? "" : targets_.any_exporter_on(batch));
    const auto has_suffix = [&](const char* suffix) { return bare->metric.ends_with(suffix); };
    is_users_a_counter_ =
        is_users_a_counter_ || std::ranges::any_of(std::array{"_total", "_count", "_sum"}, has_suffix);
    if (!is_users_a_counter_) {
      matrix = sum_of(sampling, "avg_over_time", series);
      is_users_a_counter_ =
          std::ranges::any_of(matrix, [&](const auto& one) { return sampling.samples_of(one.second).keeps_rising(); });
    }
    // The server's own rate sees each series' resets, which their sum would hide.
    if (is_users_a_counter_) {
      matrix = sum_of(sampling, "rate", series);
      like.meaning.load_unit = LoadUnit::rate;
    }
  } else {
    matrix = users_query_for(sampling, batch);
  }
  hand_out(sampling, matrix, batch, like, is_chosen ? "--prometheus.load" : "");
}

PrometheusApi::Matrix LoadReader::users_query_for(const Sampling& sampling, std::span<Host* const> batch) {
  const auto query = [&](const std::string& /*range*/) {
    return fmt::format("sum by ({}) ({})", targets_.host_labels(), *options_.load);
  };
  if (!is_of_fleet_) return sampling.of(query);
  if (!users_query_by_name_) {
    auto all = sampling.of(query);
    users_query_by_name_.emplace();
    for (auto& [labels, points] : all) (*users_query_by_name_)[host_name_in(labels)][labels] = std::move(points);
  }
  PrometheusApi::Matrix matrix;
  for (const auto& name : targets_.names_of(batch))
    matrix.insert((*users_query_by_name_)[name].begin(), (*users_query_by_name_)[name].end());
  return matrix;
}

void LoadReader::hand_out(const Sampling& sampling, const PrometheusApi::Matrix& matrix, std::span<Host* const> batch,
                          const Series& like, std::string_view flag) const {
  auto owners = targets_.owners_of(matrix, batch);
  const bool has_no_owner = !owners.empty() && std::ranges::count(owners, nullptr) == std::ssize(owners);
  if (has_no_owner && !is_of_fleet_ && !flag.empty())
    give_to_only_host(owners, matrix, *batch.front(), targets_.directory().target(0).labels, flag);
  for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
    auto* const host = *owner++;
    if (host == nullptr) continue;
    auto series = like;
    if (std::ranges::count(owners, host) > 1) series.labels = {{"target", title_of(without_replica(labels))}};
    sampling.add(*host, std::move(series), points);
  }
}

}  // namespace evidence
