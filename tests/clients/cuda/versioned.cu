// A plug-in that makes a call whose arguments differ between CUDA 12 and 13. g++ can build it too.
#include <cuda_runtime_api.h>
#include <stdio.h>

#ifdef __CUDACC__
static __global__ void gives_this_file_a_fatbin() {}
#endif

extern "C" void run() {
    cudaGraph_t graph;
    cudaGraphNode_t from, to;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEmptyNode(&from, graph, nullptr, 0);
    cudaGraphAddEmptyNode(&to, graph, nullptr, 0);
#if CUDART_VERSION >= 13000
    const cudaError_t status = cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
#else
    const cudaError_t status = cudaGraphAddDependencies(graph, &from, &to, 1);
#endif
    int version = 0;
    size_t roots = 0;
    cudaRuntimeGetVersion(&version);
    cudaGraphGetRootNodes(graph, nullptr, &roots);
    printf("%d %s %zu\n", version / 1000, cudaGetErrorName(status), roots);
}
