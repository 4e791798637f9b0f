// nvcc compiles the kernel of each file in this folder. The host compiler compiles its `main`,
// which works out the right values and prints them as a case's header.
#include <cstdio>
#include <string>
#include <vector>

// Small whole numbers, so that float sums are exact in any order.
template <class T> std::vector<T> noise(int count, int lowest, int highest) {
    static unsigned state = 1;
    std::vector<T> values;
    for (int i = 0; i < count; i++) {
        state = state * 1664525u + 1013904223u;
        values.push_back(T(lowest + int((state >> 8) % unsigned(highest - lowest + 1))));
    }
    return values;
}

template <class T> std::string buffer(const char *type, const std::vector<T> &values) {
    std::string text = type;
    for (size_t i = 0; i < values.size(); i++) text += (i ? "," : ":") + std::to_string(values[i]);
    return text;
}
