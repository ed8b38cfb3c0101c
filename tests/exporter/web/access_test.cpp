#include "base/errors.hpp"
#include "exporter/web/access/passwords.hpp"
#include "exporter/web/access/web_config.hpp"
#include "exporter/web/address.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

// Of "hunter2".
constexpr auto alices_hash = "$2y$04$xOYi9Kb1teMnqqVZbxK0a.jLk.5hCNtF2Cd/xX8drAce.kZpo4Jpm";
constexpr auto alices_login = "Basic YWxpY2U6aHVudGVyMg==";

std::string full_web_config() {
  return std::string{R"(# A comment
tls_server_config:
  cert_file: a.pem
  key_file: "/etc/a key"
  client_ca: text
  client_auth_type: RequireAndVerifyClientCert
  client_allowed_sans: [scraper.test]
  min_version: tls13
  curve_preferences:
    - X25519
rate_limit: {interval: 500ms, burst: 3}
basic_auth_users:
  alice: )"} +
         alices_hash + "\n";
}

}  // namespace

TEST_CASE("an address is spelled back as it was given") {
  const auto text = GENERATE(as<std::string>{}, ":1", "db-1.test:65535", "[::]:0", "[fe80::1%eth0]:80");
  CHECK(to_string(exporter::parse_address(text)) == text);
}

TEST_CASE("the web configuration is read, however it was saved") {
  const auto config = exporter::parse_web_config(full_web_config());
  CHECK(config ==
        exporter::WebConfig{.tls = exporter::TlsConfig{.certificate = {.file = "a.pem"},
                                                       .key = {.file = "/etc/a key"},
                                                       .client_ca = {.text = "text"},
                                                       .client_auth = exporter::ClientAuth::require_and_verify,
                                                       .allowed_names = {"scraper.test"},
                                                       .min_version = exporter::TlsVersion::tls13,
                                                       .curves = {exporter::Curve::x25519}},
                            .password_hashes = {{"alice", alices_hash}},
                            .rate = {base::Seconds{0.5}, 3}});
  std::string from_windows = "\xEF\xBB\xBF---\r\n";
  for (const char letter : full_web_config()) from_windows += letter == '\n' ? " \r\n\r\n" : std::string{letter};
  CHECK(exporter::parse_web_config(from_windows) == config);
  auto from_old_mac = full_web_config();
  std::ranges::replace(from_old_mac, '\n', '\r');
  CHECK(exporter::parse_web_config(from_old_mac) == config);
  CHECK(exporter::parse_web_config("{} # nothing yet\n") == exporter::WebConfig{});
}

TEST_CASE("a web configuration that would guard less than it seems to is refused, and no secret is quoted") {
  const std::string tls = "tls_server_config:\n  cert: hunter\n  key: hunter\n  ";
  const std::string users = "basic_auth_users:\n  ";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"basic_auth_user:\n  alice: hunter", "line 1: basic_auth_user is not supported"},
      {"", "it is empty"},
      {"---\n# basic_auth_users:\n#   alice: hunter\n", "it is empty"},
      {"hunter$2y: x", "this key is not supported"},
      {users + "alice: hunter2", "line 2: expected a bcrypt hash"},
      {users + "alice:hunter2", "a space after the colon"},
      {users + "alice: *hunter", "not YAML"},
      {"basic_auth_users:\n\talice: hunter", "spaces, not tabs"},
      {users + "alice:\u00a0hunter\n  bob: hunter", "no-break space"},
      {users + R"(alice: "\hunter")", "not YAML"},
      {users + "alice: $2y$31" + std::string{alices_hash}.substr(6), "cost from 4 to 15"},
      {users + "alice: " + alices_hash + "\n  alice: hunter", "line 3: this name is given twice"},
      {users + "# alice: hunter", "names no user"},
      {"{}\n---\n" + users + "alice: hunter", "second document"},
      {"tls_server_config:\n  min_version: TLS13", "needs cert_file"},
      {tls + "key_file: hunter", "not both"},
      {tls + "min_version: TLS10", "line 4: min_version: expected one of TLS12, TLS13"},
      {tls + "client_ca: hunter", "needs client_auth_type"},
      {tls + "client_ca: hunter\n  client_auth_type: RequireAnyClientCert", "needs client_auth_type"},
      {tls + "client_auth_type: RequireAndVerifyClientCert", "needs client_ca_file"},
      {tls + "client_auth_type: RequireAnyClientCert\n  client_allowed_sans: [a]", "client_allowed_sans needs"},
      {tls + "client_allowed_sans: []", "would let nobody in"},
      {"http_server_config: {http2: hunter}", "true or false"},
      {tls + "client_auth_type: RequireAndVerifyClientCert\n  client_ca_file: ''", "needs client_ca_file"},
      {R"(http_server_config: {headers: {X-Frame-Options: "deny\r\nhunter: 1"}})", "one line of ASCII"},
      {"rate_limit: {interval: 1s}", "burst"},
      {"a: " + std::string(100, '[') + std::string(100, ']'), "nested"},
  };
  for (const auto& [text, cause] : faults) {
    CAPTURE(text);
    CHECK_THROWS_AS(exporter::parse_web_config(text), base::ParseError);
    CHECK_THROWS_WITH(exporter::parse_web_config(text), Contains(cause) && !Contains("hunter"));
  }
}

TEST_CASE("a damaged web configuration is refused, or keeps a whole hash") {
  Random random{GENERATE(range(0, 200))};
  const auto text = random.damage(full_web_config());
  CAPTURE(text);
  try {
    const auto config = exporter::parse_web_config(text);
    for (const auto& [user, hash] : config.password_hashes) CHECK(hash.size() == 60);
  } catch (const base::ParseError& error) {
    CHECK_THAT(error.what(), Contains("line ") || Contains("it is empty"));
  }
}

TEST_CASE("a login is what stands before and after the first colon") {
  const auto login = exporter::parse_login(" bAsIc  YTpiOmM= ").value_or(exporter::Login{});
  CHECK(login.user == "a");
  CHECK(login.password == "b:c");
  for (const char* malformed : {"", "Basic", "Basic ====", "Basic YTpiOmM", "Basic YQ==", "Bearer YTpiOmM="}) {
    CHECK_FALSE(exporter::parse_login(malformed));
  }
}

TEST_CASE("wrong guesses make new logins wait, but not those that are known") {
  using exporter::Admission;
  exporter::Passwords passwords{{{"alice", alices_hash}}};
  const base::Instant start{base::Seconds{1000}};
  const auto guess = [](char letter) { return std::string{"Basic YWxpY2U6YWF"} + letter; };
  for (const char letter : std::string{"abcde"}) CHECK(passwords.check(guess(letter), start) == Admission::refused);
  CHECK(passwords.check(guess('a'), start) == Admission::refused);
  CHECK(passwords.check(guess('f'), start) == Admission::too_often);
  CHECK(passwords.check(alices_login, start + base::Seconds{4}) == Admission::too_often);

  const auto later = start + base::Seconds{5};
  CHECK(passwords.check(alices_login, later) == Admission::granted);
  CHECK(passwords.check(guess('f'), later) == Admission::refused);
  CHECK(passwords.check(guess('g'), later) == Admission::too_often);
  CHECK(passwords.check(alices_login, later) == Admission::granted);
}
