// A tour of the runtime API, for CUDA 12 and 13. It prints what its kernels print, then "passed".
#include <assert.h>
#include <cooperative_groups.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "expect.h"

constexpr int COUNT = 96;
constexpr size_t BYTES = COUNT * sizeof(int);

__constant__ int factors[4] = {2, 3, 5, 7};
__device__ int launches = 40;
__managed__ int managed_total = 1000;

__global__ void scale_and_add(int* values, int factor, int addend) {
    int& value = values[blockIdx.x * blockDim.x + threadIdx.x];
    value = value * factor + addend;
}

__global__ void use_symbols(int* values) {
    values[threadIdx.x] = factors[threadIdx.x];
    atomicAdd(&managed_total, factors[threadIdx.x]);
    if (threadIdx.x == 0) launches++;
}

struct Table {
    short entries[1500];
    double scale;
};

template <class T> __global__ void look_up(T* out, char first, Table table) {
    extern __shared__ short staged[];
    staged[threadIdx.x] = table.entries[first + 40 * threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * table.scale;
}

__global__ void swap_blocks(int* values) {
    const auto grid = cooperative_groups::this_grid();
    const int other = values[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
    values[grid.thread_rank()] = other;
}

__global__ void report(int value) {
    printf("thread %d has %d and %.2f\n", threadIdx.x, value, value / 4.0);
    assert(value > 0);
}

static int* counting() {
    std::vector<int> values(COUNT);
    for (int i = 0; i < COUNT; i++) values[i] = i;
    int* device;
    OK(cudaMalloc(&device, BYTES));
    OK(cudaMemcpy(device, values.data(), BYTES, cudaMemcpyHostToDevice));
    return device;
}

static bool holds(const std::vector<int>& values, int factor, int addend) {
    for (int i = 0; i < int(values.size()); i++) {
        if (values[i] != i * factor + addend) return false;
    }
    return true;
}

static void describe_device() {
    int count, version, warp_size, blocks, threads;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    size_t free, total;
    OK(cudaGetDeviceCount(&count));
    OK(cudaRuntimeGetVersion(&version));
    EXPECT(count >= 1 && version / 1000 == CUDART_VERSION / 1000);
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&warp_size, cudaDevAttrWarpSize, 0));
    EXPECT(properties.major == 8 && properties.minor == 0 && properties.warpSize == 32 && warp_size == 32);
    EXPECT(properties.name[0] && properties.multiProcessorCount > 0 && properties.managedMemory == 1);
    OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, properties.persistingL2CacheMaxSize));
    OK(cudaCtxResetPersistingL2Cache());
    OK(cudaMemGetInfo(&free, &total));
    EXPECT(free > 0 && free <= total && total == properties.totalGlobalMem);
    OK(cudaFuncGetAttributes(&attributes, scale_and_add));
    EXPECT(attributes.maxThreadsPerBlock >= 256 && attributes.ptxVersion == 80);
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, scale_and_add));
    EXPECT(blocks > 0 && threads >= 32 && threads <= attributes.maxThreadsPerBlock);
}

static void launch_in_every_way() {
    int *values = counting(), factor = 3, addend = 1;
    scale_and_add<<<3, 32>>>(values, 2, 0);
    void* arguments[] = {&values, &factor, &addend};
    OK(cudaLaunchKernel(scale_and_add, 1, COUNT, arguments));
    cudaLaunchConfig_t config = {2, COUNT / 2};
    OK(cudaLaunchKernelEx(&config, scale_and_add, values, 1, 10));
    EXPECT(holds(download(values, COUNT), 6, 11));

    int device, resident;
    OK(cudaGetDevice(&device));
    OK(cudaDeviceGetAttribute(&resident, cudaDevAttrMultiProcessorCount, device));
    const int blocks = std::min(resident, 2);
    OK(cudaLaunchCooperativeKernel(swap_blocks, blocks, COUNT / blocks, arguments));
    EXPECT(holds(download(values, COUNT), -6, 6 * (COUNT - 1) + 11));

    Table table{{}, 2};
    for (int i = 0; i < 1500; i++) table.entries[i] = i;
    look_up<<<1, 32, 32 * sizeof(short)>>>(values, 3, table);
    EXPECT(holds(download(values, 32), -80, 2 * (3 + 40 * 31)));
    OK(cudaFree(values));
}

