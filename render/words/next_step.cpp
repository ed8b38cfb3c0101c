#include "render/words/next_step.hpp"

#include <fmt/format.h>

#include "formats/dates.hpp"
#include "render/words/causes.hpp"
#include "render/words/size.hpp"
#include "render/words/verdict.hpp"

namespace render {
namespace {

constexpr auto by_controls =
    "To be sure, compare patched hosts with unpatched ones: run `mitigation_exporter rollout`.";

std::string how_to_count_work(const model::cause::UnusedCount& count) {
  using enum model::cause::UnusedCount::Why;
  if (count.why == not_counted)
    return "count this host's work, such as its database's transactions or its proxy's requests.";
  if (count.why == on_one_side) return "give report a count of the work from both sides of the patch.";
  return "give report a count of the work that takes this host's CPU time, as the present load does not show it.";
}

std::string what_would_settle(const model::Report& report) {
  // A gap may be behind any of the other causes, and no verdict can clear the patch while it is there.
  if (report.input.is_partial()) return "mend the gaps in the data, and ask again.";
  const auto& comparison = report.comparison;
  using namespace model::cause;
  const auto& windows = comparison.windows;
  if (comparison.has<LoadStopped>() || comparison.has<LoadStarted>())
    return "judge a host that did the same work on both sides of its patch.";
  if (comparison.has<NearlyIdle>())
    return "judge a busier host, or run one job under `mitigation_exporter measure` on each kernel.";
  // No amount of waiting would settle these two.
  if (comparison.signal(model::Series::system).change && !comparison.signal(model::Series::cpu).was_measured())
    return "give report all CPU time, or user time, beside system time.";
  const auto* count = comparison.unused_count();
  const auto by_count = [&] {
    return how_to_count_work(*count) +
           " Or compare patched hosts with unpatched ones: run `mitigation_exporter rollout`.";
  };
  if (comparison.has<UserTimeStepped>() && !comparison.has<Settling>()) return by_count();
  if (comparison.is_provisional && (comparison.has<Settling>() || comparison.data_after < comparison.data_before)) {
    return fmt::format("wait for more data. The verdict becomes final on {} UTC.",
                       formats::date_text(windows.since.to));
  }
  if (comparison.has<TooLittleData>()) {
    return "give report more data from around the patch. It reads Prometheus with `--prometheus.url`, and "
           "an export with `--csv`.";
  }
  if (count != nullptr) return by_count();
  if (comparison.has<LoadsDoNotOverlap>())
    return "lengthen `--compare.before` or `--compare.after` until both windows have seen the same load.";
  if (comparison.has<OtherStep>()) return fmt::format("find what else changed on that day. {}", by_controls);
  return "compare patched hosts with unpatched ones: run `mitigation_exporter rollout`.";
}

std::string step_for_verdict(const model::Report& report, bool has_cause) {
  const auto& comparison = report.comparison;
  if (comparison.verdict == model::Verdict::inconclusive)
    return (has_cause ? "To settle the verdict, " : "To settle it, ") + what_would_settle(report);
  if (comparison.verdict == model::Verdict::regression) {
    return fmt::format(
        "Before you patch more hosts, check that they can afford {}. One host cannot tell a patch "
        "from a release that landed with it. {}{}",
        loss_words(comparison), by_controls, report.input.is_partial() ? step_after_partial_figure : "");
  }
  const auto* nothing = has_cause ? "Nothing else needs doing" : "Nothing needs doing";
  if (!comparison.is_provisional) return fmt::format("{}.", nothing);
  return fmt::format("{} now. The verdict becomes final on {} UTC.", nothing,
                     formats::date_text(comparison.windows.since.to));
}

}  // namespace

std::string next_step_after(const model::Report& report) {
  const auto for_cause = step_for_cause(report);
  return for_cause.empty() ? step_for_verdict(report, false) : for_cause + " " + step_for_verdict(report, true);
}

}  // namespace render
