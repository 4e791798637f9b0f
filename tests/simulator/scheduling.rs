//! Thread order, noise, statistics and the trace, on the simulator's own interface.

use ptxe_igc::Iga;
use ptxe_zebin::Zebin;
use xe_sim::{Argument, DISASSEMBLER_FLAGS, Launch, Module, Options, Platform, Statistics, Window};

use crate::{BMG, DG2, Target};

const ADDRESS: u64 = 0x7001_ffff_fe00;

/// Runs a kernel of progress.cl on zeroed words, which lie across a 4 GiB line.
fn run(
    target: Target,
    name: &str,
    [groups, size]: [u32; 2],
    options: &mut Options,
) -> (Vec<u32>, Statistics) {
    let platform = if target == BMG { Platform::Bmg } else { Platform::Dg2 };
    let zebin = Zebin::parse(&target.zebin(include_str!("kernels/progress.cl"), "")).unwrap();
    let module = Module::new(platform, zebin, |_| Err("there are no variables")).unwrap();
    let iga = Iga::find().unwrap();
    let kernel = module.kernel(name, |code| {
        Ok(iga.disassemble(target.platform, code, &DISASSEMBLER_FLAGS).unwrap())
    });
    let launch = Launch {
        group_count: [groups, 1, 1],
        group_size: [size, 1, 1],
        arguments: &[Argument::Bytes(ADDRESS.to_le_bytes().into())],
        cooperative: name == "wait_for_all_groups",
    };
    let mut bytes = vec![0; 4 * (1 + groups * size) as usize];
    let statistics =
        kernel.unwrap().run(&launch, &[Window::new(ADDRESS, &mut bytes)], options).unwrap();
    (bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(), statistics)
}

fn seeded(seed: u64) -> Options<'static> {
    Options { seed, ..Options::default() }
}

#[test]
fn threads_that_wait_for_each_other_make_progress() {
    for (target, seed) in [(BMG, 1), (BMG, 2), (DG2, 3)] {
        let (words, _) = run(target, "wait_for_later_warp", [3, 1024], &mut seeded(seed));
        assert_eq!(words[..3], [7; 3]);
        let (words, _) = run(target, "wait_for_previous_group", [200, 1], &mut seeded(seed));
        assert!(words[..200].iter().copied().eq(1..=200));
        let (words, statistics) = run(target, "wait_for_all_groups", [100, 128], &mut seeded(seed));
        assert_eq!((&words[..2], statistics.peak_resident_groups), (&[100, 12800][..], 100));
    }
}

#[test]
fn order_and_unwritten_memory_follow_the_seed() {
    for kernel in ["take_tickets", "unwritten_shared_memory"] {
        let groups = if kernel == "take_tickets" { 8 } else { 1 };
        let [first, again, other] =
            [1, 1, 2].map(|seed| run(BMG, kernel, [groups, 64], &mut seeded(seed)));
        assert_eq!(first, again);
        assert_ne!(first.0, other.0);
        assert_eq!(first.1.instructions, other.1.instructions);
    }
}

#[test]
fn resident_groups_do_not_grow_with_the_grid() {
    let (mut tickets, statistics) = run(BMG, "take_tickets", [20_000, 32], &mut seeded(0));
    assert!(statistics.peak_resident_groups <= 16, "{statistics:?}");
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..=640_000));
}

#[test]
fn the_trace_shows_what_the_statistics_count() {
    let mut trace = Vec::new();
    let (_, statistics) = run(
        DG2,
        "take_tickets",
        [2, 64],
        &mut Options { trace: Some(&mut trace), ..Options::default() },
    );
    let trace = String::from_utf8(trace).unwrap();
    let count = |text: &str| trace.lines().filter(|line| line.contains(text)).count() as u64;
    assert_eq!(statistics.instructions, count(""));
    assert_eq!(statistics.hardware_threads, count("end of thread"));
    assert_eq!(statistics.global_messages, count(".a64"));
    assert!(count("(1, 0, 0) t1 ") > 0, "{trace}");
}
