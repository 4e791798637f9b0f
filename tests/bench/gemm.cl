// The twin of gemm.cu, which keeps its operands in the layouts that `dpas` takes.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void gemm(global float *d, global const ushort *a, global const ushort *b, int size) {
    int row = get_group_id(1) * 32, column = get_group_id(0) * 32 + get_local_id(0);
    float8 sums[4][2] = {0};
    for (int k = 0; k < size; k += 16) {
        int8 right[2];
        for (int j = 0; j < 2; j++) right[j] = *(global const int8 *)(b + (column + 16 * j) * size + k);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            short8 left;
            for (int r = 0; r < 8; r++) left[r] = intel_sub_group_block_read_us(a + (row + 8 * i + r) * size + k);
            for (int j = 0; j < 2; j++) sums[i][j] = intel_sub_group_f16_f16_matrix_mad_k16(left, right[j], sums[i][j]);
        }
    }
#pragma unroll
    for (int r = 0; r < 32; r++) {
        for (int j = 0; j < 2; j++) d[(row + r) * size + column + 16 * j] = sums[r / 8][j][r % 8];
    }
}
