// A host model of the CUDA programming guide's appendix "Texture Fetching", and what the tests share.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition)                                          \
    if (!(condition)) {                                            \
        printf("%s:%d: %s\n", __FILE__, __LINE__, #condition);     \
        exit(1);                                                   \
    }
#define OK(call) EXPECT((call) == 0)

using Texel = std::array<double, 4>;

// An odd multiple of 1/8192: exact in all steps, and never on a boundary for extents below 16.
inline float coordinate(int lowest, int highest) {
    return lowest + (rand() % ((highest - lowest) * 4096) * 2 + 1) / 8192.0f;
}

template <class T> T *managed(size_t count) {
    T *values;
    OK(cudaMallocManaged(&values, count * sizeof(T)));
    return values;
}

// One mipmap level. Layers and cube faces are slices.
struct Image {
    cudaChannelFormatDesc format;
    int extent[3];
    std::vector<unsigned char> bytes;

    Image(cudaChannelFormatDesc format, int width, int height, int slices) : format(format), extent{width, height, slices} {
        bytes.resize(row_bytes() * height * slices);
        for (size_t at = 0; at < bytes.size(); at += format.x / 8) {
            float number = coordinate(-1, 1);
            half narrow = number;
            unsigned bits = rand() * 2654435761u;
            bool is_float = format.f == cudaChannelFormatKindFloat;
            memcpy(&bytes[at], !is_float ? (void *)&bits : format.x == 32 ? (void *)&number : &narrow, format.x / 8);
        }
    }

    size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
    size_t row_bytes() const { return extent[0] * texel_bytes(); }
    size_t offset(int x, int y, int z) const { return ((z * extent[1] + y) * extent[0] + x) * texel_bytes(); }

    template <class T> double channel(size_t at) const {
        T value;
        memcpy(&value, &bytes[at], sizeof value);
        return sizeof(T) == 2 ? double(float(value)) : double(value);
    }

    Texel texel(int x, int y, int z, bool is_promoted) const {
        Texel texel{};
        int size = format.x / 8;
        for (size_t i = 0, at = offset(x, y, z); i < texel_bytes() / size; i++, at += size) {
            if (format.f == cudaChannelFormatKindFloat) {
                texel[i] = size == 4 ? channel<float>(at) : channel<half>(at);
            } else if (format.f == cudaChannelFormatKindSigned) {
                texel[i] = size == 4 ? channel<int>(at) : size == 2 ? channel<short>(at) : channel<signed char>(at);
                if (is_promoted) texel[i] = fmaxf(float(texel[i]) / (size == 2 ? 32767 : 127), -1);
            } else {
                texel[i] = size == 4 ? channel<unsigned>(at) : size == 2 ? channel<ushort>(at) : bytes[at];
                if (is_promoted) texel[i] = float(texel[i]) / (size == 2 ? 65535 : 255);
            }
        }
        return texel;
    }

    void copy(cudaArray_t array, cudaMemcpyKind kind) {
        cudaMemcpy3DParms copy{};
        bool is_upload = kind == cudaMemcpyHostToDevice;
        (is_upload ? copy.srcPtr : copy.dstPtr) = make_cudaPitchedPtr(bytes.data(), row_bytes(), extent[0], extent[1]);
        (is_upload ? copy.dstArray : copy.srcArray) = array;
        copy.extent = make_cudaExtent(extent[0], extent[1], extent[2]);
        copy.kind = kind;
        OK(cudaMemcpy3D(&copy));
    }

    // `axes` says which extents the array has besides its slices.
    cudaArray_t to_array(int axes, unsigned flags) {
        cudaArray_t array;
        bool has_slices = axes == 3 || flags & (cudaArrayLayered | cudaArrayCubemap);
        OK(cudaMalloc3DArray(&array, &format, make_cudaExtent(extent[0], axes > 1 ? extent[1] : 0, has_slices ? extent[2] : 0), flags));
        copy(array, cudaMemcpyHostToDevice);
        return array;
    }
};

inline cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource{};
    resource.res.array.array = array;
    return resource;
}

