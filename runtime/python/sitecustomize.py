"""Lets JAX look for a CUDA device, though NVIDIA's device files are not there, and keeps PyTorch from cuDNN.

`ptxe exec` puts this folder on PYTHONPATH.
"""

from __future__ import annotations

import importlib.machinery
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType


def adjust_jax(module: ModuleType) -> None:
    vars(module)["has_visible_nvidia_gpu"] = lambda: True


def adjust_pytorch(module: ModuleType) -> None:
    """Its own kernels then do the convolutions, also for a script that turns cuDNN on."""
    bindings = module.torch._C
    bindings._set_cudnn_enabled(False)
    vars(module.CudnnModule)["enabled"].setter = bindings._set_cudnn_enabled = lambda _is_enabled: None


ADJUSTMENTS = {"jax._src.hardware_utils": adjust_jax, "torch.backends.cudnn": adjust_pytorch}


class Finder:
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
        from importlib.util import module_from_spec

        sys.modules[__name__] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, Finder())
run_shadowed_module()
