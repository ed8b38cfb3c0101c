#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/comparison/windows.hpp"

// The one rule for what a host is, and for which host a series belongs to.
//
// "db1:9100" and "db1:9187" are two exporters on one host. Two targets that both tell CPU time at once are two hosts,
// whatever their names, unless they show the same counter. One that takes over from another is the same host.

namespace evidence {

// An empty label is the same as none, so it is left out.
using Labels = std::map<std::string, std::string>;

inline const std::string instance_label = "instance";

std::string label_in(const Labels& labels, const std::string& name);
std::string_view without_port(std::string_view instance);
std::string host_name_in(const Labels& labels);
bool is_loopback_name(std::string_view name);

// These say where a host is, so a series that differs from a host in one is not taken for that host's.
inline constexpr std::string_view place_labels = "cluster k8s_cluster env environment datacenter dc region site";

// One source of CPU time.
struct Target {
  Labels labels;
  std::vector<model::Span> seen;  // in order
  base::Seconds resolution{};     // of `seen`
  // Where it is known, this shows that two jobs or two servers scrape one exporter.
  std::map<base::Date, double> idle_seconds;
  base::Seconds scrape_interval{};
};

struct HostId {
  std::string name;  // the port and other labels are in it only where they tell two hosts apart
  Labels telling;    // what picks it from the other hosts
  std::vector<std::size_t> targets;
};

class HostDirectory {
 public:
  HostDirectory() = default;
  // `chosen_by` are the labels by which the user picked these targets from others, which may have the same names.
  explicit HostDirectory(std::vector<Target> targets, std::set<std::string> chosen_by = {});

  [[nodiscard]] const std::vector<HostId>& hosts() const { return hosts_; }
  [[nodiscard]] const Target& target(std::size_t index) const { return targets_.at(index); }
  [[nodiscard]] std::span<const std::size_t> hosts_named_as(const Labels& series) const;

  // For each series, its host, unless it has none here or could have either of two. The series should be all of one
  // kind, as they help to tell one another apart.
  [[nodiscard]] std::vector<std::optional<std::size_t>> owners_of(std::span<const Labels> series) const;

 private:
  void group(std::vector<std::size_t> namesakes, std::vector<std::size_t>& hosts);
  void name(const std::vector<std::size_t>& namesakes);
  [[nodiscard]] bool rules_out(std::size_t host, const Labels& series, std::span<const Labels* const> kin) const;
  [[nodiscard]] std::optional<std::size_t> owner_of(const Labels& series, std::span<const Labels* const> kin) const;

  std::vector<Target> targets_;
  std::set<std::string> chosen_by_;
  std::vector<HostId> hosts_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> hosts_by_name_;
};

// Whether the two differ in a label that says where they are.
bool are_in_different_places(const Labels& one, const Labels& other);

// As in "db1:9187 (cluster=staging)".
std::string title_of(const Labels& labels);

}  // namespace evidence
