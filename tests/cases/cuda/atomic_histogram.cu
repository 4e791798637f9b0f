constexpr int BINS = 50;

#ifdef __CUDACC__
extern "C" __global__ void histogram(const unsigned char *bytes, int n, unsigned *counts) {
    __shared__ unsigned block_counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) block_counts[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&block_counts[bytes[i] % BINS], 1u);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&counts[bin], block_counts[bin]);
}
#else
#include "case.h"

int main() {
    const int n = 2001;
    auto bytes = noise<unsigned>(n, 0, 255);
    std::vector<unsigned> counts(BINS);
    for (unsigned byte : bytes) counts[byte % BINS]++;
    std::printf("// run: --grid 4 --block 40 %s s32=%d zeros:u32:%d\n", buffer("u8", bytes).c_str(),
                n, BINS);
    std::printf("// expect: 2 %s\n", buffer("u32", counts).c_str());
}
#endif
