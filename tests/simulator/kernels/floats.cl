KERNEL(float, float_add) { o[i] = a[i] + b[i]; }

KERNEL(float, float_multiply) { o[i] = -a[i] * fabs(b[i]); }

KERNEL(float, float_fma) { o[i] = fma(a[i], b[i], -a[i ^ 1]); }

KERNEL(float, float_divide) { o[i] = a[i] / b[i]; }

KERNEL(float, float_root) { o[i] = sqrt(a[i]); }

KERNEL(float, float_to_integral) {
    o[i] = i % 4 == 0 ? floor(a[i]) : i % 4 == 1 ? ceil(a[i]) : i % 4 == 2 ? rint(a[i]) : trunc(a[i]);
}

// Adding zero hides the sign of a zero, which OpenCL leaves open here.
KERNEL(float, float_extremes) { o[i] = (i & 1 ? fmin(a[i], b[i]) : fmax(a[i], b[i])) + 0.0f; }

KERNEL(float, float_compare) {
    float x = a[i], y = b[i];
    o[i] = (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * !(x > y) +
           32 * isunordered(x, y) + 64 * isinf(x) + 128 * isnormal(y) + 256 * signbit(x);
}

KERNEL(float, float_parts) {
    int exponent;
    float fraction = frexp(a[i], &exponent);
    o[i] = isfinite(a[i]) ? ldexp(copysign(fraction, b[i]), exponent / 2) : b[i];
}

KERNEL(uint, float_to_integer) {
    float x = as_float(a[i]), y = (int)b[i] * 0x1p-20f;
    o[i] = convert_int_sat_rte(x) ^ convert_uint_sat_rtp(y) * 3 ^ convert_int_rtn(y) * 5 ^
           (uint)(convert_long_sat(x) >> 9) ^ convert_uchar_sat(y) ^ convert_short_sat(y * 99) * 7;
}

KERNEL(uint, integer_to_float) {
    o[i] = as_uint(convert_float_rtz(b[i])) ^ as_uint(convert_float_rtp((int)b[i])) * 3 ^
           as_uint(convert_float_rtn((int)a[i])) * 5 ^ as_uint((float)((ulong)a[i] * b[i])) * 7 ^
           as_uint((float)a[i]) * 11 ^ as_uint((float)(char)a[i]);
}

KERNEL(half, half_fma) { o[i] = fma(a[i], b[i], a[i ^ 1]); }

KERNEL(half, half_arithmetic) { o[i] = i & 1 ? a[i] * b[i] : a[i] < b[i] ? a[i] - b[i] : floor(a[i]); }

KERNEL(half, half_rounding) {
    float x = (float)a[i] * (float)b[i];
    if (i % 4 == 0) vstore_half_rte(x, i, o);
    if (i % 4 == 1) vstore_half_rtz(x, i, o);
    if (i % 4 == 2) vstore_half_rtp(x, i, o);
    if (i % 4 == 3) vstore_half_rtn(x, i, o);
}

KERNEL(approximate, library_functions) {
    o[i] = sin(a[i]) + exp(b[i] * 0.01f) + log(fabs(a[i])) + pow(fabs(a[i]), 0.3f) + tanh(b[i]);
}

KERNEL(approximate, native_functions) {
    o[i] = native_sin(a[i]) + native_cos(b[i]) + native_exp2(b[i] * 0.1f) + native_log2(fabs(a[i])) +
           native_rsqrt(fabs(b[i])) + native_sqrt(fabs(a[i])) + native_recip(fabs(b[i]) + 1);
}
