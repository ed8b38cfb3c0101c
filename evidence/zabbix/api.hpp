#pragma once

#include <functional>
#include <set>
#include <vector>

#include "evidence/host_id.hpp"
#include "formats/json_input.hpp"
#include "model/comparison/windows.hpp"

namespace evidence {

struct ZabbixHost {
  std::string id;
  std::string name;
  Labels tags;  // the values of a repeated tag are joined
};

struct ZabbixItem {
  std::string id;
  std::string key;
  int value_type = 0;

  [[nodiscard]] bool is_number() const { return value_type == 0 || value_type == 3; }
};

// What Zabbix has stored. A failure of the server's is a std::runtime_error, and never a base::ParseError, which is
// left for what is wrong with one host.
class ZabbixApi {
 public:
  static constexpr model::Span all_time{base::Date{}, base::Date::max()};

  using Visit = std::function<void(base::Date, const std::string& value)>;
  using Call = std::function<formats::JsonInput(const std::string& method, const formats::JsonInput& parameters)>;

  explicit ZabbixApi(Call call) : call_{std::move(call)} {}

  // By its technical name, or else by its visible one.
  ZabbixHost host(const std::string& name);
  // At least one.
  std::vector<ZabbixHost> hosts_in(const std::set<std::string>& groups);
  // Those whose keys start with one of these, in the order of their keys.
  std::vector<ZabbixItem> items(const ZabbixHost& host, const std::vector<std::string>& starts);
  // By its key, or else by its name.
  ZabbixItem item(const ZabbixHost& host, const std::string& name);

  // Each value, the oldest first.
  void history(const ZabbixItem& item, const model::Span& span, const Visit& visit);
  // One figure of each hour, by the hour's start and in order.
  enum class Hourly { mean, highest };
  void trends(const ZabbixItem& item, const model::Span& span, Hourly figure, const Visit& visit);
  // When its history ends, or else its trends.
  std::optional<base::Date> newest(const ZabbixItem& item);

 private:
  Call call_;
};

}  // namespace evidence
