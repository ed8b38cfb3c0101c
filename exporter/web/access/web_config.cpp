#include "exporter/web/access/web_config.hpp"

#include <algorithm>

#include "exporter/cli/flag_values.hpp"
#include "exporter/web/access/passwords.hpp"
#include "exporter/web/access/yaml_input.hpp"
#include "formats/duration.hpp"

namespace exporter {
namespace {

template <typename Enum>
Enum choice_in(const YAML::Node& value) {
  const auto wanted = base::lowercase(yaml::text_of(value));
  for (const auto choice : base::all_of<Enum>()) {
    if (base::lowercase(base::name_of(choice)) == wanted) return choice;
  }
  return parse_choice<Enum>(wanted);
}

// Templates write a setting that is not in use as "", and exporter-toolkit takes that for none.
std::string text_or_none(const YAML::Node& value) {
  return value.IsNull() || (value.IsScalar() && value.Scalar().empty()) ? "" : yaml::text_of(value);
}

ClientAuth client_auth_in(const YAML::Node& value) {
  const bool is_old_name = yaml::text_of(value) == "RequireClientCert";
  return is_old_name ? ClientAuth::require_any : choice_in<ClientAuth>(value);
}

std::vector<std::string> texts_in(const YAML::Node& list) {
  std::vector<std::string> texts;
  yaml::each_item(list, [&](const YAML::Node& item) { texts.push_back(yaml::text_of(item)); });
  return texts;
}

// Each of these would otherwise guard less than its author thinks.
void require_sound(const TlsConfig& tls) {
  if (!tls.certificate.is_given()) throw base::ParseError{"it needs cert_file or cert"};
  if (!tls.key.is_given()) throw base::ParseError{"it needs key_file or key"};
  for (const auto* pem : {&tls.certificate, &tls.key, &tls.client_ca}) {
    if (!pem->text.empty() && !pem->file.empty())
      throw base::ParseError{"give a certificate or key, or its file, not both"};
  }
  if (tls.verifies_clients() && !tls.client_ca.is_given()) {
    throw base::ParseError{"this client_auth_type needs client_ca_file"};
  }
  if (tls.client_ca.is_given() && !tls.verifies_clients()) {
    throw base::ParseError{"a client CA needs client_auth_type: RequireAndVerifyClientCert"};
  }
  if (!tls.allowed_names.empty() && tls.client_auth != ClientAuth::require_and_verify) {
    throw base::ParseError{"client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert"};
  }
  if (tls.min_version == TlsVersion::tls13 && tls.max_version == TlsVersion::tls12)
    throw base::ParseError{"min_version is above max_version"};
}

TlsConfig tls_in(const YAML::Node& section) {
  using Node = const YAML::Node&;
  TlsConfig tls;
  std::map<std::string, yaml::Reader> readers{
      {"client_auth_type",
       [&](Node value) {
         if (!text_or_none(value).empty()) tls.client_auth = client_auth_in(value);
       }},
      {"client_allowed_sans",
       [&](Node list) {
         tls.allowed_names = texts_in(list);
         if (tls.allowed_names.empty()) throw base::ParseError{"an empty list would let nobody in"};
       }},
      {"min_version", [&](Node value) { tls.min_version = choice_in<TlsVersion>(value); }},
      {"max_version", [&](Node value) { tls.max_version = choice_in<TlsVersion>(value); }},
      {"cipher_suites", [&](Node list) { tls.cipher_suites = texts_in(list); }},
      {"curve_preferences",
       [&](Node list) { yaml::each_item(list, [&](Node item) { tls.curves.push_back(choice_in<Curve>(item)); }); }},
      {"prefer_server_cipher_suites", [&](Node value) { tls.prefers_own_order = yaml::truth_of(value); }}};
  const auto add_pem = [&](const std::string& name, Pem& pem) {
    readers[name] = [&pem](Node value) { pem.text = text_or_none(value); };
    readers[name + "_file"] = [&pem](Node value) { pem.file = text_or_none(value); };
  };
  add_pem("cert", tls.certificate);
  add_pem("key", tls.key);
  add_pem("client_ca", tls.client_ca);
  yaml::read_keys(section, readers);
  require_sound(tls);
  return tls;
}

std::map<std::string, std::string> password_hashes_in(const YAML::Node& section) {
  std::map<std::string, std::string> hashes;
  yaml::each_pair(section, [&](const YAML::Node& user, const YAML::Node& hash) {
    if (base::contains(user.Scalar(), ":")) yaml::refuse(user, "expected `user: hash`, with a space after the colon");
    if (const auto fault = fault_in_bcrypt_hash(hash.IsScalar() ? hash.Scalar() : "")) yaml::refuse(user, *fault);
    hashes[user.Scalar()] = hash.Scalar();
  });
  if (hashes.empty()) throw base::ParseError{"it names no user; remove it to serve without a password"};
  return hashes;
}

std::map<std::string, std::string> headers_in(const YAML::Node& section) {
  std::map<std::string, std::string> headers;
  std::map<std::string, yaml::Reader> readers;
  for (const char* name : {"Content-Security-Policy", "Strict-Transport-Security", "X-Content-Type-Options",
                           "X-Frame-Options", "X-XSS-Protection"}) {
    readers[name] = [&headers, name](const YAML::Node& value) {
      const auto& text = headers[name] = base::trim(yaml::text_of(value));
      if (!std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) {
        throw base::ParseError{"expected one line of ASCII"};
      }
    };
  }
  yaml::read_keys(section, readers);
  return headers;
}

Rate rate_in(const YAML::Node& section) {
  using Node = const YAML::Node&;
  Rate rate;
  yaml::read_keys(section,
                  {{"interval", [&](Node value) { rate.interval = formats::parse_duration(yaml::text_of(value)); }},
                   {"burst", [&](Node value) {
                      rate.burst = base::to_number<int>(yaml::text_of(value)).value_or(-1);
                      if (rate.burst < 0) throw base::ParseError{"expected a whole number"};
                    }}});
  if (rate.interval.count() > 0 && rate.burst == 0) throw base::ParseError{"it needs a burst of at least 1"};
  return rate;
}

}  // namespace

WebConfig parse_web_config(std::string_view text) {
  using Node = const YAML::Node&;
  WebConfig config;
  const auto read_http = [&](Node section) {
    yaml::read_keys(section, {{"headers", [&](Node headers) { config.headers = headers_in(headers); }},
                              // It only offers HTTP/2, and every client falls back to HTTP/1.1 by itself.
                              {"http2", [](Node value) { yaml::truth_of(value); }}});
  };
  const auto document = yaml::parse(std::string{text});
  if (document.IsNull()) throw base::ParseError{"it is empty; write {} in it to let everybody in"};
  yaml::read_keys(document,
                  {{"tls_server_config", [&](Node section) { config.tls = tls_in(section); }},
                   {"basic_auth_users", [&](Node section) { config.password_hashes = password_hashes_in(section); }},
                   {"http_server_config", read_http},
                   {"rate_limit", [&](Node section) { config.rate = rate_in(section); }}});
  return config;
}

}  // namespace exporter
