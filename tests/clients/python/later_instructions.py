"""Instructions of sm_90 and later, beside a model of each in NumPy."""

import ctypes

import numpy as np
from cuda.bindings import driver
from driver_memory import DeviceArray, checked, start
from ptx_frames import function_of
from small_floats import values_of

SHARED_BYTES = 4096
FRAME = """.version 8.8
.target sm_100a
.address_size 64
.entry k(.param .u64 first, .param .u64 second)
{
    .shared .align 1024 .b8 tile[4096];
    .shared .align 8 .b64 arrivals;
    .reg .b64 a, b, x, y;
    .reg .b32 t, r<8>;
    .reg .b16 h;
    .reg .b128 q<2>;
    .reg .pred p;
    ld.param.u64 a, [first];
    ld.param.u64 b, [second];
    mov.u32 t, %tid.x;
    BODY
}"""
FILL = f"""mbarrier.init.shared.b64 [arrivals], 1;
    mbarrier.arrive.expect_tx.shared.b64 _, [arrivals], {SHARED_BYTES};
    cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [tile], [b], {SHARED_BYTES}, [arrivals];"""
DRAIN = f"""cp.async.bulk.global.shared::cta.bulk_group [b], [tile], {SHARED_BYTES};
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;"""
load = ctypes.CDLL("libcuda.so.1")
generator = np.random.default_rng(1)


def launch(body, a, b, threads=1, blocks=1):
    arguments = (a.data_ptr(), b.data_ptr()), (ctypes.c_uint64,) * 2
    kernel = function_of(FRAME.replace("BODY", body))
    checked(driver.cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, 0, arguments, 0))


def run(body, a, b, **shape):
    arrays = DeviceArray(a), DeviceArray(b)
    launch(body, *arrays, **shape)
    return [it.get() for it in arrays]


def awaited(copy, size):
    """The kernel traps unless the copy brings so many bytes. Its barrier learns of them afterwards."""
    return f"""{copy};
    mbarrier.arrive.expect_tx.shared.b64 x, [arrivals], {size};
    mbarrier.test_wait.shared.b64 p, [arrivals], x;
    @!p trap;"""


def some_bytes(*shape):
    return generator.integers(256, size=shape, dtype=np.uint8)


def bulk_copies():
    a, b = some_bytes(256), some_bytes(SHARED_BYTES)
    complete = "mbarrier::complete_tx::bytes"
    body = FILL + awaited(f"cp.async.bulk.shared::cluster.global.{complete} [tile + 16], [a + 32], 48, [arrivals]", 48)
    body += awaited(f"cp.async.bulk.shared::cluster.shared::cta.{complete} [tile + 512], [tile + 1024], 32, [arrivals]", 32)
    body += awaited(f"cp.async.bulk.shared::cta.global.{complete}.ignore_oob [tile + 256], [a], 32, 3, 5, [arrivals]", 32)
    reduce = f"cp.reduce.async.bulk.shared::cluster.shared::cta.{complete}.xor.b32"
    body += awaited(f"{reduce} [tile + 640], [tile + 1024], 16, [arrivals]", 16)
    body += """st.bulk.weak.shared::cta [tile + 128], 24, 0;
        cp.async.bulk.global.shared::cta.bulk_group.cp_mask [a + 96], [tile + 1024], 32, 0x8001;
        cp.reduce.async.bulk.global.shared::cta.bulk_group.max.s32 [a + 128], [tile + 1024], 32;"""
    found = run(body + DRAIN, a, b)
    b[16:64], b[512:544], b[128:152], b[259:283] = a[32:80], b[1024:1056], 0, a[3:27]
    b[640:656] ^= b[1024:1040]
    masked = np.array([0, 15, 16, 31])
    a[96 + masked] = b[1024 + masked]
    a[128:160].view(np.int32)[:] = np.maximum(a[128:160].view(np.int32), b[1024:1056].view(np.int32))
    np.testing.assert_array_equal(np.concatenate(found), np.concatenate([a, b]))


