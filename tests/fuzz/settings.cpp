// What a user writes: logins, addresses, dates, durations, selectors, and the command line.

#include <libpq-fe.h>

#include <cmath>
#include <sstream>

#include "collectors/all.hpp"
#include "collectors/servers/mysql_login.hpp"
#include "collectors/servers/postgres_dsn.hpp"
#include "collectors/servers/postgres_environment.hpp"
#include "evidence/prometheus/client.hpp"
#include "evidence/prometheus/selector.hpp"
#include "exporter/cli/flag_values.hpp"
#include "exporter/cli/flags.hpp"
#include "formats/duration.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

// A connection string's values are checked by starting a connection that cannot succeed. Here not even that starts.
extern "C" PGconn* PQconnectStart(const char* /*conninfo*/) { return nullptr; }

namespace fuzz {
namespace {

void read_dsn(const std::string& text) {
  std::string written;
  if (!accepts([&] { written = collectors::postgres_target(text).connection_string; })) return;
  require(collectors::postgres_target(written).connection_string == written, "a connection string reads back");
}

// Making a collector only checks the address. It is never called.
void read_addresses(const std::string& text) {
  for (const auto& server : collectors::all_servers()) {
    accepts([&] { server.make({std::string{server.name}, text}, {}); });
  }
}

void read_times(std::string_view text) {
  using formats::DateOrder;
  for (const auto order : {formats::DateOrder::day_first, formats::DateOrder::month_first}) {
    const auto date = formats::parse_date(text, order);
    if (!date) continue;
    const base::Date whole{base::Seconds{std::floor(date->time_since_epoch().count())}};
    require(formats::parse_date(formats::to_rfc3339(*date), order) == whole, "a date reads back");
  }
  accepts([&] {
    const double seconds = formats::parse_duration(text).count();
    require(std::isfinite(seconds) && seconds >= 0, "a duration is a number from 0 up");
  });
}

void read_selectors(std::string_view text) {
  std::vector written{evidence::label_is("instance", text),
                      evidence::label_is_any_of("instance", {std::string{text}}, "(:[0-9]+)?")};
  accepts([&] { written.push_back(evidence::parse_selector(text)); });
  for (const auto& matchers : written) {
    require(evidence::parse_selector(matchers) == matchers, "a selector is matchers and nothing else");
  }
}

template <typename... Parsers>
void read_values(std::string_view text, Parsers... parsers) {
  (accepts([&] { parsers(text); }), ...);
}

// The system passes each argument as a C string.
std::string as_argument(std::string_view text) { return std::string{text.substr(0, text.find('\0'))}; }

}  // namespace

void settings(std::string_view input) {
  using namespace exporter;
  accepts([&] { collectors::parse_option_file(input); });
  read_times(input);
  read_selectors(input);
  const auto argument = as_argument(input);
  for (const auto& dsn : collectors::split_connection_strings(argument)) read_dsn(dsn);
  read_addresses(argument);
  read_values(argument, parse_text_or_json, parse_budget, parse_watch_time, parse_database_limit, parse_telemetry_path,
              parse_window, parse_min_change, parse_load, parse_patch_time, parse_column_name, parse_row_number,
              parse_sample_reuse, evidence::parse_header);
}

void flags(std::string_view input) {
  if (base::contains(input, ".file")) return;  // such a flag may read the file that it names
  std::vector<std::string> arguments;
  for (const auto word : base::words(input)) arguments.push_back(as_argument(word));
  std::ostringstream help;
  accepts([&] { exporter::parse_flags(arguments, help); });
}

}  // namespace fuzz
