#include "exporter/commands/diagnose.hpp"

#include <spdlog/spdlog.h>

#include <cmath>
#include <iostream>

#include "base/errors.hpp"
#include "collectors/collection.hpp"
#include "collectors/excerpts.hpp"
#include "exporter/commands/destination.hpp"
#include "exporter/commands/watching.hpp"
#include "exporter/files/diagnosis_file.hpp"
#include "exporter/history/store.hpp"
#include "exporter/version.hpp"

namespace exporter {
namespace {

os::FileTexts kernel_files_of(const Settings& settings) {
  const collectors::Options local{settings.collection.procfs, settings.collection.sysfs};
  os::FileTexts files;
  const os::FileCopies copies{os::FileCopies::Use::take, files};
  const auto readings = collectors::Collection{local, settings.collectors_off}.read({});
  return collectors::excerpts_of(files, local, readings);
}

// Each field of a file may be possible by itself, and the whole still be nothing that a host could have measured.
bool has_only_numbers(const model::Overhead& overhead) {
  auto sum = overhead.ratio;
  for (const auto& [part, ratio] : overhead.by_part) sum = sum + ratio;
  for (const auto& term : overhead.terms) sum = sum + term.charge.amount * term.amount;
  for (const auto& service : overhead.services) sum = sum + service.of_host();
  return std::isfinite(sum.value + sum.low + sum.high);
}

}  // namespace

void diagnose(const Settings& settings) {
  Destination destination{settings.output, std::cout};
  destination.open();
  auto floors = own_floors(settings.storage);
  auto snapshot = watch_host(settings);
  auto diagnosis = model::anonymous({.collectors = std::move(snapshot.collectors),
                                     .timings = std::move(snapshot.timings),
                                     .profile = std::move(snapshot.profile),
                                     .activity = std::move(snapshot.workload.activity),
                                     .references = settings.tracking.references,
                                     .own_floors = std::move(floors)});
  destination.write(
      to_diagnosis_file({std::string{version()}, commit(), kernel_files_of(settings), std::move(diagnosis)}));
}

model::Snapshot replay_diagnosis(const std::filesystem::path& path) {
  const auto file = read_diagnosis(path);
  spdlog::info("this is the host in a file that version {} wrote, at commit {}", file.version,
               file.commit.value_or("unknown"));
  std::set<std::string> names;
  for (const auto& [name, status] : file.diagnosis.collectors) names.insert(name);
  auto snapshot = model::replayed(file.diagnosis, collectors::readings_in(file.kernel_files, names));
  if (snapshot.workload.overhead && !has_only_numbers(*snapshot.workload.overhead))
    throw base::ParseError{path.string() + ": its figures contradict each other, so the file is damaged"};
  return snapshot;
}

}  // namespace exporter
