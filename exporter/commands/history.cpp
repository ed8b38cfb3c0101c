#include "exporter/commands/history.hpp"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <iostream>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "exporter/history/archive.hpp"
#include "exporter/history/folder.hpp"
#include "exporter/history/repeats.hpp"
#include "exporter/history/store.hpp"
#include "formats/dates.hpp"
#include "model/history/side_by_side.hpp"
#include "os/file.hpp"

namespace exporter {
namespace {

model::History read_archive(const std::filesystem::path& path) {
  const auto text = os::read_users_file(path, largest_archive);
  try {
    return without_repeats(parse_archive(text));
  } catch (const base::ParseError& error) {
    throw std::runtime_error{path.string() + ": " + error.what()};
  }
}

model::Span span_of(const model::History& history) {
  const auto ordered = model::with_dates_in_order(history);
  return {ordered.front().start, model::end_of(ordered.back())};
}

// Importing a history's own export changes nothing, even where a clock that was set back looks like a repeat.
bool adds_nothing(const model::History& present, const model::History& imported) {
  return imported.empty() || to_archive(without_repeats(present)) == to_archive(imported);
}

// The earlier and then the later. Two records of the same time cannot both be this host's.
model::History joined(model::History present, model::History imported) {
  if (present.empty()) return imported;
  const auto here = span_of(present);
  const auto there = span_of(imported);
  if (here.from < there.to && there.from < here.to) {
    throw std::runtime_error{
        fmt::format("the history here already covers {} to {}, which overlaps the file's. Import into another "
                    "--storage.path, or move history.db aside first",
                    formats::date_text(here.from), formats::date_text(here.to))};
  }
  if (there.from < here.from) std::swap(present, imported);
  model::extend(present, imported);
  return present;
}

std::string how_to_undo(const std::filesystem::path& copy) {
  return fmt::format("stop the exporter, move history.db and its journal aside, and rename {} to history.db",
                     base::to_printable(copy.string()));
}

// An export does not say whose it is, so only the user can tell that this was the wrong history to add it to.
void replace_keeping_a_copy(Store& store, const std::filesystem::path& folder, const model::History& history) {
  const auto copy = keep_before_import(folder);
  try {
    store.replace(history);
  } catch (const std::exception&) {
    // The exporter may need the room, but a disk can also fail just after the commit.
    if (!remove_if_same_as_history(copy))
      spdlog::error("the import may have been saved. To undo it, {}", how_to_undo(copy));
    throw;
  }
  spdlog::info("to undo this import, {}", how_to_undo(copy));
}

}  // namespace

model::History history_to_compare(const Settings& settings) {
  auto history = model::with_dates_in_order(read_history(settings.storage));
  if (!settings.compare.load) return history;
  const auto means = model::mean_of_each(history);
  if (model::choose_load(means, settings.compare.load)) return history;
  const auto recorded = model::loads_in(model::blend_of(means));
  throw base::ParseError{"--compare.load: the history has no such work; it has " +
                         (recorded.empty() ? "none" : base::join(recorded, ", "))};
}

std::optional<model::Evidence> evidence_from_history(const Settings& settings) {
  const auto around_patch = [&](model::History history) {
    return model::Evidence::from(std::move(history), settings.patched_at, settings.compare);
  };
  // Reading a year takes twice as long as reading the weeks that are compared.
  if (!settings.compare.load) {
    const Store store{folder_to_look_in(settings.storage), Store::Access::read};
    const auto outline = around_patch(store.read_without_intervals());
    auto part = store.read_within(outline ? outline->windows.whole() : model::Span{});
    if (part && model::has_dates_in_order(*part)) return around_patch(std::move(*part));
  }
  return around_patch(history_to_compare(settings));
}

std::optional<std::string> host_of_history(const Settings& settings) {
  return Store{folder_to_look_in(settings.storage), Store::Access::read}.host();
}

void export_history(const Settings& settings) { std::cout << to_archive(read_history(settings.storage)); }

void import_history(const Settings& settings) {
  auto imported = read_archive(settings.archive);
  const auto folder = folder_to_look_in(settings.storage);
  const auto claim = claim_folder(folder);
  ::umask(S_IRWXG | S_IRWXO);  // as the service has, whose history is closed to other users
  Store store{folder, Store::Access::write};
  give_files_to_owner_of(folder);
  const auto place = base::to_printable(folder.string());
  const auto present = store.read();
  if (adds_nothing(present, imported)) {
    spdlog::info("the history in {} already has all that the file holds, so nothing was added", place);
    return;
  }
  const auto history = joined(present, std::move(imported));
  if (present.empty()) {
    store.replace(history);
  } else {
    replace_keeping_a_copy(store, folder, history);
  }
  give_files_to_owner_of(folder);
  spdlog::info("the history in {} now has {} epochs", place, history.size());
}

}  // namespace exporter
