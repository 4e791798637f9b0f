// Products through CUDA's wmma API, against loops on the host. Small whole numbers keep them exact.
#include <cuda_bf16.h>
#include <mma.h>

#include <cstdio>
#include <cstdlib>

using namespace nvcuda::wmma;

constexpr int SIZE = 32;

// D = A * B + 2 * C, with a warp for each tile. A is row-major, and B and D are column-major.
template <int M, int N, int K, class Factor, class Stored, class Sum>
__global__ void multiply(const Stored *a, const Stored *b, const Sum *c, Sum *d) {
    int row = blockIdx.x * M, column = threadIdx.y * N;
    fragment<matrix_a, M, N, K, Factor, row_major> left;
    fragment<matrix_b, M, N, K, Factor, col_major> right;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(sum, c + row * SIZE + column, SIZE, mem_row_major);
    for (int i = 0; i < sum.num_elements; i++) sum.x[i] += sum.x[i];
#pragma unroll 1
    for (int k = 0; k < SIZE; k += K) {
        load_matrix_sync(left, a + row * SIZE + k, SIZE);
        load_matrix_sync(right, b + column * SIZE + k, SIZE);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(d + column * SIZE + row, sum, SIZE, mem_col_major);
}

// Sums that start from zero stay in the layout of `dpas`. A warp makes as many turns as its number, and
// doubles its sums in each. The block's last warp, which is not whole, makes none.
template <class Stored, class Sum> __global__ void accumulate(const Stored *a, const Stored *b, Sum *d, Sum *zeros) {
    int warp = threadIdx.x / 32;
    fragment<matrix_a, 16, 16, 16, Stored, row_major> left;
    fragment<matrix_b, 16, 16, 16, Stored, col_major> right;
    fragment<accumulator, 16, 16, 16, Sum> sum;
    fill_fragment(sum, 0);
#pragma unroll 1
    for (int turn = 0; turn < warp % 3; turn++) {
        load_matrix_sync(left, a + 16 * turn, SIZE);
        load_matrix_sync(right, b + 16 * turn, SIZE);
        for (int i = 0; i < sum.num_elements; i++) sum.x[i] *= 2;
        mma_sync(sum, left, right, sum);
        mma_sync(sum, left, right, sum);
    }
    if (warp < 3) store_matrix_sync(d + 256 * warp, sum, 16, mem_row_major);
    else for (int i = 0; i < sum.num_elements; i++) zeros[8 * (threadIdx.x % 32) + i] = sum.x[i];
}

template <class T> T *random_matrix() {
    T *values;
    if (cudaMallocManaged(&values, SIZE * SIZE * sizeof(T)) != cudaSuccess) exit(2);
    for (int i = 0; i < SIZE * SIZE; i++) values[i] = T(float(rand() % 9 - 4));
    return values;
}

template <int M, int N, int K, class Factor, class Stored, class Sum> void check(const char *name) {
    Stored *a = random_matrix<Stored>(), *b = random_matrix<Stored>();
    Sum *c = random_matrix<Sum>(), *d = random_matrix<Sum>();
    multiply<M, N, K, Factor><<<SIZE / M, dim3(32, SIZE / N)>>>(a, b, c, d);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) exit(3);
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            float wanted = 2 * float(c[row * SIZE + column]), found = float(d[column * SIZE + row]);
            for (int k = 0; k < SIZE; k++) wanted += float(a[row * SIZE + k]) * float(b[column * SIZE + k]);
            if (found != wanted) {
                printf("%s: (%d, %d) is %g, not %g\n", name, row, column, found, wanted);
                exit(1);
            }
        }
    }
}

template <class Stored, class Sum> void check_turns(const char *name) {
    Stored *a = random_matrix<Stored>(), *b = random_matrix<Stored>();
    Sum *d = random_matrix<Sum>();
    accumulate<<<1, 3 * 32 + 5>>>(a, b, d, d + 3 * 256);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) exit(3);
    for (int i = 0; i < 3 * 256 + 5 * 8; i++) {
        float wanted = 0;
        for (int k = 0; k < i / 256 % 3 * 16; k++) {
            if (k == 16) wanted *= 2;
            wanted += 2 * float(a[i / 16 % 16 * SIZE + k]) * float(b[i % 16 * SIZE + k]);
        }
        if (float(d[i]) != wanted) {
            printf("%s in turns: %d is %g, not %g\n", name, i, float(d[i]), wanted);
            exit(1);
        }
    }
}

int main() {
    check_turns<half, float>("f16");
    check_turns<signed char, int>("s8");
    check<16, 16, 16, half, half, float>("f16");
    check<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>("bf16");
    check<32, 8, 16, signed char, signed char, int>("s8");
    check<16, 16, 8, precision::tf32, float, float>("tf32");
    check<8, 8, 4, double, double, double>("f64");
    puts("passed");
}
