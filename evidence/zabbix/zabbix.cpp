#include "evidence/zabbix/zabbix.hpp"

#include "evidence/zabbix/client.hpp"
#include "evidence/zabbix/kernels.hpp"
#include "evidence/zabbix/values.hpp"

namespace evidence {
namespace {

// Zabbix has already said which host each item is of, and no two of its hosts have one name.
class ZabbixSource : public Source {
 public:
  ZabbixSource(const ZabbixOptions& options, const Question& question, ZabbixApi::Call call)
      : options_{options}, question_{question}, api_{std::move(call)} {}

  std::vector<Host> hosts() override {
    found_ = question_.is_of_fleet ? api_.hosts_in(options_.groups) : std::vector{api_.host(options_.host)};
    items_.resize(found_.size());
    std::vector<Host> hosts;
    hosts.reserve(found_.size());
    for (const auto& one : found_) {
      const auto group = question_.group_by ? label_in(one.tags, *question_.group_by) : "";
      hosts.push_back({.id = hosts.size(), .name = one.name, .group = group, .labels = one.tags});
    }
    return hosts;
  }

  void read_kernels(std::span<Host* const> batch) override {
    each(batch, [&](Host& host) {
      items_.at(host.id) = items_of(api_, found_.at(host.id), options_.load);
      read_patch_levels(api_, items_.at(host.id), question_, host);
    });
  }

  void read_series(std::span<Host* const> batch, const Wanted& wanted) override {
    each(batch, [&](Host& host) { read_item_values(api_, items_.at(host.id), wanted, host); });
  }

  [[nodiscard]] std::string how_to_choose(const Host& /*host*/) const override { return "--zabbix.host"; }

  [[nodiscard]] std::string how_to_name_load() const override {
    return "If an item counts the host's work, name it with `--zabbix.load`.";
  }

 private:
  template <typename Read>
  static void each(std::span<Host* const> batch, const Read& read) {
    for (auto* host : batch) {
      try {
        read(*host);
      } catch (const base::ParseError& error) {
        host->problem = error.what();
      }
    }
  }

  const ZabbixOptions& options_;
  const Question& question_;
  ZabbixApi api_;
  std::vector<ZabbixHost> found_;
  std::vector<ZabbixItems> items_;
};

}  // namespace

std::unique_ptr<Source> zabbix_source(const ZabbixOptions& options, const Question& question, ZabbixApi::Call call) {
  if (!call) {
    call = [client = std::make_shared<ZabbixClient>(options), &question](const std::string& method,
                                                                         const formats::JsonInput& parameters) {
      question.observer->asks(method);
      return client->call(method, parameters);
    };
  }
  return std::make_unique<ZabbixSource>(options, question, std::move(call));
}

}  // namespace evidence
