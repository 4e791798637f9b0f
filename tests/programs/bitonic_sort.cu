// A sorting network with a barrier after each stage, and barriers that count and vote.
#include "program.h"

LAUNCH(2, 64)

#ifdef __CUDACC__
KERNEL {
    __shared__ u32 keys[THREADS];
    const u32 thread = threadIdx.x;
    keys[thread] = in[thread_id()];
    __syncthreads();
    for (u32 size = 2; size <= THREADS; size *= 2) {
        for (u32 stride = size / 2; stride > 0; stride /= 2) {
            const u32 partner = thread ^ stride, mine = keys[thread], theirs = keys[partner];
            __syncthreads();
            keys[thread] = ((thread & size) == 0) == (thread < partner) ? min(mine, theirs) : max(mine, theirs);
            __syncthreads();
        }
    }
    const u32 key = keys[thread];
    row(out, thread_id()).put(key, __syncthreads_count(key & 1), __syncthreads_or(key == 0), __syncthreads_and(key > 1));
}
#else
#include <algorithm>

REFERENCE {
    for (u32 first = 0; first < TOTAL; first += THREADS) {
        u32 keys[THREADS], odd = 0;
        std::partial_sort_copy(in + first, in + first + THREADS, keys, keys + THREADS);
        for (u32 key : keys) odd += key & 1;
        for (u32 i = 0; i < THREADS; i++) row(out, first + i).put(keys[i], odd, keys[0] == 0, keys[0] > 1);
    }
}
#endif
