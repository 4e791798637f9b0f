// Built for the host too, where the C library says what `print_formats` must print.
#include <cassert>
#include <cstdio>
#include <cstdlib>

#ifndef __CUDACC__
#define __global__
#endif

extern "C" __global__ void print_formats(int n, double x) {
    char letters[3] = {'a', 'b', char('a' + n)};
    printf("plain, 100%%\n");
    printf("%d %+5i|%-5u|%#x %o %c %hhd %hu\n", -n, n, n, 255 * n, 8 * n, 64 + n, 100 * n, -n);
    printf("%d %lld %zu %d %#llX\n", n, -3000000000LL * n, sizeof x, n, 0xabcdef0123ULL * n);
    printf("%d %f %.2e %10.4g %a\n", n, x, x, float(x), x);
    printf("%s|%8s|%.2s|%.*s|%*d|%p\n", "text", "right", "cut", n, letters, n, 1, (void *)0x1230);
}

#ifndef __CUDACC__
int main() { print_formats(3, 1234.5678); }
#else
extern "C" __global__ void print_thread(int launch) { printf("%d %d\n", launch, threadIdx.x); }

extern "C" __global__ void print_checked(int launch) {
    assert(launch >= 0);
    printf("%d %s\n", launch, "is long enough for a record of several cells" + launch % 40);
}

extern "C" __global__ void wait_for_host(volatile int *is_open) {
    while (!*is_open) {}
}

extern "C" __global__ void print_any(const char *format, int *victim, int *count) {
    *count = printf(format, (char *)nullptr, victim);
}

extern "C" __global__ void check(unsigned limit) { assert(threadIdx.x < limit); }

// Each thread fills a block of its own size with its number.
extern "C" __global__ void allocate(unsigned **blocks, unsigned words) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, length = words + thread % 7 * 50;
    unsigned *block = (unsigned *)malloc(4ull * length);
    for (unsigned i = 0; block && i < length; i += 4) block[i] = thread;
    blocks[thread] = block;
}

extern "C" __global__ void release(unsigned **blocks, unsigned words, unsigned *damaged) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, length = words + thread % 7 * 50;
    unsigned *block = blocks[thread];
    for (unsigned i = 0; block && i < length; i += 4)
        if (block[i] != thread) atomicAdd(damaged, 1);
    free(block);
}

__device__ __noinline__ unsigned descend(unsigned depth) {
    volatile unsigned frame[8];
    frame[depth % 8] = depth;
    return depth ? descend(depth - 1) * 3 + frame[depth % 8] : 0;
}

extern "C" __global__ void recurse(unsigned *out, unsigned depth) { *out = descend(depth); }
#endif
