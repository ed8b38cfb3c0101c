#pragma once

#include "render/summary/summary.hpp"

// The parts of the summary. One without rows is left out.

namespace render {

Tone tone_of(model::State state);
std::string_view state_words(model::State state);  // "partly mitigated"

// Why a serving exporter cannot judge patches. It is empty if it can, and for any other command.
std::string why_no_history(const model::Snapshot& snapshot);

// The three answers that come first. Each is absent where there is nothing to say.
std::optional<Row> cost_headline(const model::Snapshot& snapshot);
std::optional<Row> patch_headline(const model::Snapshot& snapshot);
std::optional<Row> flaws_headline(const model::Snapshot& snapshot);
Section headlines_section(const model::Snapshot& snapshot);

Section host_section(const model::Snapshot& snapshot);
Section mitigations_section(const model::Snapshot& snapshot);
Section overhead_section(const model::Snapshot& snapshot);
Section kernel_time_section(const model::Snapshot& snapshot);
Section drift_section(const model::Snapshot& snapshot);
Section patch_section(const model::Snapshot& snapshot);
Section advice_section(const model::Snapshot& snapshot);  // never empty
Section probes_section(const model::Snapshot& snapshot);
Section load_section(const model::Snapshot& snapshot);
Section failures_section(const model::Snapshot& snapshot);

// One for each source.
std::vector<Block> work_sections(const model::Snapshot& snapshot);

}  // namespace render
