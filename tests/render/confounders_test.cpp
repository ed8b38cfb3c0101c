#include "render/words/confounders.hpp"

#include "support/catch.hpp"
#include "support/time.hpp"

TEST_CASE("a confounder has its published name, and its sentence gives its evidence in the right unit") {
  using namespace model::cause;
  const auto [cause, name, words] = GENERATE(table<model::Cause, std::string, std::string>(
      {{LoadsDoNotOverlap{1200, 300}, "loads_do_not_overlap", "1,200 TPS before, and 300 after"},
       {Steal{0.5, 12}, "steal", "from 0.50% to 12.0%"},
       {CpuCount{8, 16}, "cpu_count", "from 8 to 16"},
       {CpuFrequency{3e9, 2.4e9}, "cpu_frequency", "from 3.00 to 2.40 GHz"},
       {QueryMix{1.5}, "query_mix", "moved by +50%"},
       {DatabaseVersion{90624, 150004}, "database_version", "from 9.6.24 to 15.4"},
       {UnevenChange{0.02, 0.3}, "uneven_change", "+30% with those hours, and +2.0% without"},
       {OtherWork{{1, 20}}, "other_work", "from 1.00% to 20.0% of the host's"},
       {LoadStopped{{40, 2}}, "load_stopped", "stopped, perhaps in a failover. CPU time went from 40.0% to 2.00%"},
       {LoadStarted{{2, 40}}, "load_started", "started, perhaps in a failover. CPU time went from 2.00% to 40.0%"},
       {NearlyIdle{{0.2, 0.4}}, "nearly_idle", "0.20% of its CPU time before and 0.40% after"},
       {OtherStep{0.01, on(0)}, "other_step",
        "2026-01-09 00:00 UTC, and not with the patch. At the reboot itself it was +1.0%"},
       {Drift{-0.03}, "drift", "At the reboot itself it was -3.0%"}}));
  const model::Confounder confounder{cause};
  CHECK(confounder.name() == name);
  CHECK_THAT(render::confounder_sentence(confounder, {}), Contains(words));
}
