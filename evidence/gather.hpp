#pragma once

#include "evidence/source.hpp"
#include "model/comparison/evidence.hpp"
#include "model/rollout/fleet.hpp"

// The one driver for every source. A host is read as a fleet of one.
namespace evidence {

// Around the last patch of the source's only host. Whatever is wrong with that host is thrown.
model::Evidence gather_host(Source& source, const Question& question);

// With its rollout found, and its costs read. A host that cannot be used has a problem, and stops no other.
model::gate::Fleet gather_fleet(Source& source, const Question& question);

}  // namespace evidence
