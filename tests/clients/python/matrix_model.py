"""Matrices of each type, and where the ISA and CuTe put their elements in registers and in shared memory."""

import numpy as np
from ptx_frames import generator
from small_floats import values_of

BITS = {"f16": 16, "bf16": 16, "tf32": 32, "f32": 32, "s32": 32, "s4": 4, "u4": 4, "b1": 1, "packed": 4}


def bits_of(ty):
    return BITS.get(ty, 8)


def some_values(ty, *shape):
    """Each type holds them, and their products add up without rounding."""
    if ty[0] == "e" or ty == "packed":
        table = values_of("e2m1" if ty == "packed" else ty)
        return generator.choice(table[(abs(table) <= 6) & (table % 0.5 == 0)], shape)
    low, high = {"u8": (0, 256), "s8": (-128, 128), "u4": (0, 16), "s4": (-8, 8), "b1": (0, 2)}.get(ty, (-4, 5))
    return np.float64(generator.integers(low, high, shape))


def codes_of(values, ty):
    if ty[0] == "e" or ty == "packed":
        table = values_of("e2m1" if ty == "packed" else ty)
        return (values[..., None] == table).argmax(-1) << 2 * (ty == "e2m1")
    if ty == "f16":
        return np.int64(np.float16(values).view(np.uint16))
    if ty in ("bf16", "tf32", "f32"):
        return np.int64(np.float32(values).view(np.uint32)) >> 32 - bits_of(ty)
    return np.int64(values) % (1 << bits_of(ty))


def packed(codes, bits):
    """Lines of codes as lines of bytes."""
    each = np.uint8(codes[..., None] >> np.arange(bits) & 1)
    return np.packbits(each.reshape(*codes.shape[:-1], -1), -1, "little")


def words_of(values, ty):
    return np.ascontiguousarray(packed(codes_of(values, ty), bits_of(ty))).view(np.uint32)


def fragments(words, halves):
    """A thread's registers, of lines of words. Each warp has 8 lines for each of the halves."""
    tiles = words.reshape(-1, halves, 8, words.shape[1] // 4, 4)
    return tiles.transpose(0, 2, 4, 3, 1).reshape(-1, halves * words.shape[1] // 4)


def sum_fragments(values, ty):
    """Each warp has 16 rows."""
    tiles = values.reshape(-1, 2, 8, values.shape[1] // 8, 4, 2).transpose(0, 2, 4, 3, 1, 5)
    return words_of(tiles.reshape(len(values) * 2, -1), ty)


def sparse(rows, terms, ty):
    """A matrix with gaps, the half of it that is stored, and four bits for each chunk that say where that lies."""
    unit = {32: 1, 4: 2}.get(bits_of(ty), 1)
    width = 2 if ty == "tf32" else 4
    stored = some_values(ty, rows, terms // 2)
    chunks = terms // unit // width
    places = np.sort(generator.random((rows, chunks, width)).argsort()[..., : width // 2])
    whole, is_kept = np.zeros((rows, chunks, width, unit)), np.zeros((rows, chunks, width, unit), bool)
    np.put_along_axis(whole, places[..., None], stored.reshape(rows, chunks, -1, unit), 2)
    np.put_along_axis(is_kept, places[..., None], True, 2)
    nibbles = np.where(places[..., 0], 14, 4) if ty == "tf32" else places[..., 0] + 4 * places[..., 1]
    return np.ma.array(whole, mask=~is_kept).reshape(rows, terms), stored, nibbles


def metadata(nibbles, ty, selector, words):
    """Puts them into a word of some threads, as CuTe's `ELayout` does."""
    for row, chunk in np.ndindex(nibbles.shape):
        if bits_of(ty) >= 16:
            thread, place = selector * nibbles.shape[1] // 4 + chunk // 4, chunk % 4 + row // 8 % 2 * 4
        else:
            thread, place = selector * 2 + chunk // 8 * 2 + row // 8 % 2, chunk % 8
        thread += row // 16 * 32 + row % 8 * 4
        words[thread] = int(words[thread]) & ~(15 << 4 * place) | int(nibbles[row, chunk]) << 4 * place


def product(a, b):
    """Of A and the lines of B. A gap adds nothing, even beside an infinity."""
    with np.errstate(invalid="ignore"):
        return np.where(np.ma.getmaskarray(a)[:, None], 0, np.ma.getdata(a)[:, None] * b).sum(-1)


def describe(tile, start, lines, size, span, is_turned=False, atom=16):
    """Writes lines of bytes in the ISA's canonical layout, and gives the descriptor without its address. An element has `size` bytes."""
    if is_turned:
        lines = lines.reshape(len(lines), -1, size).swapaxes(0, 1).reshape(-1, len(lines) * size)
    depth = 128 // atom
    outer, inner = np.indices(lines.shape)
    # Neither distance is the least that would do.
    along = depth * span * 2
    across = along * -(-lines.shape[1] // span)
    places = start + outer // depth * across + outer % depth * span + inner // span * along + inner % span
    tile[places ^ (places >> 7) * atom % span] = lines
    leading, stride = (across, along) if is_turned and span == 16 else (along, across)
    mode = {16: 0, 32: 6, 64: 4, 128: 2}[span] if atom == 16 else 1
    return mode << 61 | stride << 28 | leading << 12


def descriptor(register, start, fields):
    return f"add.u32 u0, start, {start}; bfe.u32 u0, u0, 4, 14; cvt.u64.u32 {register}, u0; or.b64 {register}, {register}, {fields};"
