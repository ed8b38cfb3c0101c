#include "os/processes.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <limits>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/trouble.hpp"
#include "base/utf8.hpp"
#include "os/file.hpp"
#include "os/pods.hpp"
#include "os/services.hpp"

namespace os {
namespace {

constexpr std::uint64_t kernel_thread_flag = 0x00200000;
constexpr std::size_t most_processes = 200000;
// Listening sockets come first. The rest may be millions, which the kernel then never formats.
constexpr std::size_t listeners_size = std::size_t{256} << 10U;

// A process may end at any moment, or be hidden from us, and neither is a fault. Any other failure, such as a lack of
// descriptors, must not pass for that.
template <typename Read>
auto unless_gone(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const std::system_error& error) {
    const auto trouble = base::trouble_in(error);
    if (error.code() == std::errc::no_such_process || trouble == base::Trouble::missing_file ||
        trouble == base::Trouble::permission_denied)
      return std::nullopt;
    throw;
  }
}

template <typename Texts>
std::vector<int> ids_among(const Texts& texts) {
  std::vector<int> ids;
  for (const auto& text : texts) {
    if (const auto id = base::to_number<int>(text)) ids.push_back(*id);
  }
  return ids;
}

}  // namespace

StatFields::StatFields(std::string_view text) {
  const auto name_start = text.find('(');
  const auto name_end = text.rfind(')');
  if (name_end == std::string_view::npos || name_start > name_end)
    throw base::ParseError{"a process's stat has no name"};
  name_ = text.substr(name_start + 1, name_end - name_start - 1);
  from_state_ = base::words(text.substr(name_end + 1));
}

std::uint64_t StatFields::operator[](Field number) const {
  const std::size_t index = number - state;
  const auto value = index < from_state_.size() ? base::to_number<std::uint64_t>(from_state_[index]) : std::nullopt;
  return value ? *value : throw base::ParseError{"a process's stat lacks field " + std::to_string(number)};
}

ProcessStat parse_process_stat(std::string_view text) {
  using enum StatFields::Field;
  const StatFields fields{text};
  const base::Seconds tick{1.0 / static_cast<double>(::sysconf(_SC_CLK_TCK))};
  if (fields[ppid] > std::numeric_limits<int>::max()) throw base::ParseError{"a process's parent is no process ID"};
  const auto time_in = [&](auto own, auto children) {
    return (static_cast<double>(fields[own]) + static_cast<double>(fields[children])) * tick;
  };
  return {std::string{fields.name()},
          static_cast<int>(fields[ppid]),
          (fields[flags] & kernel_thread_flag) != 0,
          time_in(utime, cutime),
          time_in(stime, cstime),
          fields[starttime],
          fields[minflt] + fields[cminflt] + fields[majflt] + fields[cmajflt]};
}

FollowedProcess::FollowedProcess(const std::filesystem::path& procfs, int process)
    : stat_{procfs / std::to_string(process) / "stat"},
      children_{procfs / std::to_string(process) / "task" / std::to_string(process) / "children"} {}

std::optional<ProcessStat> FollowedProcess::stat() {
  auto parsed = unless_gone([&] { return parse_process_stat(stat_.read()); });
  // Where another process has taken the ID, the old list would just stay empty.
  if (parsed && std::exchange(started_, parsed->started) != parsed->started) children_.close();
  return parsed;
}

std::optional<std::vector<int>> FollowedProcess::children() {
  return unless_gone([&] { return ids_among(base::words(children_.read(table_file_limit))); });
}

std::optional<std::string> Processes::read(int process, const std::string& file) const {
  return unless_gone(
      [&] { return read_file(procfs_.string() + "/" + std::to_string(process) + "/" + file, table_file_limit); });
}

std::optional<ProcessStat> Processes::stat(int process) const {
  const auto text = read(process, "stat");
  return text ? std::optional{parse_process_stat(*text)} : std::nullopt;
}

