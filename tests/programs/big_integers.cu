// 256-bit addition, subtraction and multiplication, by carry chains in inline PTX.
#include "program.h"

LAUNCH(1, 64)

constexpr int LIMBS = 8;

// Adds a * b to the four limbs of `sum`, with `carry` in and out.
DEVICE u32 multiply_add(u32* sum, const u32* a, u32 b, u32 carry) {
#ifdef __CUDACC__
    for (int i = 0; i < 4; i++) {
        asm("{ .reg .u32 high; mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.u32 high, %2, %3, 0;"
            "add.cc.u32 %0, %0, %1; addc.u32 %1, high, 0; }"
            : "+r"(sum[i]), "+r"(carry)
            : "r"(a[i]), "r"(b));
    }
#else
    for (int i = 0; i < 4; i++) {
        const u64 total = u64(a[i]) * b + sum[i] + carry;
        sum[i] = total, carry = total >> 32;
    }
#endif
    return carry;
}

DEVICE void subtract(u32* a, const u32* b) {
#ifdef __CUDACC__
    asm("sub.cc.u32 %0, %0, %4; subc.cc.u32 %1, %1, %5; subc.cc.u32 %2, %2, %6; subc.u32 %3, %3, %7;"
        : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3])
        : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]));
#else
    unsigned __int128 x, y;
    memcpy(&x, a, 16), memcpy(&y, b, 16);
    x -= y;
    memcpy(a, &x, 16);
#endif
}

EACH_THREAD {
    u32 a[LIMBS], b[LIMBS], product[2 * LIMBS] = {};
    for (int i = 0; i < LIMBS; i++) a[i] = id ? in[id * 3 + i] : ~0u, b[i] = id ? in[id * 5 + i] : ~0u;
    for (int i = 0; i < LIMBS; i++) {
        const u32 carry = multiply_add(product + i, a, b[i], 0);
        product[i + LIMBS] = multiply_add(product + i + 4, a + 4, b[i], carry);
    }
    for (u32 limb : product) out.put(limb);
    subtract(a, b);
    out.put(a[0], a[1], a[2], a[3]);
}
