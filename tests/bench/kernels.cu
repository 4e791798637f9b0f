// The benchmark's kernels as CUDA. kernels.cl holds their twins: keep the two alike, line by line.
#include <cuda_fp16.h>

#ifdef ROLLED
#define UNROLL(pragma) _Pragma("unroll 1")
#else
#define UNROLL(pragma) _Pragma(pragma)
#endif

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL_LANES 0xffffffffu

typedef unsigned int uint;
typedef unsigned long long u64;

KERNEL saxpy(float *out, const float *x, const float *y, float a, int n) {
    int i = INDEX;
    if (i < n) out[i] = a * x[i] + y[i];
}

KERNEL triad_vectors(float4 *__restrict__ out, const float4 *__restrict__ x, const float4 *__restrict__ y, float a, int n) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        float4 u = x[i], v = y[i];
        out[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
    }
}

KERNEL stencil(float *__restrict__ out, const float *__restrict__ in, int width, int height) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int i = y * width + x;
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

KERNEL transpose(float *__restrict__ out, const float *__restrict__ in, int width, int height) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = in[(top + ty + j) * width + left + tx];
    __syncthreads();
    for (int j = 0; j < 32; j += 8) out[(left + ty + j) * height + top + tx] = tile[tx][ty + j];
}

KERNEL tiled_gemm(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int n, int depth) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, column = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
    float sum = 0;
    for (int first = 0; first < depth; first += 16) {
        a_tile[ty][tx] = a[row * depth + first + tx];
        b_tile[ty][tx] = b[(first + ty) * n + column];
        __syncthreads();
        UNROLL("unroll")
        for (int k = 0; k < 16; k++) sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL reduce_shared(float *out, const float *in, int n) {
    __shared__ float partial[256];
    int t = threadIdx.x;
    float sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    partial[t] = sum;
    __syncthreads();
    UNROLL("unroll")
    for (int distance = 128; distance > 0; distance >>= 1) {
        if (t < distance) partial[t] += partial[t + distance];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = partial[0];
}

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance >>= 1) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

KERNEL reduce_shuffle(float *out, const float *in, int n) {
    __shared__ float partial[8];
    int t = threadIdx.x;
    float sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    for (int distance = 16; distance > 0; distance >>= 1) sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (t % 32 == 0) partial[t / 32] = sum;
    __syncthreads();
    if (t < 32) {
        sum = partial[t % 8];
        for (int distance = 4; distance > 0; distance >>= 1) sum += __shfl_xor_sync(ALL_LANES, sum, distance);
        if (t == 0) out[blockIdx.x] = sum;
    }
}

KERNEL scan(uint *out, const uint *in) {
    __shared__ uint totals[8];
    int i = INDEX, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    uint sum = in[i];
    for (int distance = 1; distance < 32; distance <<= 1) {
        uint below = __shfl_up_sync(ALL_LANES, sum, distance);
        if (lane >= distance) sum += below;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    for (int earlier = 0; earlier < warp; earlier++) sum += totals[earlier];
    out[i] = sum;
}

KERNEL histogram(uint *out, const unsigned char *in, int n) {
    __shared__ uint bins[256];
    int t = threadIdx.x;
    bins[t] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    atomicAdd(&out[t], bins[t]);
}

KERNEL n_body(float4 *__restrict__ out, const float4 *__restrict__ bodies, int n) {
    __shared__ float4 tile[128];
    int i = INDEX, t = threadIdx.x;
    float4 own = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += 128) {
        tile[t] = bodies[first + t];
        __syncthreads();
        UNROLL("unroll 4")
        for (int j = 0; j < 128; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            ax += dx * pull, ay += dy * pull, az += dz * pull;
        }
        __syncthreads();
    }
    out[i] = make_float4(ax, ay, az, 0);
}

__device__ uint rotated(uint x, int count) { return x << count | x >> (32 - count); }

KERNEL hash(uint *out, const uint *in, int rounds) {
    int i = INDEX;
    uint a = in[i], b = i, c = 0x61707865, d = 0x3320646e;
    for (int round = 0; round < rounds; round++) {
        a += b, d = rotated(d ^ a, 16), c += d, b = rotated(b ^ c, 12);
        a += b, d = rotated(d ^ a, 8), c += d, b = rotated(b ^ c, 7);
        a = (a ^ a >> 15) * 0x85ebca6b;
    }
    out[i] = a ^ b ^ c ^ d;
}

// 256 by 256 bits, with limb j of number i at [j * n + i].
KERNEL big_multiply(uint *__restrict__ out, const uint *__restrict__ a, const uint *__restrict__ b, int n) {
    int i = INDEX;
    uint x[8], product[16] = {0};
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = a[j * n + i];
#pragma unroll
    for (int k = 0; k < 8; k++) {
        uint y = b[k * n + i], carry = 0;
#pragma unroll
        for (int j = 0; j < 8; j++) {
            u64 wide = (u64)x[j] * y + product[j + k] + carry;
            product[j + k] = wide, carry = wide >> 32;
        }
        product[k + 8] = carry;
    }
#pragma unroll
    for (int j = 0; j < 16; j++) out[j * n + i] = product[j];
}

KERNEL sparse_product(float *__restrict__ out, const int *__restrict__ starts, const int *__restrict__ columns,
                      const float *__restrict__ values, const float *__restrict__ x, int rows) {
    int row = INDEX;
    if (row >= rows) return;
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    out[row] = sum;
}

// One warp for each row.
KERNEL softmax(float *__restrict__ out, const float *__restrict__ in, int width) {
    int first = INDEX / 32 * width, lane = threadIdx.x % 32;
    float most = -INFINITY, sum = 0;
    for (int j = lane; j < width; j += 32) most = fmaxf(most, in[first + j]);
    for (int distance = 16; distance > 0; distance >>= 1) most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, distance));
    for (int j = lane; j < width; j += 32) sum += __expf(in[first + j] - most);
    float scale = 1.0f / warp_sum(sum);
    for (int j = lane; j < width; j += 32) out[first + j] = __expf(in[first + j] - most) * scale;
}

