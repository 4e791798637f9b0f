// Atomics of many kinds on managed memory, where dg2 has none of its own.
#include <cuda_fp16.h>

#include "expect.h"

struct Totals {
    double wide;
    long long least;
    unsigned wrapped, lock, guarded, even, odd;
    __half half[2];
};

__device__ __noinline__ void add_anywhere(unsigned* word, unsigned value) { atomicAdd(word, value); }

__global__ void update(Totals* totals, unsigned** counter) {
    __shared__ unsigned count;
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    atomicMin(&totals->least, -(static_cast<long long>(thread) << 32));
    if (thread % 8 == 0) {
        atomicAdd(&totals->wide, 0.25);
        atomicInc(&totals->wrapped, 9);
        atomicAdd(&totals->half[thread / 8 % 2], __float2half(1));
    }
    if (thread % 16 == 0) {
        while (atomicCAS(&totals->lock, 0, 1) != 0) {}
        __threadfence();
        *const_cast<volatile unsigned*>(&totals->guarded) += 1;
        __threadfence();
        *const_cast<volatile unsigned*>(&totals->lock) = 0;
    }
    // The pointer is to shared memory for some lanes, and to managed memory for others.
    add_anywhere(threadIdx.x % 2 ? &count : *counter, 1);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&totals->odd, count);
}

int main() {
    Totals* totals;
    unsigned** counter;
    OK(cudaMallocManaged(&totals, sizeof *totals));
    OK(cudaMallocManaged(&counter, sizeof *counter));
    *totals = {};
    *counter = &totals->even;
    update<<<2, 64>>>(totals, counter);
    OK(cudaDeviceSynchronize());
    EXPECT(totals->wide == 4 && totals->least == -(127LL << 32) && totals->wrapped == 6);
    EXPECT(__half2float(totals->half[0]) == 8 && __half2float(totals->half[1]) == 8);
    EXPECT(totals->guarded == 8 && totals->lock == 0);
    EXPECT(totals->even == 64 && totals->odd == 64);
    puts("passed");
}
