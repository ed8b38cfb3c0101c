#include "os/services.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace os {
namespace {

constexpr std::size_t container_id_length = 64;
constexpr std::size_t short_id_length = 12;      // as `docker ps` and `crictl ps` show it
constexpr std::size_t random_id_length = 32;     // systemd's 128 bits
constexpr std::size_t shortest_run_number = 16;  // its random names have 16 digits or 32
constexpr std::string_view unit_suffix = ".service";
constexpr std::string_view id_digits = "0123456789abcdef";

bool has_only(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

// Some managers put the name in a folder of its own, so `parent` is needed too.
std::optional<std::string> container_named_by(std::string_view parent, std::string_view group) {
  for (const auto part : base::split(group, "-.:")) {
    if (part.size() == container_id_length && has_only(part, id_digits))
      return "container " + std::string{part.substr(0, short_id_length)};
  }
  if (parent == "lxc") return "lxc/" + std::string{group};                  // Proxmox, and LXC before 3.1
  if (parent == "lxc.payload") return "lxc.payload." + std::string{group};  // as LXC spells it from 4.0
  if (parent == "qemu.slice" && group.ends_with(".scope")) return "qemu/" + std::string{base::cut(group, '.').first};
  const bool is_machine = group.starts_with("machine-") && group.ends_with(".scope");
  if (is_machine || group.starts_with("lxc.payload.")) return std::string{group};
  return std::nullopt;
}

// A socket's instance has both ends of the connection, or for a Unix socket a count, a process ID and a user ID.
bool is_made_up_instance(std::string_view instance) {
  return std::ranges::count(instance, ':') >= 2 ||
         (std::ranges::count(instance, '-') >= 2 && has_only(instance, "0123456789-_")) ||
         (instance.size() == random_id_length && has_only(instance, id_digits));
}

// systemd-run calls its units run-rRANDOM, run-uCLIENT, run-PID or run-pPID-iID.
bool is_made_up_run(std::string_view name) {
  const auto [first, rest] = base::cut(name, '-');
  if (first != "run" || rest.empty()) return false;
  if (rest.starts_with('r')) return rest.size() >= shortest_run_number && has_only(rest.substr(1), id_digits);
  return std::ranges::all_of(base::split(rest, "-"),
                             [](std::string_view part) { return has_only(base::trim(part, "upi"), "0123456789"); });
}

std::string lasting_name_of(std::string_view unit) {
  const auto name = unit.substr(0, unit.size() - unit_suffix.size());
  const auto [pattern, instance] = base::cut(name, '@');
  if (is_made_up_instance(instance)) return std::string{pattern}.append("@").append(unit_suffix);
  return std::string{is_made_up_run(name) ? "run-*.service" : unit};
}

}  // namespace

std::optional<std::string> service_in_cgroups(std::string_view cgroups) {
  std::optional<std::string> unit;
  for (const auto line : base::lines(cgroups)) {
    std::string_view parent;
    for (const auto group : base::split(base::cut(base::cut(line, ':').second, ':').second, "/")) {
      // A container may lie inside its runtime's service, and have services inside it.
      if (auto container = container_named_by(std::exchange(parent, group), group)) return container;
      // A user's whole desktop is under user@.service, which says less than the program's name.
      if (!unit && group.ends_with(unit_suffix) && !group.starts_with("user@")) unit = lasting_name_of(group);
    }
  }
  return unit;
}

}  // namespace os
