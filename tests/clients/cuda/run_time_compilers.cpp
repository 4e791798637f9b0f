// Asks NVRTC and nvJitLink for cubins, with no option that would keep their PTX, and runs each.
#include <cuda.h>
#include <dlfcn.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define OK(call) ((call) == 0 ? void() : (fprintf(stderr, "%s failed\n", #call), exit(1)))

static nvrtcProgram compiled(int value, decltype(nvrtcCompileProgram)* compile, std::vector<const char*> options) {
    const std::string source = "extern \"C\" __global__ void k(int *p) { *p = " + std::to_string(value) + "; }";
    nvrtcProgram program;
    OK(nvrtcCreateProgram(&program, source.c_str(), nullptr, 0, nullptr, nullptr));
    OK(compile(program, options.size(), options.data()));
    return program;
}

template <class Object, class Size, class Get>
static std::string output_of(Object object, Size size_of, Get get) {
    size_t size;
    OK(size_of(object, &size));
    std::string bytes(size, 0);
    OK(get(object, &bytes[0]));
    return bytes;
}

static std::string linked(nvJitLinkInputType type, const std::string& input, std::vector<const char*> options) {
    nvJitLinkHandle link;
    OK(nvJitLinkCreate(&link, options.size(), options.data()));
    OK(nvJitLinkAddData(link, type, input.data(), input.size(), "input"));
    OK(nvJitLinkComplete(link));
    return output_of(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
}

static int run(const std::string& cubin) {
    CUmodule module;
    CUfunction function;
    CUdeviceptr word;
    int value;
    void* arguments[] = {&word};
    OK(cuModuleLoadData(&module, cubin.data()));
    OK(cuModuleGetFunction(&function, module, "k"));
    OK(cuMemAlloc(&word, sizeof value));
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cuMemcpyDtoH(&value, word, sizeof value));
    return value;
}

int main() {
    CUcontext context;
    OK(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context));
    const auto looked_up = (decltype(nvrtcCompileProgram)*)dlsym(RTLD_DEFAULT, "nvrtcCompileProgram");
    const auto cubin = [](nvrtcProgram program) { return output_of(program, nvrtcGetCUBINSize, nvrtcGetCUBIN); };
    const auto ptx = output_of(compiled(3, nvrtcCompileProgram, {"-arch=compute_80"}), nvrtcGetPTXSize, nvrtcGetPTX);
    const auto program = compiled(4, nvrtcCompileProgram, {"-arch=compute_80", "-dlto", "-rdc=true"});
    const auto link_time = output_of(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
    printf("%d ", run(cubin(compiled(1, nvrtcCompileProgram, {"-arch=sm_80"}))));
    printf("%d ", run(cubin(compiled(2, looked_up, {"--gpu-architecture", "sm_80"}))));
    printf("%d ", run(linked(NVJITLINK_INPUT_PTX, ptx, {"-arch=sm_80"})));
    printf("%d\n", run(linked(NVJITLINK_INPUT_LTOIR, link_time, {"-arch=sm_80", "-lto"})));
}
