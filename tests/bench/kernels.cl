// The twins of kernels.cu: the same algorithms, block shapes and accuracy, in plain OpenCL C.
// Each loop is unrolled as nvcc unrolls its twin.
// A kernel fixes its subgroup size only where its algorithm needs 32 lanes.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#ifdef ROLLED
#define UNROLL(pragma) _Pragma("unroll 1")
#else
#define UNROLL(pragma) _Pragma(pragma)
#endif

#define KERNEL kernel void
#define WARP_KERNEL __attribute__((intel_reqd_sub_group_size(32))) kernel void
#define INDEX get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL saxpy(global float *out, global const float *x, global const float *y, float a, int n) {
    int i = INDEX;
    if (i < n) out[i] = a * x[i] + y[i];
}

KERNEL triad_vectors(global float4 *restrict out, global const float4 *restrict x, global const float4 *restrict y,
                     float a, int n) {
    for (int i = INDEX; i < n; i += get_global_size(0)) out[i] = a * x[i] + y[i];
}

KERNEL stencil(global float *restrict out, global const float *restrict in, int width, int height) {
    int x = INDEX, y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

KERNEL transpose(global float *restrict out, global const float *restrict in, int width, int height) {
    local float tile[32][33];
    int tx = get_local_id(0), ty = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = in[(top + ty + j) * width + left + tx];
    SYNC;
    for (int j = 0; j < 32; j += 8) out[(left + ty + j) * height + top + tx] = tile[tx][ty + j];
}

KERNEL tiled_gemm(global float *restrict c, global const float *restrict a, global const float *restrict b, int n,
                  int depth) {
    local float a_tile[16][16], b_tile[16][16];
    int tx = get_local_id(0), ty = get_local_id(1), column = get_group_id(0) * 16 + tx, row = get_group_id(1) * 16 + ty;
    float sum = 0;
    for (int first = 0; first < depth; first += 16) {
        a_tile[ty][tx] = a[row * depth + first + tx];
        b_tile[ty][tx] = b[(first + ty) * n + column];
        SYNC;
        UNROLL("unroll")
        for (int k = 0; k < 16; k++) sum += a_tile[ty][k] * b_tile[k][tx];
        SYNC;
    }
    c[row * n + column] = sum;
}

KERNEL reduce_shared(global float *out, global const float *in, int n) {
    local float partial[256];
    int t = get_local_id(0);
    float sum = 0;
    for (int i = INDEX; i < n; i += get_global_size(0)) sum += in[i];
    partial[t] = sum;
    SYNC;
    UNROLL("unroll")
    for (int distance = 128; distance > 0; distance >>= 1) {
        if (t < distance) partial[t] += partial[t + distance];
        SYNC;
    }
    if (t == 0) out[get_group_id(0)] = partial[0];
}

float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance >>= 1) value += intel_sub_group_shuffle_xor(value, distance);
    return value;
}

WARP_KERNEL reduce_shuffle(global float *out, global const float *in, int n) {
    local float partial[8];
    int t = get_local_id(0);
    float sum = 0;
    for (int i = INDEX; i < n; i += get_global_size(0)) sum += in[i];
    for (int distance = 16; distance > 0; distance >>= 1) sum += intel_sub_group_shuffle_down(sum, sum, distance);
    if (t % 32 == 0) partial[t / 32] = sum;
    SYNC;
    if (t < 32) {
        sum = partial[t % 8];
        for (int distance = 4; distance > 0; distance >>= 1) sum += intel_sub_group_shuffle_xor(sum, distance);
        if (t == 0) out[get_group_id(0)] = sum;
    }
}

WARP_KERNEL scan(global uint *out, global const uint *in) {
    local uint totals[8];
    int i = INDEX, lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
    uint sum = in[i];
    for (int distance = 1; distance < 32; distance <<= 1) {
        uint below = intel_sub_group_shuffle_up(sum, sum, distance);
        if (lane >= distance) sum += below;
    }
    if (lane == 31) totals[warp] = sum;
    SYNC;
#pragma unroll 4
    for (int earlier = 0; earlier < warp; earlier++) sum += totals[earlier];
    out[i] = sum;
}

KERNEL histogram(global uint *out, global const uchar *in, int n) {
    local uint bins[256];
    int t = get_local_id(0);
    bins[t] = 0;
    SYNC;
    for (int i = INDEX; i < n; i += get_global_size(0)) atomic_add(&bins[in[i]], 1);
    SYNC;
    atomic_add(&out[t], bins[t]);
}

