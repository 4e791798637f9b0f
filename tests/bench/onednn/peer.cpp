// One product by oneDNN, by rows, on the first GPU that SYCL finds. `fill` gets the two factors, and `check` the result.
#include <oneapi/dnnl/dnnl_sycl.hpp>

using Type = dnnl::memory::data_type;

extern "C" bool multiply(char letter, long size, void (*fill)(void *, void *), bool (*check)(void *)) {
    sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
    auto engine = dnnl::sycl_interop::make_engine(queue.get_device(), queue.get_context());
    auto stream = dnnl::sycl_interop::make_stream(engine, queue);
    Type factor = letter == 'H' ? Type::f16 : letter == 'T' ? Type::bf16 : letter == 'B' ? Type::s8 : Type::f32;
    auto square = [&](Type type) { return dnnl::memory::desc({size, size}, type, dnnl::memory::format_tag::ab); };
    dnnl::memory::desc layouts[] = {square(factor), square(factor), square(letter == 'B' ? Type::s32 : Type::f32)};
    dnnl::matmul product(dnnl::matmul::primitive_desc(engine, layouts[0], layouts[1], layouts[2]));
    std::unordered_map<int, dnnl::memory> arguments;
    int roles[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    void *data[3];
    for (int i = 0; i < 3; i++) {
        data[i] = sycl::aligned_alloc_host(4096, layouts[i].get_size(), queue);
        arguments[roles[i]] = dnnl::sycl_interop::make_memory(layouts[i], engine, dnnl::sycl_interop::memory_kind::usm, data[i]);
    }
    fill(data[0], data[1]);
    product.execute(stream, arguments);
    stream.wait();
    return check(data[2]);
}
