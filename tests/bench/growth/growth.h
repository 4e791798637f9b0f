// What the programs of `./x bench growth` share. Each takes a case and a size, and prints seconds.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define CHECK(call) REQUIRE((call) == 0)

// Of this process, and of the compilers that it has waited for.
inline double processor_seconds() {
    timespec own;
    rusage children;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return own.tv_sec + 1e-9 * own.tv_nsec + children.ru_utime.tv_sec + children.ru_stime.tv_sec +
           1e-6 * (children.ru_utime.tv_usec + children.ru_stime.tv_usec);
}

template <class Work> void print_seconds(Work work) {
    double start = processor_seconds();
    work();
    printf("%.6f\n", processor_seconds() - start);
}
