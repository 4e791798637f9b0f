#ifdef __CUDACC__
constexpr int TILE = 16;

// c (m by n) = a (m by k) * b (k by n)
extern "C" __global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        tile_a[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        tile_b[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += tile_a[y][i] * tile_b[i][x];
        __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
#else
#include "case.h"

int main() {
    // No side is a multiple of the tile.
    const int m = 19, n = 37, k = 35;
    auto a = noise<float>(m * k, -9, 9), b = noise<float>(k * n, -9, 9);
    std::vector<float> c(m * n);
    for (int row = 0; row < m; row++)
        for (int column = 0; column < n; column++)
            for (int i = 0; i < k; i++) c[row * n + column] += a[row * k + i] * b[i * n + column];
    std::printf("// run: --grid 3,2 --block 16,16 %s %s zeros:f32:%d s32=%d s32=%d s32=%d\n",
                buffer("f32", a).c_str(), buffer("f32", b).c_str(), m * n, m, n, k);
    std::printf("// expect: 2 %s\n", buffer("f32", c).c_str());
}
#endif
