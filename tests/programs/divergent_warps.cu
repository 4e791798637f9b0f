// Votes, matches and reductions among the lanes that take one branch, or stay in a loop.
#include "program.h"

LAUNCH(1, 64)

#ifdef __CUDACC__
KERNEL {
    const u32 value = in[threadIdx.x];
    Row results = row(out, threadIdx.x);
    const u32 odd = __ballot_sync(~0u, value & 1);
    if (value & 1) {
        results.put(odd, __reduce_add_sync(odd, value), __shfl_sync(odd, value, __ffs(odd) - 1));
    } else {
        results.put(~odd, __reduce_max_sync(~odd, value), __match_any_sync(~odd, value % 5));
    }
    __syncwarp();
    results.put(__any_sync(~0u, value == 32), __all_sync(~0u, value != 0));

    u32 staying = ~0u, company = 0;
    for (u32 round = 0;; round++) {
        staying = __ballot_sync(staying, round < value % 6);
        if (round >= value % 6) break;
        company += __popc(staying);
    }
    results.put(company);
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 value = in[id], *warp = in + id / 32 * 32;
        u32 peers = 0, sum = 0, most = 0, matches = 0, company = 0;
        bool any = false, all = true;
        for (u32 i = 0; i < 32; i++) {
            any |= warp[i] == 32, all &= warp[i] != 0;
            company += warp[i] % 6 < value % 6 ? warp[i] % 6 : value % 6;
            if ((warp[i] ^ value) & 1) continue;
            peers |= 1u << i, sum += warp[i], most = warp[i] > most ? warp[i] : most;
            matches |= u32(warp[i] % 5 == value % 5) << i;
        }
        const bool is_odd = value & 1;
        row(out, id).put(peers, is_odd ? sum : most, is_odd ? warp[__builtin_ctz(peers)] : matches, any, all, company);
    }
}
#endif
