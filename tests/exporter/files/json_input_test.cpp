#include "formats/json_input.hpp"

#include "support/catch.hpp"
#include "support/random.hpp"

TEST_CASE("JSON is read or refused as the library's own parser would") {
  const int seed = GENERATE(range(0, 20));
  CAPTURE(seed);
  Random random{seed};
  const std::string whole =
      R"({"a": [1, -2, 3.5e2, [], [[true], {}], {"b": null}], /* c */ "d": "e\n", "d": {"f": [7]}})";
  for (int round = 0; round < 50; ++round) {
    const auto text = round == 0 ? whole : random.damage(whole);
    CAPTURE(text);
    const auto expected = formats::JsonInput::parse(text, nullptr, false, true);
    if (expected.is_discarded()) {
      CHECK_THROWS_AS(formats::parse_json(text), base::ParseError);
    } else {
      CHECK(formats::parse_json(text) == expected);
    }
  }
}

TEST_CASE("JSON that cannot be read names the cause") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(formats::parse_json(nested(16)).dump() == nested(16));
  CHECK_THROWS_WITH(formats::parse_json(nested(17)), "it is nested more than 16 deep");
  CHECK_THROWS_WITH(formats::parse_json("[1,\n2,\n}"), "line 3 is not valid JSON");
  CHECK_THROWS_WITH(formats::parse_json("[1e999]"), "a number in it is too large");
}
