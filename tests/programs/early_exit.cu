// Barriers that are reached after whole warps, and parts of warps, have returned.
#include "program.h"

LAUNCH(2, 128)

DEVICE u32 survivors(u32 block, u32 round) { return (100 - 9 * block) >> round; }

#ifdef __CUDACC__
KERNEL {
    __shared__ u32 values[THREADS];
    Row results = row(out, thread_id());
    u32 value = in[thread_id()];
    for (u32 round = 0; round < 4; round++) {
        const u32 count = survivors(blockIdx.x, round);
        if (threadIdx.x >= count) return;
        values[threadIdx.x] = value;
        __syncthreads();
        value += values[count - 1 - threadIdx.x];
        results.put(value);
        __syncthreads();
    }
}
#else
REFERENCE {
    for (u32 block = 0; block < BLOCKS; block++) {
        const u32 first = block * THREADS;
        for (u32 round = 0; round < 4; round++) {
            const auto before = [&](u32 i) { return round ? row(out, first + i).next[round - 1] : in[first + i]; };
            const u32 count = survivors(block, round);
            for (u32 i = 0; i < count; i++) row(out, first + i).next[round] = before(i) + before(count - 1 - i);
        }
    }
}
#endif
