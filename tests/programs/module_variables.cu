// Constant and global variables: initialised, zeroed, and pointing at each other.
#include "program.h"

LAUNCH(1, 64)

struct Link {
    const Link* next;
    const char* name;
    i16 weight;
};

CONSTANT float coefficients[5] = {0.5f, -1.25f, 3, 1e-40f, 7};
CONSTANT i8 steps[3][3] = {{1, -2, 3}, {-4}, {7, 8, -9}};
DEVICE u64 untouched[THREADS];
DEVICE u32 scratch[THREADS] = {11, 22};
DEVICE u32* middle = &scratch[1];
DEVICE const Link third = {nullptr, "third", -3};
DEVICE const Link second = {&third, "second", 200};
DEVICE const Link first = {&second, "first", 1};

NOINLINE u32 hash(const char* text) {
    u32 result = 0;
    while (*text) result = result * 31 + *text++;
    return result;
}

EACH_THREAD {
    static const double table[] = {1.5, -2.5, 1e300};
    out.put(coefficients[id % 5], steps[id % 3][id / 3 % 3], table[id % 3], untouched[id]);
    scratch[id] += id;
    out.put(*static_cast<volatile u32*>(middle - 1 + id));
    const Link* link = &first;
    for (u32 i = 0; i < id % 4 && link; i++) link = link->next;
    out.put(link ? link->weight : 0, hash(link ? link->name : "none"));
}
