// The kernel that CUTLASS chooses for a product, beside the host's. The build defines the card's ARCH, the TILE, the CLUSTER,
// and at most one of IS_SPARSE and IS_SCALED. CuTe's layouts are the second witness of ours.
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <cutlass/transform/device/transform_universal_adapter.hpp>
#include <cutlass/transform/kernel/sparse_gemm_compressor.hpp>
#include <cutlass/util/packed_stride.hpp>

#include "expect.h"

using namespace cute;
using Row = cutlass::layout::RowMajor;
using Column = cutlass::layout::ColumnMajor;
using Arch = cutlass::arch::ARCH;
using TileShape = Shape<Int<TILE_M>, Int<TILE_N>, Int<TILE_K>>;
using Cluster = Shape<Int<CLUSTER_M>, Int<CLUSTER_N>, _1>;
using Problem = Shape<int, int, int, int>;

#if defined(IS_SCALED)
using Factor = cutlass::nv_float4_t<cutlass::float_e2m1_t>;
using Unit = cutlass::arch::OpClassBlockScaledTensorOp;
#elif defined(IS_SPARSE)
using Factor = cutlass::half_t;
using Unit = cutlass::arch::OpClassSparseTensorOp;
#else
using Factor = cutlass::half_t;
using Unit = cutlass::arch::OpClassTensorOp;
#endif
constexpr int ALIGN = std::is_same_v<Factor, cutlass::half_t> ? 16 : 32;

// CUTLASS has no default for Blackwell's sparse products.
using Schedule = std::conditional_t<std::is_same_v<Unit, cutlass::arch::OpClassSparseTensorOp> && Arch::kMinComputeCapability == 100,
                                    cutlass::gemm::KernelSparseTmaWarpSpecialized2SmSm100, cutlass::gemm::collective::KernelScheduleAuto>;

using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Arch, std::conditional_t<Arch::kMinComputeCapability == 90, cutlass::arch::OpClassTensorOp, Unit>, TileShape, Cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, float, Row, 4, float, Row, 4,
    cutlass::epilogue::collective::EpilogueScheduleAuto>::CollectiveOp;
using Mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Arch, Unit, Factor, Row, ALIGN, Factor, Column, ALIGN, float, TileShape, Cluster,
    cutlass::gemm::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>,
    Schedule>::CollectiveOp;
using Kernel = cutlass::gemm::kernel::GemmUniversal<Problem, Mainloop, Epilogue>;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<Kernel>;

constexpr int M = 256, N = 200, K = 512;

template <class T> T* upload(const std::vector<float>& values) {
    std::vector<uint8_t> bytes(values.size() * sizeof(T));
    auto typed = make_tensor(recast_ptr<T>(bytes.data()), values.size());
    for (size_t at = 0; at < values.size(); at++) typed(at) = T(values[at]);
    T* device;
    OK(cudaMalloc(&device, bytes.size()));
    OK(cudaMemcpy(device, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    return device;
}

template <class Operation> void run(const typename Operation::Arguments& arguments) {
    Operation operation;
    void* workspace;
    OK(cudaMalloc(&workspace, Operation::get_workspace_size(arguments) + 1));
    EXPECT(operation.can_implement(arguments) == cutlass::Status::kSuccess);
    EXPECT(operation.initialize(arguments, workspace) == cutlass::Status::kSuccess);
    EXPECT(operation.run() == cutlass::Status::kSuccess);
    OK(cudaDeviceSynchronize());
}

// Gives the scales in CUTLASS's layout, and applies them to the host's matrix.
template <class Layout> std::vector<float> scale(std::vector<float>& matrix, Layout layout) {
    std::vector<float> scales(cosize(layout));
    for (float& one : scales) one = (1 + rand() % 6) * 0.5f;
    for (int at = 0; at < int(matrix.size()); at++) matrix[at] *= scales[layout(at / K, at % K, 0)];
    return scales;
}

int main() {
    std::vector<float> a(M * K), b(N * K);
    for (auto* matrix : {&a, &b})
        for (float& value : *matrix) value = rand() % 7 - 3;
    const Problem problem{M, N, K, 1};
    const auto stride_a = cutlass::make_cute_packed_stride(cutlass::gemm::TagToStrideA_t<Row>{}, {M, K, 1});
    const auto stride_b = cutlass::make_cute_packed_stride(Kernel::StrideB{}, {N, K, 1});
    const auto stride_d = cutlass::make_cute_packed_stride(Kernel::StrideD{}, {M, N, 1});
#if defined(IS_SCALED)
    using Scales = Mainloop::Sm1xxBlkScaledConfig;
    const auto *left = upload<Factor::DataType>(a), *right = upload<Factor::DataType>(b);
    const auto layout_a = Scales::tile_atom_to_shape_SFA(problem);
    const auto layout_b = Scales::tile_atom_to_shape_SFB(problem);
    const Mainloop::Arguments factors{left, stride_a, right, stride_b, upload<Factor::ScaleFactorType>(scale(a, layout_a)), layout_a,
                                      upload<Factor::ScaleFactorType>(scale(b, layout_b)), layout_b};
#elif defined(IS_SPARSE)
    using Config = Mainloop::SparseConfig;
    for (int at = 0; at < M * K; at += 4) {
        const int first = rand() % 4;
        a[at + first] = a[at + (first + 1 + rand() % 3) % 4] = 0;
    }
    auto* kept = upload<Factor>(a);
    auto* places = upload<uint8_t>(a);
    using Compressor = cutlass::transform::kernel::StructuredSparseCompressor<Problem, Factor, Row, Config, Arch>;
    const Compressor::Arguments compression{problem, {upload<Factor>(a), stride_a, kept, places}, {0, 2}};
    run<cutlass::transform::device::TransformUniversalAdapter<Compressor>>(compression);
    const Mainloop::Arguments factors{kept, Config::fill_layoutA(problem), upload<Factor>(b), stride_b, places, Config::fill_layoutE(problem)};
#else
    const Mainloop::Arguments factors{upload<Factor>(a), stride_a, upload<Factor>(b), stride_b};
#endif
    float* d = upload<float>(std::vector<float>(M * N, 1));
    run<Gemm>({cutlass::gemm::GemmUniversalMode::kGemm, problem, factors, {{2, 3}, d, stride_d, d, stride_d}});
    const std::vector<float> found = download(d, M * N);
    for (int at = 0; at < M * N; at++) {
        float sum = 0;
        for (int k = 0; k < K; k++) sum += a[at / N * K + k] * b[at % N * K + k];
        EXPECT(found[at] == 2 * sum + 3);
    }
    puts("passed");
}
