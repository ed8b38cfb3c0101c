#include "base/errors.hpp"
#include "collectors/servers/exposition.hpp"
#include "collectors/servers/page.hpp"
#include "os/file.hpp"

namespace collectors {

Connect app(const Target& target, const Options& options) {
  const auto [place, metric] = base::cut(target.address, '#');
  const bool is_url = base::contains(place, "://");
  // A URL without its scheme would be quoted, with its password, by the error that there is no such file.
  if (place.empty() || (!is_url && place.find_first_of("@:") != std::string_view::npos)) {
    throw base::ParseError{"expected a URL that starts with http:// or https://, or a path with no @ or : in it"};
  }
  const auto page = is_url ? std::optional{Page{std::string{place}, options}} : std::nullopt;
  const auto wanted = metric.empty() ? std::nullopt : std::optional{parse_counter_selector(metric)};

  return without_session([page, wanted, file = std::string{place}] {
    const auto parse = [&](std::string_view text) {
      return wanted ? parse_exposition(text, *wanted) : parse_bare_count(text);
    };
    if (page) return Reply{page->read(parse).reading};
    auto reading = parse(os::read_file(file, largest_page));
    reading.read_at = std::chrono::steady_clock::now();
    return Reply{std::move(reading)};
  });
}

}  // namespace collectors
