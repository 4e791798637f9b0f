// The same number of look-ups, among so many variables or kernels. They are registered as nvcc's
// code would, since their number is known only now.
#include <vector>

#include "growth.h"

extern "C" {
void **__cudaRegisterFatBinary(void *);
void __cudaRegisterVar(void **, char *, char *, const char *, int, size_t, int, int);
void __cudaRegisterManagedVar(void **, void **, char *, const char *, int, size_t, int, int);
void __cudaRegisterFunction(void **, const char *, char *, const char *, int, uint3 *, uint3 *, dim3 *, dim3 *, int *);
char __cudaInitModule(void **);
}

const int LOOK_UPS = 50000;

// SPEC_NOTES.md gives the layout.
static void **register_ptx(const std::string &ptx) {
    const unsigned long size = ptx.size() + 1;
    const unsigned long headers[10] = {0x0010'0001'BA55ED50, 64 + size, 64ul << 32 | 1, size, 0, 80ul << 32 | 9 << 16};
    static const std::string fatbin = std::string((const char *)headers, sizeof headers) + ptx;
    static struct { int magic, version; const void *fatbin, *inputs; } wrapper = {0x466243B1, 1, fatbin.c_str()};
    return __cudaRegisterFatBinary(&wrapper);
}

int main(int, char **arguments) {
    const std::string kind = arguments[1];
    std::vector<void *> hosts(atoi(arguments[2]));
    std::vector<std::string> names;
    std::string ptx = ".version 7.8\n.target sm_80\n.address_size 64\n";
    while (names.size() < hosts.size()) {
        names.push_back("s" + std::to_string(names.size()));
        if (kind == "kernels") ptx += ".entry " + names.back() + "() { ret; }\n";
        else ptx += (kind == "managed" ? ".global .attribute(.managed) .u32 " : ".global .u32 ") + names.back() + ";\n";
    }
    void **module = register_ptx(ptx);
    for (size_t i = 0; i < hosts.size(); i++) {
        char *host = (char *)&hosts[i], *name = names[i].data();
        if (kind == "kernels") __cudaRegisterFunction(module, host, name, name, -1, 0, 0, 0, 0, 0);
        else if (kind == "managed") __cudaRegisterManagedVar(module, &hosts[i], name, name, 0, 4, 0, 0);
        else __cudaRegisterVar(module, host, name, name, 0, 4, 0, 0);
    }
    __cudaInitModule(module);
    auto look_up = [&](size_t i) {
        void *found;
        if (kind == "kernels") CHECK(cudaGetFuncBySymbol((cudaFunction_t *)&found, &hosts[i]));
        else CHECK(cudaGetSymbolAddress(&found, (const void *)(kind == "managed" ? hosts[i] : &hosts[i])));
    };
    for (size_t i = 0; i < hosts.size(); i++) look_up(i);
    print_seconds([&] {
        for (int i = 0; i < LOOK_UPS; i++) look_up(i % hosts.size());
    });
}
