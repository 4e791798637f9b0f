"""Copies that reach a whole cluster, the other modes of tensor maps, and the calls on clusters."""

import ctypes

import numpy as np
from cuda.bindings import driver
from driver_memory import DeviceArray, checked, start
from ptx_frames import function_of, generator, launch, run, some_tiles, some_words

DONE = "mbarrier::complete_tx::bytes"
MEET = "barrier.cluster.arrive; barrier.cluster.wait;"
Status = driver.CUresult
load = ctypes.CDLL("libcuda.so.1")


def map_of(call, tensor, number, *rest, elements=None, swizzle=0):
    """`rest` stands between the strides and the interleaving. Dimensions are given innermost first."""
    shape, words = np.uint64(tensor.shape[::-1]), np.zeros(24, np.uint64)
    words, strides = words[-words.ctypes.data % 64 // 8 :][:16], np.cumprod(shape) * np.uint64(tensor.dtype.itemsize)
    shape[0] = elements or shape[0]
    lists = [np.int32(it).ctypes if isinstance(it, list) else it for it in rest]
    assert call(words.ctypes, number, len(shape), ctypes.c_void_p(tensor.data_ptr()), shape.ctypes, strides.ctypes, *lists, 0, swizzle, 0, 0) == 0
    return DeviceArray(words.copy())


def awaited(copies, size, blocks="1"):
    """The cluster's first thread starts the copies. Each block of the mask waits for so many bytes."""
    return f"""{MEET} setp.eq.and.u32 p, %cluster_ctarank, 0, is_first; @!p bra asked; {copies}
        asked: bfe.u32 u0, {blocks}, %cluster_ctarank, 1; setp.eq.u32 p, u0, 0; @p bra done;
        @is_first mbarrier.arrive.expect_tx.shared.b64 _, [arrivals], {size};
        waiting: mbarrier.try_wait.parity.shared.b64 p, [arrivals], 0; @!p bra waiting;
        done: {MEET}"""


def multicast():
    values = generator.integers(256, size=(20, 32), dtype=np.uint8)
    tensor, tiles = DeviceArray(values), some_tiles(3)
    boxes = map_of(load.cuTensorMapEncodeTiled, tensor, 0, [16, 1], [1, 1])
    to_two = f"{DONE}.multicast::cluster"
    copies = f"""cp.async.bulk.shared::cluster.global.{to_two} [tile + 16], [ours + 1024], 48, [arrivals], 6;
        cp.async.bulk.tensor.2d.shared::cluster.global.{to_two} [tile + 128], [more, {{16, 3}}], [arrivals], 6;
        cp.async.bulk.tensor.2d.shared::cluster.global.tile::gather4.{to_two} [tile + 256], [more, {{0, 9, 2, 20, 9}}], [arrivals], 6;
        cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group [more, {{16, 19, 5, 20, 0}}], [tile + 512];
        multimem.cp.async.bulk.global.shared::cta.bulk_group [x1], [tile + 640], 16;
        multimem.cp.reduce.async.bulk.global.shared::cta.bulk_group.xor.b32 [x1], [tile + 656], 16;"""
    found = run(f"mov.u64 x1, {tensor.data_ptr() + 32};" + awaited(copies, 128, "6"), some_words(96), tiles, boxes.data_ptr())[1]
    tiles[1:, 16:64], tiles[1:, 128:144] = tiles[0, 1024:1072], values[3, 16:]
    tiles[1:, 256:320] = (values[[9, 2, 0, 9], :16] * np.c_[[1, 1, 0, 1]]).flatten()
    np.testing.assert_array_equal(found, tiles)
    values[[19, 5, 0], 16:] = tiles[0, 512:576].reshape(4, 16)[[0, 1, 3]]
    values[1, :16] = tiles[0, 640:656] ^ tiles[0, 656:672]
    np.testing.assert_array_equal(tensor.get(), values)


def pixels():
    """A filter of 3 x 3 with one pixel of padding goes over images of 5 x 4, in steps of 2 along W."""
    values = generator.integers(1, 1 << 16, size=(2, 4, 5, 16), dtype=np.uint16)
    tensor, tiles = DeviceArray(values), some_tiles(2)
    padded = map_of(load.cuTensorMapEncodeIm2col, tensor, 1, [-1, -1], [-1, -1], 8, 17, [1, 2, 1, 1])
    at, to_second = "[more, {8, 1, 0, 0}]", f"{DONE}.multicast::cluster"
    copies = f"""cp.async.bulk.prefetch.tensor.4d.L2.global.im2col {at}, {{2, 1}};
        mapa.shared::cluster.u32 u1, start, 1; mov.u32 u2, arrivals; mapa.shared::cluster.u32 u2, u2, 1;
        cp.async.bulk.tensor.4d.shared::cluster.global.im2col.{DONE} [u1], {at}, [u2], {{2, 1}};
        cp.async.bulk.tensor.4d.shared::cluster.global.im2col.{to_second} [tile + 1024], {at}, [arrivals], {{0, 0}}, 2;"""
    found = run(awaited(copies, 2 * 17 * 16, "2"), some_words(64), tiles, padded.data_ptr())[1]
    corners = [(n, h, w) for n in range(2) for h in range(-1, 3) for w in range(-1, 4, 2)][4:21]
    around = np.pad(values, [(0, 0), (1, 1), (1, 1), (0, 0)])
    for first, (across, down) in {0: (2, 1), 1024: (0, 0)}.items():
        lines = np.array([around[n, h + down + 1, w + across + 1, 8:] for n, h, w in corners])
        tiles[1, first:][: 17 * 16] = lines.view(np.uint8).flatten()
    np.testing.assert_array_equal(found, tiles)

    plain = map_of(load.cuTensorMapEncodeIm2col, tensor, 1, [0, 0], [0, 0], 8, 9, [1] * 4)
    store = "@is_first cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group [more, {0, 3, 3, 0}], [tile];"
    run(store, some_words(32), tiles[:1], plain.data_ptr())
    values.reshape(-1, 16)[18:27, :8] = tiles[0, :144].view(np.uint16).reshape(9, 8)
    np.testing.assert_array_equal(tensor.get(), values)


def packed_types_and_wide_atoms():
    """The swizzles are CuTe's `Swizzle<3, 4, 3>`, `Swizzle<2, 5, 2>` and `Swizzle<1, 6, 1>`."""
    for number, elements, taken, swizzle, (bits, low) in [(13, 256, 16, 4, (2, 5)), (14, 128, 8, 3, (3, 4)), (15, 128, 12, 0, (0, 4)), (0, 128, 16, 6, (1, 6))]:
        values = generator.integers(256, size=(9, 8 * taken), dtype=np.uint8)
        tensor, tiles = DeviceArray(values), some_tiles()
        boxes = map_of(load.cuTensorMapEncodeTiled, tensor, number, [elements, 9], [1, 1], elements=elements, swizzle=swizzle)
        copy = f"cp.async.bulk.tensor.2d.shared::cta.global.{DONE} [tile], [more, {{0, 0}}], [arrivals];"
        found = run(awaited(copy, values.size), some_words(32), tiles, boxes.data_ptr())[1][0]
        offsets = np.arange(72)[:, None] * 16 + np.arange(taken)
        np.testing.assert_array_equal(found[offsets ^ (offsets >> 7) % (1 << bits) << low].flatten(), values.flatten())


def cluster_calls():
    text = """.version 8.0 .target sm_90 .address_size 64
        .entry k(.param .u64 out) DIRECTIVE { .reg .b64 a; ld.param.u64 a, [out]; mad.wide.u32 a, %ctaid.x, 4, a; st.u32 [a], %cluster_ctarank; }"""
    ranks = DeviceArray(np.zeros(6, np.int32))

    def configured(blocks, cluster):
        config, size = driver.CUlaunchConfig(), driver.CUlaunchAttribute()
        size.id = driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
        size.value.clusterDim.x, size.value.clusterDim.y, size.value.clusterDim.z = cluster, 1, 1
        config.gridDimX, config.gridDimY, config.gridDimZ = blocks, 1, 1
        config.blockDimX = config.blockDimY = config.blockDimZ = 1
        config.attrs, config.numAttrs = [size], int(cluster > 0)
        return config

    def status(directive, blocks, cluster):
        kernel = function_of(text.replace("DIRECTIVE", directive))
        return driver.cuLaunchKernelEx(configured(blocks, cluster), kernel, ((ranks.data_ptr(),), (ctypes.c_uint64,)), 0)[0]

    for wrong in [("", 6, 4), ("", 17, 17), (".reqnctapercluster 2", 6, 3), (".maxclusterrank 2", 6, 3), (".explicitcluster", 6, 0)]:
        assert status(*wrong) == Status.CUDA_ERROR_INVALID_CLUSTER_SIZE, wrong
    assert status("", 6, 3) == Status.CUDA_SUCCESS
    assert list(ranks.get()) == [0, 1, 2] * 2
    assert status(".reqnctapercluster 2", 6, 0) == Status.CUDA_SUCCESS
    assert list(ranks.get()) == [0, 1] * 3
    kernel = function_of(text.replace("DIRECTIVE", ""))
    assert checked(driver.cuOccupancyMaxPotentialClusterSize(kernel, configured(8, 0))) == 8
    assert checked(driver.cuOccupancyMaxActiveClusters(kernel, configured(8, 2))) > 0


def load_with_no_map():
    """The threads that wait for it must not wait for ever."""
    zeros = DeviceArray(np.zeros(128, np.uint8))
    copy = f"cp.async.bulk.tensor.2d.shared::cta.global.{DONE} [tile], [more, {{0, 0}}], [arrivals];"
    launch(awaited(copy, 64), some_words(64), some_tiles(), zeros.data_ptr())
    assert driver.cuCtxSynchronize()[0] == Status.CUDA_ERROR_LAUNCH_FAILED


start()
for part in (multicast, pixels, packed_types_and_wide_atoms, cluster_calls, load_with_no_map):
    part()
print("passed")
