#pragma once

#include <cstddef>

// Files that stay open only to save time may have the lowest quarter of the descriptors. The rest is for
// clients and servers, without which the exporter is of no use.
namespace os {

bool may_stay_open(int descriptor);

// Throws unless so many descriptors of the rest are free.
void require_spare_descriptors(std::size_t wanted);

}  // namespace os
