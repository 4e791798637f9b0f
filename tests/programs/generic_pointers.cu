// Pointers to every space, chosen at run time, kept in memory and passed through calls.
#include "program.h"

LAUNCH(2, 32)

CONSTANT u32 constant_words[2] = {77, 88};

struct Slot {
    u32* target;
};

NOINLINE void accumulate(const Slot* slot, const u32* source) { *slot->target += *source; }
NOINLINE u32* pick(u32* const* choices, u32 index) { return choices[index]; }

EACH_THREAD {
#ifdef __CUDACC__
    __shared__ u32 shared_words[THREADS];
    __shared__ Slot slots[THREADS];
#else
    u32 shared_words[THREADS];
    Slot slots[THREADS];
#endif
    u32 local_words[2] = {id, 5};
    u32* const global_word = out.next;
    out.put(1000u);
    shared_words[id % THREADS] = 2000;

    u32* const targets[] = {local_words + id % 2, shared_words + id % THREADS, global_word};
    const u32* const sources[] = {in + id, constant_words + id % 2, local_words + 1, targets[1]};
    for (u32 step = 0; step < 4; step++) {
        const u32 space = (in[id] >> 2 * step) % 3;
        Slot* slot = &slots[id % THREADS];
        slot->target = pick(targets, space);
        accumulate(slot, sources[(id + step) % 4]);
        out.put(PICK(__isLocal(slot->target), space == 0), PICK(__isShared(slot->target), space == 1));
        out.put(PICK(__isGlobal(slot->target), space == 2), slot->target == targets[1]);
    }
    out.put(local_words[0], local_words[1], shared_words[id % THREADS], i32(pick(targets, 0) - local_words));
}
