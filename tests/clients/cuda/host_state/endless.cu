// The process ends while a kernel runs for ever. With an argument, it waits for a thread that traps.
#include "work.h"

__global__ void wait_for_first_thread(volatile int* flag, bool traps) {
    if (threadIdx.x == 0 && traps) __trap();
    if (threadIdx.x == 32)
        while (*flag == 0) __nanosleep(1000);
}

int main(int argc, char**) {
    alarm(PATIENCE_SECONDS);
    atexit([] { puts("handler"); });
    int* flag;
    OK(cudaMalloc(&flag, sizeof *flag));
    OK(cudaMemset(flag, 0, sizeof *flag));
    wait_for_first_thread<<<1, 64>>>(flag, argc > 1);
    OK(cudaGetLastError());
    if (argc > 1) EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
    return 7;
}
