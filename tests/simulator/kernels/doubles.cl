#pragma OPENCL EXTENSION cl_khr_fp64 : enable

KERNEL(double, double_fma) { o[i] = i & 1 ? fma(a[i], b[i], a[i ^ 1]) : a[i] - b[i]; }

KERNEL(double, double_divide) { o[i] = a[i] / b[i]; }

KERNEL(double, double_root) { o[i] = sqrt(a[i]); }

KERNEL(double, double_conversions) {
    o[i] = i % 4 == 0   ? (float)a[i]
           : i % 4 == 1 ? trunc(a[i])
           : i % 4 == 2 ? (double)as_long(b[i])
                        : (a[i] < b[i] ? convert_int_sat(a[i]) : as_uint2(b[i]).y);
}
