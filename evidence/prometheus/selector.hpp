#pragma once

#include <set>
#include <string>
#include <string_view>

// PromQL's label matchers. Each one that these return ends in a comma, so they can be joined.

namespace evidence {

// Takes `instance="db1:9100", job=~'node.*'`, with or without braces and quotes, and writes it anew, so that it can
// be nothing but matchers. Throws base::ParseError.
std::string parse_selector(std::string_view text);

// Of matchers as parse_selector gives them.
std::set<std::string> labels_named_in(std::string_view matchers);

std::string label_is(std::string_view label, std::string_view value);
std::string label_is_not(std::string_view label, std::string_view value);

// The suffix is a pattern for what may follow each value.
std::string label_is_any_of(std::string_view label, const std::set<std::string>& values, std::string_view suffix = "");

// A label's name as it stands in a query. From Prometheus 3 on it may be any text, such as k8s.cluster.name, in quotes.
std::string as_label(std::string_view name);

}  // namespace evidence
