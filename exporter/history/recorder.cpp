#include "exporter/history/recorder.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "exporter/history/folder.hpp"
#include "formats/dates.hpp"
#include "model/forecast/forecast.hpp"
#include "os/heap.hpp"
#include "os/host_name.hpp"

namespace exporter {
namespace {

constexpr base::Seconds shortest_step{2};
constexpr base::Seconds longest_step{60};
constexpr base::Seconds an_hour{3600};
constexpr base::Seconds fresh_enough{1};
constexpr double steps_in_window = 30;
constexpr double profiles_in_window = 100;
constexpr double reviews_in_window = 7 * 24;  // hourly, in the usual week
constexpr double reviews_in_level_age = 8;
constexpr int steps_between_demands = 10;  // each is one more write to the disk

base::Instant steady_now() { return std::chrono::steady_clock::now(); }

void log_news(const model::HistorySummary& before, const model::HistorySummary& now) {
  if (now.since && !now.changes.empty() && now.changes != before.changes) {
    spdlog::info("the patch level changed at {}: {}", formats::to_rfc3339(*now.since),
                 base::to_printable(base::join(now.changes, "; ")));
  }
  const auto verdict_in = [](const model::HistorySummary& summary) {
    return summary.last_patch ? summary.last_patch->comparison.verdict : model::Verdict::inconclusive;
  };
  if (now.last_patch && verdict_in(now) != verdict_in(before)) {
    spdlog::info("the {}verdict on the last patch is: {}",
                 now.last_patch->comparison.is_provisional ? "provisional " : "", base::name_of(verdict_in(now)));
  }
}

}  // namespace

model::HistorySummary summary_from(const Store& store, const model::History& unsaved,
                                   const model::CompareSettings& settings) {
  const auto with_unsaved = [&](model::History history) {
    model::extend(history, unsaved);
    return history;
  };
  // A year's history would double our memory, and only the last weeks and those around the last patch are compared.
  const auto part_with = [&](const model::Span& span) {
    if (auto part = store.read_within(span)) {
      auto history = with_unsaved(std::move(*part));
      if (model::has_dates_in_order(history)) return history;
    }
    return model::with_dates_in_order(with_unsaved(store.read()));
  };
  const auto outline = model::Evidence::from(with_unsaved(store.read_without_intervals()), std::nullopt, settings);
  const auto compared = outline ? outline->windows.whole() : model::Span{};
  auto around_patch = part_with(compared);
  const auto latest = model::end_of(around_patch.back());
  const auto recent = model::recent_span(latest, settings);
  std::vector<model::RecentCost> costs;
  std::shared_ptr<const model::Causes> drift;
  const auto look_at_recent = [&](const model::History& history) {
    costs = model::recent_costs_of(history, settings);
    drift = std::make_shared<const model::Causes>(model::causes_of_drift(history, settings));
  };
  const bool has_recent = compared.contains(recent.from) && compared.contains(latest);
  if (has_recent) look_at_recent(around_patch);
  auto summary = model::summary_of(std::move(around_patch), settings);
  if (!has_recent) look_at_recent(part_with(recent));
  summary.recent_costs = std::move(costs);
  summary.drift = std::move(drift);
  return summary;
}

Recorder::Recorder(const Settings& settings, Sampler& sampler)
    : settings_{settings},
      sampler_{sampler},
      step_{std::clamp(settings.compare.before / steps_in_window, shortest_step, longest_step)},
      journal_{*sampler.sample(fresh_enough), std::chrono::system_clock::now()},
      recorded_at_{steady_now()},
      level_seen_at_{recorded_at_},
      next_tidy_{recorded_at_ + step_} {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is one more full disk
  try {
    claim();
  } catch (const FolderInUse&) {
    // Exporters on two ports may share the default folder by accident. The second then serves without a history.
    if (settings.storage) throw;
  } catch (const std::exception& error) {
    spdlog::debug("{}", error.what());  // saving meets it again, and reports it
  }
  save();
  review();
}

base::Seconds Recorder::until_due() const { return recorded_at_ + step_ - steady_now(); }

void Recorder::record() {
  add_step();
  if (journal_.unsaved().back().level.differs_from(history_summary_.level))
    level_seen_at_ = next_review_ = recorded_at_;
  save();
  review();
}

void Recorder::finish() {
  if (steady_now() - recorded_at_ >= shortest_step || journal_.profile_so_far() > base::Seconds{}) add_step(true);
  steps_of_demand_ = steps_between_demands;
  journal_.close();
  next_tidy_ = base::Instant::max();
  save();
  if (saving_.health != base::Health::up) spdlog::warn("the newest history is not saved: {}", saving_.cause);
}

void Recorder::add_step(bool is_last) {
  const base::Seconds length = steady_now() - recorded_at_;
  recorded_at_ = steady_now();
  const auto snapshot = sampler_.sample(is_last ? base::Seconds{} : fresh_enough);
  const auto profile_length = std::min(settings_.compare.before / profiles_in_window, model::longest_new_profile);
  const bool ends_profile = is_last || journal_.profile_so_far() + length + step_ / 2 >= profile_length;
  journal_.add(*snapshot, std::chrono::system_clock::now(), sampler_.take_unrecorded(), ends_profile);

  if (auto defences = defences_key(*snapshot); defences != demand_.defences) demand_ = {std::move(defences)};
  const auto& activity = snapshot->workload.activity;
  auto demand = model::demand_of(*snapshot);
  if (activity.elapsed <= base::Seconds{} || (!demand && !activity.is_idle())) return;
  // The snapshot covers about the last minute, and stands for this step.
  auto step = std::move(demand).value_or(model::Demand{});
  step.busy = length * step.busy_cores();
  step.elapsed = length;
  demand_.demand += step;
  ++steps_of_demand_;
}

void Recorder::claim() {
  const auto folder = folder_to_record_in(settings_.storage);
  if (claim_ && still_holds(*claim_, folder)) return;
  store_.reset();
  claim_.reset();
  try {
    claim_ = claim_folder(folder);
  } catch (const FolderInUse&) {
    was_locked_out_ = true;
    throw;
  }
  // The other exporter has recorded the time until now.
  if (std::exchange(was_locked_out_, false)) {
    journal_ = model::Journal{*sampler_.sample({}), std::chrono::system_clock::now()};
  }
}

void Recorder::save() {
  const auto was = saving_.health;
  saving_ = base::attempt([&] {
    claim();
    if (!store_) store_.emplace(folder_to_record_in(settings_.storage), Store::Access::write).set_host(os::host_name());
    store_->append(journal_.unsaved());
    journal_.forget_saved();
    if (steps_of_demand_ >= steps_between_demands && demand_.demand.elapsed > base::Seconds{}) {
      store_->append(demand_, std::chrono::system_clock::now());
      demand_.demand = {};
      steps_of_demand_ = 0;
    }
    if (steady_now() < next_tidy_ || !history_summary_.since) return;  // with no summary, what to spare is unknown
    next_tidy_ = steady_now() + an_hour;
    store_->tidy(history_summary_.last_patch.get());
    os::return_free_memory();
  });
  if (saving_.health != was || reading_.health != base::Health::up) next_review_ = {};
}

void Recorder::review() {
  if (const auto now = steady_now(); now >= next_review_) {
    model::HistorySummary found{.level = journal_.unsaved().back().level};
    reading_ = base::attempt([&] { found = find(); });
    log_news(history_summary_, found);
    history_summary_ = std::move(found);
    os::return_free_memory();
    // Often while the patch level is new, when each minute adds much, and then hourly.
    const base::Date today = std::chrono::system_clock::now();
    const auto age = std::max(now - level_seen_at_, today - history_summary_.since.value_or(today));
    next_review_ = now + std::min({age / reviews_in_level_age, settings_.compare.before / reviews_in_window, an_hour});
  }
  const auto& outcome = saving_.health != base::Health::up ? saving_ : reading_;
  if (outcome.health != base::Health::up) store_.reset();  // opening it again checks it, and finds a replaced file
  sampler_.remember(outcome, history_summary_);
}

model::HistorySummary Recorder::find() const {
  if (!claim_) throw base::Unavailable{"the folder is not ours"};
  const Store store{folder_to_record_in(settings_.storage), Store::Access::read};
  return summary_from(store, journal_.unsaved(), settings_.compare);
}

}  // namespace exporter
