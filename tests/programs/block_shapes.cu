// In a 5 x 3 x 5 block, warps cross rows and the last one is partial.
#include "program.h"

LAUNCH_WITH(2, 5, 3, 5, 0)

#ifdef __CUDACC__
KERNEL {
    const u32 id = thread_id(), linear = thread_in_block();
    const u32 members = linear < 64 ? ~0u : (1u << (THREADS - 64)) - 1;
    u32 lane, lanes_below;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes_below));
    row(out, id).put(threadIdx.x, threadIdx.y, threadIdx.z, blockDim.y * gridDim.x, lane, lanes_below,
                     __shfl_sync(members, in[id], 7), __ballot_sync(members, in[id] & 1));
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 linear = id % THREADS, lane = linear % 32, first = id - lane;
        u32 ballot = 0;
        for (u32 i = 0; i < 32 && linear - lane + i < THREADS; i++) ballot |= (in[first + i] & 1) << i;
        row(out, id).put(linear % 5, linear / 5 % 3, linear / 15, 3 * BLOCKS, lane, (1u << lane) - 1, in[first + 7], ballot);
    }
}
#endif
