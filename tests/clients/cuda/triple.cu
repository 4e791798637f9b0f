// The smallest program. With -DSEPARATE it needs `-rdc=true` and triple_part.cu.
#include <stdio.h>

#ifdef SEPARATE
extern __device__ int triple(int value);
#else
#include "triple_part.cuh"
#endif

__global__ void triple_in_place(int* value) { *value = triple(*value); }

int main() {
    int* value;
    cudaError_t error = cudaMallocManaged(&value, sizeof *value);
    if (error == cudaSuccess) {
        *value = 14;
        triple_in_place<<<1, 1>>>(value);
        error = cudaGetLastError();
    }
    if (error == cudaSuccess) error = cudaDeviceSynchronize();
    if (error != cudaSuccess) return fprintf(stderr, "%s\n", cudaGetErrorName(error)), 3;
    printf("%d\n", *value);
}
