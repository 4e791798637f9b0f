//! What a core and the host see of each other's stores, by vISA's `LSC_FENCE` and cache controls.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use xe_sim::{Options, Platform, Window};

use crate::run_with;

/// Here the host reads the first word, and writes 7 to the second.
const HOST: &str = "nop";
const STORE_FIRST: &str = "(W) send.ugm (1|M0) null r2 r5:1 0x0 0x02000584";
const LOAD_SECOND: &str = "(W) send.ugm (1|M0) r5 r3 null:0 0x0 0x02100580";
const LOAD_SECOND_UNCACHED: &str = "(W) send.ugm (1|M0) r5 r3 null:0 0x0 0x02120580";
const COMPLETE: &str = "(W) send.ugm (1|M0) r6 r0 null:0 0x0 0x0210061F";
const EVICT: &str = "(W) send.ugm (1|M0) r6 r0 null:0 0x0 0x0210161F";
const EVICT_FOR_GROUP: &str = "(W) send.ugm (1|M0) r6 r0 null:0 0x0 0x0210101F";
const INVALIDATE: &str = "(W) send.ugm (1|M0) r6 r0 null:0 0x0 0x0210261F";

/// Follows the trace.
struct Host<'a> {
    words: &'a [AtomicU32; 2],
    seen: u32,
}

impl Write for Host<'_> {
    fn write(&mut self, text: &[u8]) -> std::io::Result<usize> {
        if text == HOST.as_bytes() {
            self.seen = self.words[0].load(SeqCst);
            self.words[1].store(7, SeqCst);
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Gives what the host saw, and both words at the end. They share a line, and r5 starts as 5.
fn run(platform: Platform, instructions: &[&str]) -> (u32, [u32; 2]) {
    let prologue = [
        "(W) mov (2|M0) r2.0<1>:ud 0x0:ud",
        "(W) mov (2|M0) r3.0<1>:ud 0x0:ud",
        "(W) mov (1|M0) r2.0<1>:ud 0x1010:ud",
        "(W) mov (1|M0) r3.0<1>:ud 0x1014:ud",
        "(W) mov (1|M0) r5.0<1>:ud 0x5:ud",
    ];
    let words = [0, 0].map(AtomicU32::new);
    // SAFETY: the words outlive the launch, and allow writes through a shared reference.
    let memory = [unsafe { Window::from_raw(0x1010, words.as_ptr().cast_mut().cast(), 8) }];
    let mut host = Host { words: &words, seen: u32::MAX };
    let mut options = Options { trace: Some(&mut host), ..Options::default() };
    run_with(platform, &[&prologue, instructions].concat(), &memory, &mut options).unwrap();
    (host.seen, words.map(AtomicU32::into_inner))
}

#[test]
fn a_store_shows_behind_the_right_fence_and_spares_its_neighbour() {
    for (platform, fence, seen) in [
        (Platform::Bmg, EVICT_FOR_GROUP, 0),
        (Platform::Bmg, COMPLETE, 5),
        (Platform::Dg2, COMPLETE, 0),
        (Platform::Dg2, INVALIDATE, 0),
        (Platform::Dg2, EVICT, 5),
    ] {
        assert_eq!(run(platform, &[STORE_FIRST, fence, HOST]), (seen, [5, 7]), "{fence}");
    }
}

#[test]
fn a_line_is_stale_until_it_is_invalidated_or_passed() {
    for platform in [Platform::Bmg, Platform::Dg2] {
        for (fence, load, loaded) in [
            (COMPLETE, LOAD_SECOND, 0),
            (EVICT_FOR_GROUP, LOAD_SECOND, 0),
            (INVALIDATE, LOAD_SECOND, 7),
            (EVICT, LOAD_SECOND, 7),
            (COMPLETE, LOAD_SECOND_UNCACHED, 7),
        ] {
            let code = [STORE_FIRST, LOAD_SECOND, HOST, fence, load, STORE_FIRST];
            assert_eq!(run(platform, &code).1, [loaded, 7], "{platform:?}: {fence}, {load}");
        }
    }
}
