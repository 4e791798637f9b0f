#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// It may fail in an exit handler, where `exit` must not be called.
#define EXPECT(condition)                                                   \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            _exit(1);                                                       \
        }                                                                   \
    } while (0)
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

// Turns a deadlock into a failure, however busy the machine is.
static const unsigned PATIENCE_SECONDS = 300;

static __global__ void count(int* counts) { counts[blockIdx.x] += blockIdx.x; }

// Uses each kind of thread that ptxe has: a queue's, the device's, and a stream's for callbacks.
static void work() {
    const int BLOCKS = 64;
    struct Job {
        int counts[BLOCKS], sum;
    }* job;
    int* counts;
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    OK(cudaMalloc(&counts, sizeof job->counts));
    OK(cudaMallocHost(&job, sizeof *job));
    job->sum = 0;
    const auto add_up = [](void* data) {
        for (int count : ((Job*)data)->counts) ((Job*)data)->sum += count;
    };
    OK(cudaMemsetAsync(counts, 0, sizeof job->counts, stream));
    for (int round = 0; round < 2; round++) {
        count<<<BLOCKS, 1, 0, stream>>>(counts);
        OK(cudaGetLastError());
        OK(cudaMemcpyAsync(job->counts, counts, sizeof job->counts, cudaMemcpyDeviceToHost, stream));
        OK(cudaLaunchHostFunc(stream, add_up, job));
    }
    OK(cudaStreamSynchronize(stream));
    EXPECT(job->sum == 3 * BLOCKS * (BLOCKS - 1) / 2);
    OK(cudaFreeHost(job));
    OK(cudaFree(counts));
    OK(cudaStreamDestroy(stream));
}

static void work_and_say(const char* where) {
    work();
    puts(where);
}
