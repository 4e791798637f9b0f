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

#define THRICE(piece) piece(0) piece(1) piece(2)

// Enough uses of each service that the kernel calls them, from lanes that have parted and with
// strings in each space.
template <bool in_warp> __device__ void use_often(unsigned *out, unsigned failing) {
    __shared__ char common[4];
    unsigned thread = threadIdx.x, sum = 0;
    char own[2] = {char('a' + thread % 26)};
    if (thread < 4) common[thread] = "xyz"[thread];
    __syncthreads();
#define USE(n)                                                                  \
    assert(thread + 100 * n != failing);                                        \
    if (thread + 100 * n + 1000 == failing) __trap();                           \
    if (thread % 3 == n) {                                                      \
        volatile unsigned *block = (unsigned *)malloc(100 * (n + 1));           \
        *block = printf("%d %u %s %s %s\n", n, thread, own, common + n, "text"); \
        sum += *block * (n + 1);                                                \
        free((void *)block);                                                    \
    }                                                                           \
    if (in_warp) sum += __shfl_xor_sync(~0u, thread, n + 1);
    THRICE(USE)
    out[thread] = sum;
}

extern "C" __global__ void often(unsigned *out, unsigned failing) { use_often<false>(out, failing); }

extern "C" __global__ void often_in_warp(unsigned *out, unsigned failing) { use_often<true>(out, failing); }

// Only the array of arguments is local here.
extern "C" __global__ void print_often() {
#define PRINT(n) if (threadIdx.x % 3 == n) printf("%d %d %s\n", n, threadIdx.x, "text");
    THRICE(PRINT)
}

// Each thread frees its block if it has one, and then allocates one if it has a size.
extern "C" __global__ void exchange(void **blocks, const unsigned *sizes) {
    free(blocks[threadIdx.x]);
    blocks[threadIdx.x] = sizes[threadIdx.x] ? malloc(sizes[threadIdx.x]) : nullptr;
}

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
