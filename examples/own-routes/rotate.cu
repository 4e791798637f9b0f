// `rotate_left` has no body: the table in this folder binds it to a vISA snippet.
extern "C" __device__ unsigned rotate_left(unsigned value, unsigned amount);

extern "C" __global__ void rotate(unsigned *data) {
    data[threadIdx.x] = rotate_left(data[threadIdx.x], 4);
}
