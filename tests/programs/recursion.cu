// Direct and mutual recursion, with locals whose addresses go down the calls.
#include "program.h"

LAUNCH(1, 48)

NOINLINE u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

NOINLINE u32 descend_odd(u32 n);
NOINLINE u32 descend_even(u32 n) { return n == 0 ? 1 : 3 * descend_odd(n - 1) + n; }
NOINLINE u32 descend_odd(u32 n) { return n == 0 ? 2 : descend_even(n - 1) ^ n << 4; }

struct Frame {
    const Frame* parent;
    u32 value;
};

NOINLINE u32 walk_back(const Frame* parent, u32 depth) {
    const Frame frame{parent, depth * 17 + 1};
    if (depth > 0) return walk_back(&frame, depth - 1) + frame.value;
    u32 sum = 0;
    for (const Frame* at = &frame; at; at = at->parent) sum = sum * 3 + at->value;
    return sum;
}

NOINLINE void quicksort(u32* values, int low, int high) {
    if (low >= high) return;
    int split = low;
    for (int i = low; i <= high; i++) {
        const u32 value = values[i];
        if (value <= values[high]) values[i] = values[split], values[split++] = value;
    }
    quicksort(values, low, split - 2);
    quicksort(values, split, high);
}

EACH_THREAD {
    out.put(fibonacci(id % 8), descend_even(id % 7), walk_back(nullptr, id % 6));
    u32 values[7];
    for (int i = 0; i < 7; i++) values[i] = in[id * 7 + i];
    quicksort(values, 0, 6);
    for (u32 value : values) out.put(value);
}
