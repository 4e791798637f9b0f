//! The program's allocator. Translation makes many small allocations, and is faster with this one.

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_arena_reserve` in mimalloc's header, which its bindings leave out.
const ARENA_KILOBYTES: mi_option_t = 23;

/// Rust's runtime allocates before `main`.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = reserve_little;

/// The default of 1 GiB would count against `ulimit -v`.
extern "C" fn reserve_little() {
    // SAFETY: no other thread exists yet.
    unsafe { mi_option_set(ARENA_KILOBYTES, 64 << 10) };
}
