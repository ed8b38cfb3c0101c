#pragma once

#include <set>

#include "base/errors.hpp"
#include "model/rollout/fleet.hpp"

// What every source of a fleet needs.

namespace evidence {

base::ParseError too_many_hosts();

// Where every host has a problem, the fault is the source's, and the first host's is thrown. There must be a host.
void require_usable_host(const model::Fleet& fleet);

// Bad data are a problem of that host alone.
template <typename Action>
void unless_it_fails(model::FleetHost& host, const Action& action) {
  try {
    if (!host.problem) action();
  } catch (const base::ParseError& error) {
    host.problem = error.what();
  }
}

// What was read of any host, each name once.
class FleetInput {
 public:
  void add(const model::Input& input);
  [[nodiscard]] model::Input result() const;

 private:
  std::map<std::string, std::set<std::string>> used_;
  std::set<std::string> ignored_;
  std::set<std::string> notes_;
};

}  // namespace evidence
