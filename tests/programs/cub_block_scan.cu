// CUB's block scans by both algorithms, and its block reduction.
#include "program.h"

LAUNCH(2, 96)

#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

KERNEL {
    using Raking = cub::BlockScan<u32, THREADS>;
    using ByWarps = cub::BlockScan<u64, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    using Reduce = cub::BlockReduce<double, THREADS>;
    __shared__ Raking::TempStorage raking;
    __shared__ ByWarps::TempStorage by_warps;
    __shared__ Reduce::TempStorage reduce;
    const u32 value = in[thread_id()];
    u32 before, total;
    u64 through;
    Raking(raking).ExclusiveSum(value, before, total);
    ByWarps(by_warps).InclusiveSum(u64(value), through);
    const double sum = Reduce(reduce).Sum(double(value));
    row(out, thread_id()).put(before, total, through, threadIdx.x == 0 ? sum : 0);
}
#else
REFERENCE {
    for (u32 first = 0; first < TOTAL; first += THREADS) {
        u64 total = 0, running = 0;
        for (u32 id = first; id < first + THREADS; id++) total += in[id];
        for (u32 id = first; id < first + THREADS; running += in[id++]) {
            row(out, id).put(u32(running), u32(total), running + in[id], id == first ? double(total) : 0);
        }
    }
}
#endif
