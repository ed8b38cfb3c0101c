#include "render/html/status_page.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "render/forecast/forecast.hpp"
#include "render/html/cards.hpp"
#include "render/html/refresh_script.hpp"
#include "render/report/report.hpp"
#include "render/summary/sections.hpp"
#include "render/words/verdict.hpp"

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
  auto page = head_html(now);
  if (report && is_simulated(*report)) {
    page +=
        notice_html("The last patch and the weeks around it are simulated. Everything else is live, from this host.");
  }
  page += to_html(cards_of(snapshot)) + "<div class=\"todo\">" + to_html(advice_section(snapshot)) + "</div>\n";

  auto patch = patch_section(snapshot);
  if (report) patch.rows.resize(2);  // the date and the verdict; the report has the rest
  const auto mitigations = mitigations_section(snapshot);
  const Summary of_host{
      failures_section(snapshot), overhead_section(snapshot), patch, mitigations, host_section(snapshot),
      probes_section(snapshot),   load_section(snapshot)};
  for (const auto& section : tidied(with_work_sections(of_host, snapshot))) {
    page += to_html(section);
    if (report && section.title == patch.title) page += patch_html(report);
    if (section.title == mitigations.title) page += to_html(model::forecast_of(snapshot));
  }
  return page + page_foot(version_);
}

std::string StatusPage::patch_html(const std::shared_ptr<const model::Report>& report) {
  const std::lock_guard lock{mutex_};
  if (drawn_.lock() != report) {
    drawing_ = report_body(*report, Charts::folded);
    drawn_ = report;
  }
  return drawing_;
}

}  // namespace render
