// Counts the steps of Collatz's sequence in a graph: a while node that holds an if node, and then a switch.
#include "expect.h"

using Condition = cudaGraphConditionalHandle;
struct State {
    int value, steps, picked;
};

__global__ void test_parity(const State* state, Condition is_odd) { cudaGraphSetConditional(is_odd, state->value & 1); }
__global__ void change(State* state, int factor, int addend) { state->value = (state->value * factor + addend) / 2; }
__global__ void pick(State* state, int value) { state->picked = value; }
__global__ void end_step(State* state, Condition goes_on, Condition which) {
    cudaGraphSetConditional(goes_on, state->value != 1);
    cudaGraphSetConditional(which, ++state->steps % 4);
}

Condition condition(cudaGraph_t graph, unsigned value = 0, unsigned flags = 0) {
    Condition handle;
    OK(cudaGraphConditionalHandleCreate(&handle, graph, value, flags));
    return handle;
}

cudaGraphNodeParams conditional(Condition handle, cudaGraphConditionalNodeType type, unsigned size) {
    cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
    node.conditional.handle = handle, node.conditional.type = type, node.conditional.size = size;
    return node;
}

// Adds a node after `last`, which it becomes.
cudaError_t add(cudaGraph_t graph, cudaGraphNode_t& last, cudaGraphNodeParams& node) {
    const cudaGraphNode_t before = last;
    return cudaGraphAddNode(&last, graph, &before, nullptr, before != nullptr, &node);
}

template <class... T> cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t last, void (*kernel)(T...), T... values) {
    void* addresses[] = {&values...};
    cudaGraphNodeParams node = {cudaGraphNodeTypeKernel};
    node.kernel.func = (void*)kernel, node.kernel.kernelParams = addresses;
    node.kernel.gridDim = node.kernel.blockDim = dim3(1);
    OK(add(graph, last, node));
    return last;
}

int main() {
    State* state;
    cudaGraph_t graph, clone;
    OK(cudaMalloc(&state, sizeof(State)));
    OK(cudaGraphCreate(&graph, 0));
    const Condition goes_on = condition(graph, 1, cudaGraphCondAssignDefault), which = condition(graph);
    cudaGraphNode_t last = nullptr;
    auto loop = conditional(goes_on, cudaGraphCondTypeWhile, 1), cases = conditional(which, cudaGraphCondTypeSwitch, 3);
    OK(add(graph, last, loop));
    OK(add(graph, last, cases));
    for (int at = 0; at < 3; at++) add_kernel(cases.conditional.phGraph_out[at], nullptr, pick, state, 10 + at);

    const cudaGraph_t body = loop.conditional.phGraph_out[0];
    const Condition is_odd = condition(body);
    cudaGraphNode_t inner = add_kernel<const State*>(body, nullptr, test_parity, state, is_odd);
    auto branch = conditional(is_odd, cudaGraphCondTypeIf, 2);
    OK(add(body, inner, branch));
    add_kernel(body, inner, end_step, state, goes_on, which);
    add_kernel(branch.conditional.phGraph_out[0], nullptr, change, state, 6, 2);
    OK(cudaStreamBeginCaptureToGraph(cudaStreamPerThread, branch.conditional.phGraph_out[1], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    change<<<1, 1, 0, cudaStreamPerThread>>>(state, 1, 0);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &clone));

    auto two_loops = conditional(condition(graph), cudaGraphCondTypeWhile, 2), unknown = conditional(8, cudaGraphCondTypeIf, 1);
    GIVES(cudaErrorInvalidValue, add(graph, last, two_loops));
    GIVES(cudaErrorInvalidValue, add(graph, last, unknown));
    GIVES(cudaErrorInvalidValue, add(graph, last, loop));
    GIVES(cudaErrorNotSupported, cudaGraphClone(&clone, graph));

    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    for (const int start : {27, 6, 2, 4}) {
        State expected = {start, 0, -1};
        OK(cudaMemcpy(state, &expected, sizeof(State), cudaMemcpyHostToDevice));
        OK(cudaGraphLaunch(executable, 0));
        for (int& value = expected.value; value != 1; expected.steps++) value = value % 2 ? 3 * value + 1 : value / 2;
        const State found = download(state, 1)[0];
        EXPECT(found.value == 1 && found.steps == expected.steps);
        EXPECT(found.picked == (expected.steps % 4 < 3 ? 10 + expected.steps % 4 : -1));
    }
    puts("passed");
}
