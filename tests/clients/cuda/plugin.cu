// A plug-in with variables. Each load must start afresh, and leave no device memory behind.
#include "expect.h"

__device__ int calls = 100;
__device__ char ballast[4 << 20];
__managed__ int shared_calls = 200;

static __global__ void count() { ballast[++calls] = ++shared_calls; }

static void print_calls() {
    count<<<1, 1>>>();
    int seen, by_symbol;
    OK(cudaMemcpyFromSymbol(&seen, calls, sizeof seen));
    OK(cudaMemcpyFromSymbol(&by_symbol, shared_calls, sizeof seen));
    EXPECT(by_symbol == shared_calls);
    printf("%d %d\n", seen, shared_calls);
}

extern "C" void run() {
    size_t free, total;
    OK(cudaMemGetInfo(&free, &total));
    fprintf(stderr, "%zu\n", free >> 20);
    print_calls();
}

#ifdef AT_EXIT
// nvcc's code has unregistered the kernel by then.
__attribute__((destructor)) static void finish() { print_calls(); }
#endif
