// bfloat16 and its pairs, against rounding written out for the host.
#include "program.h"

LAUNCH(2, 64)

#ifdef __CUDACC__
#include <cuda_bf16.h>
#define EXPECT(on_device, on_host) out.put(__bfloat162float(on_device))
#define B(value) __ushort_as_bfloat16(__float_as_uint(value) >> 16)
#else
#define EXPECT(on_device, on_host) out.put(nearest(on_host))

float nearest(long double value) {
    if (value == 0 || !isfinite(value)) return value;
    const int exponent = ilogbl(value) < -126 ? -126 : ilogbl(value);
    return ldexpl(rintl(ldexpl(value, 7 - exponent)), exponent - 7);
}
#endif

EACH_THREAD {
    const auto value = [&](u32 which) {
        const u32 word = operand(in, id, which);
        return bits_as<float>((id < 64 ? word : bits_as<u32>(unit(word) * 50)) & 0xffff0000);
    };
    const float a = value(0), b = value(1), c = unit(in[id] & 0xff000000), any = bits_as<float>(in[id]);
    EXPECT(__hadd(B(a), B(b)), (long double)a + b);
    EXPECT(__hsub(B(a), B(c)), (long double)a - c);
    EXPECT(__hmul(B(a), B(b)), (long double)a * b);
    EXPECT(__hneg(B(a)), -a);
    EXPECT(__float2bfloat16(any), any);
    EXPECT(__int2bfloat16_rn(in[id]), i32(in[id]));
    EXPECT(__high2bfloat16(__floats2bfloat162_rn(a, any)), any);
    EXPECT(__low2bfloat16(__hmul2(__nv_bfloat162(B(a), B(b)), __nv_bfloat162(B(c), B(a)))), (long double)a * c);
    out.put(PICK(__hlt(B(a), B(b)), a < b));
    if (id >= 64) EXPECT(__hfma(B(a), B(b), B(c)), fmal(a, b, c));
    if (id >= 64 && a != b) EXPECT(__hmin(B(a), B(b)), fminf(a, b));
}
