#include "evidence/host_id.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace evidence {
namespace {

constexpr double least_share_agreed = 0.8;

bool has_label(const Labels& labels, const Labels::value_type& label) {
  const auto found = labels.find(label.first);
  return found != labels.end() && found->second == label.second;
}

bool is_place(const std::string& label) {
  static const auto places = base::words(place_labels);
  return std::ranges::count(places, label) > 0;
}

// The same instance outweighs any other labels.
std::pair<bool, std::ptrdiff_t> likeness_of(const Labels& one, const Labels& other) {
  return {label_in(one, instance_label) == label_in(other, instance_label),
          std::ranges::count_if(one, [&](const auto& label) { return has_label(other, label); })};
}

// At each handover between two sets of labels, they seem to overlap for a step.
bool are_concurrent(const Target& one, const Target& other) {
  base::Seconds overlap{};
  base::Seconds longest{};
  for (const auto& span : one.seen) {
    for (const auto& others : other.seen) {
      overlap += std::max(std::min(span.to, others.to) - std::max(span.from, others.from), base::Seconds{});
      longest = std::max({longest, span.length(), others.length()});
    }
  }
  const auto handovers = static_cast<double>(one.seen.size() + other.seen.size());
  return overlap > handovers * std::max(one.resolution, other.resolution) || overlap > longest / 2;
}

// Two scrapers of one rising counter never differ by more than the time between their scrapes.
bool show_one_counter(const Target& one, const Target& other) {
  std::set<double> agreed;
  std::size_t shared = 0;
  for (const auto& [date, seconds] : one.idle_seconds) {
    if (!other.idle_seconds.contains(date)) continue;
    ++shared;
    if (std::abs(other.idle_seconds.at(date) - seconds) <= std::max(one.scrape_interval, other.scrape_interval).count())
      agreed.insert(seconds);
  }
  return agreed.size() > 1 && static_cast<double>(agreed.size()) >= least_share_agreed * static_cast<double>(shared);
}

}  // namespace

