//! printf, assert, trap, the heap and the stack.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use ptxe_runtime::{Arg, Limit, MemoryKind};
use ptxe_tests::{Random, gxx, in_repository, nvcc};

use crate::harness::*;

const SOURCE: &str = "tests/runtime/services.cu";

fn service(context: &Context, name: &str) -> Kernel {
    static PTX: LazyLock<Vec<u8>> = LazyLock::new(|| {
        std::fs::read(nvcc(&in_repository(SOURCE), &["-arch=compute_80", "-ptx"], "services.ptx"))
            .unwrap()
    });
    context.capture_output();
    context.load("services.ptx", &PTX).unwrap().kernel(name).unwrap()
}

fn run(kernel: &Kernel, launch: Launch, arguments: &[Arg<'_>]) -> Result<()> {
    let stream = kernel.context().stream()?;
    stream.launch(kernel, &launch, arguments)?;
    stream.synchronize()
}

fn printed(context: &Context) -> String {
    String::from_utf8(context.take_output().stdout).unwrap()
}

#[test]
fn printf_prints_what_the_c_library_does() {
    let expected = Command::new(gxx(&in_repository(SOURCE), &[], "services")).run().success();
    on_each_device(|context| {
        run(
            &service(context, "print_formats"),
            Launch::linear(1, 1),
            &[3.into(), 1234.5678.into()],
        )
        .unwrap();
        assert_eq!(printed(context), expected);
    });
}

#[test]
fn every_thread_prints_once_and_launches_keep_their_order() {
    on_each_device(|context| {
        let (print, stream) = (service(context, "print_thread"), context.stream().unwrap());
        let step =
            |number: u32| Step::launch(&print, &Launch::linear(1, 40), &[number.into()]).unwrap();
        let recording = context.record(&[step(1)]).unwrap();
        for _ in 0..2 {
            stream.submit(&step(0)).unwrap();
            stream.replay(&recording).unwrap();
            stream.submit(&step(2)).unwrap();
            stream.synchronize().unwrap();
            let text = printed(context);
            let mut lines: Vec<_> = text.lines().collect();
            lines.chunks_mut(40).for_each(|launch| launch.sort_by_key(|line| (line.len(), *line)));
            let expected: Vec<_> =
                (0..120).map(|line| format!("{} {}", line / 40, line % 40)).collect();
            assert_eq!(lines, expected);
        }
    });
}

#[test]
fn a_full_log_drops_whole_records_and_recovers() {
    let context = cpu();
    let print = service(&context, "print_thread");
    context.set_limit(Limit::Printf, 100).unwrap();
    for _ in 0..2 {
        run(&print, Launch::linear(1, 10), &[7.into()]).unwrap();
        let text = printed(&context);
        assert!(
            text.lines().count() == 3 && text.lines().all(|line| line.starts_with("7 ")),
            "{text}"
        );
    }
}

fn checked_line(launch: usize) -> String {
    format!("{launch} {}\n", &"is long enough for a record of several cells"[launch % 40..])
}

/// The log is emptied while other streams print. It wraps, and grows on the way.
#[test]
fn streams_share_one_log_and_each_keeps_its_order() {
    const STREAMS: usize = 3;
    const LAUNCHES: usize = 240;
    on_each_device(|context| {
        context.set_limit(Limit::Printf, 8 << 10).unwrap();
        let print = service(context, "print_checked");
        std::thread::scope(|scope| {
            for first in (0..STREAMS).map(|stream| stream * LAUNCHES) {
                let (print, stream) = (&print, context.stream().unwrap());
                scope.spawn(move || {
                    for launch in first..first + LAUNCHES {
                        let arguments = [(launch as u32).into()];
                        stream.launch(print, &Launch::linear(1, 1), &arguments).unwrap();
                        if launch == LAUNCHES - 20 {
                            context.set_limit(Limit::Printf, 32 << 10).unwrap();
                        }
                        if launch % 8 == 7 {
                            stream.synchronize().unwrap();
                        }
                    }
                });
            }
        });
        let text = printed(context);
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let launch = |line: &str| line.split(' ').next().unwrap().parse::<usize>().unwrap();
        lines.sort_by_key(|line| launch(line) / LAUNCHES);
        lines.iter().enumerate().for_each(|(launch, line)| assert_eq!(*line, checked_line(launch)));
        assert_eq!(lines.len(), STREAMS * LAUNCHES);
    });
}

/// The gate's kernel ends only when the host opens it, so a call that waited would never return.
/// The other kernel is loaded behind it, too.
#[test]
fn a_thousand_launches_that_print_and_their_events_do_not_wait() {
    on_each_device(|context| {
        let (gate, print) = (service(context, "wait_for_host"), service(context, "print_checked"));
        let (stream, one) = (context.stream().unwrap(), Launch::linear(1, 1));
        let flag = context.allocate(MemoryKind::Host, 4).unwrap();
        // SAFETY: host memory of this size, which the kernel only reads.
        let is_open = unsafe { AtomicU32::from_ptr(flag.address() as *mut u32) };
        is_open.store(0, SeqCst);
        stream.launch(&gate, &one, &[(&flag).into()]).unwrap();
        for launch in 0..1000u32 {
            stream.launch(&print, &one, &[launch.into()]).unwrap();
            stream.record().unwrap();
        }
        is_open.store(1, SeqCst);
        stream.synchronize().unwrap();
        assert_eq!(printed(context), (0..1000).map(checked_line).collect::<String>());
    });
}

#[test]
fn streams_and_recordings_that_print_take_no_log_of_their_own() {
    if in_own_process(|this| Command::new(this)).is_some() {
        return;
    }
    let resident_megabytes = || {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() >> 8
    };
    on_each_device(|context| {
        let print = service(context, "print_checked");
        let step = Step::launch(&print, &Launch::linear(1, 1), &[0.into()]).unwrap();
        let start = || {
            let recording = context.record(std::slice::from_ref(&step)).unwrap();
            let stream = context.stream().unwrap();
            stream.submit(&step).and_then(|()| stream.replay(&recording)).unwrap();
            (stream, recording)
        };
        start().0.synchronize().unwrap();
        let before = resident_megabytes();
        let _alive = [(); 50].map(|()| start());
        context.synchronize().unwrap();
        assert_eq!(printed(context), checked_line(0).repeat(102));
        let after = resident_megabytes();
        assert!(after < before + 50, "the process grew from {before} to {after} MiB");
    });
}

#[test]
fn a_full_log_still_takes_a_failed_assertion_and_names_its_kernel() {
    on_each_device(|context| {
        context.set_limit(Limit::Printf, 16 << 10).unwrap();
        let [print, other, check] =
            ["print_thread", "print_checked", "check"].map(|name| service(context, name));
        assert_eq!([&print, &check].map(|it| it.info().unwrap().can_fail()), [false, true]);
        let steps =
            [(&other, 1, 0u32), (&print, 600, 0), (&check, 2, 1)].map(|(kernel, size, n)| {
                Step::launch(kernel, &Launch::linear(1, size), &[n.into()]).unwrap()
            });
        let stream = context.stream().unwrap();
        stream.replay(&context.record(&steps).unwrap()).unwrap();
        assert_fails(stream.synchronize(), ErrorKind::Assertion, &["in `check`, thread (1, 0, 0)"]);
        let output = context.take_output();
        assert!((200..600).contains(&String::from_utf8(output.stdout).unwrap().lines().count()));
        assert!(output.stderr.ends_with(b"Assertion `threadIdx.x < limit` failed.\n"));
    });
}

#[test]
fn a_format_cannot_write_memory() {
    on_each_device(|context| {
        let format = context.upload(b"%s %n %2$n %\0").unwrap();
        let [victim, count] = [(); 2].map(|()| context.upload(&[77]).unwrap());
        let arguments = [(&format).into(), (&victim).into(), (&count).into()];
        run(&service(context, "print_any"), Launch::linear(1, 1), &arguments).unwrap();
        assert_eq!(printed(context), "(null) %n %2$n %");
        assert_eq!([victim, count].map(|word| word.to_vec::<i32>().unwrap()[0]), [77, 1]);
    });
}

/// On `cpu` a kernel can read any of the process's memory, with or without printf.
#[test]
fn a_format_cannot_make_the_host_read_its_memory() {
    let context = open(&settings("sim:bmg"));
    let (secret, format) = (c"secret", context.upload(b"%s%s\0").unwrap());
    let count = context.zeroed(4).unwrap();
    let arguments = [(&format).into(), (secret.as_ptr() as u64).into(), (&count).into()];
    let outcome = run(&service(&context, "print_any"), Launch::linear(1, 1), &arguments);
    assert_fails(outcome, ErrorKind::DeviceFault, &["out of bounds"]);
    assert!(!printed(&context).contains("secret"));
}

#[test]
fn a_failed_assertion_is_printed_and_sticks() {
    on_each_device(|context| {
        let check = service(context, "check");
        run(&check, Launch::linear(1, 40), &[40.into()]).unwrap();
        let outcome = run(&check, Launch::linear(1, 40), &[39.into()]);
        assert_fails(outcome, ErrorKind::Assertion, &["`check`", "thread (39, 0, 0)"]);
        let message = String::from_utf8(context.take_output().stderr).unwrap();
        let end = "void check(unsigned int): block: [0,0,0], thread: [39,0,0] Assertion `threadIdx.x < limit` failed.\n";
        assert!(message.contains("services.cu:") && message.ends_with(end), "{message}");
        assert_fails(context.zeroed(4), ErrorKind::Assertion, &[]);
    });
}

#[test]
fn a_trap_before_a_barrier_ends_the_launch_and_its_context_alone() {
    on_each_device(|context| {
        let trap = kernel(context, "trap_in");
        run(&trap, Launch::linear(1, 96), &[96.into()]).unwrap();
        let outcome = run(&trap, Launch::linear(1, 96), &[70.into()]);
        assert_fails(
            outcome,
            ErrorKind::Trap,
            &["in `trap_in`, thread (70, 0, 0) of block (0, 0, 0)"],
        );
        assert_fails(context.synchronize(), ErrorKind::Trap, &[]);

        let other = Context::new(context.device()).unwrap();
        run_affine(&other).unwrap();
        assert_fails(
            run(&kernel(&other, "breakpoint"), Launch::linear(1, 1), &[]),
            ErrorKind::Trap,
            &[],
        );
    });
}

#[test]
fn the_heap_gives_disjoint_blocks_runs_out_and_joins_what_is_freed() {
    on_each_device(|context| {
        context.set_limit(Limit::Heap, 64 << 10).unwrap();
        let (allocate, release) = (service(context, "allocate"), service(context, "release"));
        let damaged = context.zeroed(4).unwrap();
        let blocks_given = |launch: Launch, words: u32| {
            let blocks = context.zeroed(8 * (launch.grid[0] * launch.block[0]) as usize).unwrap();
            run(&allocate, launch, &[(&blocks).into(), words.into()]).unwrap();
            run(&release, launch, &[(&blocks).into(), words.into(), (&damaged).into()]).unwrap();
            let addresses = blocks.to_vec::<u64>().unwrap();
            assert!(addresses.iter().all(|address| address % 16 == 0));
            addresses.iter().filter(|&&address| address != 0).count()
        };
        // A block averages 630 bytes, so about a hundred fit.
        assert_eq!(blocks_given(Launch::linear(2, 32), 1), 64);
        assert!((64..256).contains(&blocks_given(Launch::linear(4, 64), 1)));
        assert_eq!(blocks_given(Launch::linear(1, 1), 16380), 1);
        assert_eq!(blocks_given(Launch::linear(1, 1), 16381), 0);
        assert_eq!(damaged.to_vec::<u32>().unwrap(), [0]);
        assert_fails(
            context.set_limit(Limit::Heap, 1 << 20),
            ErrorKind::InvalidArgument,
            &["fixed"],
        );
    });
}

/// The host follows the heap, and so knows when `malloc` must succeed and when it cannot.
#[test]
fn malloc_fails_only_if_no_gap_is_large_enough() {
    const THREADS: usize = 32;
    const BYTES: u64 = 600_032;
    on_each_device(|context| {
        context.set_limit(Limit::Heap, BYTES).unwrap();
        let kernel = service(context, "exchange");
        let exchange = |freed: &[u64], sizes: &[u64]| {
            let mut words = ([0u64; THREADS], [0u32; THREADS]);
            words.0[..freed.len()].copy_from_slice(freed);
            words.1.iter_mut().zip(sizes).for_each(|(word, &size)| *word = size as u32 - 16);
            let [blocks, sizes] =
                [context.upload(&words.0), context.upload(&words.1)].map(Result::unwrap);
            let launch = Launch::linear(1, THREADS as u32);
            run(&kernel, launch, &[(&blocks).into(), (&sizes).into()]).unwrap();
            blocks.to_vec::<u64>().unwrap()
        };
        let start = exchange(&[], &[BYTES])[0];
        exchange(&[start], &[]);
        // The end of each block by its address, where both leave out the header.
        let mut taken = BTreeMap::from([(start - 32, start), (start + BYTES, u64::MAX)]);
        let longest_gap = |taken: &BTreeMap<u64, u64>| {
            let gaps = taken.values().zip(taken.keys().skip(1));
            gaps.map(|(end, next)| next.checked_sub(*end).expect("blocks overlap")).max().unwrap()
        };
        let mut random = Random::new(1);
        for round in 0..30 {
            let most = [4, 60, 1500][round % 3];
            let sizes: Vec<u64> = (0..THREADS).map(|_| 32 * (1 + random.below(most))).collect();
            let blocks = exchange(&[], &sizes).into_iter().zip(sizes).filter(|it| it.0 != 0);
            blocks.for_each(|(block, size)| assert!(taken.insert(block, block + size).is_none()));
            let live = taken.keys().copied().filter(|block| (start..start + BYTES).contains(block));
            let freed: Vec<u64> = live.filter(|_| random.below(6) == 0).take(THREADS).collect();
            exchange(&freed, &[]);
            taken.retain(|block, _| !freed.contains(block));
            let gap = longest_gap(&taken);
            assert_eq!(exchange(&[], &[gap + 32])[0], 0);
            let block = exchange(&[], &[gap.max(32)])[0];
            assert_eq!(block != 0, gap > 0, "no block of {gap} bytes in round {round}");
            exchange(&[block], &[]);
        }
    });
}

#[test]
fn services_that_a_kernel_uses_often_work_as_they_do_once() {
    on_each_device(|context| {
        let sorted = |text: String| text.lines().map(str::to_owned).collect::<BTreeSet<_>>();
        run(&service(context, "print_often"), Launch::linear(1, 64), &[]).unwrap();
        let expected = (0..64).map(|thread| format!("{} {thread} text", thread % 3));
        assert_eq!(sorted(printed(context)), expected.collect());

        let faults =
            [("often", 105, ErrorKind::Assertion), ("often_in_warp", 1205, ErrorKind::Trap)];
        for (name, failing, kind) in faults {
            let context = &Context::new(context.device()).unwrap();
            let (kernel, out) = (service(context, name), context.zeroed(4 * 64).unwrap());
            let launch = |failing: u32| {
                run(&kernel, Launch::linear(1, 64), &[(&out).into(), failing.into()])
            };
            launch(9999).unwrap();
            let lines = (0..64u8).map(|thread| {
                let (piece, letter) = (usize::from(thread % 3), char::from(b'a' + thread % 26));
                format!("{piece} {thread} {letter} {} text", &"xyz"[piece..])
            });
            assert_eq!(sorted(printed(context)), lines.collect());
            let sums = (0..64).map(|thread| {
                let shuffled = (1..=3).map(|lanes| thread ^ lanes).filter(|_| name != "often");
                5 * (thread % 3 + 1) + shuffled.sum::<u32>()
            });
            assert_eq!(out.to_vec::<u32>().unwrap(), sums.collect::<Vec<_>>());
            assert_fails(launch(failing), kind, &[name, "thread (5, 0, 0)"]);
            let message = String::from_utf8(context.take_output().stderr).unwrap();
            assert_eq!(message.contains("`thread + 100 * 1 != failing`"), name == "often");
        }
    });
}

/// What a native compiler takes follows from this, and `./x bench growth` measures it.
#[test]
fn a_further_use_of_a_service_adds_little_code() {
    let uses = [
        "call (%r), vprintf, (%a, %a);",
        "call (%a), malloc, (%a);",
        "call free, (%a);",
        "call __assertfail, (%a, %a, %r, %a, 1);",
        "trap;",
    ];
    let header =
        std::fs::read_to_string(in_repository("tests/cases/library_functions.ptx")).unwrap();
    let header = header.split(".visible").next().unwrap();
    for (target, one_use) in
        ["cpu", "bmg", "dg2"].into_iter().flat_map(|it| uses.map(|one| (it, one)))
    {
        let size = |count: usize| {
            let step =
                format!("ld.volatile.global.u32 %r, [%a]; setp.eq.u32 %p, %r, 1; @%p {one_use}");
            let ptx = format!(
                "{header}.entry k(.param .u64 a) {{ .reg .pred %p; .reg .b32 %r; .reg .b64 %a;
                ld.param.u64 %a, [a]; {} }}",
                step.repeat(count)
            );
            let mut command = ptxe_tests::ptxe();
            command.args([
                "compile",
                "-",
                "-o",
                "-",
                "--emit",
                "ir",
                "--no-validate",
                "--target",
                target,
            ]);
            command.run_with_input(ptx.as_bytes()).success().lines().count()
        };
        let lines = (size(15) - size(5)) / 10;
        assert!(lines < 16, "`{one_use}` takes {lines} lines of IR on {target}");
    }
}

#[test]
fn recursion_is_bounded_by_the_stack_limit() {
    on_each_device(|context| {
        let (recurse, out) = (service(context, "recurse"), context.zeroed(4).unwrap());
        let descend =
            |depth: u32| run(&recurse, Launch::linear(1, 1), &[(&out).into(), depth.into()]);
        context.set_limit(Limit::Stack, 32 << 10).unwrap();
        descend(200).unwrap();
        let expected =
            (1..=200u32).fold(0u32, |sum, depth| sum.wrapping_mul(3).wrapping_add(depth));
        assert_eq!(out.to_vec::<u32>().unwrap(), [expected]);
        assert_fails(descend(100_000), ErrorKind::StackOverflow, &["`recurse`"]);
    });
}

/// The kernel spins for as long as its process lives.
#[test]
fn threads_that_wait_for_a_trapped_one_do_not_hang_the_host() {
    let mut command = ptxe_tests::ptxe();
    command.arg("run").arg(in_repository("tests/runtime/kernels.ptx"));
    command
        .args("--device cpu --kernel wait_for_trapped --grid 2 --block 1 zeros:u32:2".split(' '));
    command.run().failure(1, &["executed a trap"]);
}
