//! The simulator has no L3 and no host, so values show only some mistakes. These tests read IGC's
//! messages to memory, and what it tells the driver.

use std::fs;

use ptxe_tests::{Run, ptxe};
use ptxe_zebin::{ExecutionEnv, Zebin};

use Message::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Message {
    Load,
    Store,
    /// These pass L1 and L3.
    UncachedLoad,
    UncachedStore,
    /// Atomics are done in the cache that all cores share, and host memory may refuse them.
    Atomic,
    SharedFence,
    /// Orders global memory within a block.
    BlockFence,
    /// Also makes writes visible to the whole device.
    Release,
    /// Also drops what L1 holds.
    Acquire,
    /// Has the system's scope, or flushes L3 on a card without that.
    HostFence,
}

impl Message {
    /// From the disassembler's comment on a `send`.
    fn parse(line: &str) -> Option<Self> {
        let comment = line.split_once("//").filter(|(code, _)| code.contains("send"))?.1;
        if let Some((_, fence)) = comment.split_once("fence.ugm.") {
            let (operation, scope) = fence.split_whitespace().next()?.split_once('.')?;
            return Some(match (operation, scope) {
                (_, "group" | "local") => BlockFence,
                (_, "sysrel") | ("flushl3", _) => HostFence,
                ("invalidate" | "evict", _) => Acquire,
                _ => Release,
            });
        }
        let has = |words: &[&str]| words.iter().any(|word| comment.contains(word));
        match () {
            () if has(&["fence.slm"]) => Some(SharedFence),
            () if !has(&["a64"]) => None,
            () if has(&["atomic"]) => Some(Atomic),
            () if has(&["store"]) && has(&[".uc.uc"]) => Some(UncachedStore),
            () if has(&["store", "write"]) => Some(Store),
            () if has(&[".uc.uc"]) => Some(UncachedLoad),
            () => Some(Load),
        }
    }

    /// A stronger fence does the work of a weaker one.
    fn serves_as(self, wanted: Self) -> bool {
        self == wanted
            || matches!((self, wanted), (Acquire, Release | BlockFence) | (Release, BlockFence))
    }
}

/// What each instruction must send, in this order, between the stores around it.
const ORDERED: &[(&str, &[Message])] = &[
    ("membar.cta", &[SharedFence, BlockFence]),
    ("membar.gl", &[SharedFence, Acquire]),
    ("membar.sys", &[SharedFence, Acquire, HostFence]),
    ("fence.acq_rel.cta", &[SharedFence, BlockFence]),
    ("fence.sc.cluster", &[SharedFence, BlockFence]),
    ("fence.acq_rel.gpu", &[SharedFence, Acquire]),
    ("fence.sc.sys", &[SharedFence, Acquire, HostFence]),
    ("fence.acquire.gpu", &[Acquire]),
    ("fence.release.gpu", &[Release]),
    ("ld.volatile.global.u32 %x, [%a + 64]", &[UncachedLoad]),
    ("ld.volatile.u32 %x, [%a + 64]", &[UncachedLoad]),
    ("ld.volatile.global.u8 %x, [%a + 64]", &[UncachedLoad]),
    (".reg .b64 %w; ld.volatile.global.u64 %w, [%a + 64]; popc.b64 %x, %w", &[UncachedLoad]),
    (".reg .b32 %y<3>; ld.volatile.global.v4.u32 {%y0, %x, %y1, %y2}, [%a + 64]", &[UncachedLoad]),
    ("ld.cg.global.u32 %x, [%a + 64]", &[UncachedLoad]),
    ("ld.cv.global.u32 %x, [%a + 64]", &[UncachedLoad]),
    ("ld.relaxed.gpu.global.u32 %x, [%a + 64]", &[UncachedLoad]),
    ("ld.acquire.gpu.global.u32 %x, [%a + 64]", &[UncachedLoad, Acquire]),
    ("ld.acquire.sys.global.u16 %x, [%a + 64]", &[UncachedLoad, Acquire]),
    ("st.volatile.global.u32 [%a + 64], %x", &[UncachedStore]),
    ("st.cg.global.v2.u32 [%a + 64], {%x, 1}", &[UncachedStore]),
    ("st.wt.global.u32 [%a + 64], %x", &[UncachedStore]),
    ("st.release.gpu.global.u32 [%a + 64], %x", &[Release, UncachedStore]),
    ("st.release.sys.global.u32 [%a + 64], %x", &[Release, HostFence, UncachedStore]),
    ("atom.acq_rel.gpu.global.add.u32 %x, [%a + 64], 5", &[Release, Atomic, Acquire]),
    ("atom.acquire.gpu.global.inc.u32 %x, [%a + 64], 5", &[Atomic, Acquire]),
    ("red.release.sys.global.add.u32 [%a + 64], 5", &[Release, HostFence, Atomic]),
];

/// Instructions that must not pay for a fence across the device.
const UNORDERED: &[&str] = &[
    "ld.global.u32 %x, [%a + 64]",
    "ld.cg.global.u32 %x, [%a + 64]",
    "atom.global.add.u32 %x, [%a + 64], 5",
    "membar.cta",
];

/// The messages of one kernel for each instruction, which stands between two stores.
fn messages(instructions: &[&str], target: &str, igc: &str) -> Vec<Vec<Message>> {
    messages_behind("st.global.u32 [%a], %x;", instructions, target, igc)
}

