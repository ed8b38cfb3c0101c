#include "evidence/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/quoting.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_notes = 10;

}  // namespace

base::ParseError too_many_hosts() {
  return base::ParseError{fmt::format("there are more than {},000 hosts; judge one part of the fleet at a time",
                                      model::Fleet::most_hosts / 1000)};
}

void require_usable_host(const model::Fleet& fleet) {
  if (!std::ranges::all_of(fleet.hosts, [](const model::FleetHost& host) { return host.problem.has_value(); })) return;
  const auto& first = fleet.hosts.front();
  throw std::runtime_error{
      fmt::format("no host can be used. For {}, {}", formats::in_quotes(first.name), *first.problem)};
}

void FleetInput::add(const model::Input& input) {
  for (const auto& [signal, names] : input.used) used_[signal].insert(names.begin(), names.end());
  ignored_.insert(input.ignored.begin(), input.ignored.end());
  if (notes_.size() < most_notes) notes_.insert(input.notes.begin(), input.notes.end());
}

model::Input FleetInput::result() const {
  model::Input input{.notes = {notes_.begin(), notes_.end()}};
  auto ignored = ignored_;
  for (const auto& [signal, names] : used_) {
    if (signal != "system" && signal != "cpu" && signal != "tps") ignored.insert(names.begin(), names.end());
  }
  for (const auto* signal : {"system", "cpu", "tps"}) {
    if (!used_.contains(signal)) continue;
    const auto& names = used_.at(signal);
    input.used[signal] = {names.begin(), names.end()};
    for (const auto& name : names) ignored.erase(name);
  }
  input.ignored = {ignored.begin(), ignored.end()};
  return input;
}

}  // namespace evidence
