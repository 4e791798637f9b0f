"""Sparse and scaled products, `wgmma` and the matrix moves of bytes, beside NumPy."""

import numpy as np
from driver_memory import start
from matrix_model import (
    bits_of,
    codes_of,
    describe,
    descriptor,
    fragments,
    metadata,
    packed,
    product,
    some_values,
    sparse,
    sum_fragments,
    words_of,
)
from ptx_frames import generator, registers, run, some_tiles, some_words
from small_floats import values_of

PLACES, SCALES, SUMS = 8, 9, 12


def filled(words, first, values):
    words[:, first : first + values.shape[1]] = values
    return registers(first, values.shape[1])


def check(name, body, words, tiles, expected, ty):
    wanted = sum_fragments(expected, ty)
    found = np.ascontiguousarray(run(body, words, tiles)[0][:, SUMS : SUMS + wanted.shape[1]])
    as_numbers = {"f16": np.float16, "f32": np.float32, "s32": np.int32}[ty]
    np.testing.assert_array_equal(found.view(as_numbers), wanted.view(as_numbers), name)


def scaled(matrix, words, register, blocks, ty, byte, holder):
    """Gives each block of each line a scale, in the thread that `holder` names for the line."""
    table = 2.0 ** np.arange(-127, 128) if ty == "ue8m0" else values_of("e4m3")
    codes = generator.integers(*((125, 130) if ty == "ue8m0" else (48, 64)), (len(matrix), blocks))
    own = words[:, register].copy().view(np.uint8).reshape(32, 4)
    own[holder(np.arange(len(matrix))), byte : byte + blocks] = codes
    words[:, register] = own.view(np.uint32)[:, 0]
    return matrix * table[codes].repeat(matrix.shape[1] // blocks, 1)


def warp_products():
    for terms, left, right, total, selector, extra in [
        (16, "f16", "f16", "f16", 3, ""),
        (32, "bf16", "bf16", "f32", 1, ""),
        (8, "tf32", "tf32", "f32", 2, ""),
        (16, "tf32", "tf32", "f32", 0, ""),
        (32, "s8", "u8", "s32", 1, ""),
        (64, "u8", "s8", "s32", 0, ".satfinite"),
        (128, "s4", "u4", "s32", 0, ""),
        (64, "e4m3", "e5m2", "f32", 0, ""),
        (64, "e2m1", "e3m2", "f16", 0, ".kind::f8f6f4"),
        (32, "e2m3", "e4m3", "f32", None, ".kind::mxf8f6f4.block_scale"),
        (64, "packed", "packed", "f32", None, ".kind::mxf4.block_scale"),
        (64, "packed", "packed", "f32", None, ".kind::mxf4nvf4.block_scale.scale_vec::4X"),
        (64, "e5m2", "e2m1", "f32", 0, ".kind::mxf8f6f4.block_scale"),
        (128, "packed", "packed", "f32", 0, ".kind::mxf4nvf4.block_scale.scale_vec::4X"),
    ]:
        words, b, c, tail = some_words(32), some_values(right, 8, terms), some_values("f32", 16, 8), ""
        a = stored = some_values(left, 16, terms)
        if selector is not None:
            a, stored, nibbles = sparse(16, terms, left)
            metadata(nibbles, left, selector, words[:, PLACES])
            tail = f", r{PLACES}, {selector}"
        if right in ("bf16", "tf32") and selector:
            b[3, 5] = np.inf
        if "satfinite" in extra:
            c[:] = 2**31 - 1
        factors = filled(words, 0, fragments(words_of(stored, left), 2)), filled(words, 4, fragments(words_of(b, right), 1))
        sums = filled(words, SUMS, sum_fragments(c, total))
        types = f"{total}.{left}.{right}.{total}".replace("packed", "e2m1")
        if "block_scale" in extra:
            blocks = 4 if "4X" in extra else 8 // bits_of(left)
            ty, byte = "ue4m3" if blocks == 4 else "ue8m0", 4 - blocks
            a = scaled(a, words, SCALES, blocks, ty, byte, lambda row: row % 8 * 4 + 2 + row // 8)
            b = scaled(b, words, SCALES + 1, blocks, ty, 0, lambda column: column * 4 + 3)
            types, tail = f"{types}.{ty}", f"{tail}, r{SCALES}, {{{byte}, 1}}, r{SCALES + 1}, {{0, 3}}"
        name = f"mma{'.sp::ordered_metadata' * (selector is not None)}.sync.aligned.m16n8k{terms}.row.col{extra}.{types}"
        expected = np.minimum(product(a, b) + c, 2**31 - 1 if total == "s32" else np.inf)
        check(name, f"{name} {sums}, {factors[0]}, {factors[1]}, {sums}{tail};", words, some_tiles(), expected, total)


def warpgroup_products():
    """Each kernel has a dense and a sparse product with A in shared memory, and both with A in registers."""
    for columns, left, right, total, span, turns in [
        (24, "f16", "f16", "f32", 32, 1),
        (16, "f16", "f16", "f16", 16, 1),
        (8, "tf32", "tf32", "f32", 128, 0),
        (8, "e5m2", "e4m3", "f32", 64, 0),
        (16, "s8", "u8", "s32", 16, 0),
        (8, "b1", "b1", "s32", 32, 0),
    ]:
        words, tiles, size = some_words(128), some_tiles(), max(bits_of(left) // 8, 1)
        expected = some_values("f32", 64, columns)
        body, sums = "wgmma.fence.sync.aligned;", filled(words, SUMS, sum_fragments(expected, total))
        for is_sparse in range(1 if left == "b1" else 2):
            terms, selector = 256 // bits_of(left) << is_sparse, int(size > 1)
            a = stored = some_values(left, 64, terms)
            b, tail = some_values(right, columns, terms), ""
            if is_sparse:
                a, stored, nibbles = sparse(64, terms, left)
                metadata(nibbles, left, selector, words[:, PLACES])
                tail = f", r{PLACES}, {selector}"
            # With lines of 128 bytes, the sparse A has the gaps that the dense one leaves.
            for register, first, matrix, ty in [("x1", 0, stored, left), ("x2", 16384 + is_sparse * 4096, b, right)]:
                first += is_sparse * (1024 if span == 128 else 8192) * (register == "x1")
                body += descriptor(register, first, describe(tiles[0], first, words_of(matrix, ty).view(np.uint8), size, span, turns))
            name = f"wgmma.mma_async{'.sp' * is_sparse}.sync.aligned.m64n{columns}k{terms}.{total}.{left}.{right}{'.and.popc' * (left == 'b1')}"
            signs, turned = ", -1, 1" * (total != "s32"), f", {turns}" * (size == 2)
            own = filled(words, is_sparse * 4, fragments(words_of(stored, left), 2))
            body += f"{name} {sums}, x1, x2{tail}, 1{signs}{turned}{turned}; {name} {sums}, {own}, x2{tail}, 1{signs}{turned};"
            expected += product(a, b) * (-2 if signs else 2)
        check(name, body + "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;", words, tiles, expected, total)


def doubles():
    words, a, b, c = some_words(32), *(some_values("f32", *shape) for shape in ((16, 16), (8, 16), (16, 8)))
    sums = [it.reshape(2, 8, 4, 2).transpose(1, 2, 0, 3).reshape(32, 4) for it in (c, c + a @ b.T)]
    words[:, :32] = np.ascontiguousarray(np.hstack([fragments(a, 2), fragments(b, 1), sums[0]])).view(np.uint32)
    body = ".reg .f64 f<16>;" + "".join(f"mov.b64 f{it}, {registers(it * 2, 2)};" for it in range(16))
    lists = [registers(*it).replace("r", "f") for it in ((12, 4), (0, 8), (8, 4), (12, 4))]
    body += f"mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {', '.join(lists)};"
    body += "".join(f"mov.b64 {registers(it * 2, 2)}, f{it};" for it in range(12, 16))
    np.testing.assert_array_equal(np.ascontiguousarray(run(body, words, some_tiles())[0][:, 24:32]).view(np.float64), sums[1])


def byte_moves():
    """Each lane names a row of 16 bytes."""
    words, tiles = some_words(32), some_tiles()
    rows = generator.permutation(64)[:32] * 16
    words[:, 0], lines = rows, tiles[0, rows[:, None] + np.arange(16)]
    body = """add.u32 u0, r0, start;
        ldmatrix.sync.aligned.m16n16.x2.trans.shared.b8 {r1, r2, r3, r4}, [u0];
        ldmatrix.sync.aligned.m8n16.x4.shared.b8x16.b6x16_p32 {r5, r6, r7, r8}, [u0];
        ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8x16.b4x16_p64 {r9, r10}, [u0];
        stmatrix.sync.aligned.m16n8.x4.trans.shared.b8 [u0 + 1024], {r11, r12, r13, r14};"""
    found, written = run(body, words, tiles)
    unpacked = {bits: np.unpackbits(lines, -1, bits * 16, "little").reshape(32, 16, bits) @ (1 << np.arange(bits)) for bits in (4, 6)}
    matrices = lines[:16].T, lines[16:].T, *np.split(unpacked[6], 4), unpacked[4][:16].T
    expected = [fragments(words_of(it, "u8"), len(it) // 8) for it in matrices]
    np.testing.assert_array_equal(found[:, 1:11], np.hstack(expected))
    stored = np.ascontiguousarray(words[:, 11:15]).view(np.uint8).reshape(8, 4, 4, 2, 2)
    tiles[0, rows[:, None] + 1024 + np.arange(16)] = stored.transpose(2, 1, 4, 3, 0).reshape(32, 16)
    np.testing.assert_array_equal(written, tiles)


def small_numbers():
    words, exponents = some_words(256), generator.integers(122, 132, (256, 2))
    numbers = generator.integers(-600, 600, (256, 2)) / 256 * 2.0 ** (exponents - 127)
    numbers[0], exponents[1] = [np.nan, -np.inf], [255, 0]
    words[:, :2], words[:, 2] = np.float32(numbers).view(np.uint32), exponents @ [1, 256]
    halves = some_values("f16", 3, 256, 2)
    is_outside = generator.random(halves.shape) < [[[0.2]], [[0.2]], [[0]]]
    words[:, 5:8] = packed(np.where(is_outside, 0x7FF7, codes_of(halves, "f16")), 16).view(np.uint32)[..., 0].T
    body = """cvt.u16.u32 h0, r2;
        cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32 h1, r1, r0, h0;
        cvt.rn.scaled::n2::ue8m0.bf16x2.s2f6x2 r3, h1, h0;
        cvt.rn.satfinite.relu.scaled::n2::ue8m0.s2f6x2.bf16x2 h2, r3, h0;
        mov.b32 r4, {h1, h2};
        fma.rn.oob.f16x2 r5, r5, r6, r7;"""
    found = run(body, words, some_tiles())[0]
    steps = np.where(exponents == 255, np.nan, 2.0 ** (exponents - 133))
    fixed = np.nan_to_num(np.clip(np.rint(numbers / steps), -128, 127), nan=127)
    np.testing.assert_array_equal(found[:, 4:5].copy().view(np.int8), np.hstack([fixed, np.maximum(fixed, 0)]))
    np.testing.assert_array_equal((np.uint32(found[:, 3:4].copy().view(np.uint16)) << 16).view(np.float32), fixed * steps)
    np.testing.assert_array_equal(found[:, 5:6].copy().view(np.float16), np.where(is_outside.any(0), 0, halves[0] * halves[1] + halves[2]))


start()
for part in (warp_products, warpgroup_products, doubles, byte_moves, small_numbers):
    part()
print("passed")
