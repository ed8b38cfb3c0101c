#include "evidence/csv/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "evidence/csv/files.hpp"
#include "formats/quoting.hpp"

namespace evidence {
namespace {

// A fault in a file is not one of the command line's.
template <typename Read>
auto as_files_fault(const Read& read) {
  try {
    return read();
  } catch (const base::ParseError& error) {
    throw std::runtime_error{error.what()};
  }
}

class CsvSource : public Source {
 public:
  CsvSource(CsvOptions options, const Question& question)
      : options_{std::move(options)}, observer_{*question.observer} {
    options_.is_fleet = question.is_of_fleet;
    options_.group_column = question.group_by;
  }

  std::vector<Host> hosts() override {
    as_files_fault([&] { files_.emplace(options_, observer_); });
    if (catalog().targets().empty()) throw std::runtime_error{"no row has a value"};
    std::vector<Host> hosts;
    add_other_targets(hosts, add_hosts_with_cpu_time(hosts));
    for (auto& host : hosts) host.problem = problem_of(host);
    return hosts;
  }

  void read_kernels(std::span<Host* const> batch) override {
    for (auto* host : batch) {
      host->epochs = files_->outline().epochs_of(series_of(*host));
      host->why_no_patch = options_.is_fleet ? "add a column called kernel, with any text that changes at the patch"
                                             : "the file has no kernel column that changes";
      for (const auto id : targets_.at(host->id)) {
        if (const auto& group = catalog().targets()[id].group; !group.empty()) host->group = group;
        host->labels.insert(catalog().targets()[id].traits.begin(), catalog().targets()[id].traits.end());
      }
      for (const auto id : series_of(*host))
        host->latest = std::max(host->latest, std::optional{files_->outline().rows_of(id).seen.to});
    }
  }

  void read_series(std::span<Host* const> batch, const Wanted& wanted) override {
    if (samples_.empty()) samples_ = as_files_fault([&] { return files_->read_samples(wanted.grid); });
    for (auto* host : batch) {
      const auto all = series_of(*host);
      host->notes = files_->notes_on(all);
      host->ignored = catalog().ignored();
      for (const auto id : all) add_series(*host, id);
    }
  }

  [[nodiscard]] std::vector<std::string> notes() const override {
    if (strays_.empty()) return {};
    return {fmt::format("The rows of {} belong to no one host that has CPU time, and were ignored.",
                        formats::quoted_list(strays_))};
  }

  [[nodiscard]] std::string how_to_choose(const Host& host) const override {
    std::vector<std::string> flags;
    for (const auto& [label, value] : host.telling) {
      flags.push_back("--csv.where " +
                      formats::in_quotes((label == instance_label ? files_->host_column() : label) + "=" + value));
    }
    return base::join(flags, " ");
  }

  [[nodiscard]] std::string how_to_name_load() const override {
    return "If a column counts the host's work, name it with `--csv.column tps=NAME`.";
  }

  [[nodiscard]] std::string how_to_settle(const Unclear& question) const override {
    switch (question.about) {
      case Unclear::About::cpu_unit:
        return "give --csv.cpu-unit fraction or percent";
      case Unclear::About::cpu_count:
        return "if it is summed over the CPUs, say how many with --csv.cpus";
      case Unclear::About::cpu_counter:
        return "export idle time too, or give --csv.cpus, with --csv.cpu-unit fraction if it counts seconds or percent "
               "if "
               "it counts hundredths";
      case Unclear::About::guest_time:
        return fmt::format(
            "export idle time too. Or else give --csv.column {} if it does. If it does not, give --csv.column "
            "user=NAME for "
            "each of the two",
            formats::in_quotes("ignore=" + *question.choice));
      case Unclear::About::counter:
        return "give --csv.load-unit counter or rate";
      case Unclear::About::count:
        return "give --csv.load-unit count if it does, or rate";
      case Unclear::About::rival_labels:
        return "choose one with --csv.where " + formats::in_quotes(*question.choice);
      case Unclear::About::rival_names:
        break;
    }
    if (!can_be_given(question.part)) return "leave out the others with --csv.column ignore=NAME";
    return fmt::format("name one with --csv.column {}=NAME, or several to add them", base::name_of(question.part));
  }

  [[nodiscard]] std::string title() const override {
    return options_.paths.size() == 1 ? options_.paths.front().string() + ": " : "";
  }

 private:
  [[nodiscard]] const CsvCatalog& catalog() const { return files_->catalog(); }

