// The first launch of a kernel that has one piece of code so many times. The PTX is made here,
// since nvcc would merge some of the pieces.
#include <map>

#include "growth.h"

const std::string PRINTF =
    "mov.u32 %y, #; st.local.v2.u32 [values], {%x, %y}; call (%y), vprintf, (%text, %values);";

// `#` stands for the piece's number. No thread runs one.
const std::map<std::string, std::string> PIECES = {
    {"printf", PRINTF},
    {"printf_in_warp", PRINTF},
    {"assert", "call __assertfail, (%text, %text, #, %text, 1);"},
    {"trap", "trap;"},
    {"malloc", "call free, (%block); call (%block), malloc, (#);"},
};

std::string kernel(const std::string &name, int count) {
    std::string ptx = R"(.version 7.8
.target sm_80
.address_size 64
.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);
.extern .func (.param .b64 block) malloc(.param .b64 size);
.extern .func free(.param .b64 block);
.extern .func __assertfail(.param .b64 condition, .param .b64 file, .param .b32 line,
    .param .b64 function, .param .b64 char_size);
.global .b8 text[] = {37, 100, 32, 37, 100, 10, 0};
.visible .entry k(.param .u64 data) {
.local .align 8 .b8 values[8];
.reg .pred %p; .reg .b32 %x, %y; .reg .b64 %data, %own, %text, %values, %block;
ld.param.u64 %data, [data]; cvta.global.u64 %text, text; cvta.local.u64 %values, values;
mov.u32 %x, %tid.x; mad.wide.u32 %own, %x, 8, %data; ld.global.u32 %x, [%own]; mov.u64 %block, 0;
)";
    if (name == "printf_in_warp") ptx += "shfl.sync.bfly.b32 %x, %x, 1, 31, -1;\n";
    for (int number = 0; number < count; number++) {
        std::string step = "ld.global.u32 %y, [%data + 4 * #]; mad.lo.u32 %x, %x, %x, %y;"
                           "setp.ne.u32 %p, %x, # + 1; @%p bra L#;" + PIECES.at(name) + "\nL#:\n";
        for (char letter : step) ptx += letter == '#' ? std::to_string(number) : std::string(1, letter);
    }
    return ptx + "st.global.u64 [%own], %block; st.global.u32 [%data], %x; }";
}

void launch(const std::string &ptx, void *data) {
    cudaLibrary_t library;
    cudaKernel_t entry;
    void *arguments[] = {&data};
    CHECK(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    CHECK(cudaLibraryGetKernel(&entry, library, "k"));
    CHECK(cudaLaunchKernel(entry, 1, 32, arguments));
    CHECK(cudaDeviceSynchronize());
}

int main(int, char **arguments) {
    int count = atoi(arguments[2]);
    void *data;
    CHECK(cudaMalloc(&data, 256 + 4 * count));
    CHECK(cudaMemset(data, 0, 256 + 4 * count));
    launch(kernel(arguments[1], 0), data);
    print_seconds([&] { launch(kernel(arguments[1], count), data); });
}
