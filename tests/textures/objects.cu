// Texture objects through the runtime API, against the host model.
#include "model.h"

constexpr int FETCHES = 64;

enum Kind { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, ELEMENT, LEVEL, GRADIENT, CUBE_GRADIENT, GATHER, OFFSET };

struct Query {
    float x, y, z, lod;
    float4 dx, dy;
    int layer;
};

__global__ void fetch(Kind kind, cudaTextureObject_t texture, const Query *queries, float4 *results) {
    Query q = queries[threadIdx.x];
    float4 &d = results[threadIdx.x];
    if (kind == LINE) d = tex1D<float4>(texture, q.x);
    if (kind == PLANE) d = tex2D<float4>(texture, q.x, q.y);
    if (kind == VOLUME) d = tex3D<float4>(texture, q.x, q.y, q.z);
    if (kind == LINES) d = tex1DLayered<float4>(texture, q.x, q.layer);
    if (kind == PLANES) d = tex2DLayered<float4>(texture, q.x, q.y, q.layer);
    if (kind == CUBE) d = texCubemap<float4>(texture, q.x, q.y, q.z);
    if (kind == CUBES) d = texCubemapLayered<float4>(texture, q.x, q.y, q.z, q.layer);
    if (kind == ELEMENT) (int4 &)d = tex1Dfetch<int4>(texture, q.layer);
    if (kind == LEVEL) d = tex2DLod<float4>(texture, q.x, q.y, q.lod);
    if (kind == GRADIENT) d = tex2DGrad<float4>(texture, q.x, q.y, {q.dx.x, q.dx.y}, {q.dy.x, q.dy.y});
    if (kind == CUBE_GRADIENT) d = texCubemapGrad<float4>(texture, q.x, q.y, q.z, q.dx, q.dy);
    if (kind == GATHER) d = tex2Dgather<float4>(texture, q.x, q.y, 1);
    if (kind == OFFSET) {
        unsigned halves[2];
        asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}], {-8, 7};"
            : "=r"(halves[0]), "=r"(halves[1])
            : "l"(texture), "f"(q.x), "f"(q.y));
        half *h = (half *)halves;
        d = {h[0], h[1], h[2], h[3]};
    }
}

Query *queries;
float4 *results;

const auto FLOAT = cudaChannelFormatKindFloat, SIGNED = cudaChannelFormatKindSigned, UNSIGNED = cudaChannelFormatKindUnsigned;
const cudaChannelFormatDesc FILTERED[] = {
    {32, 32, 32, 32, FLOAT}, {8, 8, 8, 8, UNSIGNED}, {16, 16, 0, 0, FLOAT},    {16, 16, 16, 16, SIGNED},
    {32, 0, 0, 0, FLOAT},    {8, 0, 0, 0, SIGNED},   {16, 0, 0, 0, UNSIGNED},
};

bool is_cube(Kind kind) { return kind == CUBE || kind == CUBES || kind == CUBE_GRADIENT; }

cudaTextureDesc settings(const Image &image, int mode, bool is_linear, bool is_normalized) {
    cudaTextureDesc how{};
    for (int axis = 0; axis < 3; axis++) how.addressMode[axis] = cudaTextureAddressMode((mode + axis) % 4);
    how.filterMode = is_linear ? cudaFilterModeLinear : cudaFilterModePoint;
    how.readMode = image.format.f == FLOAT ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
    how.normalizedCoords = is_normalized;
    for (int i = 0; i < 4; i++) how.borderColor[i] = 0.25f * i;
    return how;
}

void run(Kind kind, const cudaResourceDesc &resource, const cudaTextureDesc &how, const cudaResourceViewDesc *view = nullptr) {
    for (int i = 0; i < FETCHES; i++) {
        float x[3], *gradients = &queries[i].dx.x;
        for (float &value : x) value = is_cube(kind) ? coordinate(-1, 1) : how.normalizedCoords ? coordinate(-2, 3) : coordinate(-2, 9);
        if (is_cube(kind)) x[i % 3] = i % 2 ? 1 : -1;
        queries[i] = {x[0], x[1], x[2], coordinate(-1, 4), {}, {}, kind == ELEMENT ? i - 5 : i % 5};
        for (int j = 0; j < 8; j++) gradients[j] = coordinate(-1, 1) / (1 << i % 4);
    }
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &how, view));
    fetch<<<1, FETCHES>>>(kind, texture, queries, results);
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    OK(cudaDestroyTextureObject(texture));
}

