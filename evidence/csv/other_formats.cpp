#include "evidence/csv/other_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace evidence {
namespace {

struct OtherFormat {
  std::string_view starts_with;
  std::string_view has;
  std::string_view name;
  std::string_view remedy;
};

constexpr auto by_sadf = "export the same day with sadf -d FILE -- -u -b -n DEV";
constexpr auto save_as_csv = "save it as CSV";
constexpr auto unpack = "unpack it first";

// The first that fits.
constexpr auto other_formats = std::to_array<OtherFormat>({
    {"PK\x03\x04", ".xml", "a spreadsheet", save_as_csv},
    {"PK\x03\x04", "opendocument", "a spreadsheet", save_as_csv},
    {"PK\x03\x04", "", "a ZIP archive", unpack},
    {"\xd0\xcf\x11\xe0", "", "a spreadsheet", save_as_csv},
    {"\x1f\x8b", "", "compressed with gzip", unpack},
    {"\x28\xb5\x2f\xfd", "", "compressed with zstd", unpack},
    {"\xfd\x37zXZ", "", "compressed with xz", unpack},
    {"BZh", "1AY&SY", "compressed with bzip2", unpack},
    {"%PDF", "", "a PDF document", "export the data behind it as CSV"},
    {"\x89PNG", "", "a picture", "export the data behind it as CSV"},
    {"SQLite format 3", "", "an SQLite database", "if it is our history.db, give its folder with --storage.path"},
    {"\x96\xd5", "", "sar's binary file", by_sadf},
    {"Linux ", " CPU)", "the text that sar, mpstat or iostat prints, which has no dates in its rows", by_sadf},
    {"Linux ", "%user", "the text that sar, mpstat or iostat prints, which has no dates in its rows", by_sadf},
    {"", "; CPU; -1; %us", "sadf's raw form", by_sadf},
    {"{", "\"sysstat\"", "sadf's JSON", by_sadf},
    {"<", "<sysstat", "sadf's XML", by_sadf},
    {"{", "\"mitigation_exporter_history\"", "our own history export, in JSON", "read it with history import"},
    {"{", "\"resultType\"", "Prometheus's answer, in JSON", "read that server with --prometheus.url"},
    {"{", "\"itemid\"", "Zabbix's JSON", "make it a table of itemid,name,clock,value, as with jq's @csv"},
    {"{", "\":", "JSON", "make it a table with a header, as with jq's @csv"},
    {"[", "\":", "JSON", "make it a table with a header, as with jq's @csv"},
    {"<", "</", "XML or a web page", "export the data as CSV"},
    {"# HELP ", "", "one scrape of an exporter", "read the server that stores the scrapes with --prometheus.url"},
    {"AAA,progname", "", "nmon's file", "make one table of its CPU_ALL rows, with the times from its ZZZZ rows"},
    {"procs -", "", "the text that vmstat prints", "make it a table with commas, and a time in each row"},
});

}  // namespace

std::optional<std::string> other_format_of(std::string_view start) {
  const auto text = base::trim(base::without_byte_order_mark(start));
  const auto* const found = std::ranges::find_if(other_formats, [&](const OtherFormat& format) {
    return text.starts_with(format.starts_with) && base::contains(text, format.has);
  });
  if (found != other_formats.end()) return fmt::format("it seems to be {}; {}", found->name, found->remedy);
  if (text.empty()) return "it is empty";
  if (text.find('\0') != std::string_view::npos) return "it is not text in UTF-8; save it as CSV in UTF-8";
  return std::nullopt;
}

}  // namespace evidence
