#include "collectors/excerpts.hpp"

#include <algorithm>

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "collectors/all.hpp"
#include "collectors/kernel.hpp"
#include "collectors/kernel_options.hpp"

namespace collectors {
namespace {

bool has_only(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(base::lowercase(text), [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
           marks.find(letter) != std::string_view::npos;
  });
}

// Other lines hold serial numbers. A last line with no end was cut short.
std::string cpuinfo_excerpt(std::string_view text) {
  auto wanted = base::split(
      "processor,processor 0,vendor_id,cpu,cpu family,model,model name,stepping,microcode,flags,bugs,CPU implementer,"
      "CPU part,siblings,cpu cores",
      ",");
  std::string kept;
  for (const auto line : base::lines(text.substr(0, text.rfind('\n')))) {
    auto [key, value] = base::cut(line, ':');
    if (value.empty() || std::erase(wanted, key) == 0) continue;
    if (key == "processor 0") value.remove_prefix(std::min(value.find("machine = "), value.size()));
    kept.append(key).append(": ").append(value).append("\n");
  }
  return kept;
}

// After a stray quote, the value of a flag is the rest of the command line.
std::string cmdline_excerpt(std::string_view text) {
  auto flags = parse_boot_flags(text);
  for (auto& flag : flags) {
    const auto [name, value] = base::cut(flag, '=');
    if (!has_only(value, ",_-")) flag = std::string{name} + "=?";
  }
  return base::join(flags, " ") + "\n";
}

// Some builders add user@host.
std::string build_excerpt(std::string_view text) {
  auto words = base::words(text);
  std::erase_if(words, [](std::string_view word) { return !has_only(word, "#()+-.:_~"); });
  return base::join(words, " ") + "\n";
}

template <typename Test>
std::string lines_where(std::string_view text, const Test& is_wanted) {
  std::string kept;
  for (const auto line : base::lines(text)) {
    auto words = base::words(line);
    if (words.size() < 2 || !is_wanted(words)) continue;
    if (words[0] == "intr") words.resize(2);  // the total, without a count for each of thousands of lines
    kept += base::join(words, " ") + "\n";
  }
  return kept;
}

std::optional<std::string> excerpt_of(const std::string& name, const std::string& text, const model::Disks& disks) {
  if (name == "proc/cpuinfo") return cpuinfo_excerpt(text);
  if (name == "proc/cmdline") return cmdline_excerpt(text);
  if (name == "proc/sys/kernel/version") return build_excerpt(text);
  if (name == "proc/stat") {
    return lines_where(text, [](const auto& words) {
      return words[0].starts_with("cpu") || words[0] == "ctxt" || words[0] == "intr";
    });
  }
  if (name == "proc/vmstat")
    return lines_where(text, [](const auto& words) { return words[0] == "pgfault" || words[0] == "pgmajfault"; });
  // Only the disks that count: an array or a volume can be named by its owner.
  if (name == "proc/diskstats") {
    return lines_where(text,
                       [&](const auto& words) { return words.size() > 2 && disks.contains(std::string{words[2]}); });
  }
  const bool is_kept_whole =
      name == "proc/sys/kernel/osrelease" || name == "proc/sys/kernel/unprivileged_bpf_disabled" ||
      name.starts_with("sys/kernel/livepatch/") || name.starts_with("sys/devices/system/cpu/smt/") ||
      name.starts_with("sys/devices/system/cpu/vulnerabilities/") ||
      name.starts_with("sys/devices/system/clocksource/");
  return is_kept_whole ? std::optional{text} : std::nullopt;
}

}  // namespace

os::FileTexts excerpts_of(const os::FileTexts& files, const Options& options, const model::Readings& readings) {
  const auto disks = readings.disks.value_or(model::Disks{});
  os::FileTexts excerpts;
  for (const auto& [folder, mount] : {std::pair{"proc/", options.procfs}, {"sys/", options.sysfs}}) {
    const auto start = (mount / "").string();
    for (const auto& [path, text] : files) {
      if (!path.starts_with(start)) continue;
      const auto name = folder + path.substr(start.size());
      if (auto excerpt = excerpt_of(name, text, disks)) excerpts[name] = std::move(*excerpt);
    }
  }
  if (const auto& kernel = readings.kernel; kernel && !kernel->options.empty())
    excerpts["boot/config-" + kernel->release] = to_kernel_config(kernel->options);
  return excerpts;
}

model::Readings readings_in(os::FileTexts excerpts, const std::set<std::string>& names) {
  const os::FileCopies copies{os::FileCopies::Use::stand_in, excerpts};
  const Options options{.procfs = "proc", .sysfs = "sys"};
  model::Readings readings;
  for (const auto& entry : all()) {
    const std::string name{entry.name};
    // The exporter's own process is known from system calls, which would describe this one.
    if (!names.contains(name) || name == "process") continue;
    readings.collectors[name].outcome = base::attempt([&] { entry.make(options)(readings); });
  }
  return readings;
}

}  // namespace collectors
