// 128-bit integers, whose division and conversions are library routines.
#include "program.h"

LAUNCH(1, 96)

using u128 = unsigned __int128;

DEVICE void put(Row& out, u128 value) { out.put(u64(value), u64(value >> 64)); }

EACH_THREAD {
    const u128 a = u128(wide_operand(in, id, 0)) << 64 | wide_operand(in, id, 2);
    const u128 b = (u128(wide_operand(in, id, 1)) << 64 | wide_operand(in, id, 3)) >> id | 2;
    const __int128 x = a, y = b;
    put(out, a + b), put(out, a - b), put(out, a * b);
    put(out, a << id), put(out, a >> id), put(out, x >> id);
    put(out, a / b), put(out, a % b);
    if (y != -1) put(out, x / y), put(out, x % y);
    out.put(a < b, x < y, double(x));
    put(out, u128(double(b >> 2)));
}
