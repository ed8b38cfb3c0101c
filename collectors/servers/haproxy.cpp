#include <algorithm>

#include "collectors/fields.hpp"
#include "collectors/servers/page.hpp"
#include "collectors/servers/replies.hpp"

namespace collectors {
namespace {

constexpr auto frontends_command = "show info;show stat -1 1 -1\n";
constexpr std::size_t most_frontends = 100000;

// Only a server's row has quoted cells, and those come after the ones that tell it from a frontend's.
std::vector<std::string_view> cells_in(std::string_view row) {
  std::vector<std::string_view> cells;
  for (auto comma = row.find(','); comma != std::string_view::npos; comma = row.find(',')) {
    cells.push_back(row.substr(0, comma));
    row.remove_prefix(comma + 1);
  }
  return cells;  // each ends in a comma
}

void add_frontend(model::WorkReading& reading, const std::vector<std::string_view>& header, std::string_view row) {
  if (!base::cut(row, ',').second.starts_with("FRONTEND,")) return;
  const auto cells = cells_in(row);
  if (cells.size() < header.size()) throw base::ParseError{"a row of the statistics is cut short"};
  const auto cell = [&](std::string_view name) {
    const auto column = std::ranges::find(header, name);
    if (column == header.end()) throw base::ParseError{"the statistics have no column " + std::string{name}};
    return cells[static_cast<std::size_t>(column - header.begin())];
  };
  if (cell("type") != "0") return;  // a server may be called FRONTEND
  if (reading.parts.size() == most_frontends) throw base::ParseError{"more than 100,000 frontends"};
  auto& counts = reading.parts[std::string{cells[0]}];
  counts[model::Unit::connections] = static_cast<double>(to_count(cell("stot"), "stot"));
  if (!cell("req_tot").empty())
    counts[model::Unit::requests] = static_cast<double>(to_count(cell("req_tot"), "req_tot"));
}

Reply reply_from(model::WorkReading stats, const os::Peer& peer) {
  stats.read_at = std::chrono::steady_clock::now();
  const auto process = stats.process;
  return {std::move(stats), peer, process};
}

Poll by_page(const std::string& url, const Options& options) {
  return [page = Page{haproxy_csv_url(url), options}] {
    return page.read([&](std::string_view text) {
      auto stats = parse_haproxy_stats(text);
      stats.own = page.visits();
      return stats;
    });
  };
}

// The socket is no frontend, so our polls are not counted.
Poll by_socket(const std::string& address) {
  const bool is_path = address.starts_with('/') || address.starts_with('.');
  const auto port = address.substr(address.rfind(':') + 1);
  if (!is_path && !(base::to_number<std::uint16_t>(port) && port != address && http::Url{address})) {
    throw base::ParseError{"expected a socket's path, HOST:PORT, or a URL that starts with http:// or https://"};
  }
  return [address, is_path] {
    const base::Instant deadline = std::chrono::steady_clock::now() + page_timeout;
    auto curl = new_client();
    if (is_path) curl.set(CURLOPT_UNIX_SOCKET_PATH, address.c_str());
    const int socket = curl.connect(http::Url{is_path ? "localhost" : address});
    const auto peer = os::peer_of(socket);
    const auto text =
        os::exchange(socket, frontends_command, largest_page, deadline - std::chrono::steady_clock::now());
    auto stats = parse_haproxy_stats(text);
    if (!text.ends_with("\n\n")) throw base::ParseError{"the statistics are cut short"};
    return reply_from(std::move(stats), peer);
  };
}

}  // namespace

std::string haproxy_csv_url(std::string_view page) {
  std::string url{base::cut(page, '#').first};
  if (url.find_first_of("/?", url.find("://") + 3) == std::string::npos) url += '/';
  return base::contains(url, ";csv") ? url : url + ";csv";
}

model::WorkReading parse_haproxy_stats(std::string_view text) {
  model::WorkReading stats{.parts_reset_together = true, .may_outlive_process = true};
  std::vector<std::string_view> header;
  for (const auto line : base::lines(text)) {
    if (!header.empty()) {
      add_frontend(stats, header, line);
    } else if (line.starts_with("# pxname,svname,")) {
      header = cells_in(line);
    } else if (const auto [name, value] = base::cut(line, ':'); name == "Pid") {
      stats.process = base::to_number<int>(value);
    } else if (name == "Version") {
      stats.may_outlive_process = !value.starts_with("1.") && !value.starts_with("2.");  // stats-file came with 3.0
    } else if (name == "Uptime_sec") {
      stats.uptime = base::Seconds{static_cast<double>(to_count(value, "Uptime_sec"))};
    }
  }
  if (header.empty()) throw base::ParseError{"the reply is not HAProxy's statistics"};
  if (stats.parts.empty()) throw base::ParseError{"the statistics list no frontend"};
  return stats;
}

Connect haproxy(const Target& target, const Options& options) {
  // As other exporters and agents spell a socket.
  const auto [scheme, place] = base::cut(target.address, ':');
  if ((scheme == "unix" || scheme == "tcp") && place.starts_with('/')) {
    return without_session(by_socket(std::string{place.substr(place.starts_with("//") ? 2 : 0)}));
  }
  const bool is_url = base::contains(target.address, "://");
  return without_session(is_url ? by_page(target.address, options) : by_socket(target.address));
}

}  // namespace collectors
