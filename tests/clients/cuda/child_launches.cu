// Dynamic parallelism. With an argument, a kernel asks for something that cannot be done.
#include <string.h>

#include <algorithm>

#include "expect.h"

__global__ void quicksort(int* values, int count) {
    int low = 0, high = count - 1;
    for (const int pivot = values[count / 2]; low <= high;) {
        while (values[low] < pivot) low++;
        while (values[high] > pivot) high--;
        if (low > high) break;
        const int moved = values[low];
        values[low++] = values[high];
        values[high--] = moved;
    }
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (high > 0) quicksort<<<1, 1, 0, stream>>>(values, high + 1);
    if (low < count - 1) quicksort<<<1, 1, 0, cudaStreamFireAndForget>>>(values + low, count - low);
    cudaStreamDestroy(stream);
}

struct Digit {
    char unused;
    double value;
};

// Appends a digit, and lets a child append the next lower one.
__global__ void append(long long* number, Digit digit, int depth) {
    *number = *number * 10 + int(digit.value);
    if (depth) append<<<1, 1>>>(number, Digit{0, digit.value - 1}, depth - 1);
}

__global__ void in_order(long long* number) {
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, Digit{0, 9}, 1);
    append<<<1, 1>>>(number, Digit{0, 3}, 2);
    cudaEvent_t event;
    cudaStream_t other;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventRecord(event);
    cudaStreamWaitEvent(other, event, 0);
    append<<<1, 1, 0, other>>>(number, Digit{0, 5}, 0);
    cudaMemcpyAsync(number + 1, number, 8, cudaMemcpyDeviceToDevice, other);
    cudaMemsetAsync(number + 2, 0x11, 3, other);
    cudaMemset2DAsync(number + 3, 4, 0x22, 1, 2, other);
    cudaMemcpy2DAsync(number + 4, 1, number + 3, 4, 1, 2, cudaMemcpyDeviceToDevice, other);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, Digit{0, 7}, 0);
    cudaEventDestroy(event);
}

__global__ void count_threads(int* total) {
    extern __shared__ int ones[];
    ones[threadIdx.x] = 1;
    __syncthreads();
    atomicAdd(total, ones[blockDim.x - 1 - threadIdx.x]);
}

// Each fifth thread has an empty block.
__global__ void each_launches(int* totals, int* errors) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    count_threads<<<dim3(2, 3), own % 5, 16>>>(totals + own);
    const cudaError_t peeked = cudaPeekAtLastError(), taken = cudaGetLastError();
    errors[own] = peeked * 100 + taken * 10 + cudaGetLastError();
    if (own == 5) printf("%s: %s\n", cudaGetErrorName(taken), cudaGetErrorString(taken));
}

__global__ void take_block(int* block, int* result) {
    *result = *block;
    cudaFree(block);
}

__global__ void give_block(int* results) {
    int* block;
    results[1] = cudaMalloc(&block, 1 << 30);
    results[2] = cudaMalloc(&block, 4);
    *block = 42;
    auto** parameters = static_cast<int**>(cudaGetParameterBuffer(8, 16));
    parameters[0] = block, parameters[1] = results;
    cudaLaunchDevice((void*)take_block, parameters, 1, 1, 0, nullptr);
}

__global__ void too_many(int* total) { count_threads<<<1, 1, 4>>>(total); }
__global__ void wild_copy(int* values) { cudaMemcpyAsync(values, (void*)4096, 4, cudaMemcpyDeviceToDevice); }
__global__ void wild_kernel(void (*kernel)()) { kernel<<<1, 1>>>(); }

int main(int count, char** arguments) {
    int *values = zeros<int>(80), *errors = zeros<int>(80);
    if (count > 1) {
        if (!strcmp(arguments[1], "many")) too_many<<<1024, 512>>>(values);
        if (!strcmp(arguments[1], "copy")) wild_copy<<<1, 1>>>(values);
        if (!strcmp(arguments[1], "kernel")) wild_kernel<<<1, 1>>>(nullptr);
        return cudaDeviceSynchronize() == cudaSuccess ? 0 : 3;
    }
    OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    each_launches<<<2, 40>>>(values, errors);
    const std::vector<int> totals = download(values, 80), codes = download(errors, 80);
    for (int at = 0; at < 80; at++) EXPECT(totals[at] == at % 5 * 6 && codes[at] == (at % 5 ? 0 : 990));

    std::vector<int> expected(80);
    for (int& value : expected) value = rand() % 50;
    OK(cudaMemcpy(values, expected.data(), 320, cudaMemcpyHostToDevice));
    quicksort<<<1, 1>>>(values, 80);
    std::sort(expected.begin(), expected.end());
    EXPECT(download(values, 80) == expected);

    give_block<<<1, 1>>>(values);
    EXPECT(download(values, 3) == std::vector<int>({42, cudaErrorMemoryAllocation, cudaSuccess}));

    long long* number = zeros<long long>(5);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(cudaMemsetAsync(number, 0, 40, cudaStreamPerThread));
    in_order<<<1, 1, 0, cudaStreamPerThread>>>(number);
    append<<<1, 1, 0, cudaStreamPerThread>>>(number, Digit{0, 4}, 0);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    for (int replay = 0; replay < 3; replay++) {
        OK(cudaGraphLaunch(executable, 0));
        EXPECT(download(number, 5) == std::vector<long long>({32159874, 3215, 0x111111, 0x2200000022, 0x2222}));
    }
    puts("passed");
}
