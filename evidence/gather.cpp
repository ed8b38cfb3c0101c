#include "evidence/gather.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "evidence/series/signals.hpp"
#include "formats/quoting.hpp"
#include "model/rollout/candidate.hpp"

namespace evidence {
namespace {

constexpr std::size_t most_fleet_notes = 10;
constexpr std::size_t most_hosts_with_gaps_shown = 2;
constexpr std::size_t fewest_intervals_to_miss = 6;
constexpr auto reboot_note =
    "The kernel from before the patch is no longer known, so a reboot was taken for the patch.";

class Gathering {
 public:
  Gathering(Source& source, const Question& question) : source_{source}, question_{question}, hosts_{source.hosts()} {
    require_few_enough_hosts(hosts_.size());
    std::ranges::sort(hosts_, {}, &Host::name);
  }

  [[nodiscard]] std::vector<Host>& hosts() { return hosts_; }

  void read_kernels() {
    each_batch("kernels", [&](std::span<Host* const> batch) { source_.read_kernels(batch); });
    for (auto& host : hosts_) {
      if (host.epochs.size() + host.earlier_boots.size() > Host::most_epochs && !host.problem)
        host.problem = "the kernel changes more than 1,000 times; is this more than one host?";
    }
  }

  // Hands over each host's signals, and keeps none, so that a fleet takes no more memory than a batch.
  template <typename Take>
  void read_signals(const Wanted& wanted, const Take& take) {
    each_batch("series", [&](std::span<Host* const> batch) {
      for (auto* host : batch) {
        host->series.clear();
        host->gaps.clear();
      }
      source_.read_series(batch, wanted);
      for (auto* host : batch) {
        if (auto signals = signals_unless_bad(*host, wanted.grid)) take(*host, std::move(*signals));
      }
    });
  }

  void read_causes() {
    std::vector<Host*> patched;
    for (auto& host : hosts_) {
      if (host.on_patch && !host.problem) patched.push_back(&host);
    }
    in_batches(std::span{patched}, source_.batch_size(), "hosts' causes", *question_.observer,
               [&](std::span<Host* const> batch) { source_.read_causes(batch); });
  }

  void add_sources_word(model::Input& input) const {
    std::ranges::copy(source_.notes(), std::back_inserter(input.notes));
    std::ranges::copy(source_.gaps(), std::back_inserter(input.gaps));
    if (input.used.empty() || input.used.contains("tps")) return;
    if (const auto flag = source_.load_flag(); !flag.empty()) {
      throw std::runtime_error{fmt::format("there are no values for {} that belong to {} around the patch{}", flag,
                                           question_.is_of_fleet ? "any host by their instance" : "this host",
                                           input.is_partial() ? ". " + input.gaps.front() : "")};
    }
    if (!input.is_partial()) input.notes.push_back(source_.how_to_name_load());
  }

 private:
  template <typename Read>
  void each_batch(std::string_view what, const Read& read) {
    std::vector<Host*> usable;
    for (auto& host : hosts_) {
      if (!host.problem) usable.push_back(&host);
    }
    in_batches(std::span{usable}, source_.batch_size(), fmt::format("hosts' {}", what), *question_.observer, read);
  }

  std::optional<Signals> signals_unless_bad(Host& host, const BinGrid& grid) const {
    auto series = std::exchange(host.series, {});
    if (host.problem) return std::nullopt;
    try {
      auto signals = signals_of(std::move(series), grid);
      std::ranges::move(host.ignored, std::back_inserter(signals.input.ignored));
      std::ranges::move(host.notes, std::back_inserter(signals.input.notes));
      std::ranges::move(host.gaps, std::back_inserter(signals.input.gaps));
      return signals;
    } catch (const Unclear& question) {
      const auto remedy = source_.how_to_settle(question);
      host.problem = question.what() + (remedy.empty() ? "" : "; " + remedy);
    } catch (const base::ParseError& error) {
      host.problem = error.what();
    }
    return std::nullopt;
  }

