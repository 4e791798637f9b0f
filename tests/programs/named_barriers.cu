// One warp produces and two consume, through bar.arrive and bar.sync with ids and counts.
#include "program.h"

LAUNCH(2, 96)

constexpr u32 ROUNDS = 4;

#ifdef __CUDACC__
enum Barrier { FULL = 1, EMPTY = 2 };

template <int id> __device__ void wait() { asm volatile("bar.sync %0, %1;" ::"n"(id), "n"(THREADS) : "memory"); }
template <int id> __device__ void arrive() { asm volatile("bar.arrive %0, %1;" ::"n"(id), "n"(THREADS) : "memory"); }

KERNEL {
    __shared__ volatile u32 mailbox[32];
    const u32 lane = threadIdx.x % 32;
    if (threadIdx.x >= 64) {
        for (u32 round = 0; round < ROUNDS; round++) {
            wait<EMPTY>();
            mailbox[lane] = in[(blockIdx.x * ROUNDS + round) * 32 + lane];
            __threadfence_block();
            arrive<FULL>();
        }
    } else {
        Row results = row(out, thread_id());
        for (u32 round = 0; round < ROUNDS; round++) {
            arrive<EMPTY>();
            wait<FULL>();
            results.put(mailbox[31 - lane] + threadIdx.x);
        }
    }
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        Row results = row(out, id);
        for (u32 round = 0; round < ROUNDS && id % THREADS < 64; round++) {
            results.put(in[(id / THREADS * ROUNDS + round) * 32 + 31 - id % 32] + id % THREADS);
        }
    }
}
#endif
