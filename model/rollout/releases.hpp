#pragma once

#include <string>

// A kernel's name may be any text. Only releases of one line, such as 6.1.0-58-amd64 and 6.1.0-59-amd64, have an order.

namespace model::gate {

// A release is also earlier than one of a later series, as any 6.1 is than any 6.12.
bool is_earlier(const std::string& release, const std::string& other);
bool is_earlier_in_line(const std::string& release, const std::string& other);

}  // namespace model::gate
