// A kernel asks what the host can ask, moves boxes, and runs CUB's reduction, which needs such answers.
#include <string.h>

#include <cub/device/device_reduce.cuh>

#include "expect.h"

constexpr int ATTRIBUTES = 120, LIMITS = 4;

struct Told {
    int device, count, version, attributes[ATTRIBUTES], blocks[3], errors[6];
    size_t limits[LIMITS];
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    cudaFuncAttributes kernel;
};

__global__ void __launch_bounds__(256) bounded(int* values) {
    __shared__ int tile[3000];
    tile[*values] = 1;
    __syncthreads();
    *values = tile[threadIdx.x];
}

__host__ __device__ void ask(Told* told) {
    cudaGetDevice(&told->device);
    cudaGetDeviceCount(&told->count);
    cudaRuntimeGetVersion(&told->version);
    for (int at = 1; at < ATTRIBUTES; at++) cudaDeviceGetAttribute(&told->attributes[at], cudaDeviceAttr(at), 0);
    for (int at = 0; at < LIMITS; at++) cudaDeviceGetLimit(&told->limits[at], cudaLimit(at + at / 3));
    cudaDeviceGetCacheConfig(&told->cache);
    cudaDeviceGetSharedMemConfig(&told->banks);
    cudaFuncGetAttributes(&told->kernel, (const void*)bounded);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&told->blocks[0], (const void*)bounded, 257, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&told->blocks[1], (const void*)bounded, 64, 1 << 20);
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&told->blocks[2], (const void*)bounded, 64, 200 << 10, 1);

    int unused;
    cudaFuncAttributes nothing;
    told->errors[0] = cudaGetLastError();
    told->errors[1] = cudaDeviceGetAttribute(&unused, cudaDevAttrWarpSize, 99);
    told->errors[2] = cudaDeviceGetAttribute(&unused, cudaDeviceAttr(9999), 0);
    told->errors[3] = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&unused, (const void*)bounded, 0, 0);
    told->errors[4] = cudaFuncGetAttributes(&nothing, (const void*)nullptr);
    told->errors[5] = cudaGetLastError();
}

__global__ void ask_in_kernel(Told* told) { ask(told); }

// Boxes are 4 x 4 x 4 bytes.
__global__ void move_boxes(char* bytes) {
    const cudaPitchedPtr first = {bytes, 4, 4, 4}, second = {bytes + 64, 4, 4, 4};
    cudaMemset3DAsync(first, 7, {2, 3, 2}, 0);
    cudaMemcpy3DParms box = {};
    box.srcPtr = first, box.srcPos = {1, 2, 0};
    box.dstPtr = second, box.dstPos = {2, 1, 1};
    box.extent = {2, 2, 3};
    box.kind = cudaMemcpyDeviceToDevice;
    cudaMemcpy3DAsync(&box, 0);
}

__global__ void sum(const int* values, int count, void* room, size_t bytes, int* results) {
    results[1] = cub::DeviceReduce::Sum(room, bytes, values, results, count);
}

int main() {
    OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 3000));
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    Told expected, *told = zeros<Told>(1);
    memset(&expected, 0, sizeof expected);
    ask(&expected);
    EXPECT(expected.errors[0] == cudaSuccess && expected.kernel.maxThreadsPerBlock == 256 && expected.blocks[2] == 1);
    ask_in_kernel<<<1, 1>>>(told);
    EXPECT(!memcmp(download(told, 1).data(), &expected, sizeof expected));

    char* bytes = zeros<char>(128);
    move_boxes<<<1, 1>>>(bytes);
    const std::vector<char> boxes = download(bytes, 128);
    for (int at = 0; at < 64; at++) {
        const int x = at % 4, y = at / 4 % 4, z = at / 16;
        EXPECT(boxes[at] == (x < 2 && y < 3 && z < 2 ? 7 : 0));
        EXPECT(boxes[at + 64] == (x == 2 && y == 1 && (z == 1 || z == 2) ? 7 : 0));
    }

    constexpr int COUNT = 20000, ROOM = 1 << 16;
    int *values = zeros<int>(COUNT), *results = zeros<int>(2);
    OK(cudaMemset(values, 1, COUNT * sizeof(int)));
    sum<<<1, 1>>>(values, COUNT, zeros<char>(ROOM), ROOM, results);
    EXPECT(download(results, 2) == std::vector<int>({int(0x01010101u * COUNT), cudaSuccess}));
    puts("passed");
}