KERNEL n_body(global float4 *restrict out, global const float4 *restrict bodies, int n) {
    local float4 tile[128];
    int i = INDEX, t = get_local_id(0);
    float4 own = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += 128) {
        tile[t] = bodies[first + t];
        SYNC;
        UNROLL("unroll 4")
        for (int j = 0; j < 128; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            ax += dx * pull, ay += dy * pull, az += dz * pull;
        }
        SYNC;
    }
    out[i] = (float4)(ax, ay, az, 0);
}

KERNEL hash(global uint *out, global const uint *in, int rounds) {
    int i = INDEX;
    uint a = in[i], b = i, c = 0x61707865, d = 0x3320646e;
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
        a += b, d = rotate(d ^ a, 16u), c += d, b = rotate(b ^ c, 12u);
        a += b, d = rotate(d ^ a, 8u), c += d, b = rotate(b ^ c, 7u);
        a = (a ^ a >> 15) * 0x85ebca6b;
    }
    out[i] = a ^ b ^ c ^ d;
}

KERNEL big_multiply(global uint *restrict out, global const uint *restrict a, global const uint *restrict b, int n) {
    int i = INDEX;
    uint x[8], product[16] = {0};
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = a[j * n + i];
#pragma unroll
    for (int k = 0; k < 8; k++) {
        uint y = b[k * n + i], carry = 0;
#pragma unroll
        for (int j = 0; j < 8; j++) {
            ulong wide = (ulong)x[j] * y + product[j + k] + carry;
            product[j + k] = wide, carry = wide >> 32;
        }
        product[k + 8] = carry;
    }
#pragma unroll
    for (int j = 0; j < 16; j++) out[j * n + i] = product[j];
}

KERNEL sparse_product(global float *restrict out, global const int *restrict starts, global const int *restrict columns,
                      global const float *restrict values, global const float *restrict x, int rows) {
    int row = INDEX;
    if (row >= rows) return;
    float sum = 0;
#pragma unroll 4
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    out[row] = sum;
}

// This is what __expf computes. On a CPU, native_exp is far less exact.
float fast_exp(float x) { return exp2(x * M_LOG2E_F); }

WARP_KERNEL softmax(global float *restrict out, global const float *restrict in, int width) {
    int first = INDEX / 32 * width, lane = get_local_id(0) % 32;
    float most = -INFINITY, sum = 0;
#pragma unroll 4
    for (int j = lane; j < width; j += 32) most = fmax(most, in[first + j]);
    for (int distance = 16; distance > 0; distance >>= 1) most = fmax(most, intel_sub_group_shuffle_xor(most, distance));
#pragma unroll 4
    for (int j = lane; j < width; j += 32) sum += fast_exp(in[first + j] - most);
    float scale = 1.0f / warp_sum(sum);
#pragma unroll 4
    for (int j = lane; j < width; j += 32) out[first + j] = fast_exp(in[first + j] - most) * scale;
}

WARP_KERNEL layer_norm(global float *restrict out, global const float *restrict in, global const float *restrict gain,
                       global const float *restrict bias, int width) {
    int first = INDEX / 32 * width, lane = get_local_id(0) % 32;
    float sum = 0, squares = 0;
#pragma unroll 4
    for (int j = lane; j < width; j += 32) sum += in[first + j];
    float mean = warp_sum(sum) / width;
#pragma unroll 4
    for (int j = lane; j < width; j += 32) squares += (in[first + j] - mean) * (in[first + j] - mean);
    float scale = rsqrt(warp_sum(squares) / width + 1e-5f);
#pragma unroll 4
    for (int j = lane; j < width; j += 32) out[first + j] = (in[first + j] - mean) * scale * gain[j] + bias[j];
}

// IGC turns this into one dp4a.
int dot_bytes(int a, int b, int sum) {
    char4 x = as_char4(a), y = as_char4(b);
    return sum + x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
}

