#pragma once

#include <memory>

#include "base/errors.hpp"
#include "evidence/series/part.hpp"
#include "evidence/series/samples.hpp"

namespace evidence {

enum class CpuUnit { percent, fraction };
constexpr auto names_of(CpuUnit /*tag*/) {
  using enum CpuUnit;
  return std::to_array<base::Named<CpuUnit>>({{percent, "percent"}, {fraction, "fraction"}});
}

// A count is of the work since the row before.
enum class LoadUnit { rate, counter, count };
constexpr auto names_of(LoadUnit /*tag*/) {
  using enum LoadUnit;
  return std::to_array<base::Named<LoadUnit>>({{rate, "rate"}, {counter, "counter"}, {count, "count"}});
}

// What the source or the user says of a series. What neither says is worked out from its values, or else asked for.
struct Meaning {
  Part part{};
  bool is_given = false;  // so that several for one part are added, and are not rivals
  std::optional<CpuUnit> cpu_unit;
  std::optional<double> cpus;      // that the CPU time is summed over
  bool leaves_out_guests = false;  // as user time may not
  std::optional<LoadUnit> load_unit;
  bool is_named_as_rate = false;
};

// One of a host's series, as its source has it.
struct Series {
  std::string name;
  std::vector<std::pair<std::string, std::string>> labels;  // that tell it from others of its name
  Meaning meaning;
  std::string server;  // whose work it counts, where a host may have several
  Samples samples;
};

// Two columns of one name are told apart by this label.
inline constexpr std::string_view column_label = "column";

// The series can be read in two ways, and only the user knows which.
struct Unclear : base::ParseError {
  enum class About { cpu_unit, cpu_count, cpu_counter, guest_time, counter, count, rival_names, rival_labels };

  Unclear(const std::string& cause, About what, Part of = {}, std::string example = {})
      : ParseError{cause}, about{what}, part{of}, choice{std::make_shared<const std::string>(std::move(example))} {}

  About about;
  Part part;
  std::shared_ptr<const std::string> choice;  // one that would settle it; shared, as an exception's copy must not throw
};

}  // namespace evidence
