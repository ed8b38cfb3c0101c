#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "os/helper.hpp"
#include "probes/probe.hpp"

namespace probes {

struct Options {
  std::filesystem::path fsync_folder;
  Seconds fsync_every{30};
  os::Helper* switch_partner = nullptr;
};

enum class Kind {
  primary,     // all else is priced against it, so it gets most of the turns
  operation,   // always takes some time
  difference,  // what a mitigation adds, which may be nothing
};

// Timed in batches, on the runner's thread.
struct Batched {
  std::function<std::unique_ptr<Probe>()> make;
  Kind kind = Kind::operation;
  bool is_rare = false;  // All such probes together get as many turns as one of the others.
};

// Waits for a device, perhaps for ever, so it is timed singly and rarely, on a thread of its own.
struct Blocking {
  std::function<Seconds()> once;
  Seconds every{};
};

struct Entry {
  std::string name;
  std::string help;
  std::variant<Batched, Blocking> how;
  bool on_by_default = true;
};

std::vector<Entry> all(const Options& options = {});

}  // namespace probes