struct Position {
    int axes;
    double x[3];
    int slice;
    int offset[3];
};

// The guide's table "Cubemap Fetch".
inline Position on_cube(double x, double y, double z, int layer) {
    double faces[6][3] = {{x, -z, -y}, {-x, z, -y}, {y, x, z}, {-y, x, -z}, {z, x, -y}, {-z, -x, -y}};
    int face = 0;
    for (int other = 1; other < 6; other++) face = faces[other][0] > faces[face][0] ? other : face;
    auto [m, s, t] = faces[face];
    return {2, {(s / m + 1) / 2, (t / m + 1) / 2}, layer * 6 + face};
}

// The texels around a position, with their weights. Bit n of an index says which one along axis n.
inline std::vector<std::pair<double, Texel>> footprint(const Image &image, const cudaTextureDesc &how, Position at) {
    bool is_linear = how.filterMode == cudaFilterModeLinear;
    std::vector<std::pair<double, Texel>> taps;
    for (int tap = 0; tap < (is_linear ? 1 << at.axes : 1); tap++) {
        int index[3] = {0, 0, at.slice};
        double weight = 1;
        bool is_border = false;
        for (int axis = 0; axis < at.axes; axis++) {
            int size = image.extent[axis], &i = index[axis];
            auto mode = how.addressMode[axis];
            double x = at.x[axis] * (how.normalizedCoords ? size : 1) + at.offset[axis];
            bool is_reflected = false;
            if (how.normalizedCoords && (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror)) {
                double whole = floor(x / size);
                x -= whole * size;
                if (mode == cudaAddressModeMirror && fmod(whole, 2) != 0) x = size - x, is_reflected = is_linear;
            }
            if (is_linear) x = round((x - 0.5) * 256) / 256;
            int step = tap >> axis & 1;
            i = is_reflected ? ceil(x) - step : floor(x) + step;
            if (is_linear) weight *= 1 - fabs(x - i);
            if (how.normalizedCoords && mode == cudaAddressModeWrap) i = (i + size) % size;
            is_border |= mode == cudaAddressModeBorder && (i < 0 || i >= size);
            i = std::clamp(i, 0, size - 1);
        }
        Texel texel = image.texel(index[0], index[1], index[2], how.readMode == cudaReadModeNormalizedFloat);
        if (is_border) std::copy_n(how.borderColor, 4, texel.begin());
        taps.push_back({weight, texel});
    }
    return taps;
}

inline Texel sample(const Image &image, const cudaTextureDesc &how, Position at) {
    Texel sum{};
    for (auto [weight, texel] : footprint(image, how, at)) {
        for (int i = 0; i < 4; i++) sum[i] += weight * texel[i];
    }
    return sum;
}

inline Texel sample_levels(const std::vector<Image> &levels, const cudaTextureDesc &how, Position at, double lod) {
    lod = std::clamp<double>(lod + how.mipmapLevelBias, how.minMipmapLevelClamp, how.maxMipmapLevelClamp);
    lod = round(std::clamp<double>(lod, 0, levels.size() - 1) * 256) / 256;
    if (how.mipmapFilterMode == cudaFilterModePoint) lod = round(lod);
    Texel low = sample(levels[floor(lod)], how, at), high = sample(levels[ceil(lod)], how, at);
    for (int i = 0; i < 4; i++) low[i] += (lod - floor(lod)) * (high[i] - low[i]);
    return low;
}

// Single texels must be exact. Blends have the rounding errors of a few f32 operations.
constexpr double BLEND_ERROR = 1e-6;

template <class Vector> void compare(const char *what, int index, Vector found, Texel wanted, double tolerance) {
    Texel values{double(found.x), double(found.y), double(found.z), double(found.w)};
    for (int i = 0; i < 4; i++) {
        if (!(fabs(values[i] - wanted[i]) <= tolerance)) {
            printf("%s, fetch %d, channel %d: %.9g, not %.9g\n", what, index, i, values[i], wanted[i]);
            exit(1);
        }
    }
}
