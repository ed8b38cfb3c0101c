#include "model/overhead/profile.hpp"

#include <numeric>

namespace model {

Tally& Tally::operator+=(const Tally& more) {
  for (std::size_t index = 0; index < places.size(); ++index) places.at(index) += more.places.at(index);
  compared += more.compared;
  on_same_page += more.on_same_page;
  late += more.late;
  for (const auto thunk : base::all_of<Thunk>()) in_thunks[thunk] += more.in_thunks[thunk];
  return *this;
}

Tally& Tally::operator*=(double factor) {
  for (auto& samples : places) samples *= factor;
  compared *= factor;
  on_same_page *= factor;
  late *= factor;
  for (auto& samples : in_thunks.values) samples *= factor;
  return *this;
}

double Tally::count() const { return std::reduce(places.begin(), places.end()); }

void Samples::add(const std::string& service, const Tally& tally, Seconds period) {
  services[service] += tally;
  time += tally.count() * period;
}

Samples& Samples::operator+=(const Samples& more) {
  for (const auto& [service, tally] : more.services) services[service] += tally;
  for (const auto& [root, tally] : more.servers) servers[root] += tally;
  time += more.time;
  for (const auto& [service, names] : more.restricted) restricted[service].insert(names.begin(), names.end());
  return *this;
}

Tally Samples::total() const {
  Tally sum;
  for (const auto& [service, tally] : services) sum += tally;
  return sum;
}

std::optional<double> Profile::coverage() const {
  if (outcome.health != base::Health::up || is_starting()) return std::nullopt;
  return std::min(static_cast<double>(cpus_sampled) / static_cast<double>(cpus_online), 1.0);
}

}  // namespace model
