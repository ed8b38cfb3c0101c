#pragma once

#include <span>

#include "base/errors.hpp"
#include "evidence/host_id.hpp"
#include "evidence/series/series.hpp"
#include "model/history/epoch.hpp"
#include "model/rollout/fleet.hpp"

namespace evidence {

// Is told how the reading goes, to show or to log it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void asks(std::string_view /*query*/) {}
  virtual void has_read(std::string_view /*what*/, std::size_t /*count*/, std::optional<std::size_t> /*of*/) {}
};

// What `report` or `rollout` wants to know.
struct Question {
  bool is_of_fleet = false;  // or else the source must leave one host
  std::optional<base::Date> patched_at;
  model::CompareSettings settings;
  std::optional<std::string> group_by;  // a label, a tag or a column
  Observer* observer = nullptr;         // never null once a source has it
  std::optional<std::string> kernel;    // whose rollout is judged
  std::set<std::string> left_out;       // hosts
};

struct Host {
  static constexpr std::size_t most_epochs = 1000;

  std::size_t id = 0;  // the source's own
  std::string name;
  Labels telling;  // what picks it from the other hosts
  std::string group;
  Labels labels;                       // such as its role or its CPU model, as last seen
  std::optional<std::string> problem;  // why it cannot be used, as a clause

  model::History epochs;           // one for each patch level in turn, without intervals
  model::History earlier_boots;    // one for each boot before those, where the kernel is no longer known
  std::vector<std::string> notes;  // on where those came from
  std::string why_no_patch;        // as a clause, should the epochs show none

  std::vector<Series> series;  // the likeliest load first
  std::vector<std::string> ignored;
  std::vector<std::string> gaps;     // sentences on what could not be had of this host
  std::optional<base::Date> latest;  // the end of its data, which may lie past the grid

  std::optional<model::Span> on_patch;  // its stay on the patch that a rollout judges
  std::optional<model::gate::HostCauses> causes;
};

// What is to be read of each host.
struct Wanted {
  BinGrid grid;
  base::Date detailed_from;  // before then, only the CPU time and the load, and no finer than the bins

  [[nodiscard]] model::Span whole() const { return {grid.spans.front().from, grid.spans.back().to}; }
  [[nodiscard]] bool has_details() const { return detailed_from < whole().to; }
};

// The server refused so much at once. Fewer hosts, or a shorter time, may do.
struct TooMuch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Fetches and decodes. What is wrong with one host goes into its `problem`, and anything else is thrown. A host that
// has a problem is not asked for again.
class Source {
 public:
  virtual ~Source() = default;

  // At least one, with its name.
  virtual std::vector<Host> hosts() = 0;
  [[nodiscard]] virtual std::size_t batch_size() const { return 1; }
  // Adds their epochs and groups. Either may be asked for the same host again, after TooMuch.
  virtual void read_kernels(std::span<Host* const> batch) = 0;
  virtual void read_series(std::span<Host* const> batch, const Wanted& wanted) = 0;
  // Adds the causes that they published while they were on the patch, if this source has such series.
  virtual void read_causes(std::span<Host* const> /*batch*/) {}

  // Sentences on what the server warned of or left out, and on how the source was read.
  [[nodiscard]] virtual std::vector<std::string> gaps() const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }

  // The flag by which the user named the load, if one did.
  [[nodiscard]] virtual std::string load_flag() const { return ""; }

  // What the user can do, in this source's own flags.
  [[nodiscard]] virtual std::string how_to_choose(const Host& host) const = 0;
  [[nodiscard]] virtual std::string how_to_name_load() const = 0;
  [[nodiscard]] virtual std::string how_to_settle(const Unclear& /*question*/) const { return ""; }
  // What its errors begin with.
  [[nodiscard]] virtual std::string title() const { return ""; }
};

// Calls `read` with a part of `all` at a time. The parts get smaller for as long as it throws TooMuch.
template <typename Item, typename Read>
void in_batches(std::span<Item> all, std::size_t size, std::string_view what, Observer& observer, const Read& read) {
  for (std::size_t done = 0; done < all.size();) {
    const auto batch = all.subspan(done, std::min(size, all.size() - done));
    try {
      read(batch);
      observer.has_read(what, done += batch.size(), all.size());
    } catch (const TooMuch&) {
      if (batch.size() == 1) throw;
      size = batch.size() / 2;
    }
  }
}

// Throws std::runtime_error past the limit.
void require_few_enough_hosts(std::size_t count);

}  // namespace evidence
