// printf, with every kind of conversion. The lines may come in any order.
#include "program.h"

LAUNCH(2, 3)

NOINLINE void greet(const char* name, u32 id) { printf("%u: hello, %-8s|%5.2s|\n", id, name, name); }

EACH_THREAD {
    const u32 word = in[20 + id];
    printf("%u: %d %5u %#x %08X %o %c %%\n", id, word, word % 1000, word, word >> 8, word % 512, 'a' + id);
    printf("%u: %lld %llu %hd %+ld\n", id, -i64(word) * 1000, u64(word) << 30, i16(word), long(id));
    printf("%u: %f %.3e %g %10.4f %a\n", id, unit(word), word * 1e10, word / 8.0, -1.5, unit(word));
    greet(id % 2 ? "odd" : "even", id);
    if (id == 4) printf("no arguments\n");
    out.put(word);
}
