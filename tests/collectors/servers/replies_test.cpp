#include "collectors/servers/replies.hpp"

#include "base/errors.hpp"
#include "collectors/servers/exposition.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using model::Unit;
using model::WorkCounts;

constexpr auto stub_status =
    "Active connections: 2 \nserver accepts handled requests\n 17 16 310 \nReading: 0 Writing: 1 Waiting: 1 \n";

constexpr auto haproxy_reply =
    "Name: HAProxy\nPid: 41\nUptime_sec: 90\n\n"
    "# pxname,svname,stot,type,check_desc,req_tot,\n"
    "web,FRONTEND,10,0,,70,\n"
    "web,FRONTEND,99,2,\"a server, oddly named\",99,\n"
    "web,BACKEND,70,1,,70,\n"
    "mail,FRONTEND,5,0,,,\n\n";

constexpr auto exposition = R"(# HELP orders_total Orders.
# TYPE orders_total counter
orders_total{state="paid",shop="a"} 10
orders_total{state="paid",shop="x\",} 5 \\"} 2e2 1767916800000
orders_total{state="lost",} 3000
orders_total_created 40000
orders_total 500000
)";

double sum_of_series(std::string_view text, std::string_view selector) {
  double sum = 0;
  for (const auto& [name, counts] :
       collectors::parse_exposition(text, collectors::parse_counter_selector(selector)).parts) {
    sum += counts.at(Unit::operations);
  }
  return sum;
}

}  // namespace

TEST_CASE("nginx's connections are those it handled") {
  CHECK(collectors::parse_stub_status(stub_status).parts.at("") ==
        WorkCounts{{Unit::requests, 310}, {Unit::connections, 16}});
  CHECK_THROWS_WITH(collectors::parse_stub_status("<html>\n<h1>\n1 2 3\n</h1>"), Contains("not nginx's stub_status"));
}

TEST_CASE("HAProxy's work is its frontends', by the columns' names") {
  const auto stats = collectors::parse_haproxy_stats(haproxy_reply);
  CHECK(stats.parts == std::map<std::string, WorkCounts>{{"web", {{Unit::requests, 70}, {Unit::connections, 10}}},
                                                         {"mail", {{Unit::connections, 5}}}});
  CHECK(stats.process == 41);
  CHECK(stats.uptime == base::Seconds{90});
}

TEST_CASE("a reply that is not HAProxy's whole statistics is an error") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"Unknown command.\n", "not HAProxy's statistics"},
      {"# pxname,svname,stot,type,req_tot,\n", "no frontend"},
      {"# pxname,svname,type,req_tot,\nweb,FRONTEND,0,1,\n", "no column stot"},
      {"# pxname,svname,stot,type,req_tot,\nweb,FRONTEND,10,0,7", "cut short"},
      {"# pxname,svname,stot,type,req_tot,\nweb,FRONTEND,-1,0,7,\n", "where a count should be"},
  }));
  CHECK_THROWS_WITH(collectors::parse_haproxy_stats(text), Contains(cause));
}

TEST_CASE("an application's work is the sum of the series that match") {
  CHECK(sum_of_series(exposition, "orders_total") == 503210);
  CHECK(sum_of_series(exposition, R"(orders_total{state="paid"})") == 210);
  CHECK(sum_of_series(exposition, "orders_total { state = paid , shop != 'a' }") == 200);
  CHECK(sum_of_series(exposition, R"(orders_total{shop="x\",} 5 \\"})") == 200);
  CHECK(sum_of_series(exposition, R"(orders_total{state=""})") == 500000);
  CHECK(sum_of_series("\xEF\xBB\xBFn\t+7\r\n\r\n", "n") == 7);
}

TEST_CASE("what is not the counter that was asked for is an error that names the cause") {
  const auto [text, selector, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"<html>", "n", "there is no n in Prometheus's text format"},
      {"n{a=\"b\"} 1", "n{a=c}", "no n with those labels"},
      {"# TYPE n gauge\nn 1", "n", "line 1: n is a gauge"},
      {"\nn NaN", "n", "line 2: expected a number"},
      {"n 1,5", "n", "expected a number"},
      {"n -1", "n", "from 0 up"},
      {"n{a=\"b\"} 1.7e308\nn 1.7e308", "n", "line 1: the number is too large"},
      {"n{a=\"b 1", "n", "closing brace"},
      {"n 1\nn 2", "n", "twice"},
      {"n 1", "n{a=~\"b\"}", "with = or !="},
      {"n 1", "rate(n)", "expected a counter"},
  }));
  CHECK_THROWS_WITH(sum_of_series(text, selector), Contains(cause));
}

TEST_CASE("10,000 series may match, and no more") {
  std::string text;
  for (int index = 0; index < 10000; ++index) text += "n{id=\"" + std::to_string(index) + "\"} 1\n";
  CHECK(sum_of_series(text, "n") == 10000);
  CHECK_THROWS_WITH(sum_of_series(text + "n 1", "n"), Contains("more than 10,000"));
}

TEST_CASE("a bare count is one number") {
  CHECK(collectors::parse_bare_count("\xEF\xBB\xBF 1234\r\n").parts.at("").at(Unit::operations) == 1234);
  CHECK(collectors::parse_bare_count("18446744073709551615").parts.at("").at(Unit::operations) == 0x1p64);
  const auto* text = GENERATE("", "1e20", "1,234", "1 234", "orders 12", "12\n13");
  CHECK_THROWS_WITH(collectors::parse_bare_count(text), Contains("nothing else"));
}

TEST_CASE("a series is the same in any order of its labels") {
  const auto parts = [](const char* text) { return collectors::parse_exposition(text, {"n"}).parts; };
  CHECK(parts(R"(n{a="1",b="2"} 7)") == parts(R"(n{b="2", a="1",} 7)"));
  CHECK(parts(R"(n{a="1",b="2"} 7)") != parts(R"(n{a="2",b="1"} 7)"));
}

TEST_CASE("HAProxy's page may be named as a browser shows it") {
  CHECK(collectors::haproxy_csv_url("http://proxy:81") == "http://proxy:81/;csv");
  CHECK(collectors::haproxy_csv_url("http://proxy/stats#web") == "http://proxy/stats;csv");
  CHECK(collectors::haproxy_csv_url("http://proxy/haproxy?stats;csv") == "http://proxy/haproxy?stats;csv");
}

TEST_CASE("a damaged reply is refused, or gives counts") {
  const std::map<std::string, std::function<model::WorkReading(std::string_view)>> parsers{
      {stub_status, collectors::parse_stub_status},
      {haproxy_reply, collectors::parse_haproxy_stats},
      {exposition, [](std::string_view text) { return collectors::parse_exposition(text, {"orders_total"}); }}};
  Random random{1};
  for (const auto& [whole, parse] : parsers) {
    for (int round = 0; round < 300; ++round) {
      const auto text = random.damage(whole);
      CAPTURE(text);
      try {
        const auto reading = parse(text);
        REQUIRE_FALSE(reading.parts.empty());
        for (const auto& [name, counts] : reading.parts) CHECK(counts.begin()->second >= 0);
      } catch (const base::ParseError&) {
        continue;
      }
    }
  }
}
