// A library that uses CUDA while the dynamic loader holds its lock.
#include "work.h"

static struct Plugin {
    Plugin() {
        if (!getenv("ONLY_WHEN_CLOSED")) work_and_say("opened");
    }
    ~Plugin() { work_and_say("closed"); }
} plugin;
