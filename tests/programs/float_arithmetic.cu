// Correctly rounded operations on floats and doubles, subnormals and infinities included.
#include "program.h"

LAUNCH(2, 64)

template <class Real> DEVICE void operate(Real a, Real b, Real c, Row& out) {
    out.put(a + b, a - c, a * b, a / b, 1 / a, sqrt(a), fma(a, b, c));
    out.put(floor(a), ceil(a), trunc(a), rint(a), round(a), fabs(a), -b, copysign(a, c));
    out.put(a < b, a >= b, a == b, a != b, !(a > b), isnan(a), isinf(a) != 0);
    // C leaves the order of zeros open, and the host's library treats signalling NaNs apart.
    if (a != b) out.put(fmin(a != a ? Real(NAN) : a, b != b ? Real(NAN) : b));
}

EACH_THREAD {
    const float scale = id < 96 ? 1 : 100;
    const auto single = [&](u32 which) {
        const u32 word = operand(in, id, which);
        return id < 96 ? bits_as<float>(word) : unit(word) * scale;
    };
    const auto twice = [&](u32 which) {
        const u64 word = wide_operand(in, id, which);
        return id < 96 ? bits_as<double>(word) : double(i64(word)) / 3e16;
    };
    operate(single(0), single(1), single(2), out);
    operate(twice(0), twice(1), twice(2), out);
}
