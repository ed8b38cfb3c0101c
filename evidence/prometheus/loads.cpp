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

std::string usual_metrics(bool only_postgres) {
  std::set<std::string> known;
  for (const auto& metric : load_metrics) {
    if (!only_postgres || metric.server == "postgres") known.merge(spellings_of(metric));
  }
  return label_is_any_of("__name__", known);
}

Meaning rate_of(Part part) { return {.part = part, .is_given = true, .load_unit = LoadUnit::rate}; }

bool all_have_load(std::span<Host* const> batch) {
  return std::ranges::all_of(batch, [](const Host* host) { return busy_server_among(host->series).has_value(); });
}

std::string titles_of(const std::vector<const Labels*>& all) {
  std::vector<std::string> titles;
  std::ranges::transform(all, std::back_inserter(titles), [](const Labels* labels) { return title_of(*labels); });
  return formats::quoted_list(titles);
}

bool are_of_one_exporter(const std::vector<const Labels*>& all) {
  return std::ranges::all_of(all, [&](const Labels* labels) {
    return label_in(*labels, instance_label) == label_in(*all.front(), instance_label) &&
           !are_in_different_places(*labels, *all.front());
  });
}

// One postgres_exporter may watch several servers, and then only those on its own host are that host's work.
void drop_remote_servers(PrometheusApi::Matrix& matrix) {
  std::map<std::string, std::set<std::string>> servers;
  for (const auto& [labels, points] : matrix)
    servers[label_in(labels, instance_label)].insert(label_in(labels, "server"));
  std::erase_if(matrix, [&](const auto& series) {
    const auto& labels = series.first;
    const std::string name{without_port(label_in(labels, "server"))};
    const bool is_local =
        name.empty() || name.starts_with('/') || is_loopback_name(name) || name == host_name_in(labels);
    return !is_local && servers.at(label_in(labels, instance_label)).size() > 1;
  });
}

}  // namespace

void LoadReader::read(const Sampling& sampling, std::span<Host* const> batch) {
  if (options_.load) {
    read_users(sampling, batch);
  } else {
    read_likeliest(sampling, batch);
  }
  for (auto* host : batch) {
    if (const auto doubt = doubts_.extract(host); doubt && !busy_server_among(host->series))
      host->gaps.push_back(doubt.mapped());
  }
}

void LoadReader::read_likeliest(const Sampling& sampling, std::span<Host* const> batch) {
  // Each exporter's own count of work goes best with its CPU time.
  const bool is_ours = &targets_.exporter() != &host_exporters.front() && !options_.postgres_selector;
  if (is_ours) read_own_work(sampling, batch);
  if (!all_have_load(batch)) read_usual(sampling, batch);
  if (!is_ours && !options_.postgres_selector && !all_have_load(batch)) read_own_work(sampling, batch);
}

PrometheusApi::Matrix LoadReader::sum_of(const Sampling& sampling, std::string_view function, const std::string& series,
                                         std::string_view more_labels) const {
  return sampling.of([&](const std::string& range) {
    return fmt::format("sum by ({}{}) ({}({}{}))", targets_.host_labels(), more_labels, function, series, range);
  });
}

