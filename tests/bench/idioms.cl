// The twins of idioms.cu: the same algorithms, block shapes and accuracy, in plain OpenCL C.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define IDIOM(name, Out, In) \
    kernel void name(global Out *restrict out, global const In *restrict x, global const In *restrict y, int n)
#define WARP_IDIOM __attribute__((intel_reqd_sub_group_size(32))) IDIOM
#define THREAD ((uint)get_local_id(0))
#define INDEX get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define EACH \
    size_t first = get_group_id(0) * 2048 + THREAD; \
    out += first, x += first, y += first; \
    _Pragma("unroll") for (int i = 0; i < 2048; i += 256)

// OpenCL C lets no thread leave before a barrier.
IDIOM(early_exit, float, float) {
    local float tile[256];
    int i = INDEX, t = THREAD;
    bool is_inside = i < n;
    float value = is_inside ? x[i] : 0;
#pragma unroll
    for (int step = 1; step <= 8; step *= 2) {
        if (is_inside) tile[t] = value;
        SYNC;
        if (is_inside) value += tile[t & ~step];
        SYNC;
    }
    if (is_inside) out[i] = value;
}

IDIOM(block_reverse, float, float) {
    local float tile[256];
    EACH {
        tile[THREAD] = x[i];
        SYNC;
        out[i] = tile[255 - THREAD];
        SYNC;
    }
}

IDIOM(grid_stride, float, float) {
    for (int i = INDEX; i < 8 * n; i += get_global_size(0)) out[i] = x[i] + y[i];
}

IDIOM(gather, uint, uint) {
    global const uint *table = y;
    EACH out[i] = table[x[i] & 1023];
}

IDIOM(min_max, float, float) {
    float least = 1, most = -1;
    EACH {
        least = fmin(least, fmax(x[i], y[i])), most = fmax(most, fmin(x[i], y[i]));
        out[i] = most - least;
    }
}

IDIOM(relu, float, float) { EACH out[i] = fmax(x[i] + y[i], 0.0f); }

IDIOM(clamp_float, float, float) { EACH out[i] = fmin(fmax(x[i], -0.5f), 0.5f); }

IDIOM(saturate_float, float, float) { EACH out[i] = clamp(x[i] + y[i], 0.0f, 1.0f); }

IDIOM(arg_max, int, float) {
    float best = -2;
    int place = 0;
    EACH if (x[i] > best) best = x[i], place = i;
    out[0] = place;
}

// The card's own addition, from cl_ext_float_atomics.
float __attribute__((overloadable))
atomic_fetch_add_explicit(volatile global atomic_float *, float, memory_order, memory_scope);

IDIOM(atomic_add_float, float, float) {
    EACH atomic_fetch_add_explicit((global atomic_float *)&out[i & 256], x[i], memory_order_relaxed, memory_scope_device);
}

IDIOM(atomic_maximum, uint, uint) {
    global uint *bins = out;
    EACH atomic_max(&bins[x[i] & 255], y[i]);
}

WARP_IDIOM(warp_sum, float, float) {
    EACH {
        float sum = x[i];
        for (int distance = 16; distance > 0; distance >>= 1) sum += intel_sub_group_shuffle_down(sum, sum, distance);
        if (THREAD % 32 == 0) out[i] = sum;
    }
}

WARP_IDIOM(warp_max, float, float) {
    EACH {
        float most = x[i];
        for (int distance = 16; distance > 0; distance >>= 1) most = fmax(most, intel_sub_group_shuffle_xor(most, distance));
        out[i] = most;
    }
}

WARP_IDIOM(warp_scan, uint, uint) {
    EACH {
        uint sum = x[i];
        for (int distance = 1; distance < 32; distance <<= 1) {
            uint below = intel_sub_group_shuffle_up(sum, sum, distance);
            if (THREAD % 32 >= distance) sum += below;
        }
        out[i] = sum;
    }
}

WARP_IDIOM(warp_broadcast, float, float) { EACH out[i] = x[i] - sub_group_broadcast(x[i], 0); }

WARP_IDIOM(warp_vote, int, float) { EACH out[i] = popcount(sub_group_ballot(x[i] > y[i]).x); }

IDIOM(half2_arithmetic, half2, half2) {
    EACH out[i] = fma(x[i] + y[i], x[i] - y[i], x[i] * y[i]);
}

IDIOM(half_storage, half, half) { EACH out[i] = (half)(1.5f * (float)x[i] + (float)y[i]); }

// OpenCL C has no bf16. This rounds to even, and keeps a NaN from becoming a number.
ushort narrow(float a) { return select((as_uint(a) + 0x7fff + (as_uint(a) >> 16 & 1)) >> 16, 0x7fffu, isnan(a)); }
float widen(ushort a) { return as_float((uint)a << 16); }

IDIOM(to_bf16, ushort, float) { EACH out[i] = narrow(x[i]); }

IDIOM(from_bf16, float, ushort) { EACH out[i] = widen(x[i]) * widen(y[i]); }

IDIOM(quantise, char, float) { EACH out[i] = max(-127, min(127, convert_int_sat_rte(200 * x[i]))); }

IDIOM(fast_exp_log, float, float) { EACH out[i] = native_log(1 + native_exp(x[i])); }

IDIOM(sigmoid, float, float) { EACH out[i] = 1 / (1 + exp(-x[i])); }

IDIOM(normalise, float, float) { EACH out[i] = x[i] * rsqrt(x[i] * x[i] + y[i] * y[i]); }

IDIOM(interpolate, float, float) {
    EACH {
        float place = 16 * x[i], weight = place - floor(place);
        out[i] = fma(weight, y[i] - x[i], x[i]);
    }
}

IDIOM(row_and_column, uint, uint) { EACH out[i] = x[i] / n ^ x[i] % n; }

IDIOM(decimal_digits, uint, uint) { EACH out[i] = x[i] % 10 + x[i] / 10 % 10; }

IDIOM(bit_counts, uint, uint) { EACH out[i] = popcount(x[i]) + clz(y[i]); }

IDIOM(swap_bytes, uint, uint) { EACH out[i] = as_uint(as_uchar4(x[i]).wzyx); }

IDIOM(hash_64, uint, uint) {
    EACH {
        ulong key = ((ulong)x[i] << 32 | y[i]) * 0xbf58476d1ce4e5b9;
        out[i] = (key ^ key >> 27) * 0x94d049bb133111eb >> 32;
    }
}
