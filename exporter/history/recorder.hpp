#pragma once

#include <optional>

#include "exporter/history/store.hpp"
#include "exporter/sampler.hpp"
#include "model/history/journal.hpp"
#include "os/descriptor.hpp"

namespace exporter {

// What the stored history shows, once the unsaved part is added.
model::HistorySummary summary_from(const Store& store, const model::History& unsaved,
                                   const model::CompareSettings& settings);

// Keeps the history while serving, and tells the sampler what it shows. For the main thread alone, so that no scrape
// waits for the disk. A history that cannot be saved is a failure to report, and is tried again at each step.
class Recorder {
 public:
  // Throws only if another exporter has the folder that the user named.
  Recorder(const Settings& settings, Sampler& sampler);

  [[nodiscard]] base::Seconds until_due() const;
  void record();
  // Saves the last, short interval too.
  void finish();

 private:
  void add_step(bool is_last = false);
  void claim();
  void save();
  void review();
  [[nodiscard]] model::HistorySummary find() const;

  const Settings& settings_;
  Sampler& sampler_;
  base::Seconds step_;
  model::Journal journal_;
  RecordedDemand demand_;  // not yet saved
  int steps_of_demand_ = 0;
  std::optional<os::Descriptor> claim_;
  bool was_locked_out_ = false;
  std::optional<Store> store_;
  base::Outcome saving_;
  base::Outcome reading_;
  model::HistorySummary history_summary_;
  base::Instant recorded_at_;
  base::Instant level_seen_at_;
  base::Instant next_review_;
  base::Instant next_tidy_;
};

}  // namespace exporter
