// Halves and their pairs, against the host's _Float16.
#include "program.h"

LAUNCH(2, 64)

#ifdef __CUDACC__
#include <cuda_fp16.h>
using Half = __half;
#else
using Half = _Float16;
#endif

DEVICE Half half_of(u32 bits) { return PICK(__ushort_as_half(bits), bits_as<Half>(u16(bits))); }

// Sums and products of halves are exact in doubles, so the host rounds them once.
#define EXPECT(on_device, on_host) out.put(PICK(__half2float(on_device), float(Half(on_host))))

EACH_THREAD {
    const u32 first = operand(in, id, 0), second = operand(in, id, 1);
    const Half a = half_of(first >> 16), b = half_of(second >> 16), c = half_of(first), d = half_of(second);
    const float wide = ldexpf(unit(in[id + 99]), i32(id % 48) - 28);
    const double w = float(a), x = float(b), y = float(c), z = float(d);
    EXPECT(__hadd(a, b), w + x);
    EXPECT(__hsub(a, c), w - y);
    EXPECT(__hmul(a, b), w * x);
    EXPECT(__hfma(a, b, c), fmal(w, x, y));
    EXPECT(__hneg(a), -w);
    EXPECT(__habs(a), fabs(w));
    EXPECT(hfloor(c), floor(y));
    EXPECT(__float2half(wide), wide);
    EXPECT(__double2half(wide / 3.0), wide / 3.0);
    EXPECT(__int2half_rn(i32(first) >> 15), i32(first) >> 15);
    EXPECT(__low2half(__hadd2(__half2(a, c), __half2(b, d))), w + x);
    EXPECT(__high2half(__hmul2(__half2(a, c), __half2(b, d))), y * z);
    EXPECT(__high2half(__floats2half2_rn(0, wide)), wide);
    out.put(PICK(__hlt(a, b), w < x), PICK(__hgeu(a, b), !(w < x)), PICK(__hisnan(a), w != w));
    out.put(PICK(__hbgt2(__half2(a, c), __half2(b, d)), w > x && y > z));
    if (w != x) EXPECT(__hmax(a, b), fmax(w, x));
    if (w + x != 0) EXPECT(__hadd_sat(a, b), w + x > 1 ? 1 : w + x > 0 ? w + x : 0);
}
