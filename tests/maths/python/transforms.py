"""cuFFT, beside NumPy."""

import ctypes

import numpy as np
from device import Array, call, captured, create, random, share, tolerance

library = ctypes.CDLL("libcufft.so.11")
KINDS = {"C2C": 0x29, "R2C": 0x2A, "C2R": 0x2C, "Z2Z": 0x69, "D2Z": 0x6A, "Z2D": 0x6C}


def fft(name, *arguments, status=0):
    call(library, "cufft" + name, *arguments, status=status)


def sides(kind, lengths, count, direction):
    """An input, and what must become of it."""
    axes, signal = tuple(range(1, len(lengths) + 1)), random.normal(size=(2, count, *lengths))
    if kind[0] == kind[2]:
        signal = signal[0] + 1j * signal[1]
        inverse = np.fft.ifftn(signal, axes=axes, norm="forward")
        return signal, inverse if direction == 1 else np.fft.fftn(signal, axes=axes)
    half = np.fft.rfftn(signal[0], axes=axes)
    return (signal[0], half) if kind[0] in "RD" else (half, signal[0] * np.prod(lengths))


def transform(kind, lengths, count=2, direction=-1, is_spread=False, is_in_place=False):
    (given, expected), letters = sides(kind, lengths, count, direction), kind.replace("R", "S")[::2]

    def laid_out(values, letter, stride):
        extents = np.array(values.shape[1:], np.int32) + is_spread
        if is_in_place and letter in "SD":
            extents[-1] = lengths[-1] // 2 * 2 + 2
        steps = stride * np.cumprod([1, *extents[::-1]])[::-1]
        layout = [extents, stride, steps[0]] if is_spread else [None, 0, 0]
        return values, steps, layout

    (_, steps, first), (_, later, second) = map(laid_out, (given, expected), letters, (1 + is_spread, 1))
    plan = create(library, "cufftPlanMany", len(lengths), np.array(lengths, np.int32), *first, *second, KINDS[kind], count)
    if is_in_place:
        # The memory is the complex side's, and is seen as real numbers.
        real = "D" if "Z" in kind else "S"

        def as_reals(values):
            if np.iscomplexobj(values):
                return np.ascontiguousarray(values).view(float)
            return np.pad(values, [(0, 0)] * len(lengths) + [(0, 2 - lengths[-1] % 2)])

        source = target = Array(as_reals(given), real)
        fft(f"Exec{kind}", plan, source, target, direction)
        used = slice(None if np.iscomplexobj(expected) else lengths[-1])
        error = abs(target.get() - as_reals(expected))[..., used].max()
        assert error <= tolerance(real) * abs(expected).max(), (kind, lengths)
    else:
        source, target = Array(given, letters[0], steps), Array(expected * 0, letters[1], later)
        fft(f"Exec{kind}", plan, source, target, direction)
        target.check(expected, tolerance(letters[0]) / 10, (kind, lengths))
        source.check(given)
    fft("Destroy", plan)


# Each radix, several passes, and primes, which are convolutions.
for index, length in share(enumerate([1, 2, 16, 60, 1024, 17, 63, 143, 101, 4 * 19, 8, 250])):
    transform("C2C", [length], direction=1 - index % 2 * 2)
for kind, lengths, options in share(
    [
        ("R2C", [30], {}),
        ("C2R", [30], {}),
        ("Z2Z", [6, 10], {"is_spread": True}),
        ("R2C", [8], {"is_in_place": True}),
        ("C2R", [5, 7], {"is_in_place": True}),
        ("C2C", [4, 1, 6], {"is_in_place": True, "direction": 1}),
        ("D2Z", [3, 4, 5], {"is_spread": True}),
        ("Z2D", [17, 19], {}),
        ("C2R", [3, 4, 6], {"is_spread": True}),
        ("R2C", [4, 23], {"is_in_place": True}),
        ("C2R", [1], {}),
        ("R2C", [1, 1], {}),
    ]
):
    transform(kind, lengths, **options)

# With the program's own work area, in a graph.
given, expected = sides("C2C", [4, 60], 1, -1)
plan, size, data = create(library, "cufftCreate"), np.zeros(1, np.int64), Array(given, "C")
fft("SetAutoAllocation", plan, 0)
fft("XtMakePlanMany", plan, 2, np.array([4, 60]), None, 0, 0, 4, None, 0, 0, 4, 1, size, 4)
fft("XtExec", plan, data, data, -1, status=13)
fft("SetWorkArea", plan, Array(np.zeros(size), "B"))
fft("ExecZ2Z", plan, data, data, -1, status=3)
fft("ExecC2C", plan, data, data, 0, status=4)
fft("ExecC2C", plan, None, data, -1, status=4)
run = captured(lambda stream: (fft("SetStream", plan, stream), fft("XtExec", plan, data, data, -1)), True)
data.check(given)
run()
data.check(expected, 1e-6)
fft("Destroy", plan)
fft("Destroy", plan, status=1)
fft("Plan1d", size, 0, KINDS["C2C"], 1, status=8)
fft("Plan3d", size, 2**30, 2**30, 2**30, KINDS["C2C"], status=8)
fft("Plan2d", size, 4, 4, 5, status=3)
print("passed")
