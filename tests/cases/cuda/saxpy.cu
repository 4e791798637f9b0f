#ifdef __CUDACC__
extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a * x[i] + y[i];
}
#else
#include "case.h"

int main() {
    // The elements past n must stay as they are.
    const int n = 300, size = 310;
    auto x = noise<float>(size, -99, 99), y = noise<float>(size, -99, 99);
    std::printf("// run: --grid 2 --block 96 s32=%d f32=2.5 %s %s\n", n, buffer("f32", x).c_str(),
                buffer("f32", y).c_str());
    for (int i = 0; i < n; i++) y[i] = 2.5f * x[i] + y[i];
    std::printf("// expect: 3 %s\n", buffer("f32", y).c_str());
}
#endif
