//! Counts each kernel's launches, and tells the user what they showed.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use parking_lot::Mutex;
use ptxe_tools::cache::Key;

use super::Verdict;
use crate::Kernel;

/// By the module's text and the kernel's name, so that a module may be loaded many times.
static TALLIES: LazyLock<Mutex<HashMap<(Key, String), Tally>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Tally {
    launches: u32,
    worst: Option<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Agrees,
    HeapLeftOut,
    NotCompared,
    DiffersFromItself,
    Differs,
}

impl Finding {
    const WORST_FIRST: [(Self, &str); 5] = [
        (Self::Differs, "differing from the unoptimised build"),
        (Self::DiffersFromItself, "differing from itself"),
        (Self::NotCompared, "with a launch that was not compared"),
        (Self::HeapLeftOut, "agreeing outside the heap"),
        (Self::Agrees, "agreeing"),
    ];

    fn of(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Same { is_heap_left_out: false } => Self::Agrees,
            Verdict::Same { .. } => Self::HeapLeftOut,
            Verdict::NoReference { .. } | Verdict::NotCompared(_) => Self::NotCompared,
            Verdict::DiffersFromItself(_) => Self::DiffersFromItself,
            Verdict::Differs(..) => Self::Differs,
        }
    }
}

/// Gives `act` the kernel's tally, and whether another launch is to be compared.
fn with_tally<T>(kernel: &Kernel, act: impl FnOnce(&mut Tally, bool) -> T) -> T {
    let key = (kernel.module().ptx_hash(), kernel.signature().name.clone());
    let mut tallies = TALLIES.lock();
    let tally = tallies.entry(key).or_default();
    let most = kernel.context().device().settings().compared_launches;
    act(tally, tally.launches < most && tally.worst != Some(Finding::Differs))
}

pub(super) fn wants(kernel: &Kernel) -> bool {
    with_tally(kernel, |_, is_wanted| is_wanted)
}

/// The number of this launch, from 1, if it is to be compared.
pub(super) fn claim(kernel: &Kernel) -> Option<u32> {
    with_tally(kernel, |tally, is_wanted| {
        tally.launches += u32::from(is_wanted);
        is_wanted.then_some(tally.launches)
    })
}

/// Tells of a finding at once, since the program may never reach its end.
pub(super) fn record(kernel: &Kernel, launch: u32, verdict: &Verdict) {
    let finding = Finding::of(verdict);
    let is_news = with_tally(kernel, |tally, _| {
        let is_worse = Some(finding) > tally.worst;
        tally.worst = tally.worst.max(Some(finding));
        is_worse && finding >= Finding::NotCompared
    });
    let message = format!("launch {launch} of `{}` {verdict}", kernel.signature().name);
    if is_news { say(&message) } else { log::info!("compare: {message}") }
}

/// The user has asked for this, so `PTXE_LOG` does not silence it.
pub(super) fn say(message: &str) {
    ptxe_host::signals::write_to_stderr(&format!("ptxe: compare: {message}\n"));
}

pub(super) fn print_at_exit() {
    static PROCESS: OnceLock<u32> = OnceLock::new();
    extern "C" fn print() {
        // A forked child has only a copy of its parent's tallies.
        if PROCESS.get() == Some(&std::process::id()) {
            say(&summary(&TALLIES.lock()));
        }
    }
    PROCESS.get_or_init(|| {
        // SAFETY: the code that holds the runtime is never unloaded.
        unsafe { libc::atexit(print) };
        std::process::id()
    });
}

fn summary(tallies: &HashMap<(Key, String), Tally>) -> String {
    let judged = tallies.values().filter(|tally| tally.worst.is_some());
    let launches: u32 = judged.clone().map(|tally| tally.launches).sum();
    let kernels = judged.count();
    let mut text = format!(
        "{launches} launch{} of {kernels} kernel{}",
        if launches == 1 { "" } else { "es" },
        if kernels == 1 { "" } else { "s" }
    );
    for (finding, label) in Finding::WORST_FIRST {
        let found = tallies.iter().filter(|(_, tally)| tally.worst == Some(finding));
        let mut names: Vec<_> = found.map(|((_, name), _)| format!("`{name}`")).collect();
        names.sort();
        match names.len() {
            0 => {}
            count if finding == Finding::Agrees => text += &format!("\n    {count} {label}"),
            count => text += &format!("\n    {count} {label}: {}", names.join(", ")),
        }
    }
    text
}
