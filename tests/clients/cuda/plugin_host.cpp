// Loads each library that is named, and calls its `run`. The word `close` unloads the last one.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int, char** words) {
    void* library = nullptr;
    while (const char* word = *++words) {
        if (!strcmp(word, "close")) {
            dlclose(library);
        } else if ((library = dlopen(word, RTLD_NOW | RTLD_GLOBAL))) {
            reinterpret_cast<void (*)()>(dlsym(library, "run"))();
            if (const char* stale = dlerror()) return puts(stale);
        } else {
            return puts(dlerror());
        }
    }
}
