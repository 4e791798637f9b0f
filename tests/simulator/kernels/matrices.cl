// One product of 8 rows, written with cl_intel_subgroup_matrix_multiply_accumulate. Its text says
// which work-item holds which element, so a wrong model of `dpas` gives a wrong product.
// A is a[row * K + k], B is b[k * N + column], and the elements of all matrices are floats.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define l get_local_id(0)

#ifdef BMG
#define N 16
typedef short8 Rows;
typedef ushort8 UnsignedRows;
#else
#define N 8
typedef int8 Rows;
typedef uint8 UnsignedRows;
#endif

#define HALF(x) as_ushort((half)(x))
#define BFLOAT(x) (as_uint(x) >> 16)
#define BYTE(x) ((int)(x) & 255)
#define NIBBLE(x) ((int)(x) & 15)

#define PRODUCT(name, K, BITS, A, B, C) \
    __attribute__((intel_reqd_sub_group_size(N))) \
    kernel void name(global float *o, global float *a, global float *b) { \
        A rows = 0; \
        B column = 0; \
        C sum; \
        const int bits = 256 / K; \
        for (int j = 0; j < 8; j++) { \
            for (int e = 0; e < K / N; e++) rows[j] |= BITS(a[j * K + l * (K / N) + e]) << bits * e; \
            for (int e = 0; e < K / 8; e++) column[j] |= BITS(b[(j * (K / 8) + e) * N + l]) << bits * e; \
            sum[j] = j * N + l; \
        } \
        sum = intel_sub_group_##name##_matrix_mad_k##K(rows, column, sum); \
        for (int j = 0; j < 8; j++) o[j * N + l] = sum[j]; \
    }

PRODUCT(f16_f16, 16, HALF, Rows, int8, float8)
PRODUCT(bf16_bf16, 16, BFLOAT, Rows, int8, float8)
PRODUCT(i8_i8, 32, BYTE, Rows, int8, int8)
PRODUCT(u8_i8, 32, BYTE, UnsignedRows, int8, int8)
PRODUCT(i4_i4, 64, NIBBLE, Rows, int8, int8)

// Sums that stay in their registers. For dg2, IGC starts the loop with a `dpas` that writes them and is not meant to count.
__attribute__((intel_reqd_sub_group_size(N)))
kernel void repeated_products(global int *o, global int *turns) {
    int8 sums[2] = {l, 2 * l};
    _Pragma("nounroll") for (int turn = 0; turn < *turns; turn++)
        for (int i = 0; i < 2; i++) sums[i] = intel_sub_group_i8_i8_matrix_mad_k32((Rows)(1), (int8)(turn + i), sums[i]);
    for (int i = 0; i < 2; i++) o[i * N + l] = sums[i][7];
}

#ifdef DG2
// Each of two subgroups has four of A's rows. Every word of row r is r + 1.
__attribute__((intel_reqd_sub_group_size(N)))
kernel void split_product(global int *o) {
    int4 rows = (int4)(1, 2, 3, 4) + 4 * (int)get_sub_group_id();
    int8 sums = intel_sub_group_i8_i8_split_matrix_mad_k32(rows, (int8)(l), 0);
    for (int j = 0; j < 8; j++) o[j * 2 * N + l] = sums[j];
}
#endif

#ifdef BMG
// The matrix has 12 rows of 64 bytes, 80 bytes apart. Each block reaches over its lower right corner.
#define MATRIX a, 64, 12, 80
__attribute__((intel_reqd_sub_group_size(N)))
kernel void blocks(global uint *o, global uint *a) {
    uint plain[8], transposed[8], halves[8], bytes[8];
    intel_sub_group_2d_block_prefetch_32b_8r16x1c(MATRIX, (int2)(900, 900));
    intel_sub_group_2d_block_read_32b_8r16x1c(MATRIX, (int2)(2, 6), plain);
    intel_sub_group_2d_block_read_transpose_32b_16r8x1c(MATRIX, (int2)(10, 1), transposed);
    intel_sub_group_2d_block_read_transform_16b_16r16x1c(MATRIX, (int2)(20, 1), halves);
    intel_sub_group_2d_block_read_transform_8b_32r16x1c(MATRIX, (int2)(52, 1), bytes);
    uint rows[8] = {plain[0], plain[7], transposed[1], transposed[6], halves[1], halves[5], bytes[2], 1};
    intel_sub_group_2d_block_write_32b_8r16x1c(o, 64, 7, 64, (int2)(0, 0), rows);
}

// Two rows of A share each of a work-item's four values.
__attribute__((intel_reqd_sub_group_size(N)))
kernel void tf32_tf32(global float *o, global float *a, global float *b) {
    float4 rows;
    float8 column, sum;
    for (int j = 0; j < 8; j++) {
        if (j < 4) rows[j] = a[j * N + l];
        column[j] = b[j * N + l];
        sum[j] = j * N + l;
    }
    sum = intel_sub_group_tf32_tf32_matrix_mad_k8(rows, column, sum);
    for (int j = 0; j < 8; j++) o[j * N + l] = sum[j];
}
#endif
