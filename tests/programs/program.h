// What every program here shares. Each is built twice: nvcc makes PTX of its KERNEL, and the host
// compiler makes a checker of its REFERENCE (host.h). Both read `in` and write `out`, which starts
// as zeros. A program whose threads work alone states one body for both, with EACH_THREAD.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = long long;

// The first EDGE_CASES inputs are hard values, and the rest are seeded random ones.
constexpr u32 INPUTS = 4096, EDGE_CASES = 16, OUTPUTS = 16384;

struct Settings {
    u32 blocks, x, y, z, shared_bytes;
    // With `ulps`, outputs are floats of `float_bytes` and may be that far from the reference.
    u32 float_bytes, ulps;
};

#ifdef __CUDACC__
#define DEVICE __device__
#define NOINLINE __device__ __noinline__
#define CONSTANT __constant__
#define KERNEL extern "C" __global__ void kernel(const u32* in, u32* out)
#define PICK(on_device, on_host) (on_device)
#define FOR_THREADS(body) KERNEL { body(thread_id(), in, row(out, thread_id())); }
__device__ inline u32 thread_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
#define thread_id() (blockIdx.x * THREADS + thread_in_block())
#else
#include <math.h>
#define DEVICE
#define NOINLINE __attribute__((noinline))
#define CONSTANT
#define REFERENCE void reference(const u32* in, u32* out)
#define PICK(on_device, on_host) (on_host)
#define FOR_THREADS(body) \
    REFERENCE { for (u32 id = 0; id < TOTAL; id++) body(id, in, row(out, id)); }
#endif

template <class To, class From> DEVICE inline To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From), "");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// One thread's part of the output. All NaNs count as one.
struct Row {
    u32 *next, *end;
    DEVICE void put(u32 value) {
#ifndef __CUDACC__
        if (next == end) abort();
#endif
        *next++ = value;
    }
    DEVICE void put(i32 value) { put(u32(value)); }
    DEVICE void put(u64 value) { put(u32(value)), put(u32(value >> 32)); }
    DEVICE void put(i64 value) { put(u64(value)); }
    DEVICE void put(float value) { put(value != value ? 0x7fffffffu : bits_as<u32>(value)); }
    DEVICE void put(double value) { put(value != value ? ~0ull >> 1 : bits_as<u64>(value)); }
    template <class A, class B, class... Rest> DEVICE void put(A a, B b, Rest... rest) {
        put(a);
        put(b, rest...);
    }
};

// The first 64 threads get pairs of hard values as operands 0 and 1.
DEVICE inline u32 operand(const u32* in, u32 id, u32 which) {
    if (id < 64 && which < 2) return in[(which ? id / 16 * 3 + id * (id / 16 + 1) : id) % EDGE_CASES];
    return in[(EDGE_CASES + id * 8 + which) % INPUTS];
}

DEVICE inline u64 wide_operand(const u32* in, u32 id, u32 which) {
    return u64(operand(in, id, which)) << 32 | (id < 32 ? 0 : operand(in, id, which + 4));
}

// A value in [-1, 1) that both compilers compute exactly.
DEVICE inline float unit(u32 word) { return float(i32(word) >> 8) * 0x1p-23f; }

#define LAUNCH_WITH(blocks, x, y, z, ...)                                                  \
    constexpr u32 BLOCKS = blocks, THREADS = (x) * (y) * (z), TOTAL = BLOCKS * THREADS;    \
    extern const Settings settings = {blocks, x, y, z, __VA_ARGS__};                       \
    DEVICE inline Row row(u32* out, u32 id) {                                              \
        constexpr u32 length = OUTPUTS / TOTAL / 2 * 2;                                    \
        return Row{out + id * length, out + (id + 1) * length};                            \
    }
#define LAUNCH(blocks, threads) LAUNCH_WITH(blocks, threads, 1, 1, 0)

#define EACH_THREAD                                             \
    DEVICE void each_thread(u32 id, const u32* in, Row out);    \
    FOR_THREADS(each_thread)                                    \
    DEVICE void each_thread(u32 id, const u32* in, Row out)

#ifndef __CUDACC__
#include "host.h"
#endif
