#include "collectors/disk.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "collectors/fields.hpp"
#include "os/kernel_file.hpp"

namespace collectors {
namespace {

constexpr std::size_t old_partition_columns = 7;
constexpr std::size_t fewest_disk_columns = 14;
constexpr std::string_view digits = "0123456789";

// Devices that are memory, or pass their I/O on to others: RAID, volume managers, caches and multipath drivers.
bool is_virtual(std::string_view name) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"ram", "zram", "loop", "dm-", "md", "bcache", "drbd", "zd", "emcpower", "VxVM", "VxDMP", "asm/"});
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// The kernel adds the number to the disk's name, with a "p" between if that ends in a digit: sda1, nvme0n1p1.
std::optional<std::string_view> disk_if_partition(std::string_view name) {
  auto stem = name.substr(0, name.find_last_not_of(digits) + 1);
  if (stem.size() == name.size() || stem.empty()) return std::nullopt;
  if (stem.size() > 1 && stem.ends_with('p') && digits.find(stem[stem.size() - 2]) != std::string_view::npos) {
    stem.remove_suffix(1);
  }
  return stem;
}

// nvme0c1n2 is a path to nvme0n2. Paths always count their I/O; the namespace above does so too only in newer kernels.
std::optional<std::string> namespace_if_nvme_path(std::string_view name) {
  const auto controller = name.find('c');
  const auto number = name.find('n', controller);
  if (!name.starts_with("nvme") || number == std::string_view::npos) return std::nullopt;
  return std::string{name.substr(0, controller)}.append(name.substr(number));
}

model::Disks parse_devices(std::string_view diskstats) {
  model::Disks devices;
  for (const auto line : model::lines(diskstats)) {
    const auto columns = model::words(line);
    const auto count = [&](std::size_t column) { return to_count(columns[column], "diskstats"); };
    if (columns.size() != old_partition_columns && columns.size() < fewest_disk_columns) {
      throw os::ParseError{"diskstats has a line of " + std::to_string(columns.size()) + " columns"};
    }
    const auto reads = count(3);
    if (columns.size() == old_partition_columns) continue;
    devices[std::string{columns[2]}] = {{model::Direction::read, {reads, count(6)}},
                                        {model::Direction::write, {count(7), count(10)}}};
  }
  if (devices.empty()) throw os::ParseError{"diskstats lists no device"};
  return devices;
}

// Catches stacking drivers whose names we do not know.
bool is_stacked_on_others(const std::filesystem::path& sysfs, std::string name) {
  std::ranges::replace(name, '/', '!');
  std::error_code no_such_folder;
  return std::filesystem::directory_iterator{sysfs / "block" / name / "slaves", no_such_folder} !=
         std::filesystem::directory_iterator{};
}

}  // namespace

model::Disks parse_diskstats(std::string_view diskstats) {
  auto devices = parse_devices(diskstats);
  std::set<std::string> counted_elsewhere;
  for (const auto& [name, counts] : devices) {
    const auto disk = disk_if_partition(name);
    if (is_virtual(name) || (disk && devices.contains(std::string{*disk}))) counted_elsewhere.insert(name);
    if (auto above = namespace_if_nvme_path(name)) counted_elsewhere.insert(std::move(*above));
  }
  for (const auto& name : counted_elsewhere) devices.erase(name);
  return devices;
}

Collector disk(const Options& options) {
  return [file = os::KernelFile{options.procfs / "diskstats"}, sysfs = options.sysfs,
          stacked = std::map<std::string, bool>{}](model::Readings& readings) mutable {
    auto disks = parse_diskstats(file.read(os::table_file_limit));
    std::erase_if(stacked, [&](const auto& known) { return !disks.contains(known.first); });
    std::erase_if(disks, [&](const auto& device) {
      const auto [known, is_new] = stacked.try_emplace(device.first);
      if (is_new) known->second = is_stacked_on_others(sysfs, device.first);
      return known->second;
    });
    if (disks.empty()) throw os::Unavailable{"this host has no disks of its own"};
    readings.disks = std::move(disks);
  };
}

}  // namespace collectors
