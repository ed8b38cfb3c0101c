#include "http/secrets.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "http/url.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

TEST_CASE("a secret is masked however it was escaped, and the text around it stays") {
  const int seed = GENERATE(range(0, 200));
  Random random{seed};
  const std::vector<std::string> letters{"a", "Z", "7", "%", "+", "/", "\\", "\"", "&", "=", " ", "é", "🙂"};
  std::string secret = "k";
  for (auto count = 3 + random.below(20); count > 0; --count) secret += letters[random.below(letters.size())];
  secret += 'k';

  auto shown = secret;
  const auto into_json = [&] {
    shown = nlohmann::json(shown).dump(-1, ' ', random.one_in(2));
    shown = shown.substr(1, shown.size() - 2);
  };
  if (random.one_in(2)) {
    into_json();
  } else {
    shown.clear();
    for (const auto letter : secret) {
      const auto byte = static_cast<unsigned char>(letter);
      shown += byte > 127 || random.one_in(2) ? fmt::format("%{:02X}", byte) : std::string{letter};
    }
  }
  if (random.one_in(2)) into_json();
  CAPTURE(seed, secret, shown);

  http::Secrets secrets;
  secrets.add(secret);
  CHECK(secrets.masked("before " + shown + " after") == "before *** after");
}

TEST_CASE("each part of a header's login is masked") {
  http::Secrets secrets;
  secrets.add_header("Authorization: Basic bWU6aHVudGVyMg==");
  secrets.add_header("Cookie: theme=darkest; id=s3ss10n");
  CHECK(secrets.masked("me:hunter2, <bWU6aHVudGVyMg> and s3ss10n") == "me:***, <***> and ***");
}

TEST_CASE("masking ends, and leaves nothing of secrets that overlap") {
  http::Secrets secrets;
  for (const auto* secret : {"", " ", "*", "abcdef", "defghi", "1"}) secrets.add(secret);
  secrets.add(std::string(40, '\\') + "x");
  CHECK(secrets.masked("abcdefghi * 1 of 410") == "*** *** *** of 410");
  CHECK(secrets.masked(std::string(200, '\\')) == "***");
}

TEST_CASE("data keeps what may be there by chance") {
  http::Secrets secrets;
  secrets.add("prometheus");
  secrets.add("0123456789abcdefgh");
  secrets.add_header("X-Scope-OrgID: production-cluster-eu");
  CHECK(secrets.masked_data("prometheus.production-cluster-eu 0123456789abcdefgh") ==
        "prometheus.production-cluster-eu ***");
}

TEST_CASE("a loopback address is known in each of its spellings, and no other passes for one") {
  for (const auto* url : {"127.0.0.1:9090", "http://127.8.9.1", "127.1", "2130706433", "LocalHost", "me:x@a.localhost",
                          "[::1]:9090", "[0:0:0:0:0:0:0:1]", "[::ffff:127.0.0.1]", "0.0.0.0", "[::]"}) {
    CAPTURE(url);
    CHECK(http::Url{url}.is_loopback());
  }
  for (const auto* url : {"127.0.0.1.invalid", "localhost.invalid", "localhost@db1", "db1/127.0.0.1", "192.0.2.1",
                          "[2001:db8::1]", "[::ffff:192.0.2.1]"}) {
    CAPTURE(url);
    CHECK_FALSE(http::Url{url}.is_loopback());
  }
}

TEST_CASE("a token is masked where a server quotes only a part of what it was sent") {
  const std::string token = "glsa_4fj29dk3Lq0vZ8x7Tb";
  http::Secrets secrets;
  secrets.add_header(GENERATE_REF("X-Forwarded-Access: Bearer " + token, "Authorization: Token token=\"" + token + "\"",
                                  "Authorization: Bearer 123456:" + token, "Authorization: Bearer Bearer " + token));
  CHECK(secrets.masked("bad <" + token + ">") == "bad <***>");
  CHECK(secrets.masked("bad <" + token.substr(0, 15) + "...>") == "bad <***...>");
}
