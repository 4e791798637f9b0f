"""cuRAND. A second argument is NVIDIA's library, whose generators for the host then referee every number."""

import ctypes
import itertools
import math
import os
import sys

import numpy as np
from device import Array, call, captured, create, share

ours = ctypes.CDLL("libcurand.so.10")
XORWOW, MRG32K3A, PHILOX = 101, 121, 161
MOMENTS = {"": (), "Uniform": (), "Normal": (1, 2), "LogNormal": (1, 0.5)}
KINDS = [*MOMENTS, "UniformDouble", "NormalDouble", "LogNormalDouble"]
# What NVIDIA's library gives for the seed 1234: the words at 0 and 2^40 + 5, and the sixth value of each other kind.
KNOWN = {
    XORWOW: [624778773, 3132834082, 0.86897886, 1.8280786, 3.3435051]
    + [0.5012456711076041, 0.9394835647889389, 2.6774661776519952],
    MRG32K3A: [3379073520, 2371116816, 0.30449292, 1.2675867, 2.906346]
    + [0.30449290728173634, 1.2675867964709542, 2.906346223938902],
    PHILOX: [546353992, 2857567233, 0.32416514, 0.42820728, 2.356204]
    + [0.058917992888356474, 3.798639961121262, 5.472086512785363],
}


def generator(engine, seed, offset=0, order=101, library=ours):
    handle = create(library, "curandCreateGeneratorHost", engine)
    call(library, "curandSetPseudoRandomGeneratorSeed", handle, seed)
    call(library, "curandSetGeneratorOffset", handle, offset)
    call(library, "curandSetGeneratorOrdering", handle, order)

    def draw(kind, count, *numbers, status=0):
        values = np.zeros(count, "f8" if "Double" in kind else "u4" if kind in ("", "Poisson") else "f4")
        number = ctypes.c_float if values.dtype == np.float32 else ctypes.c_double
        numbers = map(number, numbers or MOMENTS[kind.removesuffix("Double")])
        call(library, "curandGenerate" + kind, handle, values, count, *numbers, status=status)
        return values

    return draw


def assert_close(found, expected, what):
    tolerance = {"uint32": 0, "float32": 1e-5, "float64": 1e-13}[found.dtype.name]
    np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=str(what))


# The first word of Philox's known answer for a zero key and counter, from its paper's Random123.
assert generator(PHILOX, 0)("", 1) == 0x6627E8D5
for engine, (first, far, *_) in KNOWN.items():
    assert [generator(engine, 1234, it)("", 1)[0] for it in (0, 2**40 + 5)] == [first, far]
for engine, (place, kind) in share(itertools.product(KNOWN, enumerate(KINDS[1:])), 4):
    assert_close(generator(engine, 1234)(kind, 6)[5:], KNOWN[engine][2 + place], (engine, kind))

# Pieces give what one call does, also as the subsequences come round again.
for engine, offset in [(XORWOW, 0), (MRG32K3A, 81_900), (PHILOX, 4 * 65_536 - 9)]:
    draw = generator(engine, 7, offset)
    assert (np.concatenate([draw("", it) for it in (1, 6, 4200, 3)]) == generator(engine, 7, offset)("", 4210)).all()

for mean in (0.3, 20, 300_000):
    values = generator(XORWOW, 1)("Poisson", 4000, mean)
    assert abs(values.mean() - mean) < 4 * (mean / 4000) ** 0.5 and abs(values.var() / mean - 1) < 0.15
    likeliest = math.exp(int(mean) * math.log(mean) - mean - math.lgamma(int(mean) + 1))
    assert abs((values == int(mean)).mean() - likeliest) < 4 * (likeliest / 4000) ** 0.5

# On the device, each run of a graph draws on.
handle, words = create(ours, "curandCreateGenerator", XORWOW), Array(np.zeros(4096), "I")
call(ours, "curandGenerateSeeds", handle)
run = captured(lambda it: (call(ours, "curandSetStream", handle, it), call(ours, "curandGenerate", handle, words, 4096)))
for expected in generator(XORWOW, 0)("", 8192).view(np.int32).reshape(2, -1):
    run()
    words.check(expected)

assert not generator(XORWOW, 1)("Normal", 3, status=105).any()
assert not generator(XORWOW, 1)("Poisson", 3, -1, status=104).any()
call(ours, "curandSetGeneratorOrdering", handle, 201, status=104)
call(ours, "curandCreateGenerator", np.zeros(1), 999, status=103)
call(ours, "curandDestroyGenerator", handle)
call(ours, "curandGenerate", handle, words, 1, status=101)

for path in sys.argv[2:]:
    # Under its own name, `ptxe exec` would give ours.
    theirs = ctypes.CDLL(f"/proc/self/fd/{os.open(path, os.O_RDONLY)}")
    assert ctypes.cast(theirs.curandGenerate, ctypes.c_void_p).value != ctypes.cast(ours.curandGenerate, ctypes.c_void_p).value
    for engine, seed, offset, order in itertools.product(KNOWN, [0, 0xFEDC_BA98_7654_3210 - 2**64], [0, 10**15 + 3], [101, 103]):
        draws = [generator(engine, seed, offset, order, it) for it in (ours, theirs)]
        for kind, count in zip(KINDS * 2, itertools.cycle([10, 5000, 300_000 if seed and offset and order == 101 else 2])):
            assert_close(*(draw(kind, count) for draw in draws), (engine, seed, offset, order, kind, count))
print("passed")
