// Opens and closes a library twice, and then leaves it open. It links nothing of CUDA's itself.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int, char** argv) {
    alarm(300);
    for (int round = 0; round < 3; round++) {
        void* library = dlopen(argv[1], RTLD_NOW);
        if (!library || (round < 2 && dlclose(library))) return puts(dlerror()), 1;
        puts("host");
    }
}
