// CUB's radix sort of keys with values, which is stable.
#include "program.h"

LAUNCH(2, 64)

constexpr u32 ITEMS = 3, TILE = THREADS * ITEMS;

#ifdef __CUDACC__
#include <cub/block/block_radix_sort.cuh>

KERNEL {
    using Sort = cub::BlockRadixSort<i16, THREADS, ITEMS, u32>;
    __shared__ Sort::TempStorage storage;
    i16 keys[ITEMS];
    u32 places[ITEMS];
    for (u32 i = 0; i < ITEMS; i++) places[i] = thread_id() * ITEMS + i, keys[i] = in[places[i]];
    Sort(storage).Sort(keys, places);
    for (u32 i = 0; i < ITEMS; i++) out[thread_id() * ITEMS + i] = u32(keys[i]) << 16 | places[i];
}
#else
#include <algorithm>

REFERENCE {
    for (u32 i = 0; i < BLOCKS * TILE; i++) out[i] = in[i] << 16 | i;
    for (u32 first = 0; first < BLOCKS * TILE; first += TILE) {
        std::sort(out + first, out + first + TILE, [](i32 a, i32 b) { return a < b; });
    }
}
#endif