void LoadReader::read_usual(const Sampling& sampling, std::span<Host* const> batch) {
  const auto& chosen = options_.postgres_selector;
  const auto matchers = chosen.value_or("") + (chosen && !is_of_fleet_ ? "" : targets_.any_exporter_on(batch));
  const auto present = api_.label_values("__name__", "{" + usual_metrics(chosen.has_value()) + matchers + "}",
                                         sampling.wanted().whole());

  std::string_view server;
  for (const auto& metric : load_metrics) {
    if (std::exchange(server, metric.server) != server && all_have_load(batch)) return;
    if (!is_load(metric.part) && !sampling.wanted().has_details()) continue;
    for (const auto& name : spellings_of(metric)) {
      if (!present.contains(name)) continue;
      const auto* const function = quantity_of(metric.part) == Quantity::rate ? "rate" : "max_over_time";
      auto matrix =
          sum_of(sampling, function, fmt::format("{}{{{}}}", name, matchers), server == "postgres" ? ",server" : "");
      if (!chosen) drop_remote_servers(matrix);
      hand_out(sampling, matrix, batch, {.name = name, .meaning = rate_of(metric.part), .server = std::string{server}},
               chosen.has_value());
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
    hand_out(sampling, of_load, batch, {.name = name, .meaning = rate_of(Part::transactions), .server = name}, false);
  }
}

void LoadReader::read_users(const Sampling& sampling, std::span<Host* const> batch) {
  const auto& text = *options_.load;
  Series like{.name = text, .meaning = {.part = Part::transactions, .is_given = true, .is_named_as_rate = true}};
  const auto bare = bare_series_in(text);
  // Without matchers, a metric's name says nothing of whose series are meant.
  const bool is_chosen = base::contains(text, "{");
  if (!bare) {
    const auto matrix = users_query_for(sampling, batch);
    const bool is_summed_up = matrix.size() == 1 && !matrix.begin()->first.contains(instance_label);
    hand_out(sampling, matrix, batch, like, is_chosen || is_summed_up);
    return;
  }
  const auto series = fmt::format("{}{{{}{}}}", bare->metric, bare->matchers,
                                  is_chosen && !is_of_fleet_ ? "" : targets_.any_exporter_on(batch));
  const auto has_suffix = [&](const char* suffix) { return bare->metric.ends_with(suffix); };
  const auto rises = [&](const auto& one) { return sampling.samples_of(one.second).keeps_rising(); };
  is_users_a_counter_ = is_users_a_counter_ ||
                        std::ranges::any_of(std::array{"_total", "_count", "_sum"}, has_suffix) ||
                        std::ranges::any_of(sum_of(sampling, "last_over_time", series), rises);
  // The server's own rate sees each series' resets, which their sum would hide.
  like.meaning.load_unit = LoadUnit::rate;
  hand_out(sampling, sum_of(sampling, is_users_a_counter_ ? "rate" : "avg_over_time", series), batch, like, is_chosen);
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

// The user may choose an exporter whose labels differ from the host's. For one host it may even go by another name,
// such as a pod's. Several are never added.
std::vector<const Labels*> LoadReader::chosen_for(Host& host, const std::vector<const Labels*>& unowned,
                                                  bool is_chosen) {
  const auto& directory = targets_.directory();
  std::vector<const Labels*> candidates;
  std::ranges::copy_if(unowned, std::back_inserter(candidates), [&](const Labels* labels) {
    return (is_chosen && !is_of_fleet_) || std::ranges::count(directory.hosts_named_as(*labels), host.id) > 0;
  });
  if (candidates.empty()) return {};
  if (is_chosen && are_of_one_exporter(candidates) && directory.hosts_named_as(*candidates.front()).size() <= 1)
    return candidates;
  doubts_.try_emplace(
      &host,
      fmt::format("The load of {} is not known, as the labels of {} leave it open whose work that is. If it is this "
                  "host's, give `--prometheus.load` matchers that leave one exporter for each host.",
                  formats::in_quotes(host.name), titles_of(candidates)));
  return {};
}

void LoadReader::hand_out(const Sampling& sampling, const PrometheusApi::Matrix& matrix, std::span<Host* const> batch,
                          const Series& like, bool is_chosen) {
  const auto owners = targets_.owners_of(matrix);
  std::map<std::size_t, std::vector<const Labels*>> owned;
  std::vector<const Labels*> unowned;
  for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
    (*owner ? owned[**owner] : unowned).push_back(&labels);
    ++owner;
  }
  for (auto* host : batch) {
    for (const auto* labels : owned.contains(host->id) ? owned.at(host->id) : chosen_for(*host, unowned, is_chosen)) {
      // One exporter is one series, however many jobs scrape it.
      auto series = like;
      series.labels = {
          {"exporter", std::string{base::trim(label_in(*labels, instance_label) + " " + label_in(*labels, "server"))}}};
      sampling.add(*host, std::move(series), matrix.at(*labels));
    }
  }
}

}  // namespace evidence