static void use_streams_and_events() {
    cudaStream_t first, second;
    cudaEvent_t start, middle, end;
    int *values = counting(), *pinned;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventCreateWithFlags(&middle, cudaEventDisableTiming));
    OK(cudaMallocHost(&pinned, BYTES));
    scale_and_add<<<1, COUNT>>>(values, 1, 0);
    OK(cudaDeviceSynchronize());

    // Nothing after the gate can run until the host opens it, so the calls must not block.
    static std::atomic<bool> is_open;
    OK(cudaEventRecord(start, first));
    OK(cudaLaunchHostFunc(first, [](void*) { while (!is_open) std::this_thread::yield(); }, nullptr));
    scale_and_add<<<1, COUNT, 0, first>>>(values, 2, 1);
    OK(cudaEventRecord(middle, first));
    OK(cudaStreamWaitEvent(second, middle));
    scale_and_add<<<1, COUNT, 0, second>>>(values, 3, 0);
    OK(cudaMemcpyAsync(pinned, values, BYTES, cudaMemcpyDeviceToHost, second));
    OK(cudaEventRecord(end, second));
    GIVES(cudaErrorNotReady, cudaStreamQuery(second));
    GIVES(cudaErrorNotReady, cudaEventQuery(end));
    is_open = true;
    OK(cudaEventSynchronize(end));
    EXPECT(holds({pinned, pinned + COUNT}, 6, 3));

    float milliseconds = -1;
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(milliseconds > 0);
    GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, middle));

    int* pooled;
    OK(cudaMallocAsync(&pooled, BYTES, first));
    OK(cudaMemsetAsync(pooled, 1, BYTES, first));
    OK(cudaMemcpyAsync(pinned, pooled, BYTES, cudaMemcpyDefault, first));
    OK(cudaFreeAsync(pooled, first));
    OK(cudaStreamSynchronize(first));
    EXPECT(holds({pinned, pinned + COUNT}, 0, 0x01010101));

    OK(cudaStreamDestroy(first));
    OK(cudaStreamDestroy(second));
    OK(cudaEventDestroy(end));
    OK(cudaFreeHost(pinned));
    GIVES(cudaErrorInvalidResourceHandle, cudaEventQuery(end));
}

static void use_graphs() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    int* values = counting();
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    scale_and_add<<<1, COUNT, 0, stream>>>(values, 2, 0);
    scale_and_add<<<1, COUNT, 0, stream>>>(values, 1, 1);
    OK(cudaStreamEndCapture(stream, &graph));
    EXPECT(holds(download(values, COUNT), 1, 0));
    OK(cudaGraphInstantiate(&exec, graph));
    for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, stream));
    OK(cudaStreamSynchronize(stream));
    EXPECT(holds(download(values, COUNT), 8, 7));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));

    int factor = 2, addend = 5, calls = 0, *pinned;
    OK(cudaMallocHost(&pinned, BYTES));
    void* arguments[] = {&values, &factor, &addend};
    cudaKernelNodeParams kernel = {(void*)scale_and_add, 1, COUNT, 0, arguments}, read_back;
    const cudaMemsetParams fill = {values, 0, 21, sizeof(int), COUNT, 1};
    const cudaHostNodeParams call = {[](void* calls) { ++*static_cast<int*>(calls); }, &calls};
    cudaGraphNode_t nodes[4];
    size_t edges = 0;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&nodes[1], graph, nullptr, 0, &kernel));
    OK(cudaGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &fill));
    OK(cudaGraphAddMemcpyNode1D(&nodes[2], graph, &nodes[1], 1, pinned, values, BYTES, cudaMemcpyDeviceToHost));
    OK(cudaGraphAddHostNode(&nodes[3], graph, &nodes[2], 1, &call));
