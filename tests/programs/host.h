// The host build of a program.
//   PROGRAM prepare IN.npy   writes the inputs, and prints the launch as options of `ptxe run`
//   PROGRAM check OUT.npy    runs the reference, and reports the outputs that differ from it
#pragma once

extern const Settings settings;
void reference(const u32* in, u32* out);

inline void make_inputs(u32* in) {
    const u32 edge_cases[EDGE_CASES] = {
        0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x7f800000, 0xff800000, 0x3f800000,
        0x007fffff, 0x00800000, 0x7f7fffff, 0x4f000000, 0xbfc00000, 0x40200000, 32,         0x7ff00000,
    };
    u64 state = 1;
    for (u32 i = 0; i < INPUTS; i++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        in[i] = i < EDGE_CASES ? edge_cases[i] : u32(state >> 32);
    }
}

inline int prepare(const char* path, const u32* in) {
    FILE* file = fopen(path, "wb");
    if (!file) return 2;
    char header[119];
    snprintf(header, sizeof header, "{'descr': '<u4', 'fortran_order': False, 'shape': (%u,), }", INPUTS);
    fwrite("\x93NUMPY\x01\x00\x76\x00", 1, 10, file);
    fprintf(file, "%-117s\n", header);
    fwrite(in, 4, INPUTS, file);
    printf("--grid %u --block %u,%u,%u --shared %u\n", settings.blocks, settings.x, settings.y, settings.z,
           settings.shared_bytes);
    return fclose(file) != 0;
}

// Floats in this order are one apart for each ulp between them.
inline __int128 float_rank(u64 bits, u32 bytes) {
    u64 sign = 1ull << (8 * bytes - 1);
    return bits & sign ? -__int128(bits ^ sign) : __int128(bits);
}

inline int check(const char* path, const u32* in) {
    static u32 expected[OUTPUTS], found[OUTPUTS];
    FILE* file = fopen(path, "rb");
    if (!file || fseek(file, -long(sizeof found), SEEK_END) || fread(found, 4, OUTPUTS, file) != OUTPUTS) return 2;
    reference(in, expected);

    const u32 bytes = settings.ulps ? settings.float_bytes : 4;
    const u32 row_length = OUTPUTS / (settings.blocks * settings.x * settings.y * settings.z) / 2 * 2;
    u32 wrong = 0, nonzero = 0;
    for (u32 i = 0; i < OUTPUTS; i += bytes / 4) {
        u64 want = 0, got = 0;
        memcpy(&want, expected + i, bytes);
        memcpy(&got, found + i, bytes);
        nonzero += want != 0;
        __int128 distance = float_rank(want, bytes) - float_rank(got, bytes);
        bool is_close = settings.ulps && distance <= settings.ulps && -distance <= settings.ulps;
        if (want != got && !is_close && wrong++ < 8) {
            fprintf(stderr, "out[%u] (thread %u, word %u) is %#llx, not %#llx\n", i, i / row_length, i % row_length,
                    got, want);
        }
    }
    if (wrong) fprintf(stderr, "%u outputs are wrong\n", wrong);
    if (!nonzero) fprintf(stderr, "the reference wrote nothing\n");
    return wrong || !nonzero;
}

int main(int count, char** arguments) {
    static u32 in[INPUTS];
    if (count != 3) return 2;
    make_inputs(in);
    return strcmp(arguments[1], "prepare") == 0 ? prepare(arguments[2], in) : check(arguments[2], in);
}
