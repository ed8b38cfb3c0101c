#pragma once

#include <string>

// A kernel's name may be any text. Only releases of one line, such as 6.1.0-58-amd64 and 6.1.0-59-amd64, have an order.

namespace model::gate {

bool is_earlier_in_line(const std::string& release, const std::string& other);

}  // namespace model::gate
