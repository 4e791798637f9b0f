// Calls on so many graph nodes, variables, streams or allocations. None runs a kernel.
#include <vector>

#include "growth.h"

using Nodes = std::vector<cudaGraphNode_t>;

void walk_chain(int count) {
    cudaGraph_t graph, clone;
    Nodes nodes(count);
    CHECK(cudaGraphCreate(&graph, 0));
    for (int i = 0; i < count; i++)
        CHECK(cudaGraphAddEmptyNode(&nodes[i], graph, i ? &nodes[i - 1] : nullptr, i > 0));
    CHECK(cudaGraphClone(&clone, graph));
    for (cudaGraphNode_t node : nodes) {
        size_t dependents;
        cudaGraphNode_t twin;
        CHECK(cudaGraphNodeGetDependentNodes(node, nullptr, nullptr, &dependents));
        CHECK(cudaGraphNodeFindInClone(&twin, node, clone));
        REQUIRE(dependents == (node != nodes.back()));
    }
    for (cudaGraphNode_t node : nodes) CHECK(cudaGraphDestroyNode(node));
}

void join_leaves(int count) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    Nodes leaves(count), last(1);
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddEmptyNode(&last[0], graph, nullptr, 0));
    last.resize(count, last[0]);
    for (cudaGraphNode_t &leaf : leaves) CHECK(cudaGraphAddEmptyNode(&leaf, graph, nullptr, 0));
    CHECK(cudaGraphAddDependencies(graph, leaves.data(), last.data(), nullptr, count));
    CHECK(cudaGraphInstantiate(&executable, graph));
    for (cudaGraphNode_t leaf : leaves) CHECK(cudaGraphDestroyNode(leaf));
}

void capture_temporaries(int count) {
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < count; i++) {
        void *temporary;
        CHECK(cudaMallocAsync(&temporary, 256 << i % 16, cudaStreamPerThread));
        CHECK(cudaFreeAsync(temporary, cudaStreamPerThread));
    }
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
}

void find_variables(int count) {
    std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
    auto name = [](int i) { return "v" + std::to_string(i); };
    for (int i = 0; i < count; i++) text += ".visible .global .u32 " + name(i) + ";\n";
    cudaLibrary_t library;
    CHECK(cudaLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    for (int i = 0; i < count; i++) {
        void *address;
        CHECK(cudaLibraryGetGlobal(&address, nullptr, library, name(i).c_str()));
    }
}

void make_streams(int count) {
    std::vector<cudaStream_t> streams(count);
    for (cudaStream_t &stream : streams) CHECK(cudaStreamCreate(&stream));
    for (cudaStream_t stream : streams) CHECK(cudaStreamDestroy(stream));
}

int main(int, char **arguments) {
    std::string name = arguments[1];
    auto job = name == "chain"         ? walk_chain
               : name == "leaves"      ? join_leaves
               : name == "temporaries" ? capture_temporaries
               : name == "variables"   ? find_variables
                                       : make_streams;
    CHECK(cudaFree(nullptr));
    print_seconds([&] { job(atoi(arguments[2])); });
}
