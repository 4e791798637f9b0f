// Vector, narrow and unaligned accesses, and the cache-hint intrinsics.
#include "program.h"

LAUNCH(1, 64)

template <class Part, int count> struct alignas(sizeof(Part) * count) Vector {
    Part parts[count];
};

struct __attribute__((packed)) Packed {
    u8 lead;
    u64 wide;
    i16 narrow;
};

template <class Part, int count> DEVICE void reverse(const u32* in, u32 id, Row& out) {
    Vector<Part, count> from, to;
    memcpy(&from, __builtin_assume_aligned(in + 4 * id, 16), sizeof from);
    for (int i = 0; i < count; i++) to.parts[i] = from.parts[count - 1 - i] + 1;
    *reinterpret_cast<Vector<Part, count>*>(out.next) = to;
    out.next += 4;
}

EACH_THREAD {
    reverse<u32, 4>(in, id, out);
    reverse<u64, 2>(in, id, out);
    reverse<i16, 4>(in, id, out);
    reverse<u8, 4>(in, id, out);
    reverse<i8, 2>(in, id, out);

    const i8* bytes = reinterpret_cast<const i8*>(in + 50) + id;
    const Packed* packed = reinterpret_cast<const Packed*>(bytes);
    out.put(bytes[0], packed->lead, u64(packed->wide), i32(packed->narrow));
    out.put(PICK(__ldg(bytes + 1), bytes[1]), PICK(__ldcs(in + id), in[id]), PICK(__ldcv(in + id + 1), in[id + 1]));
    PICK(__stcg(out.next, id), *out.next = id);
    i8* tail = reinterpret_cast<i8*>(out.next + 1);
    memset(tail, id, 21);
    memcpy(tail + id % 3, bytes, id % 17);
}
