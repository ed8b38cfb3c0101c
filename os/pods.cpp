#include "os/pods.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace os {
namespace {

constexpr std::size_t most_container_logs = 10000;  // a node usually runs at most 110 pods
constexpr std::size_t container_id_digits = 64;
constexpr std::size_t static_uid_digits = 32;

// From Kubernetes' names.SimpleNameGenerator and rand.SafeEncodeString.
constexpr std::size_t longest_generated_name = 63;
constexpr std::size_t random_suffix_length = 5;
constexpr std::string_view random_letters = "bcdfghjklmnpqrstvwxz2456789";
constexpr std::string_view hash_letters = "456789bcdf";  // what the ten digits are encoded as
constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t shortest_template_hash = 6;
constexpr std::size_t schedule_digits = 8;  // a CronJob's minutes since 1970

constexpr std::string_view hex_letters = "0123456789abcdef";
constexpr std::size_t shortest_long_id = 16;
constexpr std::string_view task_letters = "0123456789abcdefghijklmnopqrstuvwxyz";
constexpr std::size_t task_suffix_length = 8;

// Takes the part after the last dash off, if it is long enough and has only these letters.
bool drop_last_part(std::string_view& name, std::string_view letters, std::size_t shortest,
                    std::size_t longest = longest_generated_name) {
  const auto dash = name.find_last_not_of(letters);
  if (dash == std::string_view::npos || dash == 0 || name[dash] != '-') return false;
  const auto length = name.size() - dash - 1;
  if (length < shortest || length > longest) return false;
  name = name.substr(0, dash);
  return true;
}

bool consists_of(std::string_view part, std::string_view letters, std::size_t shortest) {
  return part.size() >= shortest && part.find_first_not_of(letters) == std::string_view::npos;
}

bool has_digit(std::string_view part) { return part.find_first_of(decimal_digits) != std::string_view::npos; }

// A UUID without its dashes, or Spark's ID for an application.
bool is_long_id(std::string_view part) { return consists_of(part, hex_letters, shortest_long_id) && has_digit(part); }

// A schedule's time, a hash, or the start of a UUID.
bool is_stamp(std::string_view part) { return consists_of(part, hex_letters, schedule_digits) && has_digit(part); }

bool is_stamp_or_suffix(std::string_view part) {
  return is_stamp(part) || (part.size() == random_suffix_length && consists_of(part, random_letters, 1));
}

// What follows the part that names a run is of that run too. The first part always stays.
std::string_view before_first(std::string_view name, bool (*is_made_up)(std::string_view)) {
  for (auto dash = name.find('-', 1); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
    if (is_made_up(base::cut(name.substr(dash + 1), '-').first)) return name.substr(0, dash);
  }
  return name;
}

// For a pod whose name does not end in Kubernetes' own suffix.
std::string_view workload_of_unsuffixed(std::string_view name) {
  // Argo and Tekton put the step's name after the run's, and then a hash or "pod".
  if (name.ends_with("-pod") || drop_last_part(name, decimal_digits, shortest_template_hash))
    return before_first(name, is_stamp_or_suffix);
  const auto last = name.substr(name.rfind('-') + 1);
  // A StatefulSet's ordinal. The rest was chosen by a person, unless it is one of Spark's executors.
  if (last.size() < name.size() && consists_of(last, decimal_digits, 1)) {
    drop_last_part(name, decimal_digits, 1);
    return before_first(name, is_long_id);
  }
  // Airflow and GitLab add eight random letters and digits.
  if (has_digit(last)) drop_last_part(name, task_letters, task_suffix_length, task_suffix_length);
  return before_first(name, is_stamp);
}

// A static pod's UID is a hash. Any other has dashes, which the systemd driver spells as underscores.
bool is_of_static_pod(std::string_view cgroups) {
  return std::ranges::any_of(base::split(cgroups, "/-.:"), [](std::string_view part) {
    constexpr std::string_view mark = "pod";
    return part.starts_with(mark) && part.size() == mark.size() + static_uid_digits;
  });
}

}  // namespace

std::string_view workload_of_pod(std::string_view name) {
  // A name that would be too long is cut before the suffix, which may take the dash and part of the hash.
  const bool is_cut = name.size() == longest_generated_name &&
                      name.find_last_not_of(random_letters) < name.size() - random_suffix_length;
  if (is_cut) {
    name = base::trim(name.substr(0, name.size() - random_suffix_length), "-");
  } else if (!drop_last_part(name, random_letters, random_suffix_length, random_suffix_length)) {
    return workload_of_unsuffixed(name);
  }
  if (drop_last_part(name, hash_letters, is_cut ? 1 : shortest_template_hash)) return name;  // a Deployment's
  if (const auto job = before_first(name, is_stamp); job != name) return job;
  if (is_cut) drop_last_part(name, decimal_digits, 1);  // what is left of a CronJob's time
  return name;
}

std::optional<std::string> workload_in_cgroups(std::string_view cgroups, const std::filesystem::path& container_logs) {
  std::vector<std::string> links;
  // Without the links, a pod is still counted, under the ID of its container.
  if (base::contains(cgroups, "pod"))
    std::ignore = base::attempt([&] { links = list_folder(container_logs, most_container_logs); });
  for (const std::string_view link : links) {
    const auto parts = base::split(link, "_");  // POD_NAMESPACE_CONTAINER-ID.log
    if (parts.size() != 3) continue;
    const auto id = base::cut(parts[2].substr(parts[2].rfind('-') + 1), '.').first;
    if (id.size() != container_id_digits || !base::contains(cgroups, id)) continue;
    // A static pod's name ends in the node's, and never changes.
    return std::string{parts[1]} + "/" + std::string{is_of_static_pod(cgroups) ? parts[0] : workload_of_pod(parts[0])};
  }
  return std::nullopt;
}

}  // namespace os
