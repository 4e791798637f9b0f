// Atomics of each kind on global memory. Their order does not change the results.
#include "program.h"

LAUNCH(3, 64)

struct Totals {
    u32 sum, most, bits, toggled, wrapped, doubled;
    i32 least;
    float real;
    u64 wide_sum, wide_most;
    double precise;
    u16 narrow[2];
    u32 tickets, seen[TOTAL];
};

#ifdef __CUDACC__
KERNEL {
    Totals& totals = *reinterpret_cast<Totals*>(out);
    const u32 id = thread_id(), value = in[id + EDGE_CASES];
    atomicAdd(&totals.sum, value), atomicMax(&totals.most, value), atomicMin(&totals.least, i32(value));
    atomicOr(&totals.bits, 1u << value % 29), atomicXor(&totals.toggled, value), atomicInc(&totals.wrapped, 16);
    atomicAdd(&totals.real, float(value % 100)), atomicAdd(&totals.precise, double(value));
    atomicAdd(&totals.wide_sum, u64(value) << 8), atomicMax(&totals.wide_most, u64(value) * value);
    atomicExch(&totals.seen[atomicAdd(&totals.tickets, 1)], 7);
    for (u32 seen = 0, before; before = seen, (seen = atomicCAS(&totals.doubled, before, before + 2 * id)) != before;) {}
    if (id % 8 < 2) {
        u16* narrow = &totals.narrow[id % 2];
        for (u16 seen = 0, before; before = seen, (seen = atomicCAS(narrow, before, u16(before + id))) != before;) {}
    }
}
#else
REFERENCE {
    Totals totals{};
    for (u32 id = 0; id < TOTAL; id++) {
        const u32 value = in[id + EDGE_CASES];
        totals.sum += value, totals.bits |= 1u << value % 29, totals.toggled ^= value, totals.doubled += 2 * id;
        if (value > totals.most) totals.most = value, totals.wide_most = u64(value) * value;
        if (i32(value) < totals.least) totals.least = value;
        totals.real += value % 100, totals.precise += value, totals.wide_sum += u64(value) << 8;
        totals.seen[totals.tickets++] = 7;
        if (id % 8 < 2) totals.narrow[id % 2] += id;
    }
    totals.wrapped = TOTAL % 17;
    memcpy(out, &totals, sizeof totals);
}
#endif