std::optional<unsigned> Processes::owner(int process) const {
  const auto status = read(process, "status").value_or("");
  for (const auto line : base::lines(status)) {
    if (const auto ids = base::words(line); ids.size() > 2 && ids[0] == "Uid:")
      return base::to_number<unsigned>(ids[2]);
  }
  return std::nullopt;
}

std::vector<int> Processes::threads(int process) const {
  const auto names =
      unless_gone([&] { return list_folder(procfs_ / std::to_string(process) / "task", most_processes); });
  return names ? ids_among(*names) : std::vector<int>{};
}

std::vector<int> Processes::children(int process, int thread) const {
  const auto text = read(process, "task/" + std::to_string(thread) + "/children");
  if (!text && thread == process && stat(process)) {
    throw std::runtime_error{"this kernel does not list a process's children"};
  }
  return text ? ids_among(base::words(*text)) : std::vector<int>{};
}

std::uint64_t Processes::context_switches(int process, int thread) const {
  const auto status = read(process, "task/" + std::to_string(thread) + "/status").value_or("");
  std::uint64_t switches = 0;
  for (const auto line : base::lines(status)) {
    const auto [name, count] = base::cut(line, ':');
    if (name.ends_with("voluntary_ctxt_switches")) switches += base::to_number<std::uint64_t>(count).value_or(0);
  }
  return switches;
}

std::optional<std::string> Processes::cgroup(int process) const {
  const auto cgroups = read(process, "cgroup").value_or("");
  for (const auto line : base::lines(cgroups)) {
    if (line.starts_with("0::")) return std::string{line.substr(3)};
  }
  return std::nullopt;
}

SpeculationRestrictions restrictions_in_status(std::string_view status) {
  SpeculationRestrictions found;
  for (const auto line : base::lines(status)) {
    const auto [name, rest] = base::cut(line, ':');
    const auto state = base::trim(rest);
    if (name == "Speculation_Store_Bypass")
      found.store_bypass = state.starts_with("thread") && state.ends_with("mitigated");
    if (name == "SpeculationIndirectBranch")
      found.indirect_branches = state.starts_with("conditional") && state.ends_with("disabled");
  }
  return found;
}

SpeculationRestrictions Processes::restrictions(int process) const {
  return restrictions_in_status(read(process, "status").value_or(""));
}

std::optional<std::string> Processes::service_in(std::string_view cgroups) const {
  auto named = workload_in_cgroups(cgroups, container_logs_);
  if (!named) named = service_in_cgroups(cgroups);
  return named ? std::optional{base::to_label(*named)} : std::nullopt;
}

std::optional<std::string> Processes::service(int process) const {
  if (auto named = service_in(read(process, "cgroup").value_or(""))) return named;
  const auto found = stat(process);
  if (!found || found->name.empty()) return std::nullopt;
  return found->is_kernel_thread ? "kernel" : base::to_label(found->name);
}

std::vector<int> Processes::all() const { return ids_among(list_folder(procfs_, most_processes)); }

std::vector<unsigned> Processes::owners_of_port(std::uint16_t port) const {
  enum Column : std::size_t { local_address = 1, socket_state = 3, uid = 7 };
  std::array<char, 8> suffix{};
  std::snprintf(suffix.data(), suffix.size(), ":%04X", port);
  std::vector<unsigned> owners;
  // A kernel without IPv6 has no table for it.
  for (const auto& table :
       {read_file_start(procfs_ / "net/tcp", listeners_size),
        path_exists(procfs_ / "net/tcp6") ? read_file_start(procfs_ / "net/tcp6", listeners_size) : ""}) {
    for (const auto line : base::lines(table)) {
      const auto cells = base::words(line);
      if (cells.size() <= uid + 1 || cells[socket_state] != "0A" || !cells[local_address].ends_with(suffix.data()))
        continue;
      if (const auto id = base::to_number<unsigned>(cells[uid])) owners.push_back(*id);
    }
  }
  return owners;
}

}  // namespace os