void check(Kind kind, Image &image, const cudaResourceDesc &resource, const cudaTextureDesc &how, int first_layer = 0,
           const cudaResourceViewDesc *view = nullptr) {
    run(kind, resource, how, view);
    char what[80];
    sprintf(what, "kind %d, mode %d, filter %d, normalized %d", kind, how.addressMode[0], how.filterMode, how.normalizedCoords);
    for (int i = 0; i < FETCHES; i++) {
        Query q = queries[i];
        int layer = std::min(first_layer + q.layer, image.extent[2] / (is_cube(kind) ? 6 : 1) - 1);
        Position at{kind == LINE || kind == LINES ? 1 : kind == VOLUME ? 3 : 2, {q.x, q.y, q.z}, layer};
        if (kind == OFFSET) at.offset[0] = -8, at.offset[1] = 7;
        Texel wanted = sample(image, how, is_cube(kind) ? on_cube(q.x, q.y, q.z, layer) : at);
        double tolerance = kind == OFFSET ? 1.0 / 2048 : how.filterMode == cudaFilterModeLinear ? BLEND_ERROR : 0;
        if (kind == GATHER) {
            auto taps = footprint(image, how, at);
            wanted = {taps[2].second[1], taps[3].second[1], taps[1].second[1], taps[0].second[1]};
            tolerance = 0;
        }
        compare(what, i, results[i], wanted, tolerance);
    }
}

void arrays_in_every_mode() {
    int turn = 0;
    for (Kind kind : {LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, GATHER, OFFSET}) {
        int axes = kind == LINE || kind == LINES ? 1 : kind == VOLUME ? 3 : 2;
        unsigned flags = (kind == LINES || kind == PLANES || kind == CUBES ? cudaArrayLayered : 0) | (is_cube(kind) ? cudaArrayCubemap : 0);
        int slices = (axes == 3 || flags & cudaArrayLayered ? 3 : 1) * (is_cube(kind) ? 6 : 1);
        for (int mode = 0; mode < 4; mode++) {
            Image image(FILTERED[turn++ % 7], 7, axes == 1 ? 1 : is_cube(kind) ? 7 : 5, slices);
            cudaArray_t array = image.to_array(axes, flags | (kind == GATHER ? cudaArrayTextureGather : 0));
            for (int choice = 0; choice < 4; choice++) {
                check(kind, image, resource_of(array), settings(image, mode, choice & 1 || kind == GATHER, choice & 2 || is_cube(kind)));
            }
            OK(cudaFreeArray(array));
        }
    }
}

void linear_memory_gives_integers_and_zeros_outside() {
    for (cudaChannelFormatDesc format : {cudaChannelFormatDesc{8, 8, 0, 0, SIGNED}, {16, 16, 16, 16, UNSIGNED}, {32, 32, 0, 0, SIGNED}}) {
        Image image(format, 50, 1, 1);
        cudaResourceDesc resource{cudaResourceTypeLinear};
        resource.res.linear = {nullptr, format, image.bytes.size()};
        OK(cudaMalloc(&resource.res.linear.devPtr, image.bytes.size()));
        OK(cudaMemcpy(resource.res.linear.devPtr, image.bytes.data(), image.bytes.size(), cudaMemcpyDefault));
        run(ELEMENT, resource, {});
        for (int i = 0; i < FETCHES; i++) {
            compare("linear", i, (int4 &)results[i], i < 5 || i >= 55 ? Texel{} : image.texel(i - 5, 0, 0, false), 0);
        }
    }
}

void pitched_memory_is_filtered() {
    Image image(FILTERED[1], 7, 5, 1);
    cudaResourceDesc resource{cudaResourceTypePitch2D}, found;
    auto &rows = resource.res.pitch2D = {nullptr, image.format, 7, 5};
    OK(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, image.row_bytes(), 5));
    OK(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, image.bytes.data(), image.row_bytes(), image.row_bytes(), 5, cudaMemcpyDefault));
    cudaTextureDesc how = settings(image, 0, true, true), found_how;
    check(PLANE, image, resource, how);

    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
    OK(cudaGetTextureObjectResourceDesc(&found, texture));
    OK(cudaGetTextureObjectTextureDesc(&found_how, texture));
    EXPECT(found.res.pitch2D.devPtr == rows.devPtr && found.res.pitch2D.height == 5 && found.res.pitch2D.desc.w == 8);
    EXPECT(memcmp(&how, &found_how, sizeof how) == 0);
    OK(cudaDestroyTextureObject(texture));

    EXPECT(cudaDestroyTextureObject(texture) == cudaErrorInvalidValue);
    how.sRGB = 1;
    EXPECT(cudaCreateTextureObject(&texture, &resource, &how, nullptr) == cudaErrorNotSupported);
    how.sRGB = 0;
    rows.height = 6;
    EXPECT(cudaCreateTextureObject(&texture, &resource, &how, nullptr) == cudaErrorInvalidValue);
    how.readMode = cudaReadModeElementType;
    EXPECT(cudaCreateTextureObject(&texture, &resource, &how, nullptr) == cudaErrorInvalidFilterSetting);
    cudaGetLastError();
}

void a_view_chooses_layers_and_a_format() {
    Image image({8, 8, 8, 8, SIGNED}, 7, 5, 4);
    cudaArray_t array = image.to_array(2, cudaArrayLayered);
    cudaResourceViewDesc view{cudaResViewFormatUnsignedShort2, 7, 5, 4, 0, 0, 2, 3};
    image.format = {16, 16, 0, 0, UNSIGNED};
    check(PLANES, image, resource_of(array), settings(image, 1, true, false), 2, &view);
}

