#include "exporter/commands/diagnose.hpp"

#include <iostream>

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

}  // namespace exporter
