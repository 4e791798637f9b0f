// CUDA works while threads and the process end, and a forked child can end too.
#include <pthread.h>
#include <sys/wait.h>

#include <thread>

#include "work.h"

struct Last {
    const char* name;
    ~Last() { work_and_say(name); }
};

static void end_a_thread() {
    pthread_key_t key;
    pthread_key_create(&key, [](void*) { work_and_say("key"); });
    std::thread([&] {
        thread_local Last last{"thread"};
        pthread_setspecific(key, &last);
        work();
    }).join();
}

static void end_a_child() {
    fflush(stdout);
    if (fork() == 0) exit(cudaDeviceSynchronize() == cudaErrorInitializationError ? 7 : 1);
    int status;
    EXPECT(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

int main(int argc, char** argv) {
    alarm(PATIENCE_SECONDS);
    if (argc > 1 && !strcmp(argv[1], "child")) return work(), end_a_child(), 0;
    static Last early{"early object"};
    atexit([] { work_and_say("early handler"); });
    thread_local Last last{"main thread"};
    if (argc > 1 && !strcmp(argv[1], "unused")) return 0;
    OK(cudaFree(nullptr));
    static Last middle{"object before the first launch"};
    work();
    atexit([] { work_and_say("late handler"); });
    end_a_thread();
}
