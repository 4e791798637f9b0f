// libdevice's double-precision maths, within the bounds that CUDA documents for it.
#include "program.h"

LAUNCH_WITH(1, 32, 1, 1, 0, sizeof(double), 3)

#define CALL(function, ...) out.put(PICK(function(__VA_ARGS__), double(function##l(__VA_ARGS__))))

EACH_THREAD {
    const double small = unit(in[100 + id]) / 1.1, x = small * 20, positive = fabs(x) + 0.25;
    const double huge = ldexp(small, 4 * id);
    CALL(sin, x), CALL(cos, huge), CALL(tan, x), CALL(asin, small), CALL(atan2, x, positive);
    CALL(exp, x), CALL(expm1, small), CALL(log, positive), CALL(log2, positive), CALL(tanh, small);
    CALL(pow, positive, x), CALL(cbrt, x), CALL(hypot, x, huge), CALL(erf, small);
    out.put(PICK(rsqrt(positive), double(1 / sqrtl(positive))));
}
