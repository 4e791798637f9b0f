// Tiles smaller and larger than a warp, and a group that a condition splits off.
#include "program.h"

LAUNCH(1, 128)

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

KERNEL {
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(block);
    const auto pair_of_warps = cg::tiled_partition<64>(block);
    const u32 value = in[block.thread_rank()];
    Row results = row(out, block.thread_rank());
    results.put(eight.thread_rank(), eight.meta_group_rank(), eight.shfl(value, 2));
    results.put(cg::reduce(eight, value, cg::greater<u32>()), cg::inclusive_scan(warp, value));
    results.put(cg::reduce(pair_of_warps, value, cg::plus<u32>()));
    const auto alike = cg::binary_partition(warp, value & 1);
    results.put(u32(alike.size()), u32(alike.thread_rank()));
}
#else
REFERENCE {
    for (u32 id = 0; id < TOTAL; id++) {
        u32 most = 0, scan = 0, sum = 0, alike = 0, rank = 0;
        for (u32 other = 0; other < TOTAL; other++) {
            if (other / 8 == id / 8 && in[other] > most) most = in[other];
            if (other / 64 == id / 64) sum += in[other];
            if (other / 32 != id / 32) continue;
            if (other <= id) scan += in[other];
            if ((in[other] & 1) == (in[id] & 1)) alike++, rank += other < id;
        }
        row(out, id).put(id % 8, id / 8, in[id / 8 * 8 + 2], most, scan, sum, alike, rank);
    }
}
#endif
