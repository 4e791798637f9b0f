// A bytecode interpreter, a loop with two entries, and exits from nested loops.
#include "program.h"

LAUNCH(1, 64)

DEVICE u32 interpret(const u32* code) {
    u32 a = 1, b = 2;
    for (u32 pc = 0; pc < 12; pc++) {
        switch (code[pc] % 11) {
        case 0: a += b; break;
        case 1: b ^= a << 3; [[fallthrough]];
        case 2: a *= 5; break;
        case 3: pc += a & 1; continue;
        case 4: b = a - b; break;
        case 5: if (a % 7 == 0) return ~b; break;
        case 6: a = a >> 1 | b << 31; break;
        case 7: for (u32 i = 0; i < b % 4; i++) a += i * b; break;
        case 8: b += pc; break;
        default: a ^= code[pc];
        }
        b++;
    }
    return a + b;
}

DEVICE u32 two_entries(u32 value, u32 steps) {
    if (value & 1) goto second;
first:
    value = value * 3 + 1;
    if (steps-- == 0) return value;
second:
    value ^= value >> 5;
    if (steps-- == 0) return ~value;
    if (value & 4) goto second;
    goto first;
}

EACH_THREAD {
    out.put(interpret(in + 12 * id), two_entries(in[id + 20], id % 9));
    u32 visited = 0;
    for (u32 i = 0; i < 5; i++) {
        for (u32 j = 0; j < i + id % 3; j++) {
            const u32 word = in[id + 7 * i + j];
            if (word % 5 == 0) continue;
            if (word % 7 == 0) break;
            if (word % 23 == 0) goto done;
            visited = visited * 3 + j + 1;
        }
        out.put(visited);
    }
done:
    out.put(visited + 1);
}
