// D = A * B for square f16 matrices, with a warp for each 32 x 32 tile. B is column-major.
#include <mma.h>

using namespace nvcuda::wmma;

extern "C" __global__ void gemm(float *d, const half *a, const half *b, int size) {
    int row = blockIdx.y * 32, column = blockIdx.x * 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
    fragment<matrix_b, 16, 16, 16, half, col_major> right[2];
    fragment<accumulator, 16, 16, 16, float> sums[4];
    for (int i = 0; i < 4; i++) fill_fragment(sums[i], 0);
#pragma unroll 1
    for (int k = 0; k < size; k += 16) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(left[i], a + (row + 16 * i) * size + k, size);
            load_matrix_sync(right[i], b + (column + 16 * i) * size + k, size);
        }
        for (int i = 0; i < 4; i++) mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
    }
    for (int i = 0; i < 4; i++) {
        store_matrix_sync(d + (row + i / 2 * 16) * size + column + i % 2 * 16, sums[i], size, mem_row_major);
    }
}
