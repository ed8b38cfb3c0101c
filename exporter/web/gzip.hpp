#pragma once

#include <string_view>

namespace exporter {

bool accepts_gzip(std::string_view accept_encoding);

}  // namespace exporter
