// A library that uses CUDA while the dynamic loader holds its lock.
#include "work.h"

extern "C" __attribute__((weak)) void while_loading();

static struct Plugin {
    Plugin() {
        if (while_loading) while_loading();
        if (!getenv("ONLY_WHEN_CLOSED")) work_and_say("opened");
    }
    ~Plugin() { work_and_say("closed"); }
} plugin;
