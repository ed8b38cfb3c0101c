#pragma once

#include "exporter/settings.hpp"

namespace exporter {

// The host that recorded the history, if that is known.
std::optional<std::string> host_of_history(const Settings& settings);

void export_history(const Settings& settings);

// Changes nothing unless all of the file can be added.
void import_history(const Settings& settings);

// With its dates in order. Throws if --compare.load names work that it never recorded.
model::History history_to_compare(const Settings& settings);
// Nothing if it has no patch and none is given.
std::optional<model::Evidence> evidence_from_history(const Settings& settings);

}  // namespace exporter
