"""`tcgen05` beside NumPy. The places of elements are those of CuTe's `Copy_Traits` and `tmem_frg`."""

import numpy as np
from cuda.bindings import driver
from driver_memory import start
from matrix_model import (
    bits_of,
    codes_of,
    describe,
    descriptor,
    packed,
    product,
    some_values,
    sparse,
    words_of,
)
from ptx_frames import generator, launch, registers, run, some_tiles, some_words
from small_floats import values_of

# The first 32 registers of a block's threads stand for its 128 lanes of tensor memory, at the address `memory`.
COLUMNS = 32
SUMS, FACTOR, PLACES, SCALES = 0, 16, 24, 28


def framed(body, group):
    sync = "barrier.cluster.arrive; barrier.cluster.wait;" if group == 2 else "bar.sync 0;"
    sync = f"tcgen05.fence::before_thread_sync; {sync} tcgen05.fence::after_thread_sync;"
    both = f"cta_group::{group}.sync.aligned"
    return f""".shared .align 4 .b32 given[2];
        .reg .b32 memory, lanes;
        .reg .pred allocates, issues;
        setp.lt.u32 allocates, %tid.x, 32;
        setp.eq.and.u32 issues, %cluster_ctarank, 0, is_first;
        @allocates tcgen05.alloc.{both}.shared::cta.b32 [given], 64;
        @allocates tcgen05.alloc.{both}.shared::cta.b32 [given + 4], 32;
        @allocates tcgen05.relinquish_alloc_permit.{both};
        bar.sync 0;
        ld.shared.b32 memory, [given + 4];
        and.b32 lanes, %tid.x, 96;
        mad.lo.u32 lanes, lanes, 65536, memory;
        tcgen05.st.sync.aligned.32x32b.x32.b32 [lanes], {registers(0, COLUMNS)};
        tcgen05.wait::st.sync.aligned;
        {sync}
        {body}
        @issues tcgen05.commit.cta_group::{group}.mbarrier::arrive::one.shared::cluster{".multicast::cluster.b64 [arrivals], 3" if group == 2 else ".b64 [arrivals]"};
        waiting: mbarrier.try_wait.parity.shared.b64 p, [arrivals], 0; @!p bra waiting;
        tcgen05.ld.sync.aligned.32x32b.x32.b32 {registers(0, COLUMNS)}, [lanes];
        tcgen05.wait::ld.sync.aligned;
        {sync}
        ld.shared.b32 u0, [given];
        @allocates tcgen05.dealloc.{both}.b32 u0, 64;
        @allocates tcgen05.dealloc.{both}.b32 memory, 32;"""


