#include "model/rollout/attendance.hpp"

#include <set>

#include "base/quantile.hpp"

namespace model::gate {
namespace {

constexpr int missed_bins = 2;
constexpr double most_share_missed = 0.1;
constexpr int past_windows = 15;

struct Tally {
  double part = 0;
  double whole = 0;

  void add(bool counts) {
    part += counts ? 1 : 0;
    ++whole;
  }
  [[nodiscard]] double share() const { return whole > 0 ? part / whole : 0; }
};

class Register {
 public:
  Register(const Hosts& hosts, const Pace& pace, int now)
      : hosts_{hosts}, pace_{pace}, first_{now}, present_(static_cast<std::size_t>(now)) {
    for (const auto* host : hosts) {
      const auto life = lives_[host] = host->usage.widest().extent();
      first_ = std::min(first_, life.from);
      const auto unpatched = pace.grid.inside({Date::min(), host->patch ? host->patch->first_at : Date::max()});
      for (int bin = life.from; bin < life.within(unpatched).to; ++bin)
        present_.at(static_cast<std::size_t>(bin)).add(host->usage.widest().has(bin));
    }
  }

  [[nodiscard]] const BinRange& life_of(const FleetHost& host) const { return lives_.at(&host); }

  // Autoscaled hosts come and go within a day, and say nothing of how long the others last.
  [[nodiscard]] bool is_established_at(const FleetHost& host, int bin) const {
    const auto& life = life_of(host);
    return life.to >= bin && (life.from <= first_ + missed_bins || life.from <= bin - pace_.day);
  }

  // A host is lost if it misses the last bins, or keeps dropping out. Bins that most controls miss too do not count.
  [[nodiscard]] bool is_lost_in(const FleetHost& host, const BinRange& range) const {
    Tally missed;
    int in_a_row = 0;
    for (int bin = std::max(range.from, 0); bin < range.to; ++bin) {
      const auto& controls = present_.at(static_cast<std::size_t>(bin));
      if (2 * controls.part < controls.whole) continue;
      const bool is_missed = !host.usage.widest().has(bin);
      missed.add(is_missed);
      in_a_row = is_missed ? in_a_row + 1 : 0;
    }
    return in_a_row >= missed_bins || (missed.part > missed_bins && missed.share() > most_share_missed);
  }

  // Returns the share of established hosts that are usually lost within so many bins, at times before `until`.
  // It is a median, so that one rebuilding of the fleet does not make losses look usual.
  [[nodiscard]] double usual_share_lost(int length, int until) const {
    length = std::min(length, (until - first_) / 4);
    if (length <= 0) return 0;
    std::vector<double> shares;
    for (int index = 0; index < past_windows; ++index) {
      const int start = first_ + index * (until - length - first_) / (past_windows - 1);
      Tally lost;
      for (const auto* host : hosts_) {
        if (is_established_at(*host, start)) lost.add(is_lost_in(*host, {start, start + length}));
      }
      shares.push_back(lost.share());
    }
    return base::median(std::move(shares));
  }

  [[nodiscard]] double usual_share_of_newcomers_lost(int length, int until) const {
    Tally lost;
    for (const auto* host : hosts_) {
      const int born = life_of(*host).from;
      if (born > first_ + missed_bins && born < until) lost.add(is_lost_in(*host, BinRange{born, until}.first(length)));
    }
    return lost.share();
  }

 private:
  const Hosts& hosts_;
  const Pace& pace_;
  int first_;
  std::vector<Tally> present_;  // of the unpatched hosts, in each bin
  std::map<const FleetHost*, BinRange> lives_;
};

// A new host takes the place of one of its kind that left within half a day of its birth. Returns both sides.
std::set<const FleetHost*> in_succession(const Hosts& gone, const Hosts& hosts, const Register& book,
                                         const Pace& pace) {
  std::map<HostLabels, std::multimap<int, const FleetHost*>> births;
  for (const auto* host : hosts) {
    if (host->patch && host->patch->is_replacement) births[host->kind()].emplace(book.life_of(*host).from, host);
  }
  std::set<const FleetHost*> paired;
  const int reach = std::max(pace.day / 2, missed_bins);
  for (const auto* host : gone) {
    auto& born = births[host->kind()];
    const int left = book.life_of(*host).to;
    auto next = born.lower_bound(left - missed_bins);
    if (next == born.end() || next->first > left + reach) next = born.lower_bound(left - reach);
    if (next == born.end() || next->first > left + reach) continue;
    paired.insert({host, next->second});
    born.erase(next);
  }
  return paired;
}

}  // namespace

Attendance::Attendance(const Hosts& hosts, Date begun, const Pace& pace, int now) {
  const Register book{hosts, pace, now};
  // Hosts that the new kernel failed on may have gone before the first that showed it.
  const int start = std::clamp(pace.grid.inside({begun, Date::max()}).from - pace.day, 0, now);
  const auto watched = [&](const FleetHost& host) {
    return pace.grid.inside(host.patch.value().span).within({0, now});
  };
  std::vector<int> lengths;
  Hosts gone;
  for (const auto* host : hosts) {
    if (host->patch) lengths.push_back(watched(*host).size());
    if (!host->patch && book.is_established_at(*host, start) && book.life_of(*host).to <= now - missed_bins)
      gone.push_back(host);
  }
  std::ranges::sort(gone, {}, [&](const FleetHost* host) { return book.life_of(*host).to; });
  const auto paired = in_succession(gone, hosts, book, pace);
  const int length = base::median(lengths);
  const double of_established = book.usual_share_lost(length, start);
  const double of_newcomers = std::max(book.usual_share_of_newcomers_lost(length, start), of_established);
  const double since_start = book.usual_share_lost(now - start, start);
  for (const auto* host : hosts) {
    if (host->patch) {
      const bool may_be_brief = host->patch->is_replacement && !paired.contains(host);
      silent.add_patched(*host, book.is_lost_in(*host, watched(*host)), may_be_brief ? of_newcomers : of_established);
    } else if (book.is_established_at(*host, start) && !paired.contains(host)) {
      vanished.add_patched(*host, book.life_of(*host).to <= now - missed_bins, since_start);
    }
  }
}

}  // namespace model::gate
