#pragma once

#include <map>

#include "evidence/series/series.hpp"
#include "evidence/series/tracks.hpp"
#include "model/comparison/input.hpp"

namespace evidence {

// The offset, plus the scale times some parts less others.
struct Sum {
  Parts added;
  Parts taken;
  double scale = 1;
  double offset = 0;
};

// One host's series, by the part of a signal that each is. Everything throws base::ParseError.
class HostParts {
 public:
  struct Member {
    Series series;
    std::vector<Stretch> stretches;
    bool is_counter = false;
    bool is_used = false;
  };

  // Of these, it keeps a total rather than the devices or CPUs that make it up.
  HostParts(std::vector<Series> series, BinGrid grid);
  HostParts(const HostParts&) = delete;
  HostParts& operator=(const HostParts&) = delete;
  ~HostParts() = default;

  [[nodiscard]] bool has(Part part) const { return by_part_.contains(part); }
  [[nodiscard]] const std::vector<Member*>& members_of(Part part) const { return by_part_.at(part); }
  [[nodiscard]] Parts present(Parts parts) const;

  // Must come before the tracks. Counters and counts become rates here.
  model::Intervals lay_out(const Parts& deciding);

  // The host must have each part.
  const Track& track_of(Part part);
  Track track_of(const Sum& sum);
  void mark_used(const Sum& sum, model::Series signal);

  void add_note(std::string sentence) { input_.notes.push_back(std::move(sentence)); }
  void add_gap(std::string sentence) { input_.gaps.push_back(std::move(sentence)); }
  // What was used, and with it what was not.
  [[nodiscard]] model::Input input(const std::vector<std::string>& ignored) const;

 private:
  void find_counters(const Parts& family);
  Track track_of_name(const std::vector<Member*>& members);
  [[nodiscard]] std::string title_of(const Member& member) const;

  std::vector<Member> members_;
  std::map<Part, std::vector<Member*>> by_part_;
  std::map<Part, Track> tracks_;
  BinGrid grid_;
  model::Intervals intervals_;
  model::Input input_;
};

}  // namespace evidence
