// libdevice's exact functions, which pick floats apart.
#include "program.h"

LAUNCH(1, 64)

template <class Real> DEVICE void operate(Real a, Real b, int shift, Row& out) {
    int exponent;
    Real whole;
    const Real mantissa = frexp(a, &exponent), fraction = modf(a, &whole);
    out.put(mantissa, exponent, fraction, whole, ldexp(a, shift), logb(a), nextafter(a, b));
    out.put(fmod(a, b), remainder(a, b), fdim(a, b), llrint(a), llround(b));
}

EACH_THREAD {
    const float a = unit(in[100 + id]) * 1e6f, b = unit(in[200 + id]) * 40;
    operate(a, b, i32(id * 5) - 170, out);
    operate(a / 3.0, b / 7.0, i32(id * 35) - 1100, out);
}