WARP_KERNEL quantised_dot(global float *restrict out, global const int4 *restrict weights,
                          global const float *restrict scales, global const int4 *restrict x, int blocks) {
    int row = INDEX / 32, lane = get_local_id(0) % 32;
    float sum = 0;
#pragma unroll 4
    for (int j = lane; j < blocks; j += 32) {
        int4 w = weights[row * blocks + j], low = x[2 * j], high = x[2 * j + 1];
        int total = 0;
        total = dot_bytes(w.x & 0x0f0f0f0f, low.x, total), total = dot_bytes(w.x >> 4 & 0x0f0f0f0f, high.x, total);
        total = dot_bytes(w.y & 0x0f0f0f0f, low.y, total), total = dot_bytes(w.y >> 4 & 0x0f0f0f0f, high.y, total);
        total = dot_bytes(w.z & 0x0f0f0f0f, low.z, total), total = dot_bytes(w.z >> 4 & 0x0f0f0f0f, high.z, total);
        total = dot_bytes(w.w & 0x0f0f0f0f, low.w, total), total = dot_bytes(w.w >> 4 & 0x0f0f0f0f, high.w, total);
        sum += scales[row * blocks + j] * total;
    }
    sum = warp_sum(sum);
    if (lane == 0) out[row] = sum;
}

KERNEL private_table(global uint *out, global const uint *in, int steps) {
    int i = INDEX;
    uint table[16], state = in[i];
    for (int j = 0; j < 16; j++) table[j] = state * (2 * j + 1);
#pragma unroll 4
    for (int step = 0; step < steps; step++) {
        state = state * 1664525 + table[state >> 28];
        table[step & 15] ^= state;
    }
    out[i] = state;
}

KERNEL mandelbrot(global int *out, int width, float step, int limit) {
    int column = INDEX, row = get_global_id(1), count = 0;
    float cx = fma(column, step, -2.0f), cy = fma(row % width, step, -1.25f), x = 0, y = 0;
    for (; count < limit && fma(x, x, y * y) < 4.0f; count++) {
        float next = fma(x, x, fma(-y, y, cx));
        y = fma(x + x, y, cy), x = next;
    }
    out[row * width + column] = count;
}

constant float BLUR[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

KERNEL convolution(global float *restrict out, global const float *restrict in, int width, int height, int radius) {
    int x = INDEX, y = get_global_id(1);
    float sum = 0;
#pragma unroll 2
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            size_t at = (size_t)min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1);
            sum += BLUR[dy + radius] * BLUR[dx + 2] * in[at];
        }
    }
    out[(size_t)y * width + x] = sum;
}

KERNEL bitonic_sort(global uint *out, global const uint *in) {
    local uint keys[256];
    uint t = get_local_id(0);
    keys[t] = in[INDEX];
    SYNC;
#pragma unroll
    for (uint size = 2; size <= 256; size <<= 1) {
#pragma unroll
        for (uint distance = size / 2; distance > 0; distance >>= 1) {
            uint other = t ^ distance;
            if (other > t) {
                uint a = keys[t], b = keys[other];
                if ((a > b) == ((t & size) == 0)) keys[t] = b, keys[other] = a;
            }
            SYNC;
        }
    }
    out[INDEX] = keys[t];
}

WARP_KERNEL compaction(global uint *out, global const uint *in) {
    uint i = INDEX, lane = get_local_id(0) % 32, value = in[i];
    uint kept = sub_group_ballot(value & 1).x;
    if (value & 1) out[i - lane + popcount(kept & ((1u << lane) - 1))] = value;
}

KERNEL grey_levels(global uchar *restrict out, global const uchar4 *restrict in, int n) {
    size_t i = INDEX;
    if (i >= n) return;
    uchar4 pixel = in[i];
    out[i] = min((77 * pixel.x + 150 * pixel.y + 29 * pixel.z) * pixel.w / 40000, 255);
}

KERNEL half_dot(global float *restrict out, global const half2 *restrict a, global const half2 *restrict b, int length) {
    int i = INDEX, n = get_global_size(0);
    half2 sum = 0;
#pragma unroll 4
    for (int j = 0; j < length; j++) sum = fma(a[j * n + i], b[j], sum);
    out[i] = (float)sum.x + (float)sum.y;
}

KERNEL option_prices(global float *restrict out, global const float *restrict prices, global const float *restrict years) {
    int i = INDEX;
    float price = 10 + 5 * prices[i], time = 2 + years[i], spread = 0.3f * sqrt(time);
    float d = (log(price / 10) + 0.065f * time) / spread;
    float upper = 0.5f + 0.5f * erf(d * 0.70710678f), lower = 0.5f + 0.5f * erf((d - spread) * 0.70710678f);
    out[i] = price * upper - 10 * exp(-0.02f * time) * lower;
}
