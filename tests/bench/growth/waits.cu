// The first launch of a kernel that waits for its block or its warp so many times.
#include <map>

#include "growth.h"

const std::string BARRIERS = "st.shared.u32 words[%t], %x; bar.sync 0; ld.shared.u32 %y, words[%a]; bar.sync 0;";

// Each passes `%x` from the thread `%a` to `%y`.
const std::map<std::string, std::string> EXCHANGES = {
    {"barriers", BARRIERS},
    {"barriers_after_exit", BARRIERS},
    {"shuffles", "shfl.sync.idx.b32 %y, %x, %a, 31, -1;"},
    {"warp_barriers", "st.shared.u32 words[%t], %x; bar.warp.sync -1; ld.shared.u32 %y, words[%a]; bar.warp.sync -1;"},
};

std::string kernel(const std::string &name, int count) {
    std::string ptx = R"(.version 7.8
.target sm_80
.address_size 64
.visible .entry k(.param .u64 data, .param .u32 threads) {
.shared .u32 words[32];
.reg .pred %p; .reg .b32 %t, %n, %a, %x, %y; .reg .b64 %own;
ld.param.u64 %own, [data]; ld.param.u32 %n, [threads];
mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %own; ld.global.u32 %x, [%own];
)";
    if (name == "barriers_after_exit") ptx += "setp.ge.u32 %p, %t, %n; @%p ret;\n";
    for (int number = 0; number < count; number++) {
        ptx += "add.u32 %a, %t, " + std::to_string(number) + ";";
        ptx += name.find("barriers") == 0 ? "rem.u32 %a, %a, %n;" : "and.b32 %a, %a, 31;";
        ptx += EXCHANGES.at(name) + "mad.lo.u32 %x, %x, 3, %y;\n";
    }
    return ptx + "st.global.u32 [%own], %x; }";
}

void launch(const std::string &ptx, void *data) {
    cudaLibrary_t library;
    cudaKernel_t entry;
    unsigned threads = 32;
    void *arguments[] = {&data, &threads};
    CHECK(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    CHECK(cudaLibraryGetKernel(&entry, library, "k"));
    CHECK(cudaLaunchKernel(entry, 1, threads, arguments));
    CHECK(cudaDeviceSynchronize());
}

int main(int, char **arguments) {
    void *data;
    CHECK(cudaMalloc(&data, 128));
    CHECK(cudaMemset(data, 0, 128));
    launch(kernel(arguments[1], 0), data);
    print_seconds([&] { launch(kernel(arguments[1], atoi(arguments[2])), data); });
}
