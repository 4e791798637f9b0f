//! The runtime on the `gpu` device: through the real loader, and on Intel's real driver.

use std::os::unix::fs::symlink;
use std::process::Command;

use ptxe_runtime::MemoryKind;
use ptxe_tools::LevelZero;

use crate::harness::*;

/// Runs the calling test again with the fetched loader and its validation layer, and with
/// `variables`. Its compiler child gets the same.
fn under_the_loader(variables: &str, more: impl FnOnce(&mut Command)) -> bool {
    let compiler = std::cell::OnceCell::new();
    let output = in_own_process(|this| {
        let (level_zero, compiler) =
            (LevelZero::find().unwrap(), compiler.get_or_init(|| StandIn::new("sound")));
        symlink(level_zero.launcher(), compiler.folder().join("launcher")).unwrap();
        let mut command = level_zero.command(this);
        let validation = "ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1";
        let variables = validation.split(' ').chain(variables.split_whitespace());
        command.envs(variables.map(|pair| pair.split_once('=').unwrap()));
        command
            .env("PTXE_COMPILER", &compiler.program)
            .env("PTXE_DEVICE", "gpu")
            .current_dir(compiler.folder());
        more(command.env("PTXE_LOG", "warn"));
        command
    });
    // A call that fails in a destructor is only a warning.
    output.inspect(|output| assert!(!output.stderr.contains("ptxe: warning"), "{output}")).is_some()
}

/// Makes every kind of call that the runtime has. Gives the values that the device left.
fn exercise(target: &str) -> Result<Vec<u32>> {
    ptxe_runtime::log_to_stderr();
    let context = Context::new(&Device::open(&Settings::from_env()?)?)?;
    assert_eq!((context.device().name(), context.device().target()), ("gpu:0", target));
    let module = context.load("kernels.ptx", KERNELS)?;
    let (first, second) = (context.stream()?, context.stream_with_priority(-1)?);
    let values = context.upload(&[1u32, 2, 3, 4])?;
    let [pinned, managed] =
        [MemoryKind::Host, MemoryKind::Shared].map(|kind| context.allocate(kind, 16));
    let (pinned, managed) = (pinned?, managed?);

    let start = first.record_timed()?;
    let cooperative = Launch { cooperative: true, shared_bytes: 16, ..Launch::linear(1, 4) };
    first.launch(&module.kernel("reverse")?, &cooperative, &[(&values).into()])?;
    first.launch(&module.kernel("trap_in")?, &Launch::linear(2, 64), &[64u32.into()])?;
    let words: Vec<_> = (0..1000u32).flat_map(u32::to_le_bytes).collect();
    first.launch(
        &module.kernel("pick")?,
        &Launch::linear(1, 1),
        &[(&values).into(), 900u32.into(), words[..].into()],
    )?;
    second.wait(&first.record()?)?;
    let arguments = [(&values).into(), 2u32.into(), 1u32.into()];
    let recording = context.record(&[
        Step::launch(&module.kernel("affine")?, &Launch::linear(1, 4), &arguments)?,
        Step::fill(&managed, &[0; 4])?,
        Step::copy(&pinned, &values)?,
    ])?;
    second.replay(&recording)?;
    second.replay(&recording)?;
    second.record_timed()?.seconds_since(&start)?;
    pinned.to_vec()
}

#[test]
fn the_real_loader_and_its_validation_layer_accept_every_call() {
    let library = || std::env::current_exe().unwrap().with_file_name("libze_ptxe.so");
    if !under_the_loader("", |command| _ = command.env("ZE_ENABLE_ALT_DRIVERS", library())) {
        assert_eq!(exercise("bmg").unwrap(), [900, 3, 2, 1].map(|value| 4 * value + 3));
    }
}

/// In this mode Intel's driver needs no GPU. It checks and records commands, and runs none.
fn on_intels_driver(platform: &str, slices: &str) {
    let variables = format!(
        "NEOReadDebugKeys=1 SetCommandStreamReceiver=1 UseAubStream=0 UseBindlessMode=0 \
         UseExternalAllocatorForSshAndDsh=0 ProductFamilyOverride={platform} HardwareInfoOverride={slices}"
    );
    let folder = LevelZero::find().unwrap().library_dir();
    if !under_the_loader(&variables, |command| {
        _ = command.env("ZE_ENABLE_ALT_DRIVERS", folder.join("libze_intel_gpu.so.1"))
    }) {
        assert_eq!(exercise(platform).unwrap().len(), 4);
    }
}

#[test]
fn intels_driver_accepts_every_call_for_bmg() {
    on_intels_driver("bmg", "5x4x8");
}

#[test]
fn intels_driver_accepts_every_call_for_dg2() {
    on_intels_driver("dg2", "2x4x16");
}
