// Each block sorts a ragged row of floats with their 64-bit places, through CUB's transposing loads
// and stores. For compute_120, nvcc makes some shared addresses of two multiples of the thread's id.
#include "program.h"

LAUNCH(3, 32)

constexpr u32 ITEMS = 4, LENGTH = 100;

DEVICE inline float key_of(u32 bits) { return float(i16(bits)); }

#ifdef __CUDACC__
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

template <class T> using Load = cub::BlockLoad<T, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
template <class T> using Store = cub::BlockStore<T, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
using Sort = cub::BlockRadixSort<float, THREADS, ITEMS, i64>;

KERNEL {
    __shared__ union {
        Load<u32>::TempStorage load;
        Load<i64>::TempStorage load_wide;
        Sort::TempStorage sort;
        Store<i64>::TempStorage store;
    } storage;
    u32 first = blockIdx.x * LENGTH, words[ITEMS];
    float keys[ITEMS];
    i64 places[ITEMS];
    Load<u32>(storage.load).Load(in + first, words, LENGTH, 0x7fff);
    for (u32 i = 0; i < ITEMS; i++) keys[i] = key_of(words[i]);
    for (u32 i = threadIdx.x; i < LENGTH; i += THREADS) ((i64*)out)[first + i] = i;
    __syncthreads();
    Load<i64>(storage.load_wide).Load((i64*)out + first, places, LENGTH, 0);
    __syncthreads();
    Sort(storage.sort).Sort(keys, places);
    __syncthreads();
    Store<i64>(storage.store).Store((i64*)out + first, places, LENGTH);
}
#else
#include <algorithm>

REFERENCE {
    for (u32 first = 0; first < BLOCKS * LENGTH; first += LENGTH) {
        u32 places[LENGTH];
        for (u32 i = 0; i < LENGTH; i++) places[i] = i;
        auto precedes = [&](u32 a, u32 b) { return key_of(in[first + a]) < key_of(in[first + b]); };
        std::stable_sort(places, places + LENGTH, precedes);
        for (u32 i = 0; i < LENGTH; i++) out[2 * (first + i)] = places[i];
    }
}
#endif
