#include "evidence/prometheus/host_series.hpp"

#include "base/text.hpp"
#include "evidence/prometheus/selector.hpp"
#include "model/counters/disk_names.hpp"

namespace evidence {
namespace {

constexpr auto part_label = "mitigation_part";

class HostSeriesReader {
 public:
  HostSeriesReader(const PrometheusTargets& targets, const Sampling& sampling, std::span<Host* const> batch)
      : targets_{targets},
        exporter_{targets.exporter()},
        sampling_{sampling},
        batch_{batch},
        matchers_{targets.own_series(batch)} {}

  // Each mode is taken as a share of all of them at that time, which holds when CPUs come or go.
  void read_cpu_time() const {
    const std::map<Part, std::string_view> modes{
        {Part::system, "system|irq|softirq"}, {Part::user, exporter_.user_modes}, {Part::steal, "steal"}};
    const auto matrix = sampling_.of([&](const std::string& range) {
      auto query = fmt::format("sum by ({},mode) (rate({}{{{}}}{}))", targets_.host_labels(), exporter_.cpu_seconds,
                               matchers_, range);
      for (const auto& [part, pattern] : modes)
        query = fmt::format(R"(label_replace({}, "{}", "{}", "mode", "{}"))", query, part_label, base::name_of(part),
                            pattern);
      return fmt::format("sum without (mode) ({})", query);
    });

    std::map<Labels, std::map<base::Date, double>> wholes;
    for (const auto& [labels, points] : matrix) {
      auto& whole = wholes[target_of(labels)];
      for (const auto& [date, seconds] : points) whole[date] += seconds;
    }
    const auto owners = targets_.owners_of(matrix, batch_);
    for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
      auto* const host = *owner++;
      const auto part = base::named<Part>(label_in(labels, part_label));
      if (host == nullptr || !part || !modes.contains(*part)) continue;
      const auto& whole = wholes.at(target_of(labels));
      auto shares = points;
      for (auto& [date, value] : shares) value *= 100 / whole.at(date);
      add(*host, fmt::format(R"({}{{mode=~"{}"}})", exporter_.cpu_seconds, modes.at(*part)), *part, shares);
    }
  }

  void read_cpu_count() const {
    const bool has_metric = !exporter_.cpu_count.empty();
    read(std::string{has_metric ? exporter_.cpu_count : exporter_.cpu_seconds}, Part::cpus,
         [&](const std::string& /*range*/) {
           return has_metric
                      ? fmt::format("max by ({}) ({}{{{}}})", targets_.host_labels(), exporter_.cpu_count, matchers_)
                      : fmt::format(R"(count by ({}) ({}{{{}mode="idle"}}))", targets_.host_labels(),
                                    exporter_.cpu_seconds, matchers_);
         });
  }

  void read_disks(PrometheusApi& api) const {
    const auto disks = real_disks(api);
    const auto sum_of_rates = [&](const std::array<std::string_view, 2>& metrics, const std::string& range) {
      const auto rate = [&](std::string_view metric) { return fmt::format("rate({}{{{}}}{})", metric, disks, range); };
      // A rate drops the metric's name, so the writes need a label to be told from the reads.
      const auto writes = metrics[1].empty() ? ""
                                             : fmt::format(R"( or label_replace({}, "{}", "writes", "", ""))",
                                                           rate(metrics[1]), part_label);
      return fmt::format("sum by ({}) ({}{})", targets_.host_labels(), rate(metrics[0]), writes);
    };
    read(name_of_both(exporter_.disk_operations), Part::iops,
         [&](const std::string& range) { return sum_of_rates(exporter_.disk_operations, range); });
    read(name_of_both(exporter_.disk_seconds), Part::latency, [&](const std::string& range) {
      return fmt::format("1000 * {} / {}", sum_of_rates(exporter_.disk_seconds, range),
                         sum_of_rates(exporter_.disk_operations, range));
    });
  }

 private:
  static Labels target_of(Labels labels) {
    labels.erase(part_label);
    return labels;
  }

  static std::string name_of_both(const std::array<std::string_view, 2>& metrics) {
    return metrics[1].empty() ? std::string{metrics[0]} : fmt::format("{} + {}", metrics[0], metrics[1]);
  }

  // The matchers that count each I/O once. Drives for CDs and floppies are left out too.
  [[nodiscard]] std::string real_disks(PrometheusApi& api) const {
    auto matchers =
        fmt::format(R"x({}device!~"({}|sr|fd).*",)x", matchers_, base::join(model::virtual_disk_prefixes, "|"));
    const auto found = api.label_values("device", fmt::format("{}{{{}}}", exporter_.disk_operations[0], matchers),
                                        {sampling_.wanted().detailed_from, sampling_.wanted().whole().to});
    for (const auto& name : model::disks_counted_twice({found.begin(), found.end()}))
      matchers += label_is_not("device", name);
    return matchers;
  }

  void read(const std::string& name, Part part, const Sampling::Query& query) const {
    const auto matrix = sampling_.of(query, Sampling::Times::detailed);
    const auto owners = targets_.owners_of(matrix, batch_);
    for (auto owner = owners.begin(); const auto& [labels, points] : matrix) {
      if (auto* const host = *owner++) add(*host, name, part, points);
    }
  }

  void add(Host& host, std::string name, Part part, const PrometheusApi::Points& points) const {
    const Meaning meaning{.part = part, .is_given = true, .cpu_unit = CpuUnit::percent, .load_unit = LoadUnit::rate};
    sampling_.add(host, {.name = std::move(name), .meaning = meaning}, points);
  }

  const PrometheusTargets& targets_;
  const HostExporter& exporter_;
  const Sampling& sampling_;
  std::span<Host* const> batch_;
  std::string matchers_;
};

}  // namespace

void read_host_series(PrometheusApi& api, const PrometheusTargets& targets, const Sampling& sampling,
                      std::span<Host* const> batch) {
  const HostSeriesReader reader{targets, sampling, batch};
  reader.read_cpu_time();
  if (!sampling.wanted().has_details()) return;
  reader.read_cpu_count();
  reader.read_disks(api);
}

}  // namespace evidence
