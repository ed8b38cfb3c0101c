#pragma once

#include <string>
#include <string_view>
#include <vector>

// PromQL's label matchers. Each one that these return ends in a comma, so they can be joined.

namespace evidence {

// Takes `instance="db1:9100", job=~'node.*'`, with or without braces and quotes, and writes it anew, so that it can
// be nothing but matchers. Throws base::ParseError.
std::string parse_selector(std::string_view text);

std::string label_is(std::string_view label, std::string_view value);
std::string label_is_not(std::string_view label, std::string_view value);

std::string label_is_any_of(std::string_view label, const std::vector<std::string>& values);

// Whether it can stand in a query as a label's name.
bool is_label_name(std::string_view text);

// The instances that have this one's host, on any port.
std::string same_host_as(std::string_view instance);

}  // namespace evidence
