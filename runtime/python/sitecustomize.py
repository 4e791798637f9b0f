"""Lets JAX look for a CUDA device, though NVIDIA's device files are not there.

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


class JaxFinder:
    """Adjusts one module as it is imported, and leaves all others to the usual finders."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        is_wanted = name == "jax._src.hardware_utils"
        spec = importlib.machinery.PathFinder.find_spec(name, path) if is_wanted else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: ModuleType) -> None:
            execute(module)
            vars(module)["has_visible_nvidia_gpu"] = lambda: True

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


sys.meta_path.insert(0, JaxFinder())
run_shadowed_module()
