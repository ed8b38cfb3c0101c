#include "collectors/servers/server_cpu.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/attempt.hpp"
#include "collectors/fields.hpp"
#include "os/file.hpp"

namespace collectors {
namespace {

void add_cgroup(model::ServerCpuReading& reading, const std::filesystem::path& cgroup) {
  const auto text = os::read_file(cgroup / "cpu.stat");
  const auto seconds_of = [&](std::string_view wanted) {
    for (const auto line : base::lines(text)) {
      const auto [name, value] = base::cut(line, ' ');
      if (name == wanted) return base::Seconds{1e-6 * static_cast<double>(to_count(value, "cpu.stat"))};
    }
    throw base::ParseError{cgroup.string() + " is not a version 2 cgroup"};
  };
  reading.user = seconds_of("user_usec");
  reading.system = seconds_of("system_usec");
}

}  // namespace

ServerCpuReader::ServerCpuReader(const Options& options, const Target& target, std::string_view programs)
    : processes_{options.procfs, options.container_logs},
      cgroups_{options.sysfs / "fs/cgroup"},
      named_{target.processes},
      programs_{base::words(programs)},
      hint_{"; name them with --work.processes " + target.source + "=PATH"} {}

model::ServerCpuReading ServerCpuReader::read(const Reply& reply) {
  const base::Instant now = std::chrono::steady_clock::now();
  // Looking through all processes is dear, so a search that failed is not soon repeated.
  const bool is_due = !searched_at_ || now - *searched_at_ >= look_again_after;
  const bool has_news = std::exchange(last_reported_pid_, reply.reported_pid) != reply.reported_pid && !named_ &&
                        is_of_another_tree(reply.reported_pid);
  if (is_due || has_news || (place_ ? !is_still_there(*place_) : named_.has_value())) {
    place_.reset();
    search_ = base::attempt([&] { place_ = find(reply); });
    searched_at_ = now;
  }
  if (!place_ || place_->cgroup) followed_.clear();
  if (!place_) throw std::runtime_error{search_.cause};

  const auto identity = std::to_string(place_->root) + " " + std::to_string(place_->started) + " ";
  model::ServerCpuReading reading{now, identity + place_->cgroup.value_or("").string(), place_->service};
  reading.root = place_->root;
  if (place_->cgroup) {
    add_cgroup(reading, *place_->cgroup);
  } else {
    add_tree(reading, place_->root);
  }
  return reading;
}

// Each answer may come from another of a server's workers.
bool ServerCpuReader::is_of_another_tree(std::optional<int> process) const {
  const auto root = process ? root_above(*process) : std::nullopt;
  return root && (!place_ || place_->root != *root);
}

bool ServerCpuReader::is_still_there(const Place& place) const {
  if (place.root == 0) return os::inode_of(*place.cgroup) == place.started;  // a restart makes the folder anew
  const auto stat = processes_.stat(place.root);
  return stat && stat->started == place.started;
}

ServerCpuReader::Place ServerCpuReader::find(const Reply& reply) const {
  if (named_) return place_named(*named_);
  if (programs_.empty()) throw std::runtime_error{"its processes are not known" + hint_};
  if (!reply.peer.is_local) throw std::runtime_error{"the server is on another host"};
  for (const auto clue : {reply.peer.listener, reply.reported_pid}) {
    if (const auto root = clue ? root_above(*clue) : std::nullopt) return place_of(*root);
  }
  if (!reply.peer.port) throw std::runtime_error{"its processes are hidden from us" + hint_};
  return place_of(only_root_at(*reply.peer.port));
}

ServerCpuReader::Place ServerCpuReader::place_named(const std::filesystem::path& path) const {
  if (std::filesystem::is_directory(path)) {
    return {0, os::inode_of(path).value_or(0), path, processes_.service_in("0::" + path.string()).value_or("")};
  }
  const auto text = os::read_file(path);
  const auto process = base::to_number<int>(base::cut(base::trim(text), '\n').first);
  if (process <= 0) throw base::ParseError{path.string() + " does not start with a process ID"};
  return place_of(*process);
}

ServerCpuReader::Place ServerCpuReader::place_of(int root) const {
  const auto stat = processes_.stat(root);
  if (!stat) throw std::runtime_error{"process " + std::to_string(root) + " has ended, or is hidden from us"};
  Place place{root, stat->started, std::nullopt, processes_.service(root).value_or("")};
  const auto path = std::filesystem::path{processes_.cgroup(root).value_or("/")}.relative_path();
  for (const auto& folder : {cgroups_ / path, cgroups_ / "unified" / path}) {
    if (!path.empty() && !place.cgroup && holds_only(folder, root)) place.cgroup = folder;
  }
  return place;
}

// The oldest ancestor that is still the server's program. Nothing if the process is not.
std::optional<int> ServerCpuReader::root_above(int process) const {
  std::optional<int> root;
  for (int depth = 0; depth < os::deepest_process_tree; ++depth) {
    const auto stat = processes_.stat(process);
    if (!stat || std::ranges::count(programs_, stat->name) == 0) break;
    root = std::exchange(process, stat->parent);
  }
  return root;
}

// Only its owner or root can see which process has a socket. Anyone can see which user has it.
int ServerCpuReader::only_root_at(std::uint16_t port) const {
  const auto owners = processes_.owners_of_port(port);
  std::set<int> roots;
  for (const int process : processes_.all()) {
    const auto root = root_above(process);
    if (root && std::ranges::count(owners, processes_.owner(process)) > 0) roots.insert(*root);
  }
  if (roots.size() == 1) return *roots.begin();
  throw std::runtime_error{
      (roots.empty() ? "none of its program's processes has its port" : "several servers' processes could be its own") +
      hint_};
}

bool ServerCpuReader::holds_only(const std::filesystem::path& cgroup, int root) const {
  const auto descends = [&](std::string_view member) {
    auto process = base::to_number<int>(member).value_or(0);
    for (int depth = 0; depth < os::deepest_process_tree && process != root && process > 0; ++depth) {
      const auto stat = processes_.stat(process);
      if (!stat) return depth == 0;  // it has just ended
      process = stat->parent;
    }
    return process == root;
  };
  bool is_alone = false;
  // A cgroup that cannot be read is not used. The tree of processes then gives the same time, or its own error.
  std::ignore = base::attempt([&] {
    const auto members = os::read_file(cgroup / "cgroup.procs", os::table_file_limit);
    is_alone = base::contains(os::read_file(cgroup / "cgroup.stat"), "nr_descendants 0\n") &&
               std::filesystem::exists(cgroup / "cpu.stat") && std::ranges::all_of(base::words(members), descends);
  });
  return is_alone;
}

// Parents first: a child that ends meanwhile is then missed until the next reading, and never counted twice.
void ServerCpuReader::add_tree(model::ServerCpuReading& reading, int root) {
  auto earlier = std::exchange(followed_, {});
  const auto follow = [&](int process) -> os::FollowedProcess* {
    if (followed_.size() >= most_followed) return nullptr;
    if (auto known = earlier.extract(process)) return &followed_.insert(std::move(known)).position->second;
    return &followed_.emplace(process, processes_.follow(process)).first->second;
  };

  std::vector<int> tree{root};
  std::size_t tasks = 0;
  for (std::size_t index = 0; index < tree.size(); ++index) {
    const int process = tree[index];
    auto* const followed = follow(process);
    const auto stat = followed != nullptr ? followed->stat() : processes_.stat(process);
    if (!stat) continue;
    reading.user += stat->user;
    reading.system += stat->system;
    // The servers that we know fork only from their first thread, and may have thousands more.
    const auto threads = programs_.empty() ? processes_.threads(process) : std::vector{process};
    tasks += threads.size();
    if (tasks > most_processes) {
      throw std::runtime_error{"it has over 5,000 processes or threads, and no cgroup of its own"};
    }
    for (const int thread : threads) {
      const auto kept = followed != nullptr && thread == process ? followed->children() : std::nullopt;
      std::ranges::copy(kept ? *kept : processes_.children(process, thread), std::back_inserter(tree));
    }
  }
}

}  // namespace collectors
