#include "render/words/sources.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

namespace render {

std::string source_title(std::string_view source) {
  const std::map<std::string, std::string> titles{{"postgres", "PostgreSQL"}, {"pgbouncer", "PgBouncer"},
                                                  {"mysql", "MySQL"},         {"redis", "Redis"},
                                                  {"haproxy", "HAProxy"},     {"app", "Application"}};
  const auto kind = model::kind_of(source);
  const auto server = model::server_of(source);
  return (titles.contains(kind) ? titles.at(kind) : kind) + (server.empty() ? "" : " (" + server + ")");
}

std::string one_of(model::Unit unit) {
  const auto plural = base::name_of(unit);
  return unit == model::Unit::queries ? "query" : std::string{plural.substr(0, plural.size() - 1)};
}

std::string rate_words(const std::optional<model::Load>& load) {
  return !load || load->unit == model::Unit::transactions ? "TPS" : fmt::format("{}/s", base::name_of(load->unit));
}

std::string rate_label(const std::optional<model::Load>& load) {
  auto label = rate_words(load);
  label.front() = static_cast<char>(std::toupper(label.front()));
  return label;
}

std::string load_sentence(const model::Load& load) {
  using enum model::Load::Reason;
  static const std::map<model::Load::Reason, std::string_view> reasons{
      {named, ", as `--compare.load` asks"},
      {only_one, ""},
      {application, ", as an application's counter comes first; `--compare.load` chooses another"},
      {most_cpu, ", as it used the most CPU time; `--compare.load` chooses another"},
      {database, ", as its rows show when the queries change; `--compare.load` chooses another"},
      {most_work, ", as it did the most work; `--compare.load` chooses another"}};
  return fmt::format("The load is the {} of {}{}.", base::name_of(load.unit), load.source, reasons.at(load.reason));
}

}  // namespace render
