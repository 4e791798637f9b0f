"""Runs a few lines of PTX inside a kernel that gives them registers and shared memory. Each module is saved in $SAVED_PTX."""

import ctypes
import os
import tempfile

import numpy as np
from cuda.bindings import driver
from driver_memory import DeviceArray, checked

WORDS, TILE_BYTES = 48, 32768
# Each thread has the words r0 to r47 of the first array, and each block its part of the second as `tile`. Both go back at the end.
FRAME = f""".version 9.1
.target sm_100a
.address_size 64
.entry k(.param .u64 first, .param .u64 second, .param .u64 third) .reqntid THREADS DIRECTIVES
{{
    .shared .align 1024 .b8 tile[{TILE_BYTES}];
    .shared .align 8 .b64 arrivals;
    .reg .b64 own, ours, more, x<4>;
    .reg .b32 at, start, r<{WORDS}>, u<4>;
    .reg .b16 h<4>;
    .reg .pred p, is_first;
    ld.param.u64 own, [first];
    ld.param.u64 ours, [second];
    ld.param.u64 more, [third];
    mad.lo.u32 at, %ctaid.x, THREADS, %tid.x;
    mad.wide.u32 own, at, {WORDS * 4}, own;
    mad.wide.u32 ours, %ctaid.x, {TILE_BYTES}, ours;
    mov.u32 start, tile;
    setp.eq.u32 is_first, %tid.x, 0;
    @is_first mbarrier.init.shared.b64 [arrivals], 1;
    LOADS
    COPY(ld.global.v4.b32 {{u0, u1, u2, u3}}, [x0]; st.shared.v4.b32 [at], {{u0, u1, u2, u3}};)
    bar.sync 0;
    BODY
    bar.sync 0;
    COPY(ld.shared.v4.b32 {{u0, u1, u2, u3}}, [at]; st.global.v4.b32 [x0], {{u0, u1, u2, u3}};)
    STORES
}}"""
COPY = f"""{{ .reg .b32 offset; shl.b32 offset, %tid.x, 4;
    next: mad.wide.u32 x0, offset, 1, ours; add.u32 at, offset, start; MOVE
    mad.lo.u32 offset, %ntid.x, 16, offset; setp.lt.u32 p, offset, {TILE_BYTES}; @p bra next; }}"""
generator = np.random.default_rng(1)


def function_of(text):
    with tempfile.NamedTemporaryFile("w", dir=os.environ.get("SAVED_PTX"), delete="SAVED_PTX" not in os.environ) as file:
        file.write(text)
    return checked(driver.cuModuleGetFunction(checked(driver.cuModuleLoadData(text.encode())), b"k"))


def registers(first, count):
    return "{" + ", ".join(f"r{first + it}" for it in range(count)) + "}"


def some_words(threads):
    return generator.integers(1 << 32, size=(threads, WORDS), dtype=np.uint32)


def some_tiles(blocks=1):
    return generator.integers(256, size=(blocks, TILE_BYTES), dtype=np.uint8)


def launch(body, words, tiles, more=0):
    """There is a block for each tile, and they form one cluster."""
    threads, used = len(words) // len(tiles), [it for it in range(WORDS) if any(f"r{it}{end}" in body for end in ",;}]")]
    text = FRAME.replace("LOADS", "".join(f"ld.global.b32 r{it}, [own + {it * 4}];" for it in used))
    text = text.replace("STORES", "".join(f"st.global.b32 [own + {it * 4}], r{it};" for it in used))
    lines = [COPY.replace("MOVE", it.strip()[5:-1]) if "COPY(" in it else it for it in text.splitlines()]
    text = "\n".join(lines).replace("THREADS", str(threads)).replace("BODY", body)
    kernel = function_of(text.replace("DIRECTIVES", f".reqnctapercluster {len(tiles)}" * (len(tiles) > 1)))
    arrays = DeviceArray(words), DeviceArray(tiles)
    arguments = (*(it.data_ptr() for it in arrays), more), (ctypes.c_uint64,) * 3
    checked(driver.cuLaunchKernel(kernel, len(tiles), 1, 1, threads, 1, 1, 0, 0, arguments, 0))
    return arrays


def run(*arguments):
    return [it.get() for it in launch(*arguments)]