  Source& source_;
  const Question& question_;
  std::vector<Host> hosts_;
};

model::History all_epochs_of(const Host& host) {
  auto epochs = host.earlier_boots;
  epochs.insert(epochs.end(), host.epochs.begin(), host.epochs.end());
  return epochs;
}

bool is_kernel_unknown_before(base::Date date, const Host& host) {
  return !host.earlier_boots.empty() && (host.epochs.empty() || date <= host.epochs.front().start);
}

// Without its load a host is compared by user time, or not at all, and a cost can hide in either.
void note_lost_load(Signals& signals, const Host& host, base::Date patched_at) {
  std::size_t with_cpu_time = 0;
  std::size_t without_load = 0;
  for (const auto& interval : signals.intervals) {
    if (interval.start < patched_at || (!interval[model::Series::cpu] && !interval[model::Series::system])) continue;
    ++with_cpu_time;
    if (!interval[model::Series::tps]) ++without_load;
  }
  if (!signals.input.used.contains("tps") || 2 * without_load <= std::max(with_cpu_time, fewest_intervals_to_miss))
    return;
  signals.input.gaps.push_back(fmt::format("The load{} is missing for most of the time since the patch.",
                                           host.name.empty() ? "" : " of " + formats::in_quotes(host.name)));
}

Host& only_host_of(std::vector<Host>& hosts, const Source& source) {
  if (hosts.size() == 1) return hosts.front();
  std::vector<std::string> names;
  std::ranges::transform(hosts, std::back_inserter(names), &Host::name);
  throw std::runtime_error{fmt::format("there are {} hosts, {}; choose one with {}, or judge them all with rollout",
                                       hosts.size(), formats::quoted_list(names), source.how_to_choose(hosts.front()))};
}

model::Evidence read_host(Source& source, const Question& question) {
  Gathering gathering{source, question};
  auto& host = only_host_of(gathering.hosts(), source);
  gathering.read_kernels();
  // A reboot counts as a patch only on the user's word.
  const bool has_patch = model::Evidence::from(host.epochs, question.patched_at, question.settings).has_value();
  if (host.problem) throw std::runtime_error{*host.problem};
  if (!has_patch) throw base::ParseError{host.why_no_patch + "; say when the patch was with --patched-at"};

  auto found = model::Evidence::from(all_epochs_of(host), question.patched_at, question.settings).value();
  const auto& windows = found.windows;
  gathering.read_signals(
      {{{windows.earlier, windows.before, windows.since}, question.settings.bin()}, windows.before.from},
      [&](const Host& /*host*/, Signals signals) {
        note_lost_load(signals, host, windows.since.from);
        found.intervals = std::move(signals.intervals);
        found.input = std::move(signals.input);
      });
  if (host.problem) throw std::runtime_error{*host.problem};

  found.latest = host.latest.value_or(windows.since.from);
  if (!found.intervals.empty()) found.latest = std::max(found.latest, found.intervals.back().end());
  if (!host.name.empty()) found.input.host = host.name;
  if (!found.changes.empty() && is_kernel_unknown_before(windows.before.to, host)) {
    found.changes.clear();
    found.input.notes.emplace_back(reboot_note);
  }
  gathering.add_sources_word(found.input);
  return found;
}

// What was read of any host, each name once. A fleet is judged by three signals, so the others count as ignored.
class FleetInput {
 public:
  void add(const model::Input& input) {
    for (const auto& [signal, names] : input.used) {
      const bool is_judged = signal == "system" || signal == "cpu" || signal == "tps";
      (is_judged ? used_[signal] : ignored_).insert(names.begin(), names.end());
    }
    ignored_.insert(input.ignored.begin(), input.ignored.end());
    if (notes_.size() < most_fleet_notes) notes_.insert(input.notes.begin(), input.notes.end());
    if (input.is_partial() && ++hosts_with_gaps_ <= most_hosts_with_gaps_shown)
      gaps_.insert(input.gaps.begin(), input.gaps.end());
  }