#if CUDART_VERSION < 13000
    OK(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], 1));
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
#else
    OK(cudaGraphAddDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    cudaGraphNodeParams any = {};
    OK(cudaGraphNodeGetParams(nodes[1], &any));
    EXPECT(any.type == cudaGraphNodeTypeKernel && any.kernel.func == kernel.func && any.kernel.blockDim.x == COUNT);
    OK(cudaGraphNodeGetParams(nodes[2], &any));
    EXPECT(any.memcpy.copyParams.dstPtr.ptr == pinned && any.memcpy.copyParams.extent.width == BYTES);
#endif
    OK(cudaGraphKernelNodeGetParams(nodes[1], &read_back));
    EXPECT(edges == 3 && read_back.func == kernel.func && read_back.blockDim.x == COUNT);
    OK(cudaGraphInstantiate(&exec, graph));
    for (addend = 5; addend < 7; addend++) {
        OK(cudaGraphExecKernelNodeSetParams(exec, nodes[1], &kernel));
        OK(cudaGraphLaunch(exec, stream));
        OK(cudaStreamSynchronize(stream));
        EXPECT(holds({pinned, pinned + COUNT}, 0, 42 + addend) && calls == addend - 4);
    }
}

static void use_symbols_and_managed_memory() {
    int *values, number = 11, copied[2];
    size_t size;
    OK(cudaMallocManaged(&values, BYTES));
    OK(cudaMemcpyToSymbol(factors, &number, sizeof number, sizeof(int)));
    EXPECT(managed_total == 1000);
    managed_total += 100;
    use_symbols<<<1, 4>>>(values);
    OK(cudaDeviceSynchronize());
    EXPECT(values[0] == 2 && values[1] == 11 && values[3] == 7 && managed_total == 1125);
    OK(cudaMemcpyFromSymbol(&copied[0], launches, sizeof(int)));
    OK(cudaMemcpyFromSymbol(&copied[1], managed_total, sizeof(int)));
    OK(cudaGetSymbolSize(&size, factors));
    EXPECT(copied[0] == 41 && copied[1] == 1125 && size == 16);
    GIVES(cudaErrorInvalidValue, cudaMemcpyToSymbol(factors, copied, 8, 12));
    GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(number, copied, 4));

#if CUDART_VERSION < 13000
    OK(cudaMemAdvise(values, BYTES, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
    OK(cudaMemPrefetchAsync(values, BYTES, 0, cudaStreamPerThread));
#else
    OK(cudaMemAdvise(values, BYTES, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost}));
    OK(cudaMemPrefetchAsync(values, BYTES, {cudaMemLocationTypeDevice}, 0, cudaStreamPerThread));
#endif
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, values + 1));
    EXPECT(attributes.type == cudaMemoryTypeManaged && attributes.devicePointer == values + 1);
    OK(cudaPointerGetAttributes(&attributes, &number));
    EXPECT(attributes.type == cudaMemoryTypeUnregistered);
    OK(cudaDeviceSynchronize());
    OK(cudaFree(values));
}

static void copy_in_three_dimensions() {
    char source[2][3][5], result[2][3][5];
    for (int i = 0; i < 30; i++) (&source[0][0][0])[i] = i + 1;
    cudaPitchedPtr volume;
    OK(cudaMalloc3D(&volume, {5, 3, 2}));
    OK(cudaMemset3D(volume, 99, {5, 3, 2}));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {source, 5, 5, 3}, copy.srcPos = {1, 1, 0};
    copy.dstPtr = volume, copy.extent = {3, 2, 2}, copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    OK(cudaMemcpy2D(result, 5, volume.ptr, volume.pitch, 5, 6, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 30; i++) {
        const int x = i % 5, y = i / 5 % 3, z = i / 15;
        EXPECT(result[z][y][x] == (x < 3 && y < 2 ? source[z][y + 1][x + 1] : 99));
    }
    GIVES(cudaErrorInvalidPitchValue, cudaMemcpy2D(result, 4, volume.ptr, volume.pitch, 5, 6, cudaMemcpyDeviceToHost));
}

static void copy_in_batches() {
    int *values = counting(), halves[2][COUNT / 2];
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    void *to[] = {halves[1], halves[0]}, *from[] = {values, values + COUNT / 2};
    size_t sizes[] = {BYTES / 2, BYTES / 2}, first = 0;
    cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
    // Two rows of 3 words, from rows of 8.
    cudaMemcpy3DBatchOp box = {{cudaMemcpyOperandTypePointer}, {cudaMemcpyOperandTypePointer}, {12, 2, 1}};
    int corner[6];
    box.src.op.ptr = {values + 1, 32}, box.dst.op.ptr = {corner}, box.srcAccessOrder = cudaMemcpySrcAccessOrderAny;
#if CUDART_VERSION < 13000
    size_t failed;
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, stream));
    OK(cudaMemcpy3DBatchAsync(1, &box, &failed, 0, stream));
