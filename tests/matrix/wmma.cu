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

int main() {
    check<16, 16, 16, half, half, float>("f16");
    check<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>("bf16");
    check<32, 8, 16, signed char, signed char, int>("s8");
    check<16, 16, 8, precision::tf32, float, float>("tf32");
    check<8, 8, 4, double, double, double>("f64");
    puts("passed");
}
