#include "evidence/host_id.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace evidence {
namespace {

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

// After relabelling, the old series and the new seem to overlap for a step or two.
bool are_concurrent(const Target& one, const Target& other) {
  const auto overlap = std::min(one.seen.to, other.seen.to) - std::max(one.seen.from, other.seen.from);
  return overlap > 2 * std::max(one.resolution, other.resolution) ||
         overlap > std::max(one.seen.length(), other.seen.length()) / 2;
}

bool are_two_hosts(const Target& one, const Target& other) {
  return are_in_different_places(one.labels, other.labels) ||
         (are_concurrent(one, other) && without_replica(one.labels) != without_replica(other.labels));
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

Labels without_replica(Labels labels) {
  std::erase_if(labels, [](const auto& label) { return base::contains(label.first, "replica"); });
  return labels;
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

HostDirectory::HostDirectory(std::vector<Target> targets) : targets_{std::move(targets)} {
  std::map<std::string, std::vector<std::size_t>> namesakes;
  for (std::size_t index = 0; index < targets_.size(); ++index)
    namesakes[host_name_in(targets_[index].labels)].push_back(index);
  for (auto& [host_name, indexes] : namesakes) {
    group(std::move(indexes), hosts_by_name_[host_name]);
    name(hosts_by_name_[host_name]);
  }
}

void HostDirectory::group(std::vector<std::size_t> namesakes, std::vector<std::size_t>& hosts) {
  std::ranges::stable_sort(namesakes, {}, [&](std::size_t index) { return targets_[index].seen.from; });
  for (const auto index : namesakes) {
    const auto& target = targets_[index];
    const auto newest_of = [&](std::size_t host) -> const Target& { return targets_[hosts_[host].targets.back()]; };
    std::optional<std::size_t> best;
    for (const auto host : hosts) {
      const auto is_another_host = [&](std::size_t other) { return are_two_hosts(target, targets_[other]); };
      if (std::ranges::any_of(hosts_[host].targets, is_another_host)) continue;
      if (!best ||
          likeness_of(target.labels, newest_of(host).labels) > likeness_of(target.labels, newest_of(*best).labels))
        best = host;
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
      std::erase_if(telling, [&](const auto& label) { return counts.at(label) == twins.size(); });
      auto shown = telling;
      shown[instance_label] = by_instance.size() > 1 ? instance : without_port(instance);
      hosts_[host].name = title_of(shown);
      if (!instance.empty()) telling[instance_label] = instance;
    }
  }
}

// Exporters on one host may well differ in a label, such as the job. Other than a place, a label rules a host out only
// if another series of that name has the host's value. Of the hosts that are left, the most alike is the owner.
std::optional<std::size_t> HostDirectory::owner_of(const Labels& series, std::span<const Labels* const> kin) const {
  const auto namesakes = hosts_by_name_.find(host_name_in(series));
  if (namesakes == hosts_by_name_.end()) return std::nullopt;
  const auto contradicts = [&](const Labels& target) {
    return std::ranges::any_of(target, [&](const auto& label) {
      const auto has_it = [&](const Labels* other) { return has_label(*other, label); };
      return label.first != instance_label && label.first != "job" && series.contains(label.first) &&
             !has_label(series, label) && std::ranges::any_of(kin, has_it);
    });
  };
  std::optional<std::size_t> best;
  std::pair<bool, std::ptrdiff_t> most{false, -1};
  for (const auto host : namesakes->second) {
    const auto is_elsewhere = [&](std::size_t index) {
      return are_in_different_places(targets_[index].labels, series);
    };
    if (std::ranges::any_of(hosts_[host].targets, is_elsewhere)) continue;
    for (const auto index : hosts_[host].targets) {
      const auto likeness = likeness_of(targets_[index].labels, series);
      if (likeness < most || contradicts(targets_[index].labels)) continue;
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
    if (are_in_different_places(places[*owner], one)) torn.insert(*owner);
    places[*owner].insert(one.begin(), one.end());
  }
  std::ranges::replace_if(
      owners, [&](const auto& owner) { return owner && torn.contains(*owner); }, std::nullopt);
  return owners;
}

}  // namespace evidence
