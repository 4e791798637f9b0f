// Host code built with CUDA 12's headers, whose structs and signatures differ from 13's.
#include "expect.h"

int main() {
    int version;
    OK(cudaRuntimeGetVersion(&version));
    EXPECT(CUDART_VERSION / 1000 == 12 && version / 1000 == 12);

    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    EXPECT(properties.major == 8 && properties.clockRate > 0 && properties.managedMemory == 1);

    int* values;
    OK(cudaMallocManaged(&values, 64));
    OK(cudaMemPrefetchAsync(values, 64, cudaCpuDeviceId, cudaStreamPerThread));
    GIVES(cudaErrorInvalidDevice, cudaMemPrefetchAsync(values, 64, 99, cudaStreamPerThread));

    cudaGraph_t graph;
    cudaGraphNode_t first, second, parent;
    size_t count = 1;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEmptyNode(&first, graph, nullptr, 0));
    OK(cudaGraphAddEmptyNode(&second, graph, nullptr, 0));
    OK(cudaGraphAddDependencies(graph, &first, &second, 1));
    OK(cudaGraphNodeGetDependencies(second, &parent, &count));
    EXPECT(count == 1 && parent == first);
    OK(cudaThreadSynchronize());
    puts("passed");
}
