// y = a * x + y. saxpy.ptx is nvcc's translation of this file:
//
//     nvcc -arch=compute_80 -ptx saxpy.cu
//     ptxe run saxpy.ptx --grid 1 --block 4 u32=4 f32=2 f32:1,2,3,4 f32:10,20,30,40 --print 3
//
// It is a whole program too:
//
//     nvcc -arch=compute_80 -cudart shared saxpy.cu -o saxpy
//     ptxe exec -- ./saxpy
#include <cstdio>

extern "C" __global__ void saxpy(unsigned n, float a, const float *x, float *y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
    const unsigned n = 4;
    float x[n] = {1, 2, 3, 4}, y[n] = {10, 20, 30, 40};
    float *device_x, *device_y;
    cudaMalloc(&device_x, sizeof x);
    cudaMalloc(&device_y, sizeof y);
    cudaMemcpy(device_x, x, sizeof x, cudaMemcpyHostToDevice);
    cudaMemcpy(device_y, y, sizeof y, cudaMemcpyHostToDevice);
    saxpy<<<1, n>>>(n, 2, device_x, device_y);
    cudaMemcpy(y, device_y, sizeof y, cudaMemcpyDeviceToHost);
    if (cudaError_t error = cudaGetLastError()) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
}
