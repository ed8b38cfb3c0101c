#include "evidence/prometheus/targets.hpp"

#include <algorithm>

#include "base/quantile.hpp"
#include "base/text.hpp"
#include "evidence/prometheus/selector.hpp"

namespace evidence {
namespace {

constexpr base::Seconds census_step = std::chrono::hours{6};
constexpr std::size_t instances_per_census = 100;
constexpr std::chrono::days host_looks_back{400};
constexpr std::chrono::days fleet_looks_back{120};

struct Search {
  model::Span for_hosts;
  model::Span for_their_past;
};

Search search_for(const Question& question) {
  const base::Date now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const auto& settings = question.settings;
  const auto& date = question.patched_at;
  if (!date || question.is_of_fleet) {
    const auto length = question.is_of_fleet ? fleet_looks_back : host_looks_back;
    const auto span = date ? model::Span{*date - length / 2, *date + length / 2} : model::Span{now - length, now};
    return {span, span};
  }
  const auto windows = model::windows_around(*date, {}, settings);
  const auto compared = windows.compared();
  return {{compared.from - settings.settle - settings.block(), compared.to + settings.block()},
          {windows.earlier.from, compared.to + settings.after}};
}

std::set<std::string> names_among(const std::set<std::string>& instances) {
  std::set<std::string> names;
  for (const auto& instance : instances) names.emplace(without_port(instance));
  return names;
}

std::set<std::string> repeated_instances_in(const PrometheusApi::Matrix& matrix) {
  std::set<std::string> seen;
  std::set<std::string> repeated;
  for (const auto& [labels, points] : matrix) {
    if (const auto instance = label_in(labels, instance_label); !seen.insert(instance).second)
      repeated.insert(instance);
  }
  return repeated;
}

// Where no step of the census was scraped throughout, its counts do not tell how often the scrapes come.
std::optional<model::Span> span_if_brief(const PrometheusApi::Matrix& counts) {
  model::Span span{base::Date::max(), base::Date::min()};
  for (const auto& [labels, points] : counts)
    span = {std::min(span.from, points.front().first - census_step), std::max(span.to, points.back().first)};
  return !counts.empty() && span.length() <= 2 * census_step ? std::optional{span} : std::nullopt;
}

Target target_from(const Labels& labels, const PrometheusApi::Points& scrapes, const PrometheusApi::Points& by_minute,
                   const PrometheusApi::Points& idle_seconds) {
  Target target{labels, {}, census_step, {idle_seconds.begin(), idle_seconds.end()}, census_step};
  for (const auto& [end, count] : scrapes) {
    if (target.seen.empty() || target.seen.back().to < end - census_step)
      target.seen.push_back({end - census_step, end});
    target.seen.back().to = end;
    target.scrape_interval = std::min(target.scrape_interval, census_step / std::max(count, 1.0));
  }
  for (const auto& [end, count] : by_minute) {
    if (count > 1) target.scrape_interval = std::min(target.scrape_interval, base::Seconds{60 / count});
  }
  return target;
}

}  // namespace

PrometheusTargets::PrometheusTargets(PrometheusApi& api, std::string selector, const Question& question)
    : selector_{std::move(selector)} {
  for (const auto& exporter : host_exporters) {
    exporter_ = &exporter;
    if (auto targets = find_targets(api, question); !targets.empty()) {
      index(std::move(targets));
      return;
    }
  }
  throw std::runtime_error{
      fmt::format("Prometheus has no node_cpu_seconds_total or mitigation_cpu_seconds_total for this selector {}",
                  question.patched_at ? "around --patched-at" : "of late; for an older patch, give --patched-at")};
}

std::vector<Target> PrometheusTargets::find_targets(PrometheusApi& api, const Question& question) {
  const auto search = search_for(question);
  // One series stands for each target.
  const auto series_with = [&](const std::string& matchers) {
    return fmt::format(R"({}{{{}{}mode="idle",cpu=~"0|cpu0|"}})", exporter_->cpu_seconds, selector_, matchers);
  };
  const auto found = api.label_values(instance_label, series_with(""), search.for_hosts);
  const auto count = names_among(found).size();
  require_few_enough_hosts(count);

  std::vector<Target> targets;
  // Their names are enough to say that the selector leaves more than one.
  if (count > 1 && !question.is_of_fleet) {
    for (const auto& instance : found) targets.push_back({{{instance_label, instance}}, {search.for_hosts}});
    return targets;
  }

  std::vector<std::string> instances{found.begin(), found.end()};
  // Backfilled series may have no such label, which in PromQL is the same as an empty one.
  if (instances.empty() && !api.label_values("__name__", series_with(""), search.for_hosts).empty())
    instances.emplace_back();
  in_batches(std::span{instances}, instances_per_census, "hosts' labels", *question.observer, [&](auto batch) {
    const auto ask = [&](std::string_view function, const std::set<std::string>& some, const model::Span& span,
                         base::Seconds step) {
      const auto query = fmt::format("max without (cpu, mode) ({}({}[{:.0f}s]))", function,
                                     series_with(label_is_any_of(instance_label, some)), step.count());
      return api.range(query, {span.from, span.to + step}, step);
    };
    const std::set<std::string> all{batch.begin(), batch.end()};
    const auto counts = ask("count_over_time", all, search.for_their_past, census_step);
    const auto repeated = repeated_instances_in(counts);
    auto counters =
        repeated.empty() ? PrometheusApi::Matrix{} : ask("max_over_time", repeated, search.for_their_past, census_step);
    const auto brief = span_if_brief(counts);
    auto by_minute = brief ? ask("count_over_time", all, *brief, std::chrono::minutes{1}) : PrometheusApi::Matrix{};
    for (const auto& [labels, points] : counts)
      targets.push_back(target_from(labels, points, by_minute[labels], counters[labels]));
  });
  return targets;
}

void PrometheusTargets::index(std::vector<Target> targets) {
  directory_ = HostDirectory{std::move(targets), labels_named_in(selector_)};
  std::vector<base::Seconds> intervals;
  label_names_ = {instance_label};
  for (const auto name : base::words(place_labels)) label_names_.emplace(name);
  for (std::size_t host = 0; host < directory_.hosts().size(); ++host) {
    for (const auto index : directory_.hosts()[host].targets) {
      const auto& target = directory_.target(index);
      hosts_by_target_[target.labels] = host;
      for (const auto& [name, value] : target.labels) label_names_.insert(name);
      seen_ = {std::min(seen_.from, target.seen.front().from), std::max(seen_.to, target.seen.back().to)};
      intervals.push_back(target.scrape_interval);
    }
  }
  scrape_interval_ = base::median(std::move(intervals));
  std::vector<std::string> written;
  std::ranges::transform(label_names_, std::back_inserter(written), as_label);
  host_labels_ = base::join(written, ",");
}

std::vector<Host> PrometheusTargets::hosts() const {
  std::vector<Host> hosts;
  for (const auto& found : directory_.hosts()) {
    auto& host = hosts.emplace_back(Host{.id = hosts.size(), .name = found.name, .telling = found.telling});
    for (const auto index : found.targets)
      host.latest = std::max(host.latest, std::optional{directory_.target(index).seen.back().to - census_step});
  }
  return hosts;
}

std::set<std::string> PrometheusTargets::instances_of(std::span<Host* const> batch) const {
  std::set<std::string> instances;
  for (const auto* host : batch) {
    for (const auto index : directory_.hosts().at(host->id).targets)
      instances.insert(label_in(directory_.target(index).labels, instance_label));
  }
  return instances;
}

std::string PrometheusTargets::own_series(std::span<Host* const> batch) const {
  return selector_ + label_is_any_of(instance_label, instances_of(batch));
}

std::set<std::string> PrometheusTargets::names_of(std::span<Host* const> batch) const {
  return names_among(instances_of(batch));
}

std::string PrometheusTargets::any_exporter_on(std::span<Host* const> batch) const {
  return label_is_any_of(instance_label, names_of(batch), "(:[0-9]+)?");
}

std::vector<std::optional<std::size_t>> PrometheusTargets::owners_of(const PrometheusApi::Matrix& matrix) const {
  std::vector<Labels> all;
  for (const auto& [labels, points] : matrix)
    std::erase_if(all.emplace_back(labels), [&](const auto& label) { return !label_names_.contains(label.first); });
  auto owners = directory_.owners_of(all);
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (const auto target = hosts_by_target_.find(all[index]); target != hosts_by_target_.end())
      owners[index] = target->second;
  }
  return owners;
}

std::vector<Host*> PrometheusTargets::owners_of(const PrometheusApi::Matrix& matrix,
                                                std::span<Host* const> batch) const {
  std::vector<Host*> owners;
  for (const auto& id : owners_of(matrix)) {
    const auto host = std::ranges::find(batch, id, &Host::id);
    owners.push_back(host == batch.end() ? nullptr : *host);
  }
  return owners;
}

}  // namespace evidence
