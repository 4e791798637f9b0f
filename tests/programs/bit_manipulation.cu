// Bit intrinsics against loops, and bit fields in a struct.
#include "program.h"

LAUNCH(2, 64)

struct Fields {
    i32 low : 5;
    u32 middle : 13;
    i32 high : 14;
};

#ifndef __CUDACC__
u64 reverse(u64 value, int width) {
    u64 result = 0;
    for (int bit = 0; bit < width; bit++) result |= (value >> bit & 1) << (width - 1 - bit);
    return result;
}

u32 permute(u64 bytes, u32 selector) {
    u32 result = 0;
    for (int i = 0; i < 4; i++) result |= u32(u8(bytes >> 8 * (selector >> 4 * i & 7))) << 8 * i;
    return result;
}
#endif

EACH_THREAD {
    const u32 a = operand(in, id, 0), b = operand(in, id, 1), count = id % 40;
    const u64 pair = u64(b) << 32 | a, sparse = pair >> id % 64;
    out.put(PICK(__popc(a), __builtin_popcount(a)), PICK(__popcll(pair), __builtin_popcountll(pair)));
    out.put(PICK(__clz(a), a ? __builtin_clz(a) : 32), PICK(__clzll(sparse), sparse ? __builtin_clzll(sparse) : 64));
    out.put(PICK(__ffs(a), __builtin_ffs(a)), PICK(__ffsll(pair << count), __builtin_ffsll(pair << count)));
    out.put(PICK(__brev(a), u32(reverse(a, 32))), PICK(__brevll(pair), reverse(pair, 64)));
    out.put(PICK(__byte_perm(a, b, in[id]), permute(pair, in[id])));
    out.put(PICK(__funnelshift_l(a, b, count), u32(pair << count % 32 >> 32)));
    out.put(PICK(__funnelshift_rc(a, b, count), u32(pair >> (count < 32 ? count : 32))));
    out.put(pair << 13 | pair >> 51, (a & b) | (~a & in[id]));

    Fields fields = bits_as<Fields>(a);
    fields.middle = b;
    out.put(i32(fields.low), u32(fields.middle), i32(fields.high), bits_as<u32>(fields));
}
