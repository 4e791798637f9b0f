// Runs one of ggml's operations on its CUDA backend, and prints the mean squared error beside its
// CPU backend, over the mean square.
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-cuda.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

constexpr int EXPERTS = 4, CHOSEN = 2;

// product|experts TYPE ROWS COLUMNS LENGTH, or attention HEAD_SIZE QUERIES KEYS HEADS
static ggml_tensor *build(ggml_context *context, char **words) {
    const std::string kind = words[0];
    const int a = atoi(words[2]), b = atoi(words[3]), c = atoi(words[4]);
    const auto tensor = [&](ggml_type type, int x, int y, int z) { return ggml_new_tensor_3d(context, type, x, y, z); };
    if (kind == "attention") {
        const int size = atoi(words[1]);
        ggml_tensor *result = ggml_flash_attn_ext(context, tensor(GGML_TYPE_F32, size, a, c), tensor(GGML_TYPE_F16, size, b, 1),
                                                  tensor(GGML_TYPE_F16, size, b, 1), tensor(GGML_TYPE_F16, b, a, 1), 0.125f, 0, 0);
        ggml_flash_attn_ext_set_prec(result, GGML_PREC_F32);
        return result;
    }
    int number = 0;
    while (std::string(ggml_type_name(ggml_type(number))) != words[1]) number++;
    const ggml_type type = ggml_type(number);
    if (kind == "product") return ggml_mul_mat(context, tensor(type, c, a, 1), tensor(GGML_TYPE_F32, c, b, 1));
    return ggml_mul_mat_id(context, tensor(type, c, a, EXPERTS), tensor(GGML_TYPE_F32, c, CHOSEN, b), tensor(GGML_TYPE_I32, CHOSEN, b, 1));
}

static void fill(ggml_tensor *tensor, std::mt19937 &random) {
    const size_t count = ggml_nelements(tensor), length = tensor->ne[0];
    std::vector<int> words(ggml_nbytes(tensor) / 4 + 1);
    if (tensor->type == GGML_TYPE_I32) {
        for (size_t i = 0; i < count; i++) words[i] = (i % CHOSEN ? words[i - 1] + 1 : random()) % EXPERTS;
    } else {
        std::vector<float> values(count);
        for (float &value : values) value = random() % 2001 / 1000.0f - 1;
        ggml_quantize_chunk(tensor->type, values.data(), words.data(), 0, count / length, length, nullptr);
    }
    ggml_backend_tensor_set(tensor, words.data(), 0, ggml_nbytes(tensor));
}

static std::vector<float> run(ggml_backend_t backend, char **words) {
    if (!backend) exit(2);
    ggml_context *context = ggml_init({1 << 22, nullptr, true});
    ggml_tensor *result = build(context, words);
    ggml_backend_alloc_ctx_tensors(context, backend);
    std::mt19937 random;
    for (ggml_tensor *input : result->src) {
        if (input) fill(input, random);
    }
    ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);
    if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS) exit(3);
    std::vector<float> values(ggml_nelements(result));
    ggml_backend_tensor_get(result, values.data(), 0, ggml_nbytes(result));
    return values;
}

int main(int, char **arguments) {
    const auto wanted = run(ggml_backend_cpu_init(), arguments + 1), found = run(ggml_backend_cuda_init(0), arguments + 1);
    double error = 0, square = 0;
    for (size_t i = 0; i < wanted.size(); i++) {
        error += (wanted[i] - found[i]) * (wanted[i] - found[i]);
        square += wanted[i] * wanted[i];
    }
    printf("%g\n", error / square);
}
