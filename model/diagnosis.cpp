#include "model/diagnosis.hpp"

#include "model/tracker.hpp"

namespace model {
namespace {

// A server may repeat its address, a user or a database in any wording, so none of its words are kept.
std::string kind_of_failure(const base::Outcome& outcome) {
  switch (outcome.trouble) {
    case base::Trouble::connection_refused:
      return "the connection was refused";
    case base::Trouble::permission_denied:
      return "permission was denied";
    case base::Trouble::missing_file:
      return "a socket or a file is missing";
    case base::Trouble::login_refused:
      return "the login was refused";
    case base::Trouble::unknown_account:
      return "the user or the database does not exist";
    case base::Trouble::timeout:
      return "it did not answer in time";
    case base::Trouble::name_lookup:
      return "its name could not be looked up";
    case base::Trouble::tls:
      return "TLS failed";
    case base::Trouble::other:
      break;
  }
  return outcome.cause.empty() ? "" : "the cause is left out, as it may name the server";
}

// Our own causes name no server, but they may name a folder of the user's.
void drop_private_paths(base::Outcome& outcome) {
  auto words = base::words(outcome.cause);
  for (auto& word : words) {
    if (base::contains(word, "/") && !word.starts_with("/proc/") && !word.starts_with("/sys/")) word = "(a path)";
  }
  outcome.cause = base::join(words, " ");
}

std::map<std::string, CollectorStatus> anonymous_collectors(const std::map<std::string, CollectorStatus>& collectors) {
  std::map<std::string, CollectorStatus> renamed;
  std::map<std::string, int> counts;
  for (auto [name, status] : collectors) {
    if (status.abandoned_sessions) {
      status.outcome.cause = kind_of_failure(status.outcome);
    } else {
      drop_private_paths(status.outcome);
    }
    const auto kind = kind_of(name);
    renamed[kind == name ? name : kind + ":" + std::to_string(++counts[kind])] = status;
  }
  return renamed;
}

Samples anonymous_samples(const Samples& samples) {
  Samples renamed{.time = samples.time};
  for (const auto& [name, tally] : samples.services) {
    const bool is_ours = name == other_services || name == "kernel";
    const auto alias = is_ours ? name : "service-" + std::to_string(renamed.services.size() + 1);
    renamed.services[alias] = tally;
    if (samples.restricted.contains(name)) renamed.restricted[alias] = samples.restricted.at(name);
  }
  return renamed;
}

}  // namespace

Diagnosis anonymous(Diagnosis diagnosis) {
  diagnosis.collectors = anonymous_collectors(diagnosis.collectors);
  diagnosis.activity.samples = anonymous_samples(diagnosis.activity.samples);
  if (diagnosis.profile) {
    diagnosis.profile->recent = {};
    drop_private_paths(diagnosis.profile->outcome);
  }
  if (diagnosis.timings) {
    for (auto& [name, probe] : diagnosis.timings->probes) drop_private_paths(probe.outcome);
  }
  return diagnosis;
}

Snapshot replayed(const Diagnosis& diagnosis, Readings readings) {
  // A collector that worked on that host, but fails on the same files here, must show its new failure.
  for (const auto& [name, status] : diagnosis.collectors) {
    if (status.outcome.health != base::Health::up || !readings.collectors.contains(name))
      readings.collectors[name] = status;
  }
  Tracker tracker{
      {.origin = Origin::counter_start, .references = diagnosis.references, .own_floors = diagnosis.own_floors}};
  auto snapshot = tracker.advance(std::move(readings), diagnosis.timings, Instant{});
  snapshot.profile = diagnosis.profile;
  snapshot.workload.activity = diagnosis.activity;
  assess_workload(snapshot);
  return snapshot;
}

}  // namespace model