KERNEL layer_norm(float *__restrict__ out, const float *__restrict__ in, const float *__restrict__ gain,
                  const float *__restrict__ bias, int width) {
    int first = INDEX / 32 * width, lane = threadIdx.x % 32;
    float sum = 0, squares = 0;
    for (int j = lane; j < width; j += 32) sum += in[first + j];
    float mean = warp_sum(sum) / width;
    for (int j = lane; j < width; j += 32) squares += (in[first + j] - mean) * (in[first + j] - mean);
    float scale = rsqrtf(warp_sum(squares) / width + 1e-5f);
    for (int j = lane; j < width; j += 32) out[first + j] = (in[first + j] - mean) * scale * gain[j] + bias[j];
}

// Blocks of 32 four-bit weights and a scale, against bytes. One warp for each row.
KERNEL quantised_dot(float *__restrict__ out, const int4 *__restrict__ weights, const float *__restrict__ scales,
                     const int4 *__restrict__ x, int blocks) {
    int row = INDEX / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int j = lane; j < blocks; j += 32) {
        int4 w = weights[row * blocks + j], low = x[2 * j], high = x[2 * j + 1];
        int total = 0;
        total = __dp4a(w.x & 0x0f0f0f0f, low.x, total), total = __dp4a(w.x >> 4 & 0x0f0f0f0f, high.x, total);
        total = __dp4a(w.y & 0x0f0f0f0f, low.y, total), total = __dp4a(w.y >> 4 & 0x0f0f0f0f, high.y, total);
        total = __dp4a(w.z & 0x0f0f0f0f, low.z, total), total = __dp4a(w.z >> 4 & 0x0f0f0f0f, high.z, total);
        total = __dp4a(w.w & 0x0f0f0f0f, low.w, total), total = __dp4a(w.w >> 4 & 0x0f0f0f0f, high.w, total);
        sum += scales[row * blocks + j] * total;
    }
    sum = warp_sum(sum);
    if (lane == 0) out[row] = sum;
}

KERNEL private_table(uint *out, const uint *in, int steps) {
    int i = INDEX;
    uint table[16], state = in[i];
    for (int j = 0; j < 16; j++) table[j] = state * (2 * j + 1);
    for (int step = 0; step < steps; step++) {
        state = state * 1664525 + table[state >> 28];
        table[step & 15] ^= state;
    }
    out[i] = state;
}

KERNEL mandelbrot(int *out, int width, float step, int limit) {
    int column = INDEX, row = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
    float cx = fmaf(column, step, -2.0f), cy = fmaf(row % width, step, -1.25f), x = 0, y = 0;
    for (; count < limit && fmaf(x, x, y * y) < 4.0f; count++) {
        float next = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy), x = next;
    }
    out[row * width + column] = count;
}

__constant__ float BLUR[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

KERNEL convolution(float *__restrict__ out, const float *__restrict__ in, int width, int height, int radius) {
    int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            size_t at = (size_t)min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1);
            sum += BLUR[dy + radius] * BLUR[dx + 2] * in[at];
        }
    }
    out[(size_t)y * width + x] = sum;
}

KERNEL bitonic_sort(uint *out, const uint *in) {
    __shared__ uint keys[256];
    uint t = threadIdx.x;
    keys[t] = in[INDEX];
    __syncthreads();
    for (uint size = 2; size <= 256; size <<= 1) {
        for (uint distance = size / 2; distance > 0; distance >>= 1) {
            uint other = t ^ distance;
            if (other > t) {
                uint a = keys[t], b = keys[other];
                if ((a > b) == ((t & size) == 0)) keys[t] = b, keys[other] = a;
            }
            __syncthreads();
        }
    }
    out[INDEX] = keys[t];
}

// Each warp packs the odd numbers among its 32 to the front.
KERNEL compaction(uint *out, const uint *in) {
    uint i = INDEX, lane = threadIdx.x % 32, value = in[i];
    uint kept = __ballot_sync(ALL_LANES, value & 1);
    if (value & 1) out[i - lane + __popc(kept & ((1u << lane) - 1))] = value;
}

KERNEL grey_levels(unsigned char *__restrict__ out, const uchar4 *__restrict__ in, int n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uchar4 pixel = in[i];
    out[i] = min((77 * pixel.x + 150 * pixel.y + 29 * pixel.z) * pixel.w / 40000, 255);
}

KERNEL half_dot(float *__restrict__ out, const __half2 *__restrict__ a, const __half2 *__restrict__ b, int length) {
    int i = INDEX, n = gridDim.x * blockDim.x;
    __half2 sum = __float2half2_rn(0);
    for (int j = 0; j < length; j++) sum = __hfma2(a[j * n + i], b[j], sum);
    out[i] = __low2float(sum) + __high2float(sum);
}

KERNEL option_prices(float *__restrict__ out, const float *__restrict__ prices, const float *__restrict__ years) {
    int i = INDEX;
    float price = 10 + 5 * prices[i], time = 2 + years[i], spread = 0.3f * sqrtf(time);
    float d = (logf(price / 10) + 0.065f * time) / spread;
    float upper = 0.5f + 0.5f * erff(d * 0.70710678f), lower = 0.5f + 0.5f * erff((d - spread) * 0.70710678f);
    out[i] = price * upper - 10 * expf(-0.02f * time) * lower;
}
