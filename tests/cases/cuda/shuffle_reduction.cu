#ifdef __CUDACC__
__device__ int warp_sum(int value) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

// One sum for each block, of any shape.
extern "C" __global__ void reduce(const int *values, int *sums, int n) {
    extern __shared__ int warp_sums[];
    int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    int i = blockIdx.x * threads + thread;
    int sum = warp_sum(i < n ? values[i] : 0);
    if (thread % warpSize == 0) warp_sums[thread / warpSize] = sum;
    __syncthreads();
    if (thread >= warpSize) return;
    sum = warp_sum(thread < threads / warpSize ? warp_sums[thread] : 0);
    if (thread == 0) sums[blockIdx.x] = sum;
}
#else
#include "case.h"

int main() {
    const int n = 333, threads = 128;
    auto values = noise<int>(n, -100000, 100000);
    std::vector<int> sums(3);
    for (int i = 0; i < n; i++) sums[i / threads] += values[i];
    // In the second shape a warp spans four rows.
    for (const char *block : {"128", "8,16"}) {
        std::printf("// run: --grid 3 --block %s --shared 16 %s zeros:s32:3 s32=%d\n", block,
                    buffer("s32", values).c_str(), n);
        std::printf("// expect: 1 %s\n", buffer("s32", sums).c_str());
    }
}
#endif
