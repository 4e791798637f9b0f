// A host that notices everything. Its first launch starts compilers, libraries and threads.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <fstream>
#include <string>

#include "work.h"

static volatile sig_atomic_t child_signals, forks;

static std::string state() {
    std::string text;
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (int signal = 1; signal < 32; signal++) {
        struct sigaction action;
        sigaction(signal, nullptr, &action);
        text += std::to_string((size_t)action.sa_handler) + (sigismember(&mask, signal) ? "b " : " ");
    }
    stack_t stack;
    sigaltstack(nullptr, &stack);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    text += std::to_string((size_t)stack.ss_sp) + " " + std::to_string(CPU_COUNT(&cores));
    for (char** variable = environ; *variable; variable++) text += *variable;
    return text;
}

static void other_threads_block_signals() {
    int others = 0;
    DIR* threads = opendir("/proc/self/task");
    while (const dirent* thread = readdir(threads)) {
        if (atoi(thread->d_name) == 0 || atoi(thread->d_name) == getpid()) continue;
        std::ifstream status(std::string("/proc/self/task/") + thread->d_name + "/status");
        for (std::string line; getline(status, line);) {
            unsigned long long blocked;
            if (sscanf(line.c_str(), "SigBlk: %llx", &blocked) != 1) continue;
            for (int signal : {SIGINT, SIGTERM, SIGUSR1, SIGRTMIN}) EXPECT(blocked >> (signal - 1) & 1);
            others++;
        }
    }
    closedir(threads);
    EXPECT(others > 0);
}

int main() {
    // Without SA_RESTART, the timer interrupts each system call that waits.
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    const itimerval often = {{0, 1000}, {0, 1000}};
    setitimer(ITIMER_REAL, &often, nullptr);
    action.sa_handler = [](int) { child_signals = 1; };
    sigaction(SIGCHLD, &action, nullptr);
    pthread_atfork([] { forks = 1; }, nullptr, nullptr);
    srand(7);
    const int random = rand();
    srand(7);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    const std::string before = state();

    work();

    EXPECT(state() == before);
    other_threads_block_signals();
    EXPECT(!child_signals && !forks);
    EXPECT(waitpid(-1, nullptr, WNOHANG | __WALL) == -1 && errno == ECHILD);
    EXPECT(rand() == random);
    EXPECT(fcntl(STDIN_FILENO, F_GETFD) == -1 && fcntl(STDOUT_FILENO, F_GETFD) == -1);

    // ptxe says that it lacks these calls, and nobody is reading.
    int ends[2];
    EXPECT(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    EXPECT(cudaDestroyExternalMemory(nullptr) == cudaErrorNotSupported);
    const auto in_driver = (int (*)())dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDestroyExternalMemory");
    EXPECT(in_driver() == cudaErrorNotSupported);
}
