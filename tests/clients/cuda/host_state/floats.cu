// The host rounds up, flushes subnormals and traps on everything. Kernels must not notice, and the
// host must find its mode and its exception flags as it left them.
#include <fenv.h>
#include <xmmintrin.h>

#include "work.h"

const int THREADS = 256, RESULTS = 6;

__global__ void calculate(const float* in, float* out) {
    out += RESULTS * blockIdx.x;
    out[0] = __fadd_rn(in[0], in[1]);
    out[1] = __fmul_rn(in[2], 0.5f);
    out[2] = __fdiv_rn(in[0], in[3]);
    out[3] = __fsqrt_rn(-in[0]) != out[3];
    asm("add.rn.f32 %0, %1, 0.7;" : "=f"(out[4]) : "f"(in[3]));
    asm("add.rn.f32 %0, %1, 7.0 / 1e40;" : "=f"(out[5]) : "f"(in[3]));
    if (blockIdx.x == 0) printf("%.1f\n", 0.125);
}

static unsigned long long state() {
    unsigned short control, status;
    asm volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status));
    return (unsigned long long)_mm_getcsr() << 32 | (unsigned)control << 16 | (status & 0x3f);
}

int main() {
    const unsigned long long usual = state();
    fesetround(FE_UPWARD);
    _mm_setcsr(_mm_getcsr() | 0x8040);
    feenableexcept(FE_ALL_EXCEPT & ~FE_OVERFLOW);
    feraiseexcept(FE_OVERFLOW);
    const unsigned long long odd = state();

    // 1, 2^-31, the least normal number, and 0.
    const unsigned in[] = {0x3f800000, 0x30000000, 0x00800000, 0};
    const unsigned expected[RESULTS] = {0x3f800000, 0x00400000, 0x7f800000, 0x3f800000, 0x3f333333, 0x00079f51};
    static unsigned out[THREADS][RESULTS];
    float *inputs, *outputs, milliseconds;
    cudaEvent_t start, end;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaMalloc(&inputs, sizeof in));
    OK(cudaMalloc(&outputs, sizeof out));
    OK(cudaMemcpy(inputs, in, sizeof in, cudaMemcpyHostToDevice));

    // A callback starts in the default mode, and its own change ends with it.
    static unsigned long long in_callback;
    const auto change_mode = [](void*) { in_callback = state(), fesetround(FE_UPWARD); };
    for (int blocks : {1, THREADS}) {
        if (blocks > 1) OK(cudaLaunchHostFunc(0, change_mode, nullptr));
        OK(cudaEventRecord(start));
        calculate<<<blocks, 1>>>(inputs, outputs);
        OK(cudaEventRecord(end));
        OK(cudaMemcpy(out, outputs, sizeof out, cudaMemcpyDeviceToHost));
        OK(cudaEventElapsedTime(&milliseconds, start, end));
        for (int block = 0; block < blocks; block++) EXPECT(!memcmp(out[block], expected, sizeof expected));
    }
    const unsigned long long flags = 0x3full << 32 | 0x3f;
    EXPECT((in_callback | flags) == (usual | flags));
    EXPECT(state() == odd);
}
