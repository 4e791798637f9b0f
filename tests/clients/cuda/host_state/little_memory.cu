// A kernel with large local arrays has run once. Then the process nears its limit of addresses.
#include <sys/resource.h>

#include <fstream>

#include "work.h"

const int WORDS = 120000, THREADS = 256, STREAMS = 8;

__global__ void hoard(int* marks, int stride) {
    int words[WORDS];
    for (int index = 0; index < WORDS; index += stride) words[index] = index + 1;
    __syncthreads();
    marks[threadIdx.x] = words[marks[threadIdx.x]];
}

int main() {
    int *marks, found[THREADS];
    cudaStream_t streams[STREAMS];
    OK(cudaMalloc(&marks, sizeof found));
    for (auto& stream : streams) {
        OK(cudaStreamCreate(&stream));
        count<<<1, 1, 0, stream>>>(marks);
    }
    for (auto& stream : streams) {
        OK(cudaMemset(marks, 0, sizeof found));
        hoard<<<1, THREADS, 0, stream>>>(marks, 4096);
        if (cudaMemcpy(found, marks, sizeof found, cudaMemcpyDeviceToHost) != cudaSuccess) return stream == *streams;
        for (int mark : found) EXPECT(mark == 1);
        rlim_t pages;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit limit = {pages * getpagesize() + (32 << 20), RLIM_INFINITY};
        EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
    }
}
