// Structs with padding, unions and arrays, passed and returned by value.
#include "program.h"

LAUNCH(1, 64)

struct Mixed {
    i8 tag;
    double weight;
    u16 parts[3];
    union {
        float real;
        u8 bytes[4];
    };
};

struct Tiny {
    u8 a, b, c;
};

struct alignas(16) Large {
    u32 words[20];
};

NOINLINE Mixed blend(Mixed a, Tiny tiny, Mixed b, i16 step) {
    a.tag -= b.tag;
    a.weight += b.weight;
    a.parts[tiny.a % 3] = b.parts[tiny.b % 3] + step;
    a.bytes[tiny.c % 3] = b.bytes[3];
    return a;
}

NOINLINE Tiny rotate(Tiny tiny) { return {tiny.b, tiny.c, u8(tiny.a + 1)}; }

NOINLINE Large shuffle(Large large, u32 from) {
    large.words[0] += large.words[from % 20];
    large.words[(from + 7) % 20] = 99;
    return large;
}

EACH_THREAD {
    const Mixed a{i8(id), id * 0.5, {1, u16(in[id]), 3}, {unit(in[id])}};
    const Mixed b{i8(in[id]), -3.25, {u16(id), 5, 6}, {-2.f}};
    const Tiny tiny = rotate({u8(in[id]), u8(id), u8(id / 3)});
    const Mixed c = blend(a, tiny, b, -i16(id));
    out.put(c.tag, c.weight, c.parts[0], c.parts[1], c.parts[2], c.real, tiny.c, a.parts[1]);

    const Large before = *reinterpret_cast<const Large*>(in + 4 * id), after = shuffle(before, id);
    out.put(before.words[0], before.words[(id + 7) % 20]);
    for (u32 word : after.words) out.put(word);
}
