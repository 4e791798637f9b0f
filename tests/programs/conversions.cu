// Conversions between integers and floats. The device clamps.
#include "program.h"

LAUNCH(2, 64)

#ifndef __CUDACC__
template <class Integer> Integer clamp(long double value, Integer lowest, Integer highest) {
    return value <= lowest ? lowest : value >= highest ? highest : Integer(value);
}
#endif

EACH_THREAD {
    const u32 word = operand(in, id, 0);
    const u64 wide = wide_operand(in, id, 0) >> (id < 64 ? 0 : id - 64);
    out.put(float(word), float(i32(word)), float(i16(word)), float(u8(word)), float(wide), float(i64(wide)));
    out.put(double(word), double(i32(word)), double(wide), double(i64(wide)));
    out.put(double(bits_as<float>(word)), float(bits_as<double>(wide)), float(double(wide) / 3));

    const float x = id < 64 ? bits_as<float>(word) : ldexpf(unit(word), id - 64);
    if (x != x) return;
    out.put(PICK(__float2int_rz(x), clamp<i32>(truncf(x), INT32_MIN, INT32_MAX)));
    out.put(PICK(__float2int_rn(x), clamp<i32>(rintf(x), INT32_MIN, INT32_MAX)));
    out.put(PICK(__float2uint_ru(x), clamp<u32>(ceilf(x), 0, UINT32_MAX)));
    out.put(PICK(__float2ll_rd(x), clamp<i64>(floorf(x), INT64_MIN, INT64_MAX)));
    out.put(PICK(__double2ull_rz(x * 1.5), clamp<u64>(trunc(x * 1.5), 0, UINT64_MAX)));
    out.put(PICK(__double2int_rd(x * 1.5), clamp<i32>(floor(x * 1.5), INT32_MIN, INT32_MAX)));
    if (x != 0) out.put(PICK(__saturatef(x), x < 0 ? 0.f : x > 1 ? 1.f : x));
}
