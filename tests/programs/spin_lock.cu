// Locks that lanes of one warp contend for, in shared and in global memory.
#include "program.h"

LAUNCH(2, 40)

#ifdef __CUDACC__
__device__ int global_lock;

__device__ void add_under_lock(int* lock, volatile u32* total, u32 amount) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + amount;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL {
    __shared__ int block_lock;
    __shared__ u32 block_total;
    if (threadIdx.x == 0) block_lock = 0, block_total = 0;
    __syncthreads();
    add_under_lock(&block_lock, &block_total, in[thread_id()]);
    __syncthreads();
    if (threadIdx.x == 0) out[1 + blockIdx.x] = block_total;
    if (threadIdx.x % 4 == 0) add_under_lock(&global_lock, out, thread_id());
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) out[1 + id / THREADS] += in[id], out[0] += id % 4 == 0 ? id : 0;
}
#endif