std::string label_in(const Labels& labels, const std::string& name) {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

std::string_view without_port(std::string_view instance) {
  const auto colon = instance.find_last_not_of("0123456789");
  const bool has_port = colon != std::string_view::npos && instance[colon] == ':' &&
                        (instance.find(':') == colon || instance.starts_with('['));
  return has_port ? instance.substr(0, colon) : instance;
}

std::string host_name_in(const Labels& labels) { return std::string{without_port(label_in(labels, instance_label))}; }

bool is_loopback_name(std::string_view name) {
  return name == "localhost" || name == "[::1]" || name.starts_with("127.");
}

bool are_in_different_places(const Labels& one, const Labels& other) {
  return std::ranges::any_of(one, [&](const auto& label) {
    return is_place(label.first) && other.contains(label.first) && !has_label(other, label);
  });
}

std::string title_of(const Labels& labels) {
  std::vector<std::string> others;
  for (const auto& [name, value] : labels) {
    if (name != instance_label) others.push_back(std::string{name}.append("=").append(value));
  }
  return label_in(labels, instance_label) + (others.empty() ? "" : " (" + base::join(others, ", ") + ")");
}

HostDirectory::HostDirectory(std::vector<Target> targets, std::set<std::string> chosen_by)
    : targets_{std::move(targets)}, chosen_by_{std::move(chosen_by)} {
  std::map<std::string, std::vector<std::size_t>> namesakes;
  for (std::size_t index = 0; index < targets_.size(); ++index)
    namesakes[host_name_in(targets_[index].labels)].push_back(index);
  for (auto& [host_name, indexes] : namesakes) {
    group(std::move(indexes), hosts_by_name_[host_name]);
    name(hosts_by_name_[host_name]);
  }
}

void HostDirectory::group(std::vector<std::size_t> namesakes, std::vector<std::size_t>& hosts) {
  std::ranges::stable_sort(namesakes, {}, [&](std::size_t index) {
    return targets_[index].seen.empty() ? base::Date{} : targets_[index].seen.front().from;
  });
  for (const auto index : namesakes) {
    const auto& target = targets_[index];
    const auto newest_of = [&](std::size_t host) -> const Target& { return targets_[hosts_[host].targets.back()]; };
    std::optional<std::size_t> best;
    for (const auto host : hosts) {
      const auto is_another_host = [&](std::size_t other) {
        return are_concurrent(target, targets_[other]) && !show_one_counter(target, targets_[other]);
      };
      if (std::ranges::any_of(hosts_[host].targets, is_another_host)) continue;
      const auto likeness_to = [&](std::size_t one) { return likeness_of(target.labels, newest_of(one).labels); };
      if (!best || likeness_to(host) > likeness_to(*best)) best = host;
    }
    if (!best) {
      best = hosts.emplace_back(hosts_.size());
      hosts_.emplace_back();
    }
    hosts_[*best].targets.push_back(index);
  }
}

void HostDirectory::name(const std::vector<std::size_t>& namesakes) {
  const auto labels_of = [&](std::size_t host) -> const Labels& {
    return targets_[hosts_[host].targets.back()].labels;
  };
  std::map<std::string, std::vector<std::size_t>> by_instance;
  for (const auto host : namesakes) by_instance[label_in(labels_of(host), instance_label)].push_back(host);
  for (const auto& [instance, twins] : by_instance) {
    std::map<Labels::value_type, std::size_t> counts;
    for (const auto host : twins) {
      for (const auto& label : labels_of(host)) ++counts[label];
    }
    for (const auto host : twins) {
      auto& telling = hosts_[host].telling = labels_of(host);
      std::erase_if(telling, [&, all = twins.size()](const auto& label) { return counts.at(label) == all; });
      auto shown = telling;
      shown[instance_label] = by_instance.size() > 1 ? instance : without_port(instance);
      hosts_[host].name = title_of(shown);
      if (!instance.empty()) telling[instance_label] = instance;
    }
  }
}

std::span<const std::size_t> HostDirectory::hosts_named_as(const Labels& series) const {
  const auto found = hosts_by_name_.find(host_name_in(series));
  return found == hosts_by_name_.end() ? std::span<const std::size_t>{} : found->second;
}

// Exporters on one host may well differ in a label, such as the team. So a label rules a host out only if it is known
// to tell hosts apart, or if another series of that name has the host's value.
bool HostDirectory::rules_out(std::size_t host, const Labels& series, std::span<const Labels* const> kin) const {
  return std::ranges::any_of(series, [&](const auto& label) {
    const auto& name = label.first;
    if (name == instance_label || name == "job") return false;
    bool has_other_value = false;
    bool has_rival = false;
    for (const auto index : hosts_[host].targets) {
      const auto value = label_in(targets_[index].labels, name);
      if (value == label.second) return false;
      if (value.empty()) continue;
      has_other_value = true;
      has_rival =
          has_rival || std::ranges::any_of(kin, [&](const Labels* one) { return label_in(*one, name) == value; });
    }
    return has_other_value &&
           (has_rival || is_place(name) || chosen_by_.contains(name) || hosts_[host].telling.contains(name));
  });
}

// Of the hosts that are not ruled out, the most alike is the owner.
std::optional<std::size_t> HostDirectory::owner_of(const Labels& series, std::span<const Labels* const> kin) const {
  std::optional<std::size_t> best;
  std::pair<bool, std::ptrdiff_t> most{false, -1};
  for (const auto host : hosts_named_as(series)) {
    if (rules_out(host, series, kin)) continue;
    for (const auto index : hosts_[host].targets) {
      const auto likeness = likeness_of(targets_[index].labels, series);
      if (likeness < most) continue;
      best = likeness > most || best == host ? std::optional{host} : std::nullopt;
      most = likeness;
    }
  }
  return best;
}

std::vector<std::optional<std::size_t>> HostDirectory::owners_of(std::span<const Labels> series) const {
  std::map<std::string, std::vector<const Labels*>> kin;
  for (const auto& one : series) kin[host_name_in(one)].push_back(&one);
  std::vector<std::optional<std::size_t>> owners;
  std::map<std::size_t, Labels> places;
  std::set<std::size_t> torn;  // between series of two places, where the host's own labels name none
  for (const auto& one : series) {
    const auto& owner = owners.emplace_back(owner_of(one, kin.at(host_name_in(one))));
    if (!owner) continue;
    auto unshared = one;
    for (const auto index : hosts_[*owner].targets)
      std::erase_if(unshared, [&](const auto& label) { return has_label(targets_[index].labels, label); });
    if (are_in_different_places(places[*owner], unshared)) torn.insert(*owner);
    places[*owner].merge(unshared);
  }
  std::ranges::replace_if(
      owners, [&](const auto& owner) { return owner && torn.contains(*owner); }, std::nullopt);
  return owners;
}

}  // namespace evidence
