#include "base/text.hpp"
#include "render/forecast/forecast.hpp"
#include "render/forecast/words.hpp"
#include "render/html/html.hpp"

namespace render {

std::string to_html(const model::Forecast& forecast) {
  std::string html = "<h2 id=\"forecast\">With other boot flags</h2>\n";
  if (forecast.options.empty()) return html + note_html(why_no_options_text(forecast));
  for (const auto& sentence : forecast_lead(forecast)) html += note_html(sentence);

  auto table = forecast_table(forecast);
  for (auto& row : table.rows) {
    for (auto& cell : row) cell.text = base::join(base::lines(cell.text), " ");
    // A browser would break the line between a hyphen and its mechanism.
    auto& mechanisms = row.at(1).text;
    for (auto at = mechanisms.find('-'); at != std::string::npos; at = mechanisms.find('-', at))
      mechanisms.replace(at, 1, "−");
  }
  std::vector<std::string> details;
  details.reserve(forecast.options.size());
  for (const auto& option : forecast.options) details.push_back(option.reboot.flags + ": " + option_text(option));
  html += "<div class=\"options\">" + to_html(table) +
          "</div>\n<details id=\"attacks\"><summary>Who could attack whom, for each row</summary>\n" +
          list_html(details) + "</details>\n";
  for (const auto& note : forecast_notes(forecast)) html += note_html(note);
  return html;
}

}  // namespace render
