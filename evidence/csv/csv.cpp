#include "evidence/csv/csv.hpp"

#include <algorithm>

#include "evidence/csv/files.hpp"
#include "evidence/fleet.hpp"

namespace evidence {
namespace {

std::optional<model::Evidence> read_evidence(const CsvOptions& options, std::optional<base::Date> patched_at,
                                             const model::CompareSettings& settings) {
  constexpr HostId only_host = 0;
  CsvFiles files{options};
  auto evidence = model::Evidence::from(files.outline().epochs_of(only_host), patched_at, settings);
  // With no patch nothing is kept, but a bad cell is still the first thing to mend.
  files.keep({evidence ? std::vector{evidence->windows.earlier, evidence->windows.before, evidence->windows.since}
                       : std::vector<model::Span>{},
              settings.bin()});
  auto [intervals, input] = files.signals(only_host);
  if (!evidence) return std::nullopt;

  if (!input.used.contains("tps") && !input.ignored.empty()) {
    input.notes.emplace_back(
        "If one of the ignored columns counts the host's work, name it with --csv.column tps=NAME.");
  }
  evidence->intervals = std::move(intervals);
  evidence->input = std::move(input);
  evidence->input.host = files.host_name();
  evidence->latest = files.outline().end_of(only_host);
  return evidence;
}

model::Fleet read_fleet(const CsvOptions& options, std::optional<base::Date> begun,
                        const model::CompareSettings& settings) {
  CsvFiles files{options};
  model::Fleet fleet;
  std::map<std::string, HostId> ids;
  for (const auto& [name, group, bad_row, series] : files.hosts()) {
    const auto id = ids[name] = fleet.hosts.size();
    auto& host = fleet.hosts.emplace_back(model::FleetHost{name, group});
    if (name.empty()) host.problem = "these rows name no host";
    unless_it_fails(host, [&] {
      files.require_readable(id);
      host.epochs = files.outline().epochs_of(id);
    });
  }
  if (fleet.hosts.empty()) throw base::ParseError{"no row has a value"};
  require_usable_host(fleet);
  if (std::ranges::all_of(fleet.hosts, [](const model::FleetHost& host) { return host.epochs.empty(); })) {
    throw base::ParseError{
        "nothing shows which hosts were patched; add a column called kernel, with any text that changes at the patch"};
  }

  const auto span = fleet.find_rollout(begun, settings);
  if (!span) return fleet;
  files.keep({{*span}, model::daily_bin(settings)});
  FleetInput input;
  for (auto& host : fleet.hosts) {
    unless_it_fails(host, [&] {
      const auto [intervals, read] = files.signals(ids.at(host.name));
      host.costs = {intervals, *span, settings};
      input.add(read);
    });
  }
  require_usable_host(fleet);
  fleet.input = input.result();
  return fleet;
}

template <typename Read>
auto naming_the_file(const CsvOptions& options, const Read& read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{(options.paths.size() == 1 ? options.paths.front().string() + ": " : "") + error.what()};
  }
}

}  // namespace

std::optional<model::Evidence> evidence_from_csv(const CsvOptions& options, std::optional<base::Date> patched_at,
                                                 const model::CompareSettings& settings) {
  return naming_the_file(options, [&] { return read_evidence(options, patched_at, settings); });
}

model::Fleet fleet_from_csv(const CsvOptions& options, std::optional<base::Date> begun,
                            const model::CompareSettings& settings) {
  return naming_the_file(options, [&] { return read_fleet(options, begun, settings); });
}

}  // namespace evidence
