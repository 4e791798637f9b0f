// Atomics on shared memory, through a generic pointer too, and on halves.
#include "program.h"

LAUNCH(2, 64)

constexpr u32 BINS = 37, COUNT = 512;

#ifdef __CUDACC__
#include <cuda_fp16.h>

__device__ __noinline__ void add_to(u32* counter, u32 amount) { atomicAdd(counter, amount); }

KERNEL {
    __shared__ u32 counts[BINS];
    __shared__ float weights[BINS];
    __shared__ u64 largest[BINS];
    __shared__ __half halves[BINS];
    const u32 bin = threadIdx.x;
    if (bin < BINS) counts[bin] = 0, weights[bin] = 0, largest[bin] = 0, halves[bin] = 0;
    __syncthreads();
    for (u32 i = thread_id(); i < COUNT; i += TOTAL) {
        const u32 at = in[i] % BINS;
        add_to(&counts[at], 1);
        atomicAdd(&weights[at], i * 0.5f), atomicMax(&largest[at], u64(in[i]) << 16), atomicAdd(&halves[at], __half(2));
    }
    __syncthreads();
    if (bin >= BINS) return;
    add_to(&out[4 * bin], counts[bin]);
    atomicAdd(&out[4 * bin + 1], u32(2 * weights[bin])), atomicMax(&out[4 * bin + 2], u32(largest[bin] >> 16));
    atomicAdd(&out[4 * bin + 3], u32(halves[bin]));
}
#else
REFERENCE {
    for (u32 i = 0; i < COUNT; i++) {
        u32* bin = out + in[i] % BINS * 4;
        bin[0]++, bin[1] += i, bin[2] = in[i] > bin[2] ? in[i] : bin[2], bin[3] += 2;
    }
}
#endif
