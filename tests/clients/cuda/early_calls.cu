// CUDA calls before `main`, each kind of symbol, and a call whose arguments depend on the version.
#include "expect.h"

__constant__ int step;
__managed__ int launches;

__global__ void add_step(int* values) {
    values[threadIdx.x] += step;
    if (threadIdx.x == 0) launches++;
}

static int* values;
static const cudaError_t before_main = cudaMalloc(&values, 64 * sizeof(int));

int main() {
    OK(before_main);
    EXPECT((long long)values > 0);
    int five = 5, version, copied[64];
    OK(cudaMemcpyToSymbol(step, &five, sizeof five));
    OK(cudaMemset(values, 0, sizeof copied));
    add_step<<<1, 64>>>(values);
    add_step<<<1, 32>>>(values);
    OK(cudaMemcpy(copied, values, sizeof copied, cudaMemcpyDeviceToHost));
    EXPECT(copied[0] == 10 && copied[63] == 5 && launches == 2);

    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    EXPECT(properties.warpSize == 32 && properties.maxThreadsPerMultiProcessor >= 1024);
    OK(cudaRuntimeGetVersion(&version));
    EXPECT(version / 1000 == CUDART_VERSION / 1000);
    puts("passed");
}
