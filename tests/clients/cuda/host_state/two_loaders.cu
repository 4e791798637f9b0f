// One thread takes a step that needs the dynamic loader, while another holds the loader's lock and
// is about to use CUDA in a constructor.
#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "work.h"

static void build_a_kernel() {
    CUcontext context;
    CUmodule module;
    CUfunction function;
    EXPECT(!cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
    EXPECT(!cuModuleLoadData(&module, ".version 7.8 .target sm_80 .address_size 64 .entry k() { ret; }"));
    EXPECT(!cuModuleGetFunction(&function, module, "k") && !cuFuncLoad(function));
}

static int step;
static std::thread other;

static void take_step() {
    if (step == 0) EXPECT(!cuInit(0));
    if (step > 0) build_a_kernel();
}

extern "C" void while_loading() {
    other = std::thread(take_step);
    usleep(500000);
}

int main(int, char** argv) {
    alarm(PATIENCE_SECONDS);
    for (; step < atoi(argv[2]); step++) take_step();
    EXPECT(dlopen(argv[1], RTLD_NOW));
    other.join();
}
