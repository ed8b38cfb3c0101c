#include "base/errors.hpp"
#include "collectors/servers/redis_address.hpp"
#include "collectors/servers/replies.hpp"
#include "support/catch.hpp"

TEST_CASE("a Redis address may be spelled as for redis-cli and other exporters") {
  const auto [text, meaning] = GENERATE(table<std::string, std::string>({
      {"cache", "cache:6379 |"},
      {"127.0.0.1:80", "127.0.0.1:80 |"},
      {"redis://[::1]:7000/3", "[::1]:7000 |"},
      {"VALKEY://:p%40ss@cache/", "cache:6379 |p@ss"},
      {"redis://secret@cache", "cache:6379 |secret"},
      {"rediss://monitor:secret@cache", "TLS cache:6379 monitor|secret"},
      {"redis://monitor@cache?password_file=/etc/p", "cache:6379 monitor|/etc/p"},
      {"[::1]:7000?password_file=/etc/p", "[::1]:7000 |/etc/p"},
      {"/run/redis.sock", "/run/redis.sock |"},
      {"unix:/run/redis.sock", "/run/redis.sock |"},
      {"unix:///run/redis.sock?user=monitor&password_file=/etc/p", "/run/redis.sock monitor|/etc/p"},
  }));
  const auto address = collectors::parse_redis_address(text);
  const auto place = address.socket.empty() ? address.host + ":" + address.port : address.socket;
  const auto login = address.user + "|" + address.password.value_or(address.password_file);
  CHECK((address.uses_tls ? "TLS " : "") + place + " " + login == meaning);
}

TEST_CASE("a Redis address that could send a password astray is refused, and not quoted") {
  const std::string text = GENERATE(
      "", "http://:hunter@cache", "redis://me:12/hunter@cache", "redis://hunter#2@cache", "redis://hunter?2@cache",
      "cache?password=hunter", "redis://:hunter@cache?ca_file=ca.pem", "redis://:hunter@cache?password_file=p",
      "redis://:hunter@cache:99999", ":hunter@cache:6379", "192.0.2.1:6379?password_file=hunter");
  CAPTURE(text);
  CHECK_THROWS_AS(collectors::parse_redis_address(text), base::ParseError);
  CHECK_THROWS_WITH(collectors::parse_redis_address(text), !Catch::Contains("hunter"));
}

TEST_CASE("a Redis reply is read once it is whole, however it arrives") {
  const std::string info = "# Stats\r\nprocess_id:41\r\nuptime_in_seconds:90\r\ntotal_commands_processed:310\r\n";
  const auto bytes = "$" + std::to_string(info.size()) + "\r\n" + info + "\r\n";
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CHECK_FALSE(collectors::parse_redis_reply(std::string_view{bytes}.substr(0, size)).has_value());
  }
  const auto reading = collectors::parse_redis_info(collectors::parse_redis_reply(bytes).value());
  CHECK(reading.parts.at("server").at(model::Unit::operations) == 310);
  CHECK(reading.process == 41);
  CHECK(reading.uptime == base::Seconds{90});

  CHECK_THROWS_WITH(collectors::parse_redis_reply("$99999999\r\n"), Catch::Contains("larger than 64 KiB"));
  CHECK_THROWS_WITH(collectors::parse_redis_reply("+" + std::string(70000, 'x')), Catch::Contains("larger than"));
  CHECK_THROWS_WITH(collectors::parse_redis_reply("$-1\r\n"), Catch::Contains("not Redis's"));
  CHECK_THROWS_WITH(collectors::parse_redis_info("# Server\r\n"), Catch::Contains("total_commands_processed"));
}
