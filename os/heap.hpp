#pragma once

#include <malloc.h>

namespace os {

// glibc would give each thread a heap of its own. Ours seldom run at once, and share one with less memory and warmer
// caches. Call it before any thread.
inline void share_one_heap() { ::mallopt(M_ARENA_MAX, 1); }  // NOLINT(concurrency-mt-unsafe)

// After a job that took far more than is usual.
inline void return_free_memory() { ::malloc_trim(0); }

}  // namespace os