  [[nodiscard]] std::vector<SeriesId> series_of(const Host& host) const {
    std::vector<SeriesId> all;
    for (const auto id : targets_.at(host.id)) std::ranges::copy(catalog().series_of(id), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] bool has_values_of(TargetId target, Quantity quantity) const {
    return std::ranges::any_of(catalog().series_of(target), [&](SeriesId id) {
      return catalog().series()[id].meaning.quantity == quantity && files_->outline().has_values(id);
    });
  }

  [[nodiscard]] Target described(TargetId id) const {
    Target target{catalog().targets()[id].labels};
    for (const auto series : catalog().series_of(id)) {
      const auto& rows = files_->outline().rows_of(series);
      if (rows.times == 0) continue;
      if (target.seen.empty()) target.seen = {rows.seen};
      auto& seen = target.seen.front();
      seen = {std::min(seen.from, rows.seen.from), std::max(seen.to, rows.seen.to)};
      target.resolution = std::max(target.resolution, rows.step);
    }
    return target;
  }

  void add_host(std::vector<Host>& hosts, std::string name, Labels telling, std::vector<TargetId> targets) {
    hosts.push_back({.id = targets_.size(), .name = std::move(name), .telling = std::move(telling)});
    targets_.push_back(std::move(targets));
  }

  // Returns the other targets. One host's file with no host column is among them, where another file has the name.
  std::vector<TargetId> add_hosts_with_cpu_time(std::vector<Host>& hosts) {
    std::vector<TargetId> timed;
    std::vector<TargetId> others;
    for (TargetId id = 0; id < catalog().targets().size(); ++id)
      (has_values_of(id, Quantity::cpu_time) ? timed : others).push_back(id);
    const auto nameless =
        std::ranges::find_if(timed, [&](TargetId id) { return catalog().targets()[id].labels.empty(); });
    if (!options_.is_fleet && timed.size() > 1 && nameless != timed.end()) {
      others.push_back(*nameless);
      timed.erase(nameless);
    }

    std::vector<Target> targets;
    std::ranges::transform(timed, std::back_inserter(targets), [&](TargetId id) { return described(id); });
    directory_ = HostDirectory{std::move(targets)};
    for (auto host : directory_.hosts()) {
      for (auto& index : host.targets) index = timed[index];
      add_host(hosts, host.name, host.telling, host.targets);
    }
    return others;
  }

  // For one host, the user's choice of a file says whose it is.
  [[nodiscard]] bool is_chosen_for_only_host(TargetId id) const {
    const auto& labels = catalog().targets()[id].labels;
    return !options_.is_fleet && directory_.hosts().size() == 1 &&
           (labels.empty() || files_->has_file_of_its_own(id)) &&
           !are_in_different_places(labels, directory_.target(0).labels);
  }

  void add_other_targets(std::vector<Host>& hosts, const std::vector<TargetId>& others) {
    std::vector<Labels> labels;
    std::ranges::transform(others, std::back_inserter(labels),
                           [&](TargetId id) { return catalog().targets()[id].labels; });
    const auto owners = directory_.owners_of(labels);
    for (std::size_t index = 0; index < others.size(); ++index) {
      const auto id = others[index];
      // Rows that tell of a kernel are a host's, which then lacks its CPU time.
      const bool is_a_host =
          options_.is_fleet && (has_values_of(id, Quantity::text) || catalog().targets()[id].bad_row);
      if (owners[index] || is_chosen_for_only_host(id)) {
        targets_.at(owners[index].value_or(0)).push_back(id);
      } else if (is_a_host || hosts.empty()) {
        add_host(hosts, std::string{without_port(label_in(labels[index], instance_label))}, {}, {id});
      } else {
        strays_.push_back(title_of(labels[index]));
      }
    }
  }

  [[nodiscard]] std::optional<std::string> problem_of(const Host& host) const {
    if (options_.is_fleet && host.name.empty()) return "these rows name no host";
    for (const auto id : targets_.at(host.id)) {
      if (const auto& bad_row = catalog().targets()[id].bad_row) return bad_row;
    }
    const auto all = series_of(host);
    if (auto clash = files_->clash_among(all)) return clash;

    std::vector<std::string> names;
    bool has_user_time = false;
    for (const auto id : all) {
      const auto& series = catalog().series()[id];
      if (!files_->outline().has_values(id)) continue;
      if (tells_cpu_time(series.meaning.part)) return std::nullopt;
      has_user_time = has_user_time || series.meaning.part == Part::user;
      if (std::ranges::count(names, series.name) == 0) names.push_back(series.name);
    }
    std::ranges::copy(catalog().ignored(), std::back_inserter(names));
    if (names.empty()) return "no row has a value";
    return fmt::format(
        "{}; it has {}. Export the system time too, or name it with --csv.column system=NAME or cpu=NAME",
        has_user_time ? "user time alone does not show what the kernel costs" : "no name in it is known as CPU time",
        formats::quoted_list(names));
  }

  void add_series(Host& host, SeriesId id) {
    const auto& about = catalog().series()[id];
    if (about.meaning.quantity == Quantity::text) return;
    if (!files_->outline().has_values(id)) {
      if (about.labels.empty()) host.ignored.push_back(about.name);
      return;
    }
    auto& series = host.series.emplace_back(Series{
        .name = about.name, .labels = about.labels, .meaning = about.meaning, .samples = std::move(samples_.at(id))});
    if (targets_.at(host.id).size() > 1) {
      series.labels.emplace(series.labels.begin(), files_->host_column(),
                            title_of(catalog().targets()[about.target].labels));
    }
  }

  CsvOptions options_;
  Observer& observer_;
  std::optional<CsvFiles> files_;
  HostDirectory directory_;
  std::vector<std::vector<TargetId>> targets_;  // by the host's id
  std::vector<std::string> strays_;
  std::vector<Samples> samples_;
};

}  // namespace

std::unique_ptr<Source> csv_source(CsvOptions options, const Question& question) {
  return std::make_unique<CsvSource>(std::move(options), question);
}

}  // namespace evidence
