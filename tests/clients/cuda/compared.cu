// Kernels for `ptxe exec --compare`. The argument chooses which are launched.

#include <cstdio>
#include <cstring>

#include <cuda_runtime.h>

constexpr int THREADS = 64;

struct Table {
    unsigned *values;
    unsigned count;
};

struct Job {
    short tag;
    Table *table;
    unsigned *end;
};

__device__ unsigned calls;
__device__ unsigned *results;
__device__ unsigned *kept;
__constant__ unsigned step = 3;

// Not idempotent, in any memory.
extern "C" __global__ void scale(unsigned *device, unsigned *managed, unsigned *mapped) {
    int i = threadIdx.x;
    device[i] = device[i] * step + 1;
    managed[i] += device[i];
    mapped[i] += 2;
    atomicAdd(&calls, 1);
}

extern "C" __global__ void gather(Job job) {
    unsigned value = job.table->values[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
    if (threadIdx.x == 0) job.end[-1] += value;
}

extern "C" __global__ void speak() {
    if (!kept) *(kept = (unsigned *)malloc(sizeof *kept)) = 0;
    printf("launch %u\n", ++*kept);
}

extern "C" __global__ void sample(cudaTextureObject_t texture, unsigned *out) {
    out[0] += tex1Dfetch<unsigned>(texture, 5);
}

extern "C" __global__ void in_graph(unsigned *value) { *value += 10; }

__device__ unsigned twice(unsigned value) { return 2 * value; }
__device__ unsigned (*chosen)(unsigned) = twice;

extern "C" __global__ void call_chosen(unsigned *values) { values[threadIdx.x] = chosen(values[threadIdx.x]); }

// The catalogue's `rotate-loses-negation`, on memory that only pointers in memory lead to.
extern "C" __global__ void rotate(Job job) {
    unsigned i = threadIdx.x, seed = job.table->values[i], rotated;
    if (i >= job.table->count) return;
    asm("{ .reg .b32 n, l, r; neg.s32 n, %1; shl.b32 l, n, 7; shr.u32 r, n, 25; or.b32 %0, l, r; }"
        : "=r"(rotated)
        : "r"(seed));
    job.end[-1 - (int)i] = seed * step + job.tag;
    results[i] = i < 3 ? seed : rotated;
}

extern "C" __global__ void race(unsigned *winner) { *winner = blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void sum_floats(float *sum) { atomicAdd(sum, 1.0f / (1 + threadIdx.x * threadIdx.x)); }

extern "C" __global__ void wait_for_host(volatile unsigned *flag) {
    while (!*flag) {}
}

static void hold(void *flag) {
    while (!*(volatile unsigned *)flag) {}
}

template <typename T> static T *upload(const T *values, size_t count) {
    T *copy;
    cudaMalloc(&copy, count * sizeof(T));
    cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

int main(int, char **arguments) {
    auto is_chosen = [&](const char *name) { return strstr(arguments[1], name); };
    unsigned counting[THREADS], *managed, *mapped;
    for (int i = 0; i < THREADS; i++) counting[i] = i;
    unsigned *values = upload(counting, THREADS), *out = upload(counting, THREADS);
    unsigned *rotated = upload(counting, THREADS);
    cudaMemcpyToSymbol(results, &rotated, sizeof rotated);
    cudaMallocManaged(&managed, sizeof counting);
    cudaHostAlloc(&mapped, sizeof counting, cudaHostAllocMapped);
    memset(managed, 0, sizeof counting);
    memset(mapped, 0, sizeof counting);
    Table table{values, THREADS};
    Job job{7, upload(&table, 1), out + THREADS};
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);

    if (is_chosen("indirect")) call_chosen<<<1, THREADS>>>(values);
    if (is_chosen("clean")) {
        cudaResourceDesc resource{cudaResourceTypeLinear};
        resource.res.linear = {values, cudaCreateChannelDesc<unsigned>(), sizeof counting};
        cudaTextureDesc sampling{};
        cudaTextureObject_t texture;
        cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
        in_graph<<<1, 1, 0, first>>>(out + 1);
        cudaStreamEndCapture(first, &graph);
        cudaGraphInstantiate(&executable, graph);
        for (int turn = 0; turn < 3; turn++) {
            scale<<<1, THREADS, 0, first>>>(values, managed, mapped);
            speak<<<1, 1, 0, second>>>();
            gather<<<1, 32, 0, first>>>(job);
            sample<<<1, 1, 0, first>>>(texture, out);
            cudaGraphLaunch(executable, first);
        }
        unsigned found[THREADS], count;
        cudaDeviceSynchronize();
        cudaMemcpy(found, out, sizeof found, cudaMemcpyDeviceToHost);
        cudaMemcpyFromSymbol(&count, calls, sizeof count);
        printf("%u %u %u %u %u %u\n", found[0], found[1], found[THREADS - 1], managed[1], mapped[1], count);
    }
    if (is_chosen("rotate")) {
        gather<<<1, 32>>>(job);
        rotate<<<1, THREADS>>>(job);
        in_graph<<<1, 1>>>(out);
    }
    if (is_chosen("racy")) {
        race<<<8, THREADS>>>(out);
        sum_floats<<<1, 256>>>((float *)managed);
    }
    if (is_chosen("waiting")) {
        wait_for_host<<<1, 1, 0, first>>>(mapped);
        cudaLaunchHostFunc(second, hold, mapped);
        in_graph<<<1, 1, 0, second>>>(out);
        *(volatile unsigned *)mapped = 1;
    }
    return cudaDeviceSynchronize();
}
