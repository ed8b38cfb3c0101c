#pragma once

namespace os {

// A core dump of this process, or of one that it forks, then holds none of its memory. A limit on the dump's size would
// not do, since the kernel ignores that where a program takes the dumps.
void keep_memory_out_of_core_dumps();

}  // namespace os
