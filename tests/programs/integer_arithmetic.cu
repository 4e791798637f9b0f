// Arithmetic, shifts and comparisons at every width.
#include "program.h"

LAUNCH(2, 64)

template <class Signed, class Unsigned> DEVICE void operate(Unsigned a, Unsigned b, Row& out) {
    using Wide = decltype(a + 0u);
    const Signed x = a, y = b;
    const u32 count = b % (8 * sizeof a);
    out.put(Wide(Unsigned(Wide(a) * b + a - b)), Wide(Unsigned(Wide(a) << count)), Wide(a >> count), Wide(x >> count));
    out.put(Wide(a < b ? a : b), Wide(x < y ? y : x), Wide(a / 7), Wide(x / 10), Wide(x % 8));
    if (b != 0) out.put(Wide(a / b), Wide(a % b));
    if (y != 0 && y != -1) out.put(Wide(x / y), Wide(x % y));
}

EACH_THREAD {
    const u32 a = operand(in, id, 0), b = operand(in, id, 1) >> id / 64 * (id % 32);
    const u64 c = wide_operand(in, id, 0), d = wide_operand(in, id, 1) >> id % 50;
    out.put(PICK(__umulhi(a, b), u32(u64(a) * b >> 32)), PICK(__mulhi(a, b), i32(i64(i32(a)) * i32(b) >> 32)));
    out.put(PICK(__umul24(a, b), (a & 0xffffff) * (b & 0xffffff)), PICK(__usad(a, b, 5), (a > b ? a - b : b - a) + 5));
    out.put(PICK(__hadd(i32(a), i32(b)), i32((i64(i32(a)) + i32(b)) >> 1)));
    operate<i8, u8>(a, b, out);
    operate<i16, u16>(a, b, out);
    operate<i32, u32>(a, b, out);
    operate<i64, u64>(c, d, out);
}
