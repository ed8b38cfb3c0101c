#pragma once

#include <optional>
#include <vector>

#include "model/history/load.hpp"
#include "model/time.hpp"

namespace model {

inline constexpr Seconds longest_bin = std::chrono::minutes{30};

struct CompareSettings {
  Seconds before{};
  Seconds settle{};
  Seconds after{};
  double min_change = 0;
  std::optional<LoadChoice> load;

  // What is compared: half an hour, or less for short windows.
  [[nodiscard]] Seconds bin() const;
  // What counts as independent of its neighbours: a day, or less for short windows.
  [[nodiscard]] Seconds block() const;
};

struct Span {
  Date from;
  Date to;

  [[nodiscard]] bool contains(Date date) const { return from <= date && date < to; }
  [[nodiscard]] Seconds length() const { return to - from; }
};

// The times around one patch that may be compared.
struct Windows {
  Date patched_at;
  Span before;
  Span since;                         // from the patch on, settling included
  std::optional<Date> earlier_patch;  // it shortens `before`, or came so soon before that the two count as one
  std::optional<Date> later_patch;    // it shortens `since`
  Span earlier;                       // the weeks up to `before`, which show how far the host moves by itself
  std::vector<Date> earlier_patches;  // in those
  Seconds time_unknown_for{};         // a day, where only the day of the patch was given

  [[nodiscard]] Span compared() const { return {before.from, since.to}; }
  [[nodiscard]] Span whole() const { return {earlier.from, since.to}; }
};

// `patches` are all that are known, in order. `patched_at` may be one of them, near one, or none.
Windows windows_around(Date patched_at, const std::vector<Date>& patches, const CompareSettings& settings);

}  // namespace model