def loads_and_stores():
    words, thread = some_words(128), np.arange(128)
    warp, lane = thread // 32 * 32, thread % 32
    shapes = {
        "16x64b.x2": [(lane // 4 + lane % 2 * 8, lane // 2 % 2 + it * 2) for it in range(2)],
        "16x128b.x2": [(lane // 4 + it % 2 * 8, lane % 4 + it // 2 * 4) for it in range(4)],
        "16x256b.x1": [(lane // 4 + it // 2 * 8, lane % 4 * 2 + it % 2) for it in range(4)],
        "16x32bx2.x2": [(lane % 16, lane // 16 * 3 + it) for it in range(2)],
    }
    expected, body, first = words.copy(), "", COLUMNS
    for index, (shape, places) in enumerate(shapes.items()):
        own, split = registers(first, len(places)), ", 3" * ("x2." in shape)
        body += f"tcgen05.ld.sync.aligned.{shape}.b32 {own}, [lanes + {1 << 20}]{split}; tcgen05.wait::ld.sync.aligned;"
        body += f"tcgen05.st.sync.aligned.{shape}.b32 [lanes + {index * 8}]{split}, {own};"
        for row, column in places:
            expected[:, first] = expected[warp + row, index * 8 + column] = words[warp + 16 + row, column]
            first += 1
    body += """tcgen05.wait::st.sync.aligned;
        tcgen05.ld.red.sync.aligned.32x32b.x2.max.s32 {u0, u1}, r44, [lanes + 30];
        tcgen05.ld.red.sync.aligned.16x32bx2.x2.min.u32 {u0, u1}, r45, [lanes + 28], 2;
        tcgen05.ld.sync.aligned.32x32b.x1.pack::16b.b32 {r46}, [lanes + 30];
        tcgen05.wait::ld.sync.aligned;
        tcgen05.st.sync.aligned.32x32b.x1.unpack::16b.b32 [lanes + 30], {r47};
        tcgen05.wait::st.sync.aligned;"""
    expected[:, 44], expected[:, 46] = np.int32(expected[:, 30:32]).max(1), expected[:, 30] & 0xFFFF | expected[:, 31] << 16
    expected[:, 45] = expected[warp + lane % 16, 28:32].reshape(128, 2, 2)[thread, lane // 16].min(1)
    expected[:, 30], expected[:, 31] = words[:, 47] & 0xFFFF, words[:, 47] >> 16
    np.testing.assert_array_equal(run(framed(body, 1), words, some_tiles())[0], expected)


def copies():
    words, tiles, body, lane = some_words(256), some_tiles(2), "", np.arange(128)
    expected = words.copy()
    for index, (shape, sources) in enumerate(
        [("128x128b.b8x16.b4x16_p64", lane), ("64x128b.warpx2::02_13", lane % 64), ("64x128b.warpx2::01_23", lane // 64 * 32 + lane % 32)]
        + [("32x128b.warpx4", lane % 32), ("4x256b", np.arange(4))]
    ):
        for block in range(2):
            lines = generator.integers(256, size=(sources.max() + 1, 32 if "256" in shape else 16), dtype=np.uint8)
            fields = describe(tiles[block], index * 4096, lines, 1, 16)
            if "b4" in shape:
                lines = np.stack([lines[:, :8] % 16, lines[:, :8] // 16], -1).reshape(-1, 16) << 2
            own = expected[block * 128 :][: 128 : 128 // len(sources)]
            own[:, index * 4 :][:, : lines.shape[1] // 4] = lines[sources].view(np.uint32)
        body += descriptor("x1", index * 4096, fields) + f"@issues tcgen05.cp.cta_group::2.{shape} [memory + {index * 4}], x1;"
    np.testing.assert_array_equal(run(framed(body, 2), words, tiles)[0], expected)


def shared_lines(values, ty):
    """Floats of 6 and 4 bits lie packed at the start of each 16 bytes."""
    bits = {"e2m1": 4, "e2m3": 6, "e3m2": 6}.get(ty)
    if not bits:
        return words_of(values, ty).view(np.uint8)
    groups = packed((codes_of(values, ty) >> 6 - bits).reshape(len(values), -1, 16), bits)
    return np.pad(groups, [(0, 0), (0, 0), (0, 16 - 2 * bits)], constant_values=99).reshape(len(values), -1)


def one_product(kind, left, right, total, group, rows, span, options):
    """Does it twice: with A in shared memory, and in tensor memory. A block has so many rows, and 16 columns in each fold of N."""
    is_sparse, is_stationary, is_scaled, turns = (it in options for it in ("sparse", "stationary", "scaled", "turned"))
    is_spread = rows == 64 and not is_stationary and (group == 1 or is_sparse)
    folds = 1 if is_spread else 128 // rows
    columns, terms, size = 16 * folds, 256 // bits_of(left) << is_sparse, max(bits_of(left) // 8, 1)
    words, tiles = some_words(128 * group), some_tiles(group)
    row = np.arange(rows)
    lanes = (row // 16 * 32 + row % 16 + 16 if is_spread else row) + np.arange(folds)[:, None] * rows
    b, atom = some_values(right, columns + 2, terms), 32 if turns and left == "tf32" else 16
    numbers = {"bf16": 1, "tf32": 2, "e5m2": 1, "e2m3": 3, "e3m2": 4, "e2m1": 5, "s8": 1, "packed": 1}
    how = is_sparse << 2 | numbers.get(left, 0) << 7 | numbers.get(right, 0) << 10 | columns << 14 | rows * group << 20
    how |= ("negated" in options) << 13 | (0 if is_scaled else ["f16", "f32", "s32"].index(total) << 4)
    selector = int(is_sparse and size > 1)
    used, tail = b[:columns], "1"
    if "zeros" in options:
        is_zero = (np.arange(16) + np.array([4, 5, 2, 1])[:, None]) % 7 >= 4
        used, tail = b[2:] * ~is_zero.reshape(-1, 1), f"1, {0x02_03_02_83_01_02_01_00}"
    if is_scaled:
        blocks = {"mxf8f6f4": 1, "mxf4": 2, "mxf4nvf4": 4}[kind]
        table, low = (values_of("e4m3"), 54) if blocks == 4 else (2.0 ** np.arange(-127, 128), 125)
        how |= (4 - blocks) << 29 | (blocks < 4) << 23
        of_columns = generator.integers(low, low + 4, (columns, blocks))
        used, tail = used * table[of_columns].repeat(terms // blocks, 1), f"[memory + {SCALES}], [memory + {PLACES + 2}], 1"
    spared = generator.random((group, 128)) < 0.3 * ("masked" in options)
    if "masked" in options:
        tail = "{" + ", ".join(map(str, packed(np.int64(spared), 1).view(np.uint32).flat)) + "}, 1"
    halves = "halved" in options
    expected = []
    for block in range(group):
        cells, a = words[block * 128 :][:128], some_values(left, rows, terms)
        stored, c = a, some_values("f32", rows, columns) * 4
        cells[lanes, :16] = codes_of(c, total).reshape(rows, folds, 16).swapaxes(0, 1)
        if is_sparse:
            a, stored, nibbles = sparse(rows, terms, left)
            if size > 1:
                nibbles = nibbles.reshape(-1, 2, 8, 2, 4).transpose(0, 3, 2, 1, 4).reshape(rows, 8)
            cells[lanes, PLACES + selector : PLACES + 2] = np.ascontiguousarray(packed(nibbles, 4)).view(np.uint32)
        cells[lanes, FACTOR:PLACES] = words_of(stored, left)
        if is_scaled:
            of_rows = generator.integers(low, low + 4, (rows, blocks))
            a = a * table[of_rows].repeat(terms // blocks, 1)
            own = cells.view(np.uint8).reshape(4, 32, -1, 4)
            own[:, row % 32, SCALES + row // 32, 4 - blocks :], own[:, :columns, PLACES + 2, :blocks] = of_rows, of_columns
        part = b if "zeros" in options else b[:columns].reshape(group, -1, terms)[block]
        of_a = describe(tiles[block], 0, shared_lines(stored, left), size, span, turns, atom)
        of_b = describe(tiles[block], 24576, shared_lines(part, right), size, span, turns, atom)
        once = product(a, used) * (-1 if "negated" in options else 1)
        sums = ((c / (1 + halves) + once) / (1 + halves) + once).reshape(rows, folds, 16).swapaxes(0, 1)
        wanted = cells.copy()
        wanted[lanes, :16] = codes_of(sums + 0.0, total)
        expected.append(np.where(spared[block, :, None], cells, wanted))
    name = f"tcgen05.mma{'.ws' * is_stationary}{'.sp' * is_sparse}.cta_group::{group}.kind::{kind}{'.block_scale' * is_scaled}{'.block16' * (kind == 'mxf4nvf4')}"
    half = is_spread << 20
    body = descriptor("x1", 0, of_a | 1 << 46) + descriptor("x2", 24576, of_b | 1 << 46)
    for factor, turned in (("x1", 3), (f"[memory + {FACTOR + half}]", 2)):
        places = f"[memory + {PLACES + half}], " * is_sparse
        body += f"@issues {name} [memory + {SUMS + half}], {factor}, x2, {places}{how | selector | turns * turned << 15}, {tail}{', 1' * halves};"
    np.testing.assert_array_equal(run(framed(body, group), words, tiles)[0], np.vstack(expected), f"{name} {options}")


def products():
    one_product("f16", "f16", "f16", "f16", 1, 64, 32, "masked turned")
    one_product("f16", "bf16", "bf16", "f32", 2, 64, 32, "halved negated")
    one_product("tf32", "tf32", "tf32", "f32", 1, 128, 128, "turned")
    one_product("i8", "s8", "u8", "s32", 1, 32, 16, "stationary zeros")
    one_product("f8f6f4", "e2m1", "e3m2", "f32", 1, 128, 64, "")
    one_product("mxf4nvf4", "packed", "packed", "f32", 1, 128, 32, "scaled")
    one_product("f16", "f16", "f16", "f32", 2, 64, 64, "sparse masked")
    one_product("i8", "u8", "s8", "s32", 1, 128, 16, "sparse turned")
    one_product("tf32", "tf32", "tf32", "f32", 1, 128, 64, "sparse")
    one_product("f8f6f4", "e4m3", "e5m2", "f32", 1, 32, 64, "sparse stationary")
    one_product("mxf8f6f4", "e2m3", "e4m3", "f32", 2, 128, 64, "sparse scaled")


def bad_descriptor():
    launch(framed("@issues tcgen05.mma.cta_group::1.kind::f16 [memory], x1, x1, 0, 0;", 1), some_words(128), some_tiles())
    assert driver.cuCtxSynchronize()[0] == driver.CUresult.CUDA_ERROR_LAUNCH_FAILED


start()
for part in (loads_and_stores, copies, products, bad_descriptor):
    part()
print("passed")
