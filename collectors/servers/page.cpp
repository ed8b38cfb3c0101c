#include "collectors/servers/page.hpp"

#include "base/errors.hpp"
#include "os/file.hpp"

namespace collectors {

http::Client new_client() {
  http::Client curl;
  curl.set(CURLOPT_TIMEOUT, static_cast<long>(page_timeout.count()));
  curl.set(CURLOPT_PROXY, "");
  curl.set(CURLOPT_USERAGENT, "mitigation_exporter");
  return curl;
}

Page::Page(std::string url, const Options& options, std::size_t limit)
    : url_{std::move(url)}, netrc_{options.netrc}, limit_{limit} {
  if (!http::Url{url_}) throw base::ParseError{"expected an http or https URL"};
}

http::Client::Response Page::fetch() const {
  auto curl = new_client();
  if (netrc_) {
    os::read_file_start(*netrc_, 1);  // libcurl passes over a file that it cannot read
    curl.use_netrc(*netrc_);
  }
  auto response = curl.get(http::Url{url_}, limit_);
  ++*visits_;
  if (response.status == 200) return response;
  const auto status = "HTTP " + std::to_string(response.status);
  if (response.status == 401 || response.status == 403)
    throw Refused{"the server refused us with " + status, base::Trouble::login_refused};
  throw std::runtime_error{"the server answered " + status +
                           (response.status / 100 == 3 ? ", and no redirect is followed" : "")};
}

Reply Page::read(const std::function<model::WorkReading(std::string_view)>& parse) const {
  const auto response = fetch();
  try {
    auto reading = parse(response.body);
    reading.read_at = std::chrono::steady_clock::now();
    const auto process = reading.process;
    return {std::move(reading), response.peer, process};
  } catch (const base::ParseError&) {
    // A parser may quote any piece of the page, so the error that is shown comes from a masked copy.
    parse(response.secrets->masked(response.body));
    throw base::ParseError{"the reply has our own login in it, and cannot be read"};
  }
}

model::WorkCounts Page::visits() const {
  const auto count = static_cast<double>(*visits_);
  return {{model::Unit::requests, count}, {model::Unit::connections, count}};
}

}  // namespace collectors