// The level at which a step along the longer gradient is one texel.
double level_of_gradients(Kind kind, Query q, const Image &base) {
    double longest = 0, step = 1e-7;
    for (float4 d : {q.dx, q.dy}) {
        double s = d.x, t = d.y;
        if (is_cube(kind)) {
            Position from = on_cube(q.x, q.y, q.z, 0), to = on_cube(q.x + step * d.x, q.y + step * d.y, q.z + step * d.z, 0);
            s = (to.x[0] - from.x[0]) / step, t = (to.x[1] - from.x[1]) / step;
        }
        longest = fmax(longest, hypot(s * base.extent[0], t * base.extent[1]));
    }
    return log2(longest);
}

void mipmaps_choose_and_blend_levels() {
    for (Kind kind : {LEVEL, GRADIENT, CUBE_GRADIENT}) {
        int height = is_cube(kind) ? 13 : 6, faces = is_cube(kind) ? 6 : 0;
        cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
        cudaMipmappedArray_t &mipmap = resource.res.mipmap.mipmap;
        OK(cudaMallocMipmappedArray(&mipmap, &FILTERED[0], make_cudaExtent(13, height, faces), 9, faces ? cudaArrayCubemap : 0));
        std::vector<Image> levels;
        cudaArray_t array;
        for (int level = 0; level < 4; level++) {
            OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
            levels.emplace_back(FILTERED[0], 13 >> level, std::max(height >> level, 1), std::max(faces, 1));
            levels.back().copy(array, cudaMemcpyHostToDevice);
        }
        EXPECT(cudaGetMipmappedArrayLevel(&array, mipmap, 4) == cudaErrorInvalidValue && cudaGetLastError());
        for (int choice = 0; choice < 4; choice++) {
            cudaTextureDesc how = settings(levels[0], 0, choice & 1, true);
            how.mipmapFilterMode = choice & 2 || kind != LEVEL ? cudaFilterModeLinear : cudaFilterModePoint;
            how.mipmapLevelBias = choice & 1 ? 0.25f : 0;
            how.minMipmapLevelClamp = choice == 3 ? 0.5f : 0;
            how.maxMipmapLevelClamp = choice == 3 ? 2.5f : 99;
            run(kind, resource, how);
            for (int i = 0; i < FETCHES; i++) {
                Query q = queries[i];
                Position at = is_cube(kind) ? on_cube(q.x, q.y, q.z, 0) : Position{2, {q.x, q.y}};
                double lod = kind == LEVEL ? q.lod : level_of_gradients(kind, q, levels[0]);
                // An approximate logarithm may move the level by one step of 1/256, and texels lie within 2 of each other.
                compare("mipmap", i, results[i], sample_levels(levels, how, at, lod), BLEND_ERROR + (kind == LEVEL ? 0 : 2.0 / 256));
            }
        }
        OK(cudaFreeMipmappedArray(mipmap));
    }
}

void copies_reach_parts_of_arrays() {
    Image image(FILTERED[4], 7, 5, 1), wanted = image, other(FILTERED[4], 6, 6, 1);
    cudaArray_t array = image.to_array(2, 0), source = other.to_array(2, 0);
    OK(cudaMemcpy2DToArray(array, 4, 0, other.bytes.data(), 24, 8, 2, cudaMemcpyHostToDevice));
    OK(cudaMemcpy2DArrayToArray(array, 20, 0, source, 4, 5, 8, 1));
    OK(cudaMemcpyToArray(array, 24, 1, other.bytes.data(), 68, cudaMemcpyDefault));
    for (int row = 0; row < 2; row++) memcpy(&wanted.bytes[28 * row + 4], &other.bytes[24 * row], 8);
    memcpy(&wanted.bytes[20], &other.bytes[124], 8);
    memcpy(&wanted.bytes[52], &other.bytes[0], 68);
    OK(cudaMemcpy2DFromArrayAsync(image.bytes.data(), 28, array, 0, 0, 28, 5, cudaMemcpyDeviceToHost));
    OK(cudaDeviceSynchronize());
    EXPECT(image.bytes == wanted.bytes);

    cudaExtent extent;
    cudaChannelFormatDesc format;
    OK(cudaArrayGetInfo(&format, &extent, nullptr, array));
    EXPECT(extent.width == 7 && extent.height == 5 && extent.depth == 0 && format.x == 32 && format.y == 0);
    EXPECT(cudaMemcpy2DToArray(array, 24, 0, other.bytes.data(), 24, 8, 1, cudaMemcpyDefault) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpy2DToArray(array, 0, 0, other.bytes.data(), 24, 8, 1, cudaMemcpyDeviceToHost) == cudaErrorInvalidMemcpyDirection);
    format.y = format.z = 32;
    EXPECT(cudaMallocArray(&array, &format, 4) == cudaErrorInvalidChannelDescriptor);
}

int main() {
    queries = managed<Query>(FETCHES);
    results = managed<float4>(FETCHES);
    arrays_in_every_mode();
    linear_memory_gives_integers_and_zeros_outside();
    pitched_memory_is_filtered();
    a_view_chooses_layers_and_a_format();
    mipmaps_choose_and_blend_levels();
    copies_reach_parts_of_arrays();
    puts("passed");
}
