// The old reduction, whose last warp relies on volatile shared memory and no barrier.
#include "program.h"

LAUNCH(3, 128)

#ifdef __CUDACC__
__device__ void reduce_warp(volatile u32* sums, u32 thread) {
#pragma unroll
    for (u32 step = 32; step > 0; step /= 2) sums[thread] += sums[thread + step];
}

KERNEL {
    __shared__ u32 sums[THREADS];
    const u32 thread = threadIdx.x;
    sums[thread] = 0;
    for (u32 i = thread_id(); i < INPUTS; i += blockDim.x * gridDim.x) sums[thread] += in[i];
    __syncthreads();
    for (u32 step = blockDim.x / 2; step > 32; step /= 2) {
        if (thread < step) sums[thread] += sums[thread + step];
        __syncthreads();
    }
    if (thread < 32) reduce_warp(sums, thread);
    if (thread == 0) out[blockIdx.x] = sums[0];
}
#else
REFERENCE {
    for (u32 i = 0; i < INPUTS; i++) out[i % TOTAL / THREADS] += in[i];
}
#endif
