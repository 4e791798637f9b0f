// Texture, sampler and surface references through the driver API, against the host model.
// The argument is the path of references.ptx.
#include <cuda.h>
#include <dlfcn.h>

#include "model.h"

// The toolkit has no libcuda to link with. The second step expands names such as cuTexRefSetAddress.
#define FIND(name) ((decltype(&name))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))
#define CALL(name, ...) FIND(name)(__VA_ARGS__)

constexpr int FETCHES = 64;
enum Kind { UNIFIED, BORDERED, IN_TEXELS, GIVEN, ELEMENT, SURFACE, QUERY_IMAGE, QUERY_SAMPLER, QUERY_KIND };

struct Data {
    float2 places[FETCHES];
    float4 results[FETCHES];
} *data;
CUfunction kernel;
cudaTextureObject_t unused, given, sampler;

void run(Kind kind) {
    for (float2 &place : data->places) place = {coordinate(-1, 2), coordinate(-1, 2)};
    void *arguments[] = {&unused, &given, &sampler, &data, &kind};
    OK(CALL(cuLaunchKernel, kernel, 1, 1, 1, FETCHES, 1, 1, 0, nullptr, arguments, nullptr));
    OK(cudaDeviceSynchronize());
}

void check(const char *what, Kind kind, const Image &image, const cudaTextureDesc &how) {
    run(kind);
    for (int i = 0; i < FETCHES; i++) {
        compare(what, i, data->results[i], sample(image, how, {2, {data->places[i].x, data->places[i].y}}), BLEND_ERROR);
    }
}

void check_words(const char *what, Kind kind, Texel wanted) {
    run(kind);
    compare(what, 0, (uint4 &)data->results[0], wanted, 0);
}

int main(int, char **arguments) {
    data = managed<Data>(1);
    CUmodule module;
    CUtexref picture, unbound, again;
    CUsurfref canvas;
    OK(CALL(cuModuleLoad, &module, arguments[1]));
    OK(CALL(cuModuleGetFunction, &kernel, module, "fetch"));
    OK(CALL(cuModuleGetTexRef, &picture, module, "picture"));
    OK(CALL(cuModuleGetTexRef, &again, module, "picture"));
    OK(CALL(cuModuleGetTexRef, &unbound, module, "unbound"));
    OK(CALL(cuModuleGetSurfRef, &canvas, module, "canvas"));
    EXPECT(again == picture && CALL(cuModuleGetTexRef, &again, module, "canvas") == CUDA_ERROR_NOT_FOUND);

    Image bytes({8, 8, 8, 8, cudaChannelFormatKindUnsigned}, 7, 5, 1), floats({32, 32, 32, 32, cudaChannelFormatKindFloat}, 6, 3, 1);
    cudaArray_t first = bytes.to_array(2, 0), second = floats.to_array(2, cudaArraySurfaceLoadStore);
    cudaTextureDesc how{{cudaAddressModeMirror, cudaAddressModeWrap}, cudaFilterModeLinear, cudaReadModeNormalizedFloat};
    how.normalizedCoords = 1;
    OK(CALL(cuTexRefSetArray, picture, (CUarray)first, CU_TRSA_OVERRIDE_FORMAT));
    OK(CALL(cuTexRefSetAddressMode, picture, 0, CU_TR_ADDRESS_MODE_MIRROR));
    OK(CALL(cuTexRefSetAddressMode, picture, 1, CU_TR_ADDRESS_MODE_WRAP));
    OK(CALL(cuTexRefSetFilterMode, picture, CU_TR_FILTER_MODE_LINEAR));
    OK(CALL(cuTexRefSetFlags, picture, CU_TRSF_NORMALIZED_COORDINATES));
    check("unified", UNIFIED, bytes, how);

    CUarray bound;
    CUaddress_mode mode;
    OK(CALL(cuTexRefGetArray, &bound, picture));
    OK(CALL(cuTexRefGetAddressMode, &mode, picture, 0));
    EXPECT(bound == (CUarray)first && mode == CU_TR_ADDRESS_MODE_MIRROR);
    EXPECT(CALL(cuTexRefSetAddressMode, picture, 3, mode) == CUDA_ERROR_INVALID_VALUE);

    cudaTextureDesc bordered = how, in_texels{{}, cudaFilterModePoint, cudaReadModeNormalizedFloat};
    bordered.addressMode[0] = bordered.addressMode[1] = cudaAddressModeBorder;
    check("a sampler's border", BORDERED, bytes, bordered);
    check("a sampler that forces texels", IN_TEXELS, bytes, in_texels);

    // As parameters, objects stand for a texture and for a sampler.
    cudaResourceDesc resource = resource_of(second), other = resource_of(first);
    cudaTextureDesc plain{};
    plain.normalizedCoords = 1;
    OK(cudaCreateTextureObject(&given, &resource, &plain, nullptr));
    OK(cudaCreateTextureObject(&sampler, &other, &how, nullptr));
    check("parameters", GIVEN, floats, how);

    CUdeviceptr memory;
    CUDA_ARRAY_DESCRIPTOR rows{6, 3, CU_AD_FORMAT_FLOAT, 4};
    OK(CALL(cuMemAlloc, &memory, floats.bytes.size()));
    OK(CALL(cuMemcpyAtoD, memory, (CUarray)second, 0, floats.bytes.size()));
    OK(CALL(cuTexRefSetAddress2D, picture, &rows, memory, 96));
    check("pitched", UNIFIED, floats, how);

    check_words("unbound", ELEMENT, {});
    size_t offset;
    OK(CALL(cuTexRefSetAddress, &offset, unbound, memory + 32, 64));
    OK(CALL(cuTexRefSetFormat, unbound, CU_AD_FORMAT_FLOAT, 4));
    run(ELEMENT);
    EXPECT(offset == 32);
    for (int i = 0; i < FETCHES; i++) compare("linear", i, data->results[i], i < 6 ? floats.texel(i, 0, 0, false) : Texel{}, 0);

    OK(CALL(cuSurfRefSetArray, canvas, (CUarray)second, 0));
    run(SURFACE);
    for (int i = 0; i < FETCHES; i++) compare("surface", i, data->results[i], floats.texel(std::min(i, 5), 2, 0, false), 0);

    CUmipmappedArray mipmap;
    CUDA_ARRAY3D_DESCRIPTOR levels{20, 10, 0, CU_AD_FORMAT_HALF, 1};
    OK(CALL(cuMipmappedArrayCreate, &mipmap, &levels, 3));
    OK(CALL(cuTexRefSetMipmappedArray, picture, mipmap, CU_TRSA_OVERRIDE_FORMAT));
    check_words("an image's properties", QUERY_IMAGE, {20, 5, 3, 0x10de});
    check_words("a sampler's properties", QUERY_SAMPLER, {4, 1, 1, 0});
    check_words("kinds", QUERY_KIND, {1, 0, 1, 1});

    OK(CALL(cuModuleUnload, module));
    EXPECT(CALL(cuTexRefSetFlags, picture, 0) == CUDA_ERROR_INVALID_HANDLE);
    puts("passed");
}
