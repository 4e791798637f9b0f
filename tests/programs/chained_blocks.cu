// Blocks that wait for earlier blocks, in the order of their tickets, with libcu++'s atomics.
#include "program.h"

LAUNCH(6, 32)

#ifdef __CUDACC__
#include <cuda/atomic>

__device__ u32 tickets, prefixes[BLOCKS + 1];
__device__ cuda::atomic<u32, cuda::thread_scope_device> published;

KERNEL {
    __shared__ u32 turn;
    if (threadIdx.x == 0) turn = atomicAdd(&tickets, 1);
    __syncthreads();
    const u32 sum = __reduce_add_sync(~0u, in[turn * THREADS + threadIdx.x]);
    if (threadIdx.x == 0) {
        while (published.load(cuda::memory_order_acquire) != turn) __nanosleep(20);
        out[turn] = prefixes[turn + 1] = prefixes[turn] + sum;
        published.store(turn + 1, cuda::memory_order_release);
    }
}
#else
REFERENCE {
    u32 sum = 0;
    for (u32 id = 0; id < TOTAL; id++) out[id / THREADS] = sum += in[id];
}
#endif
