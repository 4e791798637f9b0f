// Thrust's sort, merge, scan and reduce against the standard library, over as many elements as asked.
#include <thrust/device_vector.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "expect.h"

int main(int, char** arguments) {
    std::vector<unsigned> expected(atoi(arguments[1]));
    std::generate(expected.begin(), expected.end(), std::mt19937(1));
    thrust::device_vector<unsigned> values(expected.begin(), expected.end());
    const auto found = [&] { return download(values.data().get(), values.size()); };

    EXPECT(thrust::reduce(values.begin(), values.end()) == std::accumulate(expected.begin(), expected.end(), 0u));

    thrust::sort(values.begin(), values.end());
    std::sort(expected.begin(), expected.end());
    EXPECT(found() == expected);

    thrust::device_vector<unsigned> merged(values.size() + values.size() / 2);
    std::vector<unsigned> both(merged.size());
    thrust::merge(values.begin(), values.end(), values.begin(), values.begin() + values.size() / 2, merged.begin());
    std::merge(expected.begin(), expected.end(), expected.begin(), expected.begin() + expected.size() / 2, both.begin());
    EXPECT(download(merged.data().get(), merged.size()) == both);

    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    EXPECT(found() == expected);
    puts("passed");
}
