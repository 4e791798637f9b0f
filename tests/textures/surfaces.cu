// Surface objects through the runtime API, against the same steps on the host's copy.
#include "model.h"

// Each thread names a texel of a 7 x 5 x 3 image, or one just outside it.
const dim3 AROUND(9, 7, 4);
constexpr int THREADS = 9 * 7 * 4;

__global__ void read_and_write(cudaSurfaceObject_t volume, cudaSurfaceObject_t layers, cudaSurfaceObject_t line, uint4 *found) {
    int x = threadIdx.x - 1, y = threadIdx.y - 1, z = threadIdx.z, index = (z * 7 + y + 1) * 9 + x + 1;
    ushort2 clamped = surf3Dread<ushort2>(volume, x * 4, y, z, cudaBoundaryModeClamp);
    uchar4 zeroed = surf3Dread<uchar4>(volume, x * 4, y, z, cudaBoundaryModeZero);
    found[index] = {clamped.x | unsigned(clamped.y) << 16, (unsigned &)zeroed, surf1Dread<unsigned char>(line, index % 7)};
    surf2DLayeredwrite(make_uint4(x, y, z, index), layers, x * 16, y, z, cudaBoundaryModeZero);
}

__global__ void reduce_and_convert(cudaSurfaceObject_t sums, cudaSurfaceObject_t colors, cudaSurfaceObject_t shorts) {
    int lane = threadIdx.x;
    asm volatile("sured.b.add.2d.u32.clamp [%0, {%1, 1}], %2;" ::"l"(sums), "r"(lane * 4), "r"(lane));
    asm volatile("sured.p.min.2d.b32.trap [%0, {2, 0}], %1;" ::"l"(sums), "r"(lane - 9));
    asm volatile("sust.p.1d.v4.b32.zero [%0, {%1}], {0f3F000000, 0fBF800000, 0f40000000, %2};" ::"l"(colors), "r"(lane), "f"(lane / 255.0f));
    asm volatile("sust.p.1d.v2.b32.zero [%0, {%1}], {-70000, %1};" ::"l"(shorts), "r"(lane));
}

__global__ void write_outside(cudaSurfaceObject_t surface) { surf2Dwrite(1, surface, 7 * 4, 0); }

struct Surface {
    Image image;
    cudaArray_t array;
    cudaSurfaceObject_t object;

    Surface(Image first, int axes, unsigned flags = 0) : image(first), array(image.to_array(axes, flags | cudaArraySurfaceLoadStore)) {
        cudaResourceDesc resource = resource_of(array);
        OK(cudaCreateSurfaceObject(&object, &resource));
    }

    template <class T> T &at(int x, int y = 0, int z = 0) { return (T &)image.bytes[image.offset(x, y, z)]; }
    void fetch() { image.copy(array, cudaMemcpyDeviceToHost); }
};

int main() {
    const auto UNSIGNED = cudaChannelFormatKindUnsigned, SIGNED = cudaChannelFormatKindSigned;
    Surface volume({{32, 0, 0, 0, UNSIGNED}, 7, 5, 3}, 3), line({{8, 0, 0, 0, UNSIGNED}, 7, 1, 1}, 1);
    Surface layers({{32, 32, 32, 32, UNSIGNED}, 7, 5, 3}, 2, cudaArrayLayered);
    uint4 *found = managed<uint4>(THREADS);
    read_and_write<<<1, AROUND>>>(volume.object, layers.object, line.object, found);
    OK(cudaDeviceSynchronize());
    layers.fetch();
    for (unsigned index = 0; index < THREADS; index++) {
        int x = index % 9 - 1, y = index / 9 % 7 - 1, z = index / 63;
        bool is_inside = x >= 0 && x < 7 && y >= 0 && y < 5 && z < 3;
        unsigned nearest = volume.at<unsigned>(std::clamp(x, 0, 6), std::clamp(y, 0, 4), std::min(z, 2));
        EXPECT(found[index].x == nearest && found[index].y == (is_inside ? nearest : 0));
        EXPECT(found[index].z == line.at<unsigned char>(index % 7));
        if (is_inside) compare("layers", index, layers.at<uint4>(x, y, z), {double(x), double(y), double(z), double(index)}, 0);
    }

    Image zeros({32, 0, 0, 0, SIGNED}, 7, 2, 1);
    std::fill(zeros.bytes.begin(), zeros.bytes.end(), 0);
    Surface sums(zeros, 2), shorts({{16, 16, 0, 0, SIGNED}, 7, 1, 1}, 1);
    Surface colors({{8, 8, 8, 8, cudaChannelFormatKindUnsignedNormalized8X4}, 7, 1, 1}, 1);
    reduce_and_convert<<<1, 10>>>(sums.object, colors.object, shorts.object);
    for (Surface *surface : {&sums, &colors, &shorts}) surface->fetch();
    for (int x = 0; x < 7; x++) {
        EXPECT(sums.at<int>(x, 0) == (x == 2 ? -9 : 0) && sums.at<int>(x, 1) == (x < 6 ? x : 6 + 7 + 8 + 9));
        compare("colors", x, colors.at<uchar4>(x), {128, 0, 255, double(x)}, 0);
        EXPECT(shorts.at<short2>(x).x == -32768 && shorts.at<short2>(x).y == x);
    }

    cudaResourceDesc resource;
    OK(cudaGetSurfaceObjectResourceDesc(&resource, line.object));
    EXPECT(resource.res.array.array == line.array);
    OK(cudaDestroySurfaceObject(line.object));
    write_outside<<<1, 1>>>(sums.object);
    EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
    puts("passed");
}
