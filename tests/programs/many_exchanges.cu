// So many shuffles, stores and products that ptxe makes calls of them on `cpu`: some with half the lanes,
// and some in a branch that only some warps take.
#include "program.h"

constexpr u32 STEPS = 40;
LAUNCH(2, 64)

DEVICE u32 source_of(u32 lane, u32 step) { return (lane * 5 + step) % 32; }
DEVICE u32 factor(u32 word) { return word & 0x0f0f0f0f; }

#ifdef __CUDACC__
KERNEL {
    __shared__ u32 mail[THREADS];
    const u32 id = thread_id(), lane = id % 32;
    u32 value = operand(in, id, 2);
    Row own = row(out, id);
#pragma unroll
    for (u32 step = 0; step < STEPS; step++) {
        value += __shfl_sync(~0u, value, source_of(lane, step)) * 3;
        if (lane % 2) value ^= __shfl_xor_sync(0xaaaaaaaa, value, 2) >> 1;
        if (id / 32 % 2) {
            u32 sums[4] = {};
            asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
                : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
                : "r"(factor(value)));
            value += sums[0] + 2 * sums[3];
        }
        mail[threadIdx.x] = value;
        __syncwarp();
        value -= mail[threadIdx.x ^ 7] >> 2;
        __syncwarp();
        if (value % 3) own.next[step] = value;
    }
}
#else
u32 dot(const u32* values, u32 row, u32 column) {
    u32 sum = 0;
    for (u32 k = 0; k < 16; k++) {
        const auto element = [&](u32 line) { return factor(values[line * 4 + k / 4]) >> k % 4 * 8 & 255; };
        sum += element(row) * element(column);
    }
    return sum;
}

REFERENCE {
    for (u32 first = 0; first < TOTAL; first += 32) {
        u32 values[32], old[32];
        const auto update = [&](auto next) {
            memcpy(old, values, sizeof old);
            for (u32 lane = 0; lane < 32; lane++) values[lane] = next(lane);
        };
        for (u32 lane = 0; lane < 32; lane++) values[lane] = operand(in, first + lane, 2);
        for (u32 step = 0; step < STEPS; step++) {
            update([&](u32 lane) { return old[lane] + old[source_of(lane, step)] * 3; });
            update([&](u32 lane) { return lane % 2 ? old[lane] ^ old[lane ^ 2] >> 1 : old[lane]; });
            update([&](u32 lane) {
                const u32 line = lane / 4, column = lane % 4 * 2;
                return old[lane] + first / 32 % 2 * (dot(old, line, column) + 2 * dot(old, line, column + 1));
            });
            update([&](u32 lane) { return old[lane] - (old[lane ^ 7] >> 2); });
            for (u32 lane = 0; lane < 32; lane++) {
                if (values[lane] % 3) row(out, first + lane).next[step] = values[lane];
            }
        }
    }
}
#endif