  [[nodiscard]] model::Input result() const {
    model::Input input{.notes = {notes_.begin(), notes_.end()}, .gaps = {gaps_.begin(), gaps_.end()}};
    if (hosts_with_gaps_ > most_hosts_with_gaps_shown)
      input.gaps.push_back(fmt::format("In all, {} hosts have such a gap.", hosts_with_gaps_));
    auto ignored = ignored_;
    for (const auto& [signal, names] : used_) {
      input.used[signal] = {names.begin(), names.end()};
      for (const auto& name : names) ignored.erase(name);
    }
    input.ignored = {ignored.begin(), ignored.end()};
    return input;
  }

 private:
  std::map<std::string, std::set<std::string>> used_;
  std::set<std::string> ignored_;
  std::set<std::string> notes_;
  std::set<std::string> gaps_;
  std::size_t hosts_with_gaps_ = 0;
};

// Where every host has a problem, the fault is the source's.
void require_usable_host(const std::vector<Host>& hosts) {
  if (!std::ranges::all_of(hosts, [](const Host& host) { return host.problem.has_value(); })) return;
  const auto& first = hosts.front();
  throw std::runtime_error{
      fmt::format("no host can be used. For {}, {}", formats::in_quotes(first.name), *first.problem)};
}

model::gate::Fleet fleet_of(std::vector<Host>& hosts, const Question& question) {
  model::gate::Fleet fleet;
  std::optional<base::Date> latest;
  for (const auto& host : hosts) {
    fleet.hosts.push_back({.name = host.name,
                           .group = host.group,
                           .epochs = all_epochs_of(host),
                           .problem = host.problem,
                           .unnamed_epochs = host.earlier_boots.size()});
    // Only the user's date can make a reboot this rollout's patch, or show that the host is a control.
    if (host.epochs.empty() && !question.patched_at) fleet.hosts.back().epochs.clear();
    latest = std::max(latest, host.latest);
  }
  model::gate::find_rollout(fleet, {question.kernel, question.patched_at}, latest, question.settings);
  for (std::size_t index = 0; index < hosts.size(); ++index) hosts[index].problem = fleet.hosts[index].problem;
  return fleet;
}

// Returns the names that no host has. A retired host drops out of the data in time, so those are no error.
std::vector<std::string> leave_out(std::vector<Host>& hosts, std::set<std::string> names) {
  for (auto& host : hosts) {
    if (names.erase(host.name) > 0) host.problem = "you left it out with --leave-out";
  }
  return {names.begin(), names.end()};
}

bool is_label_of_any(const std::string& name, const std::vector<Host>& hosts) {
  return std::ranges::any_of(hosts, [&](const Host& host) { return host.labels.contains(name); });
}

// Only a host that is known not to be patched can be left out without hiding a cost.
void note_hosts_not_read(model::gate::Fleet& fleet, const Question& question) {
  std::vector<std::string> names;
  std::string cause;
  for (const auto& host : fleet.hosts) {
    const bool is_unread = host.patch ? host.usage.widest().size() == 0 : host.epochs.empty();
    if (!is_unread || question.left_out.contains(host.name)) continue;
    names.push_back(host.name);
    if (cause.empty() && host.problem)
      cause = fmt::format(" For {}, {}.", formats::in_quotes(host.name), *host.problem);
  }
  if (names.empty()) return;
  fleet.input.gaps.push_back(fmt::format("There are no usable data for {}, which may run the new kernel.{}",
                                         formats::quoted_list(names), cause));
}

// Causes only explain a decision, so a failure to read them is a note and never a gap. A part of them would miscount.
void add_causes(model::gate::Fleet& fleet, Gathering& gathering) {
  auto& hosts = gathering.hosts();
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    if (const auto& patch = fleet.hosts[index].patch) hosts[index].on_patch = patch->span;
  }
  if (const auto outcome = base::attempt([&] { gathering.read_causes(); }); outcome.health != base::Health::up) {
    fleet.input.notes.push_back(fmt::format(
        "What got dearer in the kernel could not be read, which does not bear on the decision. {}", outcome.cause));
    return;
  }
  for (std::size_t index = 0; index < hosts.size(); ++index) fleet.hosts[index].causes = std::move(hosts[index].causes);
}

model::gate::Fleet read_fleet(Source& source, const Question& question) {
  Gathering gathering{source, question};
  auto& hosts = gathering.hosts();
  const auto unknown = leave_out(hosts, question.left_out);
  gathering.read_kernels();
  require_usable_host(hosts);
  if (std::ranges::all_of(hosts, [](const Host& host) { return all_epochs_of(host).empty(); }))
    throw std::runtime_error{"nothing shows which hosts were patched: " + hosts.front().why_no_patch};
  if (question.group_by && std::ranges::all_of(hosts, &std::string::empty, &Host::group)) {
    throw std::runtime_error{
        fmt::format("no host has a value for {}, which --group-by names", formats::in_quotes(*question.group_by))};
  }

  auto fleet = fleet_of(hosts, question);
  FleetInput input;
  if (const auto& grid = fleet.grid; fleet.candidate.patches) {
    const Wanted wanted{{{grid.span}, grid.bin}, grid.span.to};
    gathering.read_signals(wanted, [&](const Host& host, Signals signals) {
      auto& member = fleet.hosts.at(static_cast<std::size_t>(&host - hosts.data()));
      member.usage = {signals.intervals, grid};
      if (member.patch && !member.patch->is_replacement && is_kernel_unknown_before(*member.patched_at(), host))
        signals.input.notes.emplace_back(reboot_note);
      if (member.patch) note_lost_load(signals, host, *member.patched_at());
      input.add(signals.input);
    });
  } else if (!question.patched_at && !question.kernel) {
    input.add({.notes = {"For a rollout that is older than the kernels on record, give `--patched-at`."}});
  }
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    fleet.hosts[index].problem = hosts[index].problem;
    fleet.hosts[index].labels = hosts[index].labels;
  }
  require_usable_host(hosts);
  fleet.input = input.result();
  std::erase_if(fleet.input.ignored, [&](const std::string& name) { return is_label_of_any(name, hosts); });
  gathering.add_sources_word(fleet.input);
  note_hosts_not_read(fleet, question);
  add_causes(fleet, gathering);
  if (!unknown.empty()) {
    fleet.input.notes.push_back(
        fmt::format("`--leave-out` names {}, which the data lack.", formats::quoted_list(unknown)));
  }
  return fleet;
}

// What the source left out may well be why the reading failed.
template <typename Read>
auto in_words_of(const Source& source, const Read& read) {
  const auto gaps = [&] { return source.gaps().empty() ? "" : ". " + base::join(source.gaps(), " "); };
  try {
    return read();
  } catch (const base::ParseError& error) {
    throw base::ParseError{error.what() + gaps()};  // the user's flags are at fault
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{source.title() + error.what() + gaps()};
  }
}

}  // namespace

void require_few_enough_hosts(std::size_t count) {
  if (count <= model::gate::Fleet::most_hosts) return;
  throw std::runtime_error{fmt::format("there are more than {},000 hosts; judge one part of the fleet at a time",
                                       model::gate::Fleet::most_hosts / 1000)};
}

model::Evidence gather_host(Source& source, const Question& question) {
  return in_words_of(source, [&] { return read_host(source, question); });
}

model::gate::Fleet gather_fleet(Source& source, const Question& question) {
  return in_words_of(source, [&] { return read_fleet(source, question); });
}

}  // namespace evidence
