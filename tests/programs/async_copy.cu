// cp.async into shared memory, awaited by groups and through an mbarrier.
#include "program.h"

LAUNCH(2, 64)

#ifdef __CUDACC__
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

KERNEL {
    __shared__ uint4 quads[THREADS];
    __shared__ u32 words[THREADS];
    __shared__ __mbarrier_t barrier;
    const u32 thread = threadIdx.x, mirror = THREADS - 1 - thread;
    if (thread == 0) __mbarrier_init(&barrier, THREADS);
    __pipeline_memcpy_async(&quads[thread], in + 4 * thread_id(), 16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    const uint4 quad = quads[mirror];

    __pipeline_memcpy_async(&words[thread], in + 1000 + thread_id(), 4);
    __pipeline_arrive_on(&barrier);
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {}
    row(out, thread_id()).put(quad.x, quad.z, quad.w, words[mirror]);
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 mirror = id ^ (THREADS - 1);
        row(out, id).put(in[4 * mirror], in[4 * mirror + 2], 0, in[1000 + mirror]);
    }
}
#endif
