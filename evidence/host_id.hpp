#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/comparison/windows.hpp"

// The one rule for what a host is, and for which host a series belongs to.
//
// "db1:9100" and "db1:9187" are two exporters on one host. Two targets that both tell CPU time at once are two hosts,
// whatever their names, as are two in different clusters. One that takes over from another is the same host.
namespace evidence {

// An empty label is the same as none, so it is left out.
using Labels = std::map<std::string, std::string>;
inline const std::string instance_label = "instance";

std::string label_in(const Labels& labels, const std::string& name);
std::string_view without_port(std::string_view instance);
std::string host_name_in(const Labels& labels);
// Two servers that scrape one target tell their series apart by such a label.
Labels without_replica(Labels labels);

// These say where a host is, so two series that differ in one are never of the same host.
inline constexpr std::string_view place_labels = "cluster k8s_cluster env environment stage datacenter dc region";

// One source of CPU time.
struct Target {
  Labels labels;
  model::Span seen;
  base::Seconds resolution{};  // of `seen`
};

struct HostId {
  std::string name;  // the port and other labels are in it only where they tell two hosts apart
  Labels telling;    // what picks it from the other hosts
  std::vector<std::size_t> targets;
};

class HostDirectory {
 public:
  HostDirectory() = default;
  explicit HostDirectory(std::vector<Target> targets);

  [[nodiscard]] const std::vector<HostId>& hosts() const { return hosts_; }
  [[nodiscard]] const Target& target(std::size_t index) const { return targets_.at(index); }

  // For each series, its host, unless it has none here or could have either of two. The series should be all of one
  // kind, as they help to tell one another apart.
  [[nodiscard]] std::vector<std::optional<std::size_t>> owners_of(std::span<const Labels> series) const;

 private:
  void group(std::vector<std::size_t> namesakes, std::vector<std::size_t>& hosts);
  void name(const std::vector<std::size_t>& namesakes);
  [[nodiscard]] std::optional<std::size_t> owner_of(const Labels& series, std::span<const Labels* const> kin) const;

  std::vector<Target> targets_;
  std::vector<HostId> hosts_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> hosts_by_name_;
};

// Whether the two differ in a label that says where they are.
bool are_in_different_places(const Labels& one, const Labels& other);

// As in "db1:9187 (cluster=staging)".
std::string title_of(const Labels& labels);

}  // namespace evidence
