#include "collectors/fields.hpp"
#include "collectors/servers/page.hpp"
#include "collectors/servers/replies.hpp"
#include "os/file.hpp"

namespace collectors {

model::WorkReading parse_stub_status(std::string_view page) {
  const auto lines = base::lines(page);
  const auto counts = lines.size() > 3 ? base::words(lines[2]) : std::vector<std::string_view>{};
  if (counts.size() < 3 || !lines[1].starts_with("server accepts handled requests")) {
    throw base::ParseError{"the page is not nginx's stub_status"};
  }
  const auto count = [&](std::size_t index) { return static_cast<double>(to_count(counts[index], "stub_status")); };
  return {.parts = {{"", {{model::Unit::connections, count(1)}, {model::Unit::requests, count(2)}}}}};
}

Connect nginx(const Target& target, const Options& options) {
  return without_session([page = Page{target.address, options, os::small_file_limit}] {
    return page.read([&](std::string_view text) {
      auto reading = parse_stub_status(text);
      reading.own = page.visits();
      return reading;
    });
  });
}

}  // namespace collectors
