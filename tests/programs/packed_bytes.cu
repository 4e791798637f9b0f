// The SIMD intrinsics on four bytes or two halves of a word, and dot products.
#include "program.h"

LAUNCH(2, 64)

#ifndef __CUDACC__
template <class Part, class Operation> u32 each(u32 a, u32 b, Operation operation) {
    constexpr int width = 8 * sizeof(Part);
    u32 result = 0;
    for (int at = 0; at < 32; at += width) {
        result |= (operation(i32(Part(a >> at)), i32(Part(b >> at))) & ((1u << width) - 1)) << at;
    }
    return result;
}

template <class Part> i32 dot(u32 a, u32 b) {
    i32 sum = 0;
    for (int at = 0; at < 32; at += 8) sum += Part(a >> at) * Part(b >> at);
    return sum;
}

i32 clamp(i32 value, i32 lowest, i32 highest) { return value < lowest ? lowest : value > highest ? highest : value; }
#endif

#define EXPECT(intrinsic, Part, result) \
    out.put(PICK(intrinsic(a, b), each<Part>(a, b, [](i32 x, i32 y) { return result; })))

EACH_THREAD {
    const u32 a = operand(in, id, 0), b = operand(in, id, 1);
    EXPECT(__vadd4, u8, x + y);
    EXPECT(__vsub2, u16, x - y);
    EXPECT(__vaddus4, u8, clamp(x + y, 0, 255));
    EXPECT(__vsubss4, i8, clamp(x - y, -128, 127));
    EXPECT(__vaddss2, i16, clamp(x + y, -32768, 32767));
    EXPECT(__vabsdiffu4, u8, abs(x - y));
    EXPECT(__vavgu4, u8, (x + y + 1) / 2);
    EXPECT(__vmaxs4, i8, x > y ? x : y);
    EXPECT(__vminu2, u16, x < y ? x : y);
    EXPECT(__vcmpgts4, i8, x > y ? -1 : 0);
    EXPECT(__vcmpne4, u8, x != y ? -1 : 0);
    out.put(PICK(__dp4a(i32(a), i32(b), 9), dot<i8>(a, b) + 9), PICK(__dp4a(a, b, 9u), u32(dot<u8>(a, b) + 9)));
    out.put(PICK(__dp2a_lo(i32(a), i32(b), 0), i16(a) * i8(b) + i16(a >> 16) * i8(b >> 8)));
}
