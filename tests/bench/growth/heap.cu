// The same number of calls of malloc, on a heap of so many MiB that is empty, full or fragmented.
#include "growth.h"

const int BLOCKS = 400, THREADS = 256;
// With its header, a piece takes 1 KiB.
const size_t PIECE = 1008;

__global__ void take(void **pieces) { pieces[blockIdx.x * THREADS + threadIdx.x] = malloc(PIECE); }

__global__ void free_every(void **pieces, int step) {
    void *piece = pieces[blockIdx.x * THREADS + threadIdx.x];
    if ((size_t)piece / 1024 % step == 0) free(piece);
}

// Each thread wants less than the last, and changes the heap if it can.
__global__ void try_sizes(int *given) {
    free(malloc(PIECE));
    void *block = malloc(PIECE + 1 + (BLOCKS - blockIdx.x) * 8);
    if (block) atomicAdd(given, 1);
    free(block);
}

int main(int, char **arguments) {
    std::string name = arguments[1];
    size_t count = atoi(arguments[2]) << 10;
    void **pieces;
    int *given;
    CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, count << 10));
    CHECK(cudaMalloc(&pieces, count * sizeof *pieces));
    CHECK(cudaMallocManaged(&given, sizeof *given));
    take<<<count / THREADS, THREADS>>>(pieces);
    if (name != "full") free_every<<<count / THREADS, THREADS>>>(pieces, name == "empty" ? 1 : 16);
    try_sizes<<<1, 1>>>(given);
    CHECK(cudaDeviceSynchronize());
    *given = 0;
    print_seconds([&] {
        try_sizes<<<BLOCKS, THREADS>>>(given);
        CHECK(cudaDeviceSynchronize());
    });
    REQUIRE(*given == (name == "empty" ? BLOCKS * THREADS : 0));
}
