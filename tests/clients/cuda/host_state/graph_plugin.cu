// A library that runs a graph of two new kernels while the dynamic loader holds its lock.
#include "work.h"

template <int TERM> __global__ void add(int* sum) { *sum += TERM; }

static struct Plugin {
    Plugin() {
        int *sum, result;
        cudaStream_t stream;
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        OK(cudaMalloc(&sum, sizeof *sum));
        OK(cudaMemset(sum, 0, sizeof *sum));
        OK(cudaStreamCreate(&stream));
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        add<1><<<1, 1, 0, stream>>>(sum);
        add<2><<<1, 1, 0, stream>>>(sum);
        OK(cudaStreamEndCapture(stream, &graph));
        OK(cudaGraphInstantiate(&executable, graph));
        OK(cudaGraphLaunch(executable, stream));
        OK(cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost));
        printf("%d\n", result);
    }
} plugin;
