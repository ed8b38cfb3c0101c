#pragma once

#include "evidence/csv/catalog.hpp"
#include "evidence/series/tracks.hpp"
#include "model/comparison/input.hpp"

namespace evidence {

using Parts = std::vector<Part>;

// One host's series, by the part of a signal that each is. Everything throws base::ParseError.
class HostParts {
 public:
  struct Member {
    const CsvSeries* series = nullptr;
    const CsvSamples* samples = nullptr;
    std::vector<Stretch> stretches;
    bool is_counter = false;
    bool is_used = false;
  };

  // Of these, it keeps a total rather than the devices or CPUs that make it up.
  HostParts(std::vector<Member> members, BinGrid grid, const CsvOptions& options);

  [[nodiscard]] bool has(Part part) const { return by_part_.contains(part); }
  [[nodiscard]] const std::vector<Member*>& members_of(Part part) const { return by_part_.at(part); }
  [[nodiscard]] Parts present(Parts parts) const;

  // Must come before the tracks. Counters become rates here.
  model::Intervals lay_out(const Parts& deciding);

  // The sum of the parts, each of which the host has. `signal` is what the report is to say they were used for.
  Track track_of(const Parts& parts, std::optional<std::string_view> signal);

  void add_note(std::string sentence) { input_.notes.push_back(std::move(sentence)); }
  // What was used, and with it what was not.
  [[nodiscard]] model::Input input(const std::vector<std::string>& ignored) const;

 private:
  void find_counters(const Parts& family);
  Track track_of(Part part);
  Track track_of_name(const std::vector<Member*>& members);
  [[nodiscard]] std::string title_of(const Member& member) const;

  std::vector<Member> members_;
  std::map<Part, std::vector<Member*>> by_part_;
  BinGrid grid_;
  const CsvOptions& options_;
  model::Intervals intervals_;
  model::Input input_;
};

}  // namespace evidence
