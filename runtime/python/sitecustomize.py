"""Makes NVIDIA's Python packages keep the PTX in the cubins that they build, and take our addresses.

`ptxe exec` puts this folder on PYTHONPATH. numba-cuda and cuda-core hand the driver machine code and
have no switch against it, but a cubin built with line information carries its PTX.
"""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any


def force_line_information(options_class: Any) -> None:
    construct = options_class.__init__

    @functools.wraps(construct)
    def construct_with_line_information(self: object, *args: object, **kwargs: object) -> None:
        if not kwargs.get("debug"):
            kwargs["lineinfo"] = True
        construct(self, *args, **kwargs)

    options_class.__init__ = construct_with_line_information


def with_integers_from(lowest: int, function: Callable[..., object]) -> Callable[..., object]:
    """Passes 64-bit integers with the sign that `function` expects, and the same bits.

    An Intel GPU's addresses have their top bit set, and cuda-core takes and gives them as signed.
    """

    def converted(value: object) -> object:
        if type(value) is int and -(2**63) <= value < 2**64:
            return (value - lowest) % 2**64 + lowest
        return value

    @functools.wraps(function)
    def call(*args: object, **kwargs: object) -> object:
        return function(*map(converted, args), **kwargs)

    return call


def adjust_driver(module: ModuleType) -> None:
    for name in dir(module):
        if name.startswith(("cuMemcpy", "cuMemset")):
            setattr(module, name, with_integers_from(0, getattr(module, name)))


def adjust_cuda_core(module: Any) -> None:
    if hasattr(module, "launch"):
        module.launch = with_integers_from(-(2**63), module.launch)
    for name in ("LinkerOptions", "ProgramOptions"):
        if hasattr(module, name):
            force_line_information(getattr(module, name))


def adjust_nvrtc(module: Any) -> None:
    compile_program = module.nvrtcCompileProgram

    @functools.wraps(compile_program)
    def compile_with_line_information(prog: object, numOptions: int, options: Sequence[bytes]) -> object:
        given = list(options or ())[:numOptions]
        makes_cubin = any(b"sm_" in option for option in given)
        keeps_ptx = {b"-G", b"--device-debug", b"-lineinfo", b"--generate-line-info"} & set(given)
        if makes_cubin and not keeps_ptx:
            return compile_program(prog, len(given) + 1, [*given, b"-lineinfo"])
        return compile_program(prog, numOptions, options)

    module.nvrtcCompileProgram = compile_with_line_information


ADJUSTMENTS: dict[str, Callable[[ModuleType], None]] = {
    "cuda.core": adjust_cuda_core,
    "cuda.core.experimental": adjust_cuda_core,
    "cuda.bindings.driver": adjust_driver,
    "cuda.bindings.nvrtc": adjust_nvrtc,
}


class AdjustingFinder:
    """Adjusts those modules as they are imported, and leaves all others to the usual finders."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in ADJUSTMENTS else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: ModuleType) -> None:
            execute(module)
            ADJUSTMENTS[name](module)

        spec.loader.exec_module = execute_and_adjust  # type: ignore[method-assign]
        return spec


def run_shadowed_module() -> None:
    """Python runs only the first `sitecustomize` on its path, and this one hides the user's."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec is not None and spec.loader is not None:
        sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, AdjustingFinder())
run_shadowed_module()
