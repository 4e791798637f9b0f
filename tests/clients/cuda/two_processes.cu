// Two processes change one buffer in turn, in an order that only their shared event gives.
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

constexpr int COUNT = 1500;
struct Handles {
    cudaIpcMemHandle_t memory;
    cudaIpcEventHandle_t event;
};

__global__ void scale_and_add(int* values, int factor) {
    for (int at = threadIdx.x; at < COUNT; at += blockDim.x) values[at] = values[at] * factor + at;
}

template <class T> void tell(int pipe, T value) { EXPECT(write(pipe, &value, sizeof value) == sizeof value); }
template <class T> T hear(int pipe) {
    T value;
    EXPECT(read(pipe, &value, sizeof value) == sizeof value);
    return value;
}

// The other process hears of it long before the kernel runs.
void change_late(int* values, int factor, cudaEvent_t event) {
    OK(cudaLaunchHostFunc(0, [](void*) { usleep(300000); }, nullptr));
    scale_and_add<<<1, 64>>>(values, factor);
    OK(cudaEventRecord(event));
}

void guest(int from, int to) {
    OK(cudaFree(nullptr));
    const Handles handles = hear<Handles>(from);
    int *values, *again;
    cudaEvent_t event;
    GIVES(cudaErrorInvalidValue, cudaIpcOpenMemHandle((void**)&values, {}, cudaIpcMemLazyEnablePeerAccess));
    for (int** one : {&values, &again}) OK(cudaIpcOpenMemHandle((void**)one, handles.memory, cudaIpcMemLazyEnablePeerAccess));
    EXPECT(again == values);
    OK(cudaIpcCloseMemHandle(again));
    GIVES(cudaErrorInvalidValue, cudaFree(values));
    OK(cudaIpcOpenEventHandle(&event, handles.event));
    OK(cudaStreamWaitEvent(0, event));
    EXPECT(download(values, COUNT)[7] == 0x01010101 * 2 + 7);
    change_late(values, 3, event);
    tell(to, true);
    OK(cudaIpcCloseMemHandle(values));
    GIVES(cudaErrorInvalidValue, cudaIpcCloseMemHandle(values));
    tell(to, true);
    hear<bool>(from);
    GIVES(cudaErrorInvalidResourceHandle, cudaIpcOpenMemHandle((void**)&values, handles.memory, cudaIpcMemLazyEnablePeerAccess));
}

int main() {
    int down[2], up[2], *neighbour, *values, status;
    EXPECT(pipe(down) == 0 && pipe(up) == 0);
    const bool is_guest = fork() == 0;
    close(is_guest ? down[1] : up[1]);
    if (is_guest) return guest(down[0], up[1]), 0;

    Handles handles;
    cudaEvent_t event, private_event;
    for (int** one : {&neighbour, &values}) OK(cudaMalloc(one, COUNT * 4));
    OK(cudaMemset(values, 1, COUNT * 4));
    OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaEventCreate(&private_event));
    GIVES(cudaErrorInvalidResourceHandle, cudaIpcGetEventHandle(&handles.event, private_event));
    GIVES(cudaErrorInvalidValue, cudaIpcGetMemHandle(&handles.memory, &status));
    OK(cudaIpcGetMemHandle(&handles.memory, values));
    OK(cudaIpcGetEventHandle(&handles.event, event));
    change_late(values, 2, event);
    tell(down[1], handles);

    hear<bool>(up[0]);
    OK(cudaEventSynchronize(event));
    const std::vector<int> found = download(values, COUNT);
    for (int at = 0; at < COUNT; at++) EXPECT(found[at] == (0x01010101 * 2 + at) * 3 + at);
    hear<bool>(up[0]);
    OK(cudaFree(values));
    tell(down[1], true);
    EXPECT(wait(&status) > 0 && status == 0);
    puts("passed");
}
