#include "model/rollout/attendance.hpp"

namespace model::gate {
namespace {

constexpr int missed_bins = 2;
constexpr int past_windows = 16;

class Register {
 public:
  Register(const Hosts& hosts, int now) : hosts_{hosts}, is_open_(static_cast<std::size_t>(now)) {
    for (int bin = 0; bin < now; ++bin) {
      const auto present = std::ranges::count_if(hosts, [&](auto* host) { return host->usage.widest().has(bin); });
      is_open_[static_cast<std::size_t>(bin)] = std::cmp_greater_equal(present, Fleet::fewest_hosts);
    }
  }

  [[nodiscard]] static bool was_there(const FleetHost& host, int bin) {
    return host.usage.widest().count_in({bin - missed_bins, bin + 1}) > 0;
  }

  // A host is lost if it misses the last bins, or a third of them all. An outage of the monitoring does not count.
  [[nodiscard]] bool is_lost_in(const FleetHost& host, const BinRange& range) const {
    int open = 0;
    int missed = 0;
    int missed_in_a_row = 0;
    for (int bin = std::max(range.from, 0); bin < range.to; ++bin) {
      if (!is_open_.at(static_cast<std::size_t>(bin))) continue;
      const bool is_missed = !host.usage.widest().has(bin);
      ++open;
      missed += is_missed ? 1 : 0;
      missed_in_a_row = is_missed ? missed_in_a_row + 1 : 0;
    }
    return missed_in_a_row >= missed_bins || (missed >= missed_bins && 3 * missed > open);
  }

  // Returns the share of the hosts that were lost within so many bins, at times before `until`.
  [[nodiscard]] double usual_share_lost(int length, int until) const {
    int first = until;
    for (const auto* host : hosts_) first = std::min(first, host->usage.widest().extent().from);
    length = std::min(length, (until - first) / 2);
    Share share;
    for (int index = 0; index < past_windows; ++index) {
      const int start = first + index * (until - length - first) / (past_windows - 1);
      for (const auto* host : hosts_) {
        if (was_there(*host, start)) share.add(is_lost_in(*host, {start, start + length}));
      }
    }
    return share.value();
  }

  // Autoscaled hosts live shorter than the rest, so they are held against those that began on the old kernel.
  [[nodiscard]] double usual_share_of_newcomers_lost(int length, int until) const {
    int first = until;
    for (const auto* host : hosts_) first = std::min(first, host->usage.widest().extent().from);
    Share share;
    for (const auto* host : hosts_) {
      const int born = host->usage.widest().extent().from;
      if (born > first + missed_bins && born < until) share.add(is_lost_in(*host, BinRange{born, until}.first(length)));
    }
    return share.value();
  }

 private:
  struct Share {
    double part = 0;
    double whole = 0;

    void add(bool counts) {
      part += counts ? 1 : 0;
      ++whole;
    }
    [[nodiscard]] double value() const { return whole > 0 ? part / whole : 0; }
  };

  const Hosts& hosts_;
  std::vector<bool> is_open_;
};

}  // namespace

Attendance::Attendance(const Hosts& hosts, Date begun, const Pace& pace, int now) {
  const Register book{hosts, now};
  // A host is taken away a little before the one that replaces it is seen.
  const int start = std::clamp(pace.grid.inside({begun, Date::max()}).from - missed_bins, 0, now);
  const auto watched = [&](const FleetHost& host) { return pace.grid.inside(host.patch->span).within({0, now}); };
  int patched = 0;
  int bins = 0;
  int replacements = 0;
  for (const auto* host : hosts) {
    if (!host->patch) continue;
    ++patched;
    bins += watched(*host).size();
    replacements += host->patch->is_replacement ? 1 : 0;
  }
  const int usual_length = bins / std::max(patched, 1);
  const double of_any = book.usual_share_lost(usual_length, start);
  const double of_newcomers = std::max(book.usual_share_of_newcomers_lost(usual_length, start), of_any);
  const double since_start = book.usual_share_lost(now - start, start);
  for (const auto* host : hosts) {
    if (host->patch) {
      silent.add_patched(*host, book.is_lost_in(*host, watched(*host)),
                         host->patch->is_replacement ? of_newcomers : of_any);
    } else if (Register::was_there(*host, start)) {
      const bool is_gone =
          host->usage.widest().extent().to <= now - missed_bins && book.is_lost_in(*host, {start, now});
      if (!is_gone || replacements-- <= 0) vanished.add_patched(*host, is_gone, since_start);
    }
  }
}

}  // namespace model::gate
