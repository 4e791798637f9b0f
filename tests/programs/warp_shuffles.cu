// Shuffles of each kind and width, a scan, and a butterfly sum of doubles.
#include "program.h"

LAUNCH(2, 64)

#ifdef __CUDACC__
KERNEL {
    const u32 id = thread_id(), lane = id % 32, value = in[id];
    Row results = row(out, id);
    results.put(__shfl_sync(~0u, value, value), __shfl_sync(~0u, value, 11, 8), __shfl_up_sync(~0u, value, 3, 16));
    results.put(__shfl_down_sync(~0u, value, 5), __shfl_xor_sync(~0u, value, 6));
    u32 scan = value;
    for (u32 step = 1; step < 32; step *= 2) {
        const u32 below = __shfl_up_sync(~0u, scan, step);
        if (lane >= step) scan += below;
    }
    double sum = value;
    for (u32 step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    results.put(scan, sum);
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 lane = id % 32, *warp = in + id - lane;
        u32 scan = 0;
        double sum = 0;
        for (u32 i = 0; i < 32; i++) scan += i <= lane ? warp[i] : 0, sum += warp[i];
        row(out, id).put(warp[in[id] % 32], warp[lane / 8 * 8 + 3], warp[lane % 16 >= 3 ? lane - 3 : lane],
                         warp[lane < 27 ? lane + 5 : lane], warp[lane ^ 6], scan, sum);
    }
}
#endif
