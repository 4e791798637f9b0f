extern "C" __device__ uint4 four(unsigned x);
__device__ unsigned mangled(unsigned x);
extern "C" __device__ unsigned short narrow(unsigned short x);
extern "C" __global__ void k_four(uint4* p) { p[threadIdx.x] = four(threadIdx.x); }
extern "C" __global__ void k_mangled(unsigned* p) { p[threadIdx.x] = mangled(threadIdx.x); }
extern "C" __global__ void k_short(unsigned short* p) { p[threadIdx.x] = narrow(threadIdx.x); }

struct Mixed { double wide; short narrow; };
namespace mine {
__device__ signed char pick(signed char x, bool negate);
__device__ short2 pick(short2 pair);
__device__ Mixed pick(Mixed mixed, int more);
}
extern "C" __global__ void k_others(int* p) {
    int t = threadIdx.x;
    short2 swapped = mine::pick(make_short2(10, t));
    Mixed mixed = mine::pick(Mixed{double(t), 1}, 7);
    p[3 * t] = mine::pick((signed char)(3 + t), true);
    p[3 * t + 1] = swapped.x - swapped.y;
    p[3 * t + 2] = int(mixed.wide) + mixed.narrow;
}
