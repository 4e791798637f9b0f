// Calls through tables, arguments and members, with a different target in each lane.
#include "program.h"

LAUNCH(1, 64)

using Operation = u32 (*)(u32, u32);

DEVICE u32 add(u32 a, u32 b) { return a + b; }
DEVICE u32 multiply(u32 a, u32 b) { return a * b; }
DEVICE u32 with_thread(u32 a, u32 id) { return a ^ PICK(threadIdx.x, id); }
DEVICE double halve(double x) { return x / 2; }
DEVICE double negate(double x) { return -x; }

DEVICE Operation operations[] = {add, multiply, with_thread};

struct Accumulator {
    u32 total;
    NOINLINE void raise(u32 by) { total += by; }
    NOINLINE void flip(u32 by) { total ^= by; }
};

NOINLINE u32 twice(Operation operation, u32 a, u32 b) { return operation(operation(a, b), b); }
NOINLINE double apply(double (*function)(double), double x) { return function ? function(x) : x; }

EACH_THREAD {
    const Operation chosen = operations[in[id] % 3];
    out.put(chosen(in[id], id), twice(operations[id % 3], in[id + 1], id), chosen == multiply);
    out.put(apply(id % 3 == 0 ? halve : id % 3 == 1 ? negate : nullptr, in[id]));

    void (Accumulator::*methods[])(u32) = {&Accumulator::raise, &Accumulator::flip};
    Accumulator accumulator{id};
    for (u32 i = 0; i < 4; i++) (accumulator.*methods[in[id] >> i & 1])(in[i + 20]);
    out.put(accumulator.total);
}
