// Everyday idioms as CUDA. idioms.cl holds their twins: keep the two alike, line by line.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned int uint;
typedef unsigned long long u64;

#define IDIOM(name, Out, In) \
    extern "C" __global__ void name(Out *__restrict__ out, const In *__restrict__ x, const In *__restrict__ y, int n)
#define THREAD threadIdx.x
#define INDEX (blockIdx.x * blockDim.x + THREAD)
#define ALL_LANES 0xffffffffu
// A thread takes eight elements, so that its start does not drown the idiom.
#define EACH \
    size_t first = (size_t)blockIdx.x * 2048 + THREAD; \
    out += first, x += first, y += first; \
    _Pragma("unroll") for (int i = 0; i < 2048; i += 256)

IDIOM(early_exit, float, float) {
    __shared__ float tile[256];
    int i = INDEX, t = THREAD;
    if (i >= n) return;
    float value = x[i];
    for (int step = 1; step <= 8; step *= 2) {
        tile[t] = value;
        __syncthreads();
        value += tile[t & ~step];
        __syncthreads();
    }
    out[i] = value;
}

IDIOM(block_reverse, float, float) {
    __shared__ float tile[256];
    EACH {
        tile[THREAD] = x[i];
        __syncthreads();
        out[i] = tile[255 - THREAD];
        __syncthreads();
    }
}

IDIOM(grid_stride, float, float) {
    for (int i = INDEX; i < 8 * n; i += gridDim.x * blockDim.x) out[i] = x[i] + y[i];
}

IDIOM(gather, uint, uint) {
    const uint *table = y;
    EACH out[i] = table[x[i] & 1023];
}

IDIOM(min_max, float, float) {
    float least = 1, most = -1;
    EACH {
        least = fminf(least, fmaxf(x[i], y[i])), most = fmaxf(most, fminf(x[i], y[i]));
        out[i] = most - least;
    }
}

IDIOM(relu, float, float) { EACH out[i] = fmaxf(x[i] + y[i], 0.0f); }

IDIOM(clamp_float, float, float) { EACH out[i] = fminf(fmaxf(x[i], -0.5f), 0.5f); }

IDIOM(saturate_float, float, float) { EACH out[i] = __saturatef(x[i] + y[i]); }

IDIOM(arg_max, int, float) {
    float best = -2;
    int place = 0;
    EACH if (x[i] > best) best = x[i], place = i;
    out[0] = place;
}

IDIOM(atomic_add_float, float, float) { EACH atomicAdd(&out[i & 256], x[i]); }

IDIOM(atomic_maximum, uint, uint) {
    uint *bins = out;
    EACH atomicMax(&bins[x[i] & 255], y[i]);
}

IDIOM(warp_sum, float, float) {
    EACH {
        float sum = x[i];
        for (int distance = 16; distance > 0; distance >>= 1) sum += __shfl_down_sync(ALL_LANES, sum, distance);
        if (THREAD % 32 == 0) out[i] = sum;
    }
}

IDIOM(warp_max, float, float) {
    EACH {
        float most = x[i];
        for (int distance = 16; distance > 0; distance >>= 1) most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, distance));
        out[i] = most;
    }
}

IDIOM(warp_scan, uint, uint) {
    EACH {
        uint sum = x[i];
        for (int distance = 1; distance < 32; distance <<= 1) {
            uint below = __shfl_up_sync(ALL_LANES, sum, distance);
            if (THREAD % 32 >= distance) sum += below;
        }
        out[i] = sum;
    }
}

IDIOM(warp_broadcast, float, float) { EACH out[i] = x[i] - __shfl_sync(ALL_LANES, x[i], 0); }

IDIOM(warp_vote, int, float) { EACH out[i] = __popc(__ballot_sync(ALL_LANES, x[i] > y[i])); }

IDIOM(half2_arithmetic, __half2, __half2) {
    EACH out[i] = __hfma2(__hadd2(x[i], y[i]), __hsub2(x[i], y[i]), __hmul2(x[i], y[i]));
}

IDIOM(half_storage, __half, __half) { EACH out[i] = __float2half(1.5f * __half2float(x[i]) + __half2float(y[i])); }

IDIOM(to_bf16, __nv_bfloat16, float) { EACH out[i] = __float2bfloat16(x[i]); }

IDIOM(from_bf16, float, __nv_bfloat16) { EACH out[i] = __bfloat162float(x[i]) * __bfloat162float(y[i]); }

IDIOM(quantise, signed char, float) { EACH out[i] = max(-127, min(127, __float2int_rn(200 * x[i]))); }

IDIOM(fast_exp_log, float, float) { EACH out[i] = __logf(1 + __expf(x[i])); }

IDIOM(sigmoid, float, float) { EACH out[i] = 1 / (1 + expf(-x[i])); }

IDIOM(normalise, float, float) { EACH out[i] = x[i] * rsqrtf(x[i] * x[i] + y[i] * y[i]); }

IDIOM(interpolate, float, float) {
    EACH {
        float place = 16 * x[i], weight = place - floorf(place);
        out[i] = fmaf(weight, y[i] - x[i], x[i]);
    }
}

IDIOM(row_and_column, uint, uint) { EACH out[i] = x[i] / n ^ x[i] % n; }

IDIOM(decimal_digits, uint, uint) { EACH out[i] = x[i] % 10 + x[i] / 10 % 10; }

IDIOM(bit_counts, uint, uint) { EACH out[i] = __popc(x[i]) + __clz(y[i]); }

IDIOM(swap_bytes, uint, uint) { EACH out[i] = __byte_perm(x[i], 0, 0x0123); }

IDIOM(hash_64, uint, uint) {
    EACH {
        u64 key = ((u64)x[i] << 32 | y[i]) * 0xbf58476d1ce4e5b9;
        out[i] = (key ^ key >> 27) * 0x94d049bb133111eb >> 32;
    }
}
