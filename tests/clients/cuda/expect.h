#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#include <vector>

#define EXPECT(condition)                                                 \
    do {                                                                  \
        if (!(condition)) {                                               \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                      \
        }                                                                 \
    } while (0)

// Also checks that the failure is the thread's last error, and clears it.
#define GIVES(expected, ...)                                                                             \
    do {                                                                                                 \
        const cudaError_t found = (__VA_ARGS__);                                                         \
        if (found != (expected)) {                                                                       \
            fprintf(stderr, "%s:%d: %s gave %s\n", __FILE__, __LINE__, #__VA_ARGS__, cudaGetErrorName(found)); \
            exit(1);                                                                                     \
        }                                                                                                \
        EXPECT(cudaGetLastError() == (found == cudaErrorNotReady ? cudaSuccess : found));                \
    } while (0)
#define OK(...) GIVES(cudaSuccess, __VA_ARGS__)

template <class T> std::vector<T> download(const T* device, size_t count) {
    std::vector<T> values(count);
    OK(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

template <class T> T* zeros(int count) {
    T* values;
    OK(cudaMalloc(&values, count * sizeof(T)));
    OK(cudaMemset(values, 0, count * sizeof(T)));
    return values;
}
