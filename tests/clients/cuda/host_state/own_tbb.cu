// The host has a TBB of its own, which it loads before its first kernel or after it. With
// -DLIBRARY this is that TBB: it lacks most functions, and nobody else may call the rest.
#ifdef LIBRARY
#include <stdlib.h>

extern "C" const char* TBB_runtime_version() { return "the host's"; }
extern "C" int TBB_runtime_interface_version() { abort(); }
namespace tbb::detail::r1 {
void* cache_aligned_allocate(size_t) { abort(); }
void* allocate_memory(size_t) { abort(); }
}
#else
#include <dlfcn.h>

#include "work.h"

int main(int, char** argv) {
    if (!strcmp(argv[1], "after")) work();
    void* tbb = dlopen("libtbb.so.12", RTLD_NOW | RTLD_GLOBAL);
    EXPECT(tbb);
    work();
    puts(((const char* (*)())dlsym(tbb, "TBB_runtime_version"))());
}
#endif
