// Arrays in local memory, indexed at run time: a sort, an edit distance, and alloca.
#include "program.h"

LAUNCH(1, 64)

#include <alloca.h>

NOINLINE u32 sum_backwards(const u32* source, u32 count) {
    volatile u32* copy = static_cast<u32*>(alloca(4 * count));
    for (u32 i = 0; i < count; i++) copy[i] = source[i];
    u32 sum = 0;
    while (count--) sum = sum * 5 + copy[count];
    return sum;
}

EACH_THREAD {
    const u32 count = 3 + id % 10;
    i16 sorted[12];
    for (u32 i = 0; i < count; i++) {
        const i16 value = in[id * 12 + i];
        u32 at = i;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    for (u32 i = 0; i < count; i++) out.put(sorted[i]);

    u8 distance[13][6];
    for (u32 i = 0; i <= count; i++) {
        for (u32 j = 0; j < 6; j++) {
            if (i == 0 || j == 0) {
                distance[i][j] = i + j;
                continue;
            }
            const u8 replace = distance[i - 1][j - 1] + (in[id + i] % 3 != in[id + 50 + j] % 3);
            const u8 skip = 1 + (distance[i - 1][j] < distance[i][j - 1] ? distance[i - 1][j] : distance[i][j - 1]);
            distance[i][j] = replace < skip ? replace : skip;
        }
    }
    out.put(distance[count][5], sum_backwards(in + id, count));
}
