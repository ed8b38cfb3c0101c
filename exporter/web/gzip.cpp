#include "exporter/web/gzip.hpp"

#include "base/text.hpp"

namespace exporter {

bool accepts_gzip(std::string_view accept_encoding) {
  const auto header = base::lowercase(accept_encoding);
  for (const auto offer : base::split(header, ",")) {
    const auto [coding, weight] = base::cut(offer, ';');
    if (coding == "gzip") return base::to_number<double>(base::cut(weight, '=').second).value_or(1) > 0;
  }
  return false;
}

}  // namespace exporter