#else
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, stream));
    OK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
#endif
    OK(cudaStreamSynchronize(stream));
    EXPECT(holds({halves[1], halves[1] + COUNT / 2}, 1, 0) && holds({halves[0], halves[0] + COUNT / 2}, 1, COUNT / 2));
    EXPECT(holds({corner, corner + 3}, 1, 1) && holds({corner + 3, corner + 6}, 1, 9));
}

static void make_mistakes() {
    int *values = counting(), *none;
    char host[2 * BYTES];
    GIVES(cudaErrorInvalidValue, cudaMalloc(static_cast<void**>(nullptr), 4));
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&none, size_t(1) << 60));
    GIVES(cudaErrorInvalidDevice, cudaSetDevice(99));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(nullptr, values, 4, cudaMemcpyDeviceToHost));
    GIVES(cudaErrorInvalidMemcpyDirection, cudaMemcpy(host, values, 4, cudaMemcpyKind(7)));
    GIVES(cudaErrorInvalidDeviceFunction, cudaLaunchKernel((void*)counting, 1, 1, nullptr));
    GIVES(cudaErrorNotSupported, cudaDestroyExternalMemory(nullptr));
    scale_and_add<<<1, 100000>>>(values, 1, 1);
    GIVES(cudaErrorInvalidConfiguration, cudaPeekAtLastError());
    scale_and_add<<<0, 1>>>(values, 1, 1);
    GIVES(cudaErrorInvalidConfiguration, cudaPeekAtLastError());
    OK(cudaMalloc(&none, 0));
    OK(cudaFree(nullptr));
    OK(cudaFree(values));
    GIVES(cudaErrorInvalidValue, cudaFree(values));
    GIVES(cudaErrorInvalidValue, cudaMemcpy(values, host, 4, cudaMemcpyHostToDevice));
    EXPECT(strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0);
}

static void work_from_many_threads() {
    std::vector<std::thread> threads;
    for (int id = 0; id < 4; id++) {
        threads.emplace_back([id] {
            int* values = counting();
            for (int i = 0; i < 5; i++) scale_and_add<<<1, COUNT>>>(values, 1, id);
            EXPECT(holds(download(values, COUNT), 1, 5 * id));
            OK(cudaFree(values));
        });
    }
    for (auto& thread : threads) thread.join();
}

static void fail_in_a_forked_child() {
    int status;
    if (fork() == 0) _exit(cudaDeviceSynchronize());
    EXPECT(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == cudaErrorInitializationError);
}

static void print_assert_and_reset() {
    report<<<1, 1>>>(5);
    OK(cudaDeviceSynchronize());
    report<<<1, 1>>>(-2);
    int* values;
    GIVES(cudaErrorAssert, cudaDeviceSynchronize());
    GIVES(cudaErrorAssert, cudaMalloc(&values, 4));
    OK(cudaDeviceReset());
    int count;
    OK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    EXPECT(count == 40 && managed_total == 1000);
    managed_total = 1;
    use_symbols<<<1, 4>>>(counting());
    OK(cudaDeviceSynchronize());
    EXPECT(managed_total == 18);
    values = counting();
    scale_and_add<<<1, COUNT>>>(values, 2, 2);
    EXPECT(holds(download(values, COUNT), 2, 2));
}

// Freed after `main`, when the libraries may be shutting down.
static struct Leftover {
    int* values = nullptr;
    ~Leftover() { cudaFree(values); }
} leftover;

int main() {
    describe_device();
    launch_in_every_way();
    use_streams_and_events();
    use_graphs();
    use_symbols_and_managed_memory();
    copy_in_three_dimensions();
    copy_in_batches();
    make_mistakes();
    work_from_many_threads();
    fail_in_a_forked_child();
    print_assert_and_reset();
    leftover.values = counting();
    puts("passed");
}
