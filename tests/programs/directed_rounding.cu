// Interval arithmetic: the device rounds by instruction, and the host by mode.
#include "program.h"

LAUNCH(1, 96)

#ifdef __CUDACC__
#define ROUNDED(mode, MODE, intrinsic, expression, ...) intrinsic##_##mode(__VA_ARGS__)
#else
#include <fenv.h>
#define ROUNDED(mode, MODE, intrinsic, expression, ...) \
    [&] {                                               \
        fesetround(MODE);                               \
        volatile auto result = expression;              \
        fesetround(FE_TONEAREST);                       \
        return result;                                  \
    }()
#endif
#define ALL_WAYS(...) \
    out.put(ROUNDED(rd, FE_DOWNWARD, __VA_ARGS__), ROUNDED(ru, FE_UPWARD, __VA_ARGS__), ROUNDED(rz, FE_TOWARDZERO, __VA_ARGS__))

EACH_THREAD {
    volatile float a = bits_as<float>(operand(in, id, 0)), b = bits_as<float>(operand(in, id, 1)), c = unit(in[id]);
    volatile double x = bits_as<double>(wide_operand(in, id, 0)), y = i64(wide_operand(in, id, 1)) / 7.0;
    volatile i64 whole = wide_operand(in, id, 2);
    ALL_WAYS(__fadd, a + b, a, b);
    ALL_WAYS(__fmul, a * b, a, b);
    ALL_WAYS(__fdiv, a / b, a, b);
    ALL_WAYS(__fsqrt, sqrtf(a), a);
    ALL_WAYS(__frcp, 1 / a, a);
    ALL_WAYS(__fmaf, fmaf(a, c, b), a, c, b);
    ALL_WAYS(__dadd, x + y, x, y);
    ALL_WAYS(__dmul, x * y, x, y);
    ALL_WAYS(__ddiv, x / y, x, y);
    ALL_WAYS(__dsqrt, sqrt(x), x);
    ALL_WAYS(__double2float, float(y), y);
    ALL_WAYS(__ll2float, float(whole), whole);
}
