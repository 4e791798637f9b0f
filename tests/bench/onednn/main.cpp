// main LETTER SIZE [PEER]: one square product of f16 (H), bf16 (T), bytes (B) or f32 (S), by cuBLAS or by that library.
// Its matrices are the host's, so that no kernel copies them.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <initializer_list>
#include <link.h>
#include <unistd.h>

extern "C" {
int cuInit(unsigned), cuCtxSynchronize(), cuMemAllocHost_v2(void **, size_t), cublasCreate_v2(void **);
int cublasGemmEx(void *, int, int, int, int, int, void *, void *, int, int, void *, int, int, void *, void *, int, int, int, int);
}

static char letter;
static long size;

static int value(long index, unsigned seed) { return (unsigned(index) + seed) * 2654435761u / 65536 % 7 - 3; }

static void fill(void *a, void *b) {
    for (unsigned side = 0; side < 2; side++)
        for (long i = 0; i < size * size; i++) {
            void *to = side ? b : a;
            float number = value(i, side);
            if (letter == 'H') static_cast<_Float16 *>(to)[i] = number;
            if (letter == 'T') memcpy(static_cast<short *>(to) + i, reinterpret_cast<short *>(&number) + 1, 2);
            if (letter == 'B') static_cast<signed char *>(to)[i] = number;
            if (letter == 'S') static_cast<float *>(to)[i] = number;
        }
}

static bool check(void *result) {
    for (long i = 0; i < size * size; i += 61) {
        int sum = 0;
        for (long k = 0; k < size; k++) sum += value(i / size * size + k, 0) * value(k * size + i % size, 1);
        if (sum != (letter == 'B' ? static_cast<int *>(result)[i] : static_cast<float *>(result)[i])) return false;
    }
    return true;
}

static bool by_cublas() {
    void *handle, *a, *b, *c;
    int whole[] = {1, 0}, is_whole = letter == 'B', type = letter == 'H' ? 2 : letter == 'T' ? 14 : is_whole ? 3 : 0;
    float real[] = {1, 0};
    char *scalars = is_whole ? reinterpret_cast<char *>(whole) : reinterpret_cast<char *>(real);
    if (cublasCreate_v2(&handle)) return false;
    for (void **it : {&a, &b, &c})
        if (cuMemAllocHost_v2(it, 4 * size * size)) return false;
    fill(a, b);
    auto multiply = [&](int n) {
        return !cublasGemmEx(handle, 0, 0, n, n, n, scalars, b, type, n, a, type, n, scalars + 4, c, is_whole ? 10 : 0, n,
                             is_whole ? 72 : 68, -1) && !cuCtxSynchronize();
    };
    // A context's first launch comes with a kernel of the driver's, which is no part of a product.
    return multiply(1) && fputs("started\n", stderr) >= 0 && multiply(size) && check(c);
}

// SYCL asks for the loader by its usual name, and must get the one over the emulated card.
static int link_loader(dl_phdr_info *library, size_t, void *) {
    return strstr(library->dlpi_name, "/libze_loader.so") && !symlink(library->dlpi_name, "libze_loader.so.1");
}

static bool by_peer(const char *path) {
    if (cuInit(0) || !dl_iterate_phdr(link_loader, nullptr)) return false;
    void *peer = dlopen(path, RTLD_NOW);
    if (!peer) return !fputs(dlerror(), stderr);
    auto multiply = reinterpret_cast<bool (*)(char, long, decltype(fill), decltype(check))>(dlsym(peer, "multiply"));
    return multiply(letter, size, fill, check);
}

int main(int count, char **words) {
    letter = *words[1], size = atol(words[2]);
    _exit(!(count > 3 ? by_peer(words[3]) : by_cublas()));
}
