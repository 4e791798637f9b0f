// A tiled product through shared memory, of a size that no tile divides.
#include "program.h"

constexpr u32 TILE = 8, SIZE = 21, TILES = 3;
LAUNCH_WITH(TILES * TILES, TILE, TILE, 1, 0)

DEVICE float element(const u32* in, u32 matrix, u32 row, u32 column) {
    return row < SIZE && column < SIZE ? float(i8(in[(matrix * SIZE + row) * SIZE + column])) : 0;
}

#ifdef __CUDACC__
KERNEL {
    __shared__ float a[TILE][TILE], b[TILE][TILE + 1];
    const u32 x = threadIdx.x, y = threadIdx.y;
    const u32 row = blockIdx.x / TILES * TILE + y, column = blockIdx.x % TILES * TILE + x;
    float sum = 0;
    for (u32 start = 0; start < SIZE; start += TILE) {
        a[y][x] = element(in, 0, row, start + x);
        b[y][x] = element(in, 1, start + y, column);
        __syncthreads();
        for (u32 k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    if (row < SIZE && column < SIZE) out[row * SIZE + column] = i32(sum);
}
#else
REFERENCE {
    for (u32 at = 0; at < SIZE * SIZE; at++) {
        for (u32 k = 0; k < SIZE; k++) out[at] += i32(element(in, 0, at / SIZE, k) * element(in, 1, k, at % SIZE));
    }
}
#endif
