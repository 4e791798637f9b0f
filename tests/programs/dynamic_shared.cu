// A scan in dynamic shared memory, which two declarations share, beside a static array.
#include "program.h"

LAUNCH_WITH(2, 96, 1, 1, 2 * 96 * sizeof(u64) + 96)

#ifdef __CUDACC__
extern __shared__ u64 buffers[];
extern __shared__ u8 all_bytes[];

KERNEL {
    __shared__ u8 marks[THREADS + 3];
    const u32 thread = threadIdx.x, mirror = THREADS - 1 - thread;
    u64 *from = buffers, *to = buffers + blockDim.x;
    u8* tail = all_bytes + 2 * THREADS * sizeof(u64);
    from[thread] = in[thread_id()];
    marks[thread] = thread, tail[thread] = ~thread;
    __syncthreads();
    for (u32 step = 1; step < blockDim.x; step *= 2) {
        to[thread] = from[thread] + (thread >= step ? from[thread - step] : 0);
        __syncthreads();
        u64* const done = to;
        to = from, from = done;
    }
    row(out, thread_id()).put(from[thread], marks[mirror], tail[mirror]);
}
#else
REFERENCE {
    u64 sum = 0;
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 mirror = THREADS - 1 - id % THREADS;
        sum = (id % THREADS ? sum : 0) + in[id];
        row(out, id).put(sum, mirror, u8(~mirror));
    }
}
#endif
