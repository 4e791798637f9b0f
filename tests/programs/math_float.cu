// libdevice's single-precision maths, within the bounds that CUDA documents for it.
#include "program.h"

LAUNCH_WITH(1, 64, 1, 1, 0, sizeof(float), 5)

#define CALL(function, ...) out.put(PICK(function##f(__VA_ARGS__), float(function##l(__VA_ARGS__))))

EACH_THREAD {
    const float small = unit(in[100 + id]), x = small * 20, positive = fabsf(x) + 0.25f;
    const float huge = ldexpf(small, id);
    CALL(sin, x), CALL(cos, x), CALL(tan, x), CALL(sin, huge), CALL(cos, huge);
    CALL(asin, small), CALL(acos, small), CALL(atan, x), CALL(atan2, x, positive);
    CALL(exp, x), CALL(exp2, x), CALL(exp10, x), CALL(expm1, small);
    CALL(log, positive), CALL(log2, positive), CALL(log10, positive), CALL(log1p, positive);
    CALL(sinh, x), CALL(cosh, x), CALL(tanh, small), CALL(asinh, x);
    CALL(pow, positive, x), CALL(cbrt, x), CALL(hypot, x, huge), CALL(erf, small), CALL(tgamma, positive);
    out.put(PICK(rsqrtf(positive), float(1 / sqrtl(positive))));
}