def encode(array, number, box, steps=None, swizzle=0, fill=0, offset=0):
    """The status and the map. Dimensions are given innermost first."""
    shape, words = array.shape[::-1], np.zeros(24, np.uint64)
    words = words[-words.ctypes.data % 64 // 8 :][:16]
    lists = np.uint64(shape), np.uint64(np.cumprod(shape) * array.dtype.itemsize), np.uint32(box), np.uint32(steps or [1] * len(box))
    address = ctypes.c_void_p(array.data_ptr() + offset)
    status = load.cuTensorMapEncodeTiled(words.ctypes, number, len(box), address, *(it.ctypes for it in lists), 0, swizzle, 0, fill)
    return status, words.copy()


def tensor_copies():
    for number, ty, shape, box, corner, steps, swizzle, operation in [
        (0, np.uint8, [48], [32], [32], [1], 0, None),
        (6, np.float16, [72, 11], [64, 9], [16, 4], [1, 1], 3, "add"),
        (7, np.float32, [12, 5, 4], [16, 3, 4], [-4, -1, 1], [1, 1, 2], 2, None),
        (5, np.int64, [6, 3, 3, 2], [4, 2, 3, 2], [4, 2, 0, 0], [1] * 4, 1, "min"),
        (8, np.float64, [4, 2, 3, 2, 3], [2, 2, 2, 2, 2], [2, 0, 2, 1, 1], [1] * 5, 0, "add"),
    ]:
        values = generator.integers(1, 99, shape[::-1]).astype(ty)
        tensor, rank, fills = DeviceArray(values), len(shape), ty == np.float32
        status, words = encode(tensor, number, box, steps, swizzle, int(fills))
        assert status == 0
        axes = [at + np.arange(0, size, step) for at, size, step in zip(corner, box, steps, strict=True)]
        places = np.reshape(np.meshgrid(*axes[::-1], indexing="ij"), (rank, -1))
        is_inside = ((places >= 0) & (places < np.c_[shape[::-1]])).all(0)
        inside = tuple(places[:, is_inside])
        offsets = np.arange(len(is_inside)) * values.itemsize
        in_tile = (offsets ^ (offsets >> 7) % (1 << swizzle) << 4) // values.itemsize
        at = f"[a, {{{', '.join(map(str, corner))}}}]"

        tile = generator.integers(1, 99, SHARED_BYTES // values.itemsize).astype(ty)
        copy = f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [tile], {at}, [arrivals]"
        found = run(FILL + awaited(copy, len(in_tile) * values.itemsize) + DRAIN, words, tile)[1]
        expected = tile.copy()
        expected[in_tile], expected[in_tile[is_inside]] = np.nan if fills else 0, values[inside]
        np.testing.assert_array_equal(found, expected)

        if min(corner) >= 0:
            name, how = ("cp.reduce", f".{operation}") if operation else ("cp", "")
            run(f"{FILL} {name}.async.bulk.tensor.{rank}d.global.shared::cta{how}.bulk_group {at}, [tile];", words, tile)
            combine = {"add": np.add, "min": np.minimum, None: lambda _, new: new}[operation]
            values[inside] = combine(values[inside], tile[in_tile[is_inside]])
            np.testing.assert_array_equal(tensor.get(), values)


def wide_atomics():
    body = """mov.b128 q0, {0, 0};
    again:
        mov.b128 {x, y}, q0;
        add.u64 b, x, 1;
        sub.u64 y, y, 3;
        mov.b128 q1, {b, y};
        atom.global.cas.b128 q0, [a], q0, q1;
        mov.b128 {b, y}, q0;
        setp.ne.u64 p, b, x;
        @p bra again;"""
    assert list(run(body, np.zeros(2, np.int64), np.zeros(1), threads=34, blocks=2)[0]) == [68, -204]
    body = "mad.wide.u32 b, t, 16, b; ld.global.b128 q0, [b]; atom.exch.b128 q0, [a], q0; st.global.b128 [b], q0;"
    pairs = np.arange(82).reshape(41, 2)
    found = np.concatenate(run(body, pairs[:1], pairs[1:], threads=40))
    assert sorted(found.tolist()) == pairs.tolist() != found.tolist()


def one_device():
    body = """multimem.ld_reduce.relaxed.sys.global.add.v2.f32 {r0, r1}, [a];
        multimem.st.relaxed.sys.global.v2.f32 [b], {r1, r0};
        multimem.red.release.sys.global.add.v2.f32 [b + 8], {r0, r1};
        mbarrier.init.shared.b64 [arrivals], 1;"""
    body += awaited("clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [tile], [arrivals]", 16)
    body += "ld.shared.b128 q0, [tile]; clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, q0; @p trap;"
    assert list(run(body, np.float32([1, 2]), np.float32([0, 0, 10, 20]))[1]) == [2, 1, 11, 22]


def clusters_of_one_block():
    body = """mbarrier.init.shared.b64 [arrivals], 1;
        mov.u32 r0, tile; mov.u32 r1, %cluster_ctarank; mapa.shared::cluster.u32 r0, r0, r1;
        mov.u32 r1, %clusterid.x; mov.u32 r2, %nclusterid.x; mov.u32 r3, %cluster_nctaid.y; getctarank.shared::cluster.u32 r4, r0;"""
    complete = "shared::cluster.mbarrier::complete_tx::bytes"
    body += awaited(f"st.async.weak.{complete}.v4.u32 [r0], {{r1, r2, r3, r4}}, [arrivals]", 16)
    body += awaited(f"red.async.relaxed.cluster.{complete}.add.u32 [r0 + 8], r2, [arrivals]", 4)
    body += "mad.wide.u32 b, r1, 16, b; ld.shared.b128 q0, [tile]; st.global.b128 [b], q0;"
    assert run(body, np.zeros(1), np.ones((2, 4), np.int32), blocks=2)[1].tolist() == [[0, 2, 3, 0], [1, 2, 3, 0]]


def stochastic_rounding():
    formats = [("f16x2", "e5m10", 13), ("bf16x2", "e8m7", 16)]
    for name, layout, bits in formats + [(f"{it}x4", it, 8) for it in ("e4m3", "e5m2", "e2m3", "e3m2", "e2m1")]:
        count, table = int(name[-1]), values_of(layout)
        sizes = table[: len(table) // 2]
        sizes = sizes[sizes < np.inf]
        below, part = generator.integers(len(sizes) - 1, size=(256, count)), generator.integers(1 << bits, size=(256, count))
        random = generator.integers(1 << bits, size=(256, count))
        # At the carry, and just short of it.
        random[:128] = ((1 << bits) - part[:128] - np.arange(128)[:, None] % 2) % (1 << bits)
        is_negative = generator.integers(2, size=(256, count))
        numbers = np.zeros((256, 4), np.float32)
        numbers[:, :count] = (sizes[below] + np.diff(sizes)[below] * part / (1 << bits)) * (1 - 2 * is_negative)
        numbers[-1, 0], below[-1, 0], part[-1, 0], is_negative[-1, 0] = np.inf, len(sizes) - 1, 0, 0
        places = np.arange(count)[::-1]
        is_short = name == "e2m1x4"
        body = f"""mad.wide.u32 a, t, 16, a; mad.wide.u32 b, t, 4, b;
            ld.global.v4.b32 {{r0, r1, r2, r3}}, [a]; ld.global.b32 r4, [b];
            cvt.rs.satfinite.{name}.f32 {"h" if is_short else "r5"}, {"r0, r1" if count == 2 else "{r0, r1, r2, r3}"}, r4;
            {"cvt.u32.u16 r5, h;" * is_short} st.global.b32 [b], r5;"""
        found = run(body, numbers, np.uint32((random << places * 32 // count).sum(1)), threads=256)[1]
        codes = below + (part + random >> bits) + is_negative * len(table) // 2
        np.testing.assert_array_equal(found, (codes << places * (16 if is_short else 32) // count).sum(1), name)


def bad_maps():
    tensor = DeviceArray(np.zeros((4, 64), np.int32))
    for wrong in [{"box": [3, 2]}, {"box": [4, 257]}, {"box": [16, 2], "swizzle": 1}, {"fill": 1}, {"offset": 8}, {"steps": [1, 9]}]:
        assert encode(tensor, 3, **{"box": [4, 2], **wrong})[0] == driver.CUresult.CUDA_ERROR_INVALID_VALUE, wrong
    body = "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [a, {0}], [tile];"
    launch(body, DeviceArray(encode(tensor, 3, [4, 2])[1]), tensor)
    assert driver.cuCtxSynchronize()[0] == driver.CUresult.CUDA_ERROR_LAUNCH_FAILED


start()
for check in (bulk_copies, tensor_copies, wide_atomics, one_device, clusters_of_one_block, stochastic_rounding, bad_maps):
    check()
print("passed")
