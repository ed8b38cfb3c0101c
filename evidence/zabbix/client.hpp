#pragma once

#include "evidence/zabbix/options.hpp"
#include "formats/json_input.hpp"
#include "http/client.hpp"

namespace evidence {

// Calls the methods of Zabbix's JSON-RPC API. No error holds the token, even if the server repeats it.
class ZabbixClient {
 public:
  // Asks for the server's version, which says where the token goes.
  explicit ZabbixClient(const ZabbixOptions& options);

  formats::JsonInput call(const std::string& method, const formats::JsonInput& parameters);

 private:
  void place_token();
  [[noreturn]] void explain(const http::Client::Response& reply, const formats::JsonInput& answer) const;

  http::Url url_;
  std::string token_;
  formats::JsonInput envelope_{{"jsonrpc", "2.0"}, {"id", 1}};
  http::Client http_;
};

}  // namespace evidence
