#!/usr/bin/env python3
"""Regenerates src/types.rs and src/functions.rs for the functions in functions.txt.

Usage: generate.py CHECKOUT, a checkout of oneapi-src/level-zero. Needs bindgen and rustfmt.
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent

# Reached only through `pNext`, so no signature names them.
EXTENSION_TYPES = [
    "ze_base_desc_t",
    "ze_base_properties_t",
    "ze_device_ip_version_ext_t",
    "ze_eu_count_ext_t",
    "ze_external_memmap_sysmem_ext_desc_t",
    "ze_float_atomic_ext_properties_t",
    "ze_kernel_max_group_size_properties_ext_t",
    "ze_relaxed_allocation_limits_exp_desc_t",
]


def bindgen(header: Path, functions: list[str], types: list[str]) -> str:
    options = [
        *("--allowlist-function", f"({'|'.join(functions)})"),
        *("--allowlist-type", f"({'|'.join(types)})"),
        *("--allowlist-var", "(ZE_MAX_.*|ZE_SUBGROUPSIZE_COUNT)"),
        *("--ctypes-prefix", "core::ffi"),
        "--no-prepend-enum-name",
        "--no-layout-tests",
        "--no-doc-comments",
        "--with-derive-default",
        "--size_t-is-usize",
        "--disable-header-comment",
    ]
    return subprocess.check_output(["bindgen", str(header), *options], text=True)


def dispatch_slots(checkout: Path) -> dict[str, str]:
    """Each function's dispatch table, its index there, and the minor version that added it."""
    loader = (checkout / "source/loader/ze_ldrddi.cpp").read_text()
    pattern = (
        r"version >= ZE_API_VERSION_1_(\d+)\)[^;]*?= loader(?:_driver_ddi)?::(\w+);"
    )
    since = {name: minor for minor, name in re.findall(pattern, loader)}
    ddi = (checkout / "include/ze_ddi.h").read_text()
    slots = {}
    pattern = r"typedef struct _ze_\w+_dditable_t\s*\{([^}]*)\}[^{}]*?\n(zeGet\w+ProcAddrTable)\("
    for fields, getter in re.findall(pattern, ddi):
        for index, suffix in enumerate(re.findall(r"ze_pfn(\w+)_t ", fields)):
            name = f"ze{suffix}"
            if name in since:
                slots[name] = f"{getter}[{index}] since {since[name]}"
    return slots


def function_list(bindings: str, slots: dict[str, str]) -> str:
    lines = []
    for name, parameters in re.findall(r"pub fn (ze\w+)\(([^)]*)\)", bindings):
        parameters = " ".join(parameters.split()).rstrip(",")
        lines.append(f"            fn {name}({parameters}) = {slots[name]};\n")
    return (
        "/// Calls a macro with every function: its signature, its slot in the loader's dispatch\n"
        "/// tables, and the minor version of Level Zero that added it.\n"
        "#[macro_export]\nmacro_rules! for_each_function {\n    ($callback:ident) => {\n"
        f"        $callback! {{\n{''.join(lines)}        }}\n    }};\n}}\n"
    )


def result_names(bindings: str) -> str:
    names = re.findall(r"pub const (ZE_RESULT_(?!FORCE)\w+):", bindings)
    rows = "".join(f'({name}, "{name}"),' for name in names)
    return f"pub(crate) const RESULT_NAMES: &[(ze_result_t, &str)] = &[{rows}];\n"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    checkout = Path(sys.argv[1])
    header = checkout / "include/ze_api.h"
    functions = (HERE / "functions.txt").read_text().split()
    # A `*_flags_t` is a plain integer; its values are in the enum `*_flag_t`.
    flags = re.findall(
        r"pub type (ze_\w+_flag)s_t", bindgen(header, functions, EXTENSION_TYPES)
    )
    bindings = bindgen(
        header, functions, EXTENSION_TYPES + [f"{name}_t" for name in flags]
    )

    text = header.read_text()
    notice = "".join(
        f"// {line}\n"
        for line in re.findall(
            r"^ \* ((?:Copyright|SPDX|@version).*)", text, re.MULTILINE
        )
    )
    notice += "// Generated from Level Zero's headers by generate.py. See LICENSE-level-zero.\n\n"
    types = re.sub(r'extern "C" \{[^}]*\}\n', "", bindings)
    (HERE / "src/types.rs").write_text(notice + types + result_names(bindings))
    slots = dispatch_slots(checkout)
    (HERE / "src/functions.rs").write_text(notice + function_list(bindings, slots))
    (HERE / "LICENSE-level-zero").write_text((checkout / "LICENSE").read_text())
    subprocess.check_call(["rustfmt", "--edition", "2024", str(HERE / "src/types.rs")])


if __name__ == "__main__":
    main()
