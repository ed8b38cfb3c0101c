#include "model/rollout/outcome.hpp"

namespace model::gate {

Decision Outcome::decision() const {
  if (reasons.empty()) return Decision::go;
  return holds(reasons.begin()->first) ? Decision::hold : Decision::wait;
}

Verdict Outcome::verdict() const {
  if (decision() != Decision::go) return decision() == Decision::hold ? Verdict::regression : Verdict::inconclusive;
  return signals.at(Series::cpu).verdict;
}

std::optional<std::pair<Series, Change>> Outcome::leading_change() const {
  for (const auto series : {Series::cpu, Series::system}) {
    const auto signal = signals.find(series);
    if (signal != signals.end() && signal->second.change) return std::pair{series, *signal->second.change};
  }
  return std::nullopt;
}

}  // namespace model::gate
