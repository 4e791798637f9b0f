// Every calibration kernel runs as 256 work-items, and maps two input buffers to an output buffer.
// The first argument of KERNEL tells the harness what to fill them with and how to compare:
// floats bit for bit (any NaN equals any NaN), or within a tolerance for the type `approximate`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

typedef float approximate;

#define KERNEL(T, name) kernel void name(global T *o, global T *a, global T *b)
#define WIDTH(n) __attribute__((intel_reqd_sub_group_size(n)))
#define NOINLINE __attribute__((noinline))
#define UNROLL _Pragma("unroll")
#define i ((uint)get_global_id(0))
