// COUNT kernels that need reserved memory, one that reads a multi-sample texture, and two that run.
#include <utility>

template <int N>
__global__ void reserving() {
    asm volatile("{ .reg .u32 r; mov.u32 r, %reserved_smem_offset_cap; }");
}

template <int... N>
void launch_all(std::integer_sequence<int, N...>) {
    (reserving<N><<<1, 1>>>(), ...);
}

void launch() { launch_all(std::make_integer_sequence<int, COUNT>()); }

__global__ void curious(cudaTextureObject_t texture) {
    asm volatile("{ .reg .u32 r<4>; tex.2dms.v4.u32.s32 {r0, r1, r2, r3}, [%0, {r0, r0, r0, r0}]; }" ::"l"(texture));
}

__global__ void plain(int* word) { *word = 1; }

__global__ void roomy(int* word) {
    asm volatile("{ .shared .u32 large[20000]; st.shared.u32 [large], 1; }");
}
