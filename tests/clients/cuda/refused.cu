// COUNT kernels that need clusters, one that asks about its launch, and two that run on a B580.
#include <utility>

template <int N>
__global__ void in_a_cluster() {
    asm volatile("barrier.cluster.arrive;");
}

template <int... N>
void launch_all(std::integer_sequence<int, N...>) {
    (in_a_cluster<N><<<1, 1>>>(), ...);
}

void launch() { launch_all(std::make_integer_sequence<int, COUNT>()); }

__global__ void curious(int* word) { *word = __clusterDimIsSpecified(); }

__global__ void plain(int* word) { *word = 1; }

__global__ void roomy(int* word) {
    asm volatile("{ .shared .u32 large[20000]; st.shared.u32 [large], 1; }");
}
