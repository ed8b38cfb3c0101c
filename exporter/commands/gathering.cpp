#include "exporter/commands/gathering.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <iostream>

#include "base/utf8.hpp"
#include "evidence/csv/csv.hpp"
#include "evidence/gather.hpp"
#include "evidence/prometheus/prometheus.hpp"
#include "evidence/zabbix/zabbix.hpp"

namespace exporter {
namespace {

// One line on a terminal, which appears only if the reading takes long and is wiped when it ends.
class Progress : public evidence::Observer {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() override { show(""); }

  void asks(std::string_view query) override {
    spdlog::debug("asking for {}", base::to_printable(query));
    if (!has_count_ && is_due()) show("Reading...");
  }

  void has_read(std::string_view what, std::size_t count, std::optional<std::size_t> of) override {
    has_count_ = of != 1;
    if (has_count_ && is_due()) show(fmt::format("Read {}{} {}...", count, of ? fmt::format(" of {}", *of) : "", what));
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_due() {
    if (!is_on_terminal_ || Clock::now() < due_) return false;
    due_ = Clock::now() + std::chrono::milliseconds{200};
    return true;
  }

  void show(const std::string& line) {
    if (width_ > 0 || !line.empty()) std::cerr << fmt::format("\r{:<{}}\r", line, std::exchange(width_, line.size()));
  }

  bool is_on_terminal_ = ::isatty(STDERR_FILENO) == 1;
  Clock::time_point due_ = Clock::now() + std::chrono::seconds{1};
  bool has_count_ = false;
  std::size_t width_ = 0;
};

template <typename Gather>
auto from_source(const Settings& settings, bool is_of_fleet, const Gather& gather) {
  if (settings.compare.load)
    throw base::ParseError{"--compare.load chooses among the history's sources; here the load is tps"};
  Progress progress;
  const evidence::Question question{is_of_fleet, settings.patched_at, settings.compare, settings.group_by,
                                    &progress,   settings.kernel,     settings.left_out};
  if (settings.zabbix.url) return gather(*evidence::zabbix_source(settings.zabbix, question), question);
  if (settings.prometheus.url) return gather(*evidence::prometheus_source(settings.prometheus, question), question);
  return gather(*evidence::csv_source(settings.csv, question), question);
}

}  // namespace

model::Evidence gather_host(const Settings& settings) { return from_source(settings, false, evidence::gather_host); }

model::gate::Fleet gather_fleet(const Settings& settings) {
  return from_source(settings, true, evidence::gather_fleet);
}

}  // namespace exporter
