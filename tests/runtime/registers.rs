//! The special registers whose values come from the runtime: time, and the ids of resident warps.

use std::time::{Duration, Instant, SystemTime};

use ptxe_runtime::Stream;

use crate::harness::*;

fn kernel(context: &Context, name: &str) -> Kernel {
    context.load("registers.ptx", include_bytes!("registers.ptx")).unwrap().kernel(name).unwrap()
}

/// The first and last time that a launch read, and the host's times around it.
fn stamp(stream: &Stream, kernel: &Kernel, wait: u64, sleep: u32) -> ([u64; 2], [Instant; 2]) {
    let (out, before) = (stream.context().zeroed(16).unwrap(), Instant::now());
    let arguments = [(&out).into(), wait.into(), sleep.into()];
    stream.launch(kernel, &Launch::linear(1, 1), &arguments).unwrap();
    (out.to_vec().unwrap().try_into().unwrap(), [before, Instant::now()])
}

/// A busy machine only widens the host's bounds.
#[test]
fn the_global_timer_counts_nanoseconds_since_1970() {
    let since_1970 = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
    on_each_device(|context| {
        let (kernel, stream) = (kernel(context, "stamp"), context.stream().unwrap());
        kernel.prepare([1; 3]).unwrap();
        let start = since_1970();
        let ([_, first], before) = stamp(&stream, &kernel, 0, 0);
        assert!((start - 1_000_000_000..since_1970() + 1_000_000_000).contains(&first));

        std::thread::sleep(Duration::from_millis(100));
        let ([second, third], during) = stamp(&stream, &kernel, 100_000_000, 0);
        let seconds = |from: u64, to: u64| to.checked_sub(from).unwrap() as f64 / 1e9;
        assert!(seconds(first, second) * 1.01 > (during[0] - before[1]).as_secs_f64());
        assert!(seconds(first, third) * 0.99 < (during[1] - before[0]).as_secs_f64());
        assert!(seconds(second, third) * 0.99 < (during[1] - during[0]).as_secs_f64());

        let ([asleep, awake], _) = stamp(&stream, &kernel, 0, 900_000);
        assert!(asleep >= third && awake - asleep >= 899_000, "{third}, {asleep}, {awake}");
    });
}

/// The row stands for a card whose counter starts again at each launch.
#[test]
fn the_global_timer_goes_on_when_the_counter_restarts() {
    const ROWS: &str = r#"(version: 1, rows: [
        (register: "%clock64", operands: "d=u64", routes: [Ptx("mul.lo.u64 d, %gridid, -3000000000; add.u64 d, d, 30000000000;")]),
        (form: "nanosleep.u32", operands: "t:u32", routes: [Ptx("")]),
    ])"#;
    let table = tempfile::tempdir().unwrap();
    std::fs::write(table.path().join("rows.ron"), ROWS).unwrap();
    for device in ["cpu", "sim:bmg"] {
        let mut settings = settings(device);
        settings.table = Some(table.path().to_owned());
        let context = open(&settings);
        let (kernel, stream) = (kernel(&context, "stamp"), context.stream().unwrap());
        let times = [(); 3].map(|()| stamp(&stream, &kernel, 0, 0).0);
        assert!(times.as_flattened().is_sorted(), "{times:?} on {device}");
    }
}

/// Together the launches have more warps than the device holds, so slots must come back too.
#[test]
fn resident_warps_of_concurrent_kernels_have_distinct_ids() {
    on_each_device(|context| {
        let device = context.device().properties();
        let (cores, slots) = (device.cores, device.threads_per_core / 32);
        let marks = context.zeroed((4 * cores * slots) as usize).unwrap();
        let (occupy, faults) = (kernel(context, "occupy"), context.zeroed(12).unwrap());
        let arguments = [(&marks).into(), (&faults).into(), cores.into(), slots.into()];
        let launches = [
            Launch::linear(3 * cores, 32),
            Launch::new([cores, 1, 2], [7, 5, 3]),
            Launch::new([slots / 32, cores, 1], [32, 31, 1]),
        ];
        let streams = launches.map(|launch| (context.stream().unwrap(), launch));
        for (stream, launch) in &streams {
            stream.launch(&occupy, launch, &arguments).unwrap();
        }
        context.synchronize().unwrap();
        assert_eq!(faults.to_vec::<u32>().unwrap(), [0; 3]);
    });
}
