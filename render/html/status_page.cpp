#include "render/html/status_page.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "render/html/html.hpp"
#include "render/html/refresh_script.hpp"
#include "render/report/causes.hpp"
#include "render/report/report.hpp"
#include "render/summary/summary.hpp"

namespace render {

std::string StatusPage::head_html(base::Date now) const {
  // Relative links still work behind a proxy that adds a prefix.
  return page_head("What CPU mitigations cost on " + host_) +
         fmt::format(
             R"(<p class="note">As of <time>{0:%F %T} UTC</time> · <a href=".{1}">Metrics</a> · <a href="healthz">Health</a></p>
<p class="stale" role="alert"><b class="bad">These figures are out of date.</b> They are from {0:%F %T} UTC<span>.
Reload the page for new ones.</span></p>
<script src="{2}" defer></script>
)",
             fmt::gmtime(static_cast<std::time_t>(now.time_since_epoch().count())), escaped(telemetry_path_),
             refresh_script_name);
}

std::string StatusPage::render(const model::Snapshot& snapshot, base::Date now) {
  const auto report = snapshot.history_summary ? snapshot.history_summary->last_patch : nullptr;
  const auto [above, below] = status_of(snapshot);
  return head_html(now) + to_html(above) + (report ? patch_html(report) : "") + to_html(below) + page_foot(version_);
}

std::string StatusPage::patch_html(const std::shared_ptr<const model::Report>& report) {
  const std::lock_guard lock{mutex_};
  if (drawn_.lock() != report) {
    drawing_ = to_html(cause_passages(*report)) + to_html(evidence_passages(*report, Passage::Look::folded));
    drawn_ = report;
  }
  return drawing_;
}

}  // namespace render
