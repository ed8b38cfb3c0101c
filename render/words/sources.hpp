#pragma once

#include "model/history/load.hpp"

namespace render {

std::string source_title(std::string_view source);  // "PostgreSQL", "nginx (edge)"
std::string one_of(model::Unit unit);               // "transaction", "query"

// Of a load that is not known, these speak as of transactions.
std::string rate_words(const std::optional<model::Load>& load);  // "TPS", "requests/s"
std::string rate_label(const std::optional<model::Load>& load);  // "TPS", "Requests/s"

// Which work is the load, and why.
std::string load_sentence(const model::Load& load);

}  // namespace render
