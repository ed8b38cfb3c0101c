#pragma once

#include "model/comparison/comparison.hpp"

// A comparison in words, for the report and the status page alike.

namespace render {

std::string range_text(const model::Change& change);             // "+6.0% to +14%"
std::string text_with_range(const model::Change& change);        // "+10% (+6.0% to +14%)"
std::string_view measure_words(const model::SeriesKey& series);  // "system time", of a series that can decide
std::string signal_label(const model::SeriesKey& series, const std::optional<model::Load>& load);
// With its unit. "-" where it is not known.
std::string value_text(const model::SeriesKey& series, std::optional<double> value);

// What the verdict rests on, as in "At equal load, CPU time changed by +10% (+6.0% to +14%)."
std::vector<std::string> finding_sentences(const model::Comparison& comparison);
// Those, and then which times were compared, whether more will come, and by which load.
std::vector<std::string> evidence_sentences(const model::Comparison& comparison);

}  // namespace render
