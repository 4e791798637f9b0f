__device__ int factor = 3;

__device__ int triple(int value) { return factor * value; }
