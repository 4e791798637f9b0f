"""Calls the libraries through ctypes, with NumPy's arrays on the device.

A script's argument is `all`, or a number that chooses its share of the types and forms.
"""

import ctypes
import sys

import numpy as np

random = np.random.default_rng(list(sys.argv[1].encode()))
cuda = ctypes.CDLL("libcuda.so.1")
# bf16 is kept as its bits.
TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128, "H": np.float16}
TYPES |= {"T": np.uint16, "B": np.int8, "I": np.int32}
DATA_TYPES = {"S": 0, "D": 1, "H": 2, "B": 3, "C": 4, "Z": 5, "I": 10, "T": 14}
REAL = {"C": "S", "Z": "D"}


def share(choices, one_in=3):
    """All of them, or some that other devices do not get."""
    if sys.argv[1] == "all":
        return list(choices)
    return [it for index, it in enumerate(choices) if index % one_in == int(sys.argv[1]) % one_in]


def stored(values, letter):
    if letter == "T":
        bits = np.asarray(values, np.float32).view(np.uint32)
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
    return np.asarray(values).astype(TYPES[letter])


def loaded(values):
    if values.dtype == np.uint16:
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.complex128 if np.iscomplexobj(values) else np.float64)


def integers(letter, *shape):
    """Small ones, whose sums of products are exact."""
    parts = random.integers(-3, 4, (2, *shape))
    return parts[0] + 1j * parts[1] if letter in "CZ" else parts[0].astype(float)


def call(library, name, *arguments, status=0):
    def passed(argument):
        if isinstance(argument, np.ndarray):
            return ctypes.c_void_p(argument.ctypes.data)
        if isinstance(argument, int | np.integer):
            return ctypes.c_int64(int(argument))
        return argument

    found = getattr(library, name)(*map(passed, arguments))
    assert found == status, f"{name}{arguments} gave {found}, not {status}"


def create(library, name, *arguments):
    handle = np.zeros(1, np.int64)
    call(library, name, handle, *arguments)
    return int(handle[0])


class Array:
    """Values a given number of elements apart in each dimension, among others that must stay as they are."""

    def __init__(self, values, letter, steps=None, offset=0):
        values = np.asarray(values)
        if steps is None:
            steps = np.cumprod([1, *values.shape[:0:-1]])[::-1][: values.ndim]
        places = np.tensordot(np.array(steps, int), np.indices(values.shape), 1)
        self.places = places - places.min(initial=0) + offset
        self.letter = letter
        self.whole = stored(np.full(self.places.max(initial=offset) + 1, 77), letter)
        self.whole[self.places] = stored(values, letter)
        self.start = create(cuda, "cuMemAlloc_v2", self.whole.nbytes)
        self.address = self.start + offset * self.whole.itemsize
        self._as_parameter_ = ctypes.c_void_p(int(self.address))
        call(cuda, "cuMemcpyHtoD_v2", self.start, self.whole, self.whole.nbytes)

    def get(self):
        now = np.empty_like(self.whole)
        call(cuda, "cuCtxSynchronize")
        call(cuda, "cuMemcpyDtoH_v2", now, self.start, now.nbytes)
        assert (np.delete(now, self.places) == np.delete(self.whole, self.places)).all(), "it wrote in a gap"
        return loaded(now[self.places])

    def check(self, expected, tolerance=0, what=""):
        expected = loaded(stored(expected, self.letter))
        bound = tolerance * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(self.get(), expected, rtol=0, atol=bound, err_msg=str(what))


def matrices(values, letter, operation=0, padding=0, offset=0):
    """By columns, such that the operation gives these values. It has `leading`, `step` and `list`."""
    values = np.asarray(values)
    kept = values if operation == 0 else values.swapaxes(-1, -2)
    kept = kept.conj() if operation == 2 else kept
    leading = max(kept.shape[-2], 1) + padding
    step = leading * kept.shape[-1] + padding
    array = Array(kept, letter, [step, 1, leading][-kept.ndim :], offset)
    array.leading, array.step = leading, step
    if values.ndim == 3:
        addresses = array.address + np.arange(len(values)) * step * array.whole.itemsize
        array.list = Array(addresses.view(np.int32), "I")
    return array


def tolerance(letter):
    return {"H": 2e-3, "T": 1e-2, "S": 2e-5, "C": 2e-5}.get(letter, 1e-13)


def captured(work, workspace_only=False):
    """Captures what `work(stream)` queues, and gives a function that runs it."""
    stream, graph, count = create(cuda, "cuStreamCreate", 1), np.zeros(1, np.int64), np.array([4096])
    call(cuda, "cuStreamBeginCapture_v2", stream, 0)
    work(stream)
    call(cuda, "cuStreamEndCapture", stream, graph)
    nodes, kind = np.zeros(4096, np.int64), np.zeros(1, np.int32)
    call(cuda, "cuGraphGetNodes", graph[0], nodes, count)
    for node in nodes[: count[0]] if workspace_only else []:
        call(cuda, "cuGraphNodeGetType", node, kind)
        assert kind[0] == 0, "the graph has more than kernels"
    executable = create(cuda, "cuGraphInstantiateWithFlags", graph[0], 0)
    return lambda: call(cuda, "cuGraphLaunch", executable, stream)


call(cuda, "cuInit", 0)
call(cuda, "cuCtxSetCurrent", create(cuda, "cuDevicePrimaryCtxRetain", 0))