fn messages_behind(
    first: &str,
    instructions: &[&str],
    target: &str,
    igc: &str,
) -> Vec<Vec<Message>> {
    let mut text = crate::HEADER.to_owned();
    for (index, instruction) in instructions.iter().enumerate() {
        text += &format!(
            ".visible .entry k{index}(.param .u64 data) {{
                .reg .b64 %a;
                .reg .b32 %x;
                ld.param.u64 %a, [data];
                mov.u32 %x, %tid.x;
                mad.wide.u32 %a, %x, 256, %a;
                {first}
                {instruction};
                st.global.u32 [%a + 128], %x;
                ret;
            }}\n"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let (source, listing) =
        (folder.path().join("ordering.ptx"), folder.path().join("ordering.asm"));
    fs::write(&source, text).unwrap();
    let options = ["--target", target, "--igc", igc, "--emit", "xe-asm", "-o"];
    ptxe().arg("compile").arg(&source).args(options).arg(&listing).run().success();
    let listing = format!("\n{}", fs::read_to_string(listing).unwrap());
    let kernel = |index: usize| {
        let (_, rest) =
            listing.split_once(&format!("k{index}: ")).expect("each kernel has a heading");
        rest.split("\n// ").next().unwrap().lines().filter_map(Message::parse).collect()
    };
    (0..instructions.len()).map(kernel).collect()
}

#[test]
fn fences_have_their_scope_and_coherent_loads_pass_l1() {
    let instructions: Vec<&str> = ORDERED.iter().map(|(instruction, _)| *instruction).collect();
    for (target, igc) in [("bmg", "2"), ("dg2", "2"), ("dg2", "1.0")] {
        for ((instruction, wanted), sent) in
            ORDERED.iter().zip(messages(&instructions, target, igc))
        {
            // IGC 1.0's messages have no cache control.
            let wanted = wanted.iter().flat_map(|message| match message {
                UncachedLoad if igc == "1.0" => &[Acquire, Load],
                UncachedStore if igc == "1.0" => &[Store, Release],
                other => std::slice::from_ref(other),
            });
            let wanted: Vec<Message> = wanted.copied().collect();
            let mut rest = sent.iter();
            let is_in_order = [&[Store], &wanted[..], &[Store]]
                .concat()
                .iter()
                .all(|&next| rest.any(|it| it.serves_as(next)));
            assert!(
                is_in_order && sent.contains(&Atomic) == wanted.contains(&Atomic),
                "{target}, IGC {igc}: `{instruction}` sends {sent:?}, and should send {wanted:?}"
            );
        }
    }
}

/// What the driver is told about a kernel with this body.
fn environment(target: &str, body: &str) -> ExecutionEnv {
    let folder = tempfile::tempdir().unwrap();
    let (source, binary) = (folder.path().join("k.ptx"), folder.path().join("k.zebin"));
    let text = format!(
        "{}.visible .entry k(.param .u64 data) {{
            .reg .b64 %a; .reg .b32 %x; .reg .pred %p; ld.param.u64 %a, [data]; {body}
        }}",
        crate::HEADER
    );
    fs::write(&source, text).unwrap();
    let options = ["--target", target, "--emit", "zebin", "-o"];
    ptxe().arg("compile").arg(&source).args(options).arg(&binary).run().success();
    Zebin::parse(&fs::read(binary).unwrap()).unwrap().kernel("k").unwrap().execution_env.clone()
}

/// compute-runtime's `hw_info` has `fusedEuEnabled` for these three.
#[test]
fn only_a_kernel_that_spins_has_its_threads_unfused() {
    let spin = "L: ld.volatile.global.u32 %x, [%a]; setp.eq.u32 %p, %x, 0; @%p bra L;";
    let count = "ld.global.u32 %x, [%a];
        L: red.global.add.u32 [%a + 4], %x; sub.u32 %x, %x, 1; setp.ne.u32 %p, %x, 0; @%p bra L;";
    for target in ["tgllp", "dg2", "mtl"] {
        assert!(environment(target, spin).require_disable_eufusion, "{target}");
        assert!(!environment(target, count).require_disable_eufusion, "{target}");
    }
}

/// Intel's driver divides a core's 32 barriers by this count, to see how many blocks fit.
#[test]
fn a_named_barrier_claims_no_higher_ids() {
    for id in [1, 15] {
        let body = format!("st.global.u32 [%a], 1; bar.sync {id}, 64; st.global.u32 [%a], 2;");
        assert_eq!(environment("bmg", &body).barrier_count, id + 1);
    }
}

/// OpenCL orders a read before another thread's write only across a barrier with a global fence.
#[test]
fn a_barrier_orders_global_memory_while_a_read_may_be_open() {
    let read = "ld.global.u32 %x, [%a + 256]";
    let (open, over) = (
        format!("{read}; bar.sync 0"),
        format!(
            ".shared .b32 s[64]; .reg .b32 %s; mov.u32 %s, s; mad.lo.u32 %s, %x, 4, %s;
            {read}; st.shared.u32 [%s], %x; bar.sync 0; ld.shared.u32 %x, [%s + 4]"
        ),
    );
    let sent = messages_behind("", &[&open, &over], "bmg", "2");
    let is_fenced = |sent: &[Message]| sent.iter().any(|it| it.serves_as(BlockFence));
    assert!(is_fenced(&sent[0]) && !is_fenced(&sent[1]), "{sent:?}");
}

/// IGC 1.0 makes every fence one for the whole device.
#[test]
fn weak_accesses_and_block_fences_stay_cheap() {
    for target in ["bmg", "dg2"] {
        for (instruction, sent) in UNORDERED.iter().zip(messages(UNORDERED, target, "2")) {
            let is_cheap = sent.contains(&Store) && !sent.iter().any(|it| it.serves_as(Release));
            assert!(is_cheap, "{target}: `{instruction}` sends {sent:?}");
        }
    }
}
