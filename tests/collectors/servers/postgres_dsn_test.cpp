#include "collectors/servers/postgres_dsn.hpp"

#include "base/errors.hpp"
#include "collectors/servers/postgres_environment.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

using collectors::postgres_target;

TEST_CASE("both forms of connection string keep their values") {
  CHECK_THAT(postgres_target("postgresql://me:p%40ss%27@db:6432/shop?sslmode=require\n").connection_string,
             Contains("password='p@ss\\''") && Contains("port='6432'") && Contains("sslmode='require'"));
  CHECK_THAT(postgres_target("host=a,b port=1,2 password='x password=\\\\'").connection_string,
             Contains("password='x password=\\\\'") && Contains("host='a,b'"));
  CHECK_THAT(postgres_target("postgresql://db/shop?user=me@cloud").connection_string, Contains("user='me@cloud'"));
  CHECK_THAT(postgres_target("postgresql://me:why?@db").connection_string, Contains("password='why?'"));
  CHECK_FALSE(postgres_target("dbname=postgres").is_default);
}

TEST_CASE("a comma parts connection strings only where another begins") {
  const auto count = [](std::string_view text) { return collectors::split_connection_strings(text).size(); };
  CHECK(count("postgres://a/db,postgresql://b/db, postgres://c") == 3);
  CHECK(count("host=a password=x,host=b password=y") == 2);
  for (const std::string one :
       {"", "postgres://me:a,b@a:1,b:2/db", "host=a,b port=1,2", "host=a password='\\',host=b'"}) {
    CHECK(collectors::split_connection_strings(one) == std::vector{one});
  }
}

TEST_CASE("the user's connect_timeout cannot make us lose count of stuck sessions") {
  CHECK_THAT(postgres_target("connect_timeout=2 keepalives_idle=7").connection_string,
             Contains("connect_timeout='0'") && Contains("keepalives_idle='7'"));
}

TEST_CASE("a malformed connection string is refused with the cause, and without the password") {
  const auto [dsn, cause] = GENERATE(table<std::string, std::string>({
      {"host=db password=two hunter", "key=value"},
      {"host=db password=a hunter=2", "invalid connection option"},
      {"host=db password='hunter", "unterminated quoted string"},
      {"postgre://me:hunter@db/shop", "key=value"},
      {"postgres://me:hunter%zz@db/shop", "percent-encoded"},
      {"postgres://me:hunter@[::1/shop", "IPv6"},
      {"postgres://me:hunter@[::1]x/shop", "unexpected character"},
      {"postgres://me:a@hunter@db/shop", "%40"},
      {"postgres://me:12/hunter@db/shop", "%2F"},
      {"postgres://me:hunter", "port"},
      {"postgres://db/shop?password=a&hunter", "query parameter"},
      {"postgres://me:hunter@db/shop?sslmod=require", "invalid URI query parameter \"sslmod\""},
      {"postgres://db/shop?password=a&hunter=2", "at character 31"},
      {"hots=db password=hunter", "invalid connection option \"hots\""},
      {"host=db user= password=hunter", "value of user"},
      {"host=db;Password=hunter", "value of host"},
      {"dbname=postgres://me:hunter@db", "value of dbname"},
      {"postgres://db:1?user=me&password=a@hunter", "%40"},
      {"postgres://me:a?b@hunter@db/shop", "%40"},
      {"password=hunter sslmode=on", "invalid sslmode"},
      {"target_session_attrs=hunter", "invalid target_session_attrs"},
      {"host=a,b port=1,2,3", "hosts and ports"},
  }));
  CAPTURE(dsn);
  CHECK_THROWS_WITH(postgres_target(dsn), Contains(cause) && !Contains("hunter") && !Contains("\n"));
}

TEST_CASE("no part of a password that should have been percent-encoded becomes a host, port or name") {
  Random random{GENERATE(range(0, 2000))};
  constexpr std::string_view awkward = "@/?:=&#,1";
  std::string password;
  for (auto pieces = 2 + random.below(5); pieces > 0; --pieces) {
    password += random.one_in(3) ? "hunter" : awkward.substr(random.below(awkward.size()), 1);
  }
  const auto uri = "postgresql://me:" + password + (random.one_in(2) ? "@db/shop" : "@db");
  CAPTURE(uri);
  std::string shown;
  try {
    shown = postgres_target(uri).connection_string;
    const auto start = shown.find(" password='");
    if (start != std::string::npos) shown.erase(start, shown.find("' ", start) - start);
  } catch (const base::ParseError& error) {
    shown = error.what();
  }
  CHECK_THAT(shown, !Contains("hunter"));
}
