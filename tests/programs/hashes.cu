// A ChaCha block, a bitwise CRC and a 64-bit mixer: long runs of integer code.
#include "program.h"

LAUNCH(1, 64)

DEVICE u32 rotate(u32 value, int count) { return value << count | value >> (32 - count); }

DEVICE void quarter_round(u32& a, u32& b, u32& c, u32& d) {
    a += b, d = rotate(d ^ a, 16);
    c += d, b = rotate(b ^ c, 12);
    a += b, d = rotate(d ^ a, 8);
    c += d, b = rotate(b ^ c, 7);
}

EACH_THREAD {
    u32 s[16];
    for (int i = 0; i < 16; i++) s[i] = in[id * 16 + i];
#pragma unroll 1
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 4; i++) quarter_round(s[i], s[4 + i], s[8 + i], s[12 + i]);
        for (int i = 0; i < 4; i++) quarter_round(s[i], s[4 + (i + 1) % 4], s[8 + (i + 2) % 4], s[12 + (i + 3) % 4]);
    }
    for (u32 word : s) out.put(word);

    const u8* bytes = reinterpret_cast<const u8*>(in) + id;
    u32 crc = ~0u;
    u64 mixed = 0xcbf29ce484222325;
    for (u32 i = 0; i < id % 13; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        mixed = (mixed ^ bytes[i] ^ mixed >> 29) * 0x100000001b3;
    }
    out.put(~crc, mixed);
}
