//! The runtime on the `gpu` device: through the real loader, and on Intel's real driver.

use std::path::Path;
use std::process::Command;

use ptxe_runtime::MemoryKind;
use ptxe_runtime::virtual_memory::{Pages, Reservation};
use ptxe_tests::loader::{with_driver, with_recording_driver};
use ptxe_tools::Package;

use crate::harness::*;

/// Runs the calling test again under the loader's validation layer, in the command that `start`
/// makes of this program and a folder. Gives false in that child.
fn under_the_loader(start: impl FnOnce(&Path, &Path) -> Command) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let output = in_own_process(|this| {
        let mut command = start(this, folder.path());
        command.env("ZE_ENABLE_VALIDATION_LAYER", "1").env("ZE_ENABLE_PARAMETER_VALIDATION", "1");
        command.env("PTXE_LOG", "warn");
        command
    });
    // A call that fails in a destructor is only a warning.
    output.inspect(|output| assert!(!output.stderr.contains("ptxe: warning"), "{output}")).is_some()
}

/// Maps two pages side by side, and writes the words on both sides of their seam in one copy.
fn write_across_a_seam() -> Result<Vec<u32>> {
    let context = Context::new(&Device::open(&Settings::from_env()?)?)?;
    let page = context.page_granularity()?;
    let reservation = Reservation::new(&context, 1 << 30, 1)?;
    let map =
        |offset| reservation.map(reservation.address() + offset, &Pages::new(&context, page)?);
    let (first, second) = (map(0)?, map(page as u64)?);
    unsafe { context.stream()?.write_to_address(second.address() - 4, &[1, 0, 0, 0, 2, 0, 0, 0]) }?;
    Ok([first.slice(page - 4, 4)?.to_vec()?, second.slice(0, 4)?.to_vec()?].concat())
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

fn igc_version() -> Option<String> {
    Device::open(&Settings::from_env().unwrap()).unwrap().config().unwrap().compiler_version.clone()
}

/// That of the library beside the driver, as its package has it.
fn fetched_igc_version() -> String {
    let file = Package::NewIgc.folder().join(Package::IGC_VERSION_FILE);
    std::fs::read_to_string(file).unwrap().trim().to_owned()
}

#[test]
fn the_real_loader_and_its_validation_layer_accept_every_call() {
    if !under_the_loader(|this, folder| {
        with_driver(this, &this.with_file_name("libze_ptxe.so"), folder)
    }) {
        assert_eq!(exercise("bmg").unwrap(), [900, 3, 2, 1].map(|value| 4 * value + 3));
        assert_eq!(write_across_a_seam().unwrap(), [1, 2]);
        // This driver loads no IGC itself, so whatever the system has says nothing.
        assert_eq!(igc_version(), None);
    }
}

/// It runs no command, so there are no values to check.
fn on_intels_driver(platform: &str) {
    if !under_the_loader(|this, folder| with_recording_driver(this, platform, folder)) {
        exercise(platform).unwrap();
        assert_eq!(igc_version(), Some(fetched_igc_version()));
        // A mapping passes every check, and then cannot be made resident in this mode.
        let refusal = write_across_a_seam().unwrap_err().to_string();
        assert!(
            refusal.contains("zeVirtualMemMap gave ZE_RESULT_ERROR_UNINITIALIZED"),
            "{refusal}"
        );
    }
}

#[test]
fn intels_driver_accepts_every_call_for_bmg() {
    on_intels_driver("bmg");
}

#[test]
fn intels_driver_accepts_every_call_for_dg2() {
    on_intels_driver("dg2");
}

#[test]
fn a_gpus_igc_is_the_one_that_its_driver_loads() {
    let start = |this: &Path, folder: &Path| {
        // The launcher's own folder comes before this one.
        std::fs::write(folder.join("libigc.so.2.99.1"), "").unwrap();
        std::os::unix::fs::symlink("libigc.so.2.99.1", folder.join("libigc.so.2")).unwrap();
        let mut command = with_recording_driver(this, "dg2", folder);
        command.env("LD_LIBRARY_PATH", folder);
        command
    };
    if !under_the_loader(start) {
        assert_eq!(igc_version(), Some(fetched_igc_version()));
    }
}

/// Intel's driver plays IP version 30.3, which has no target of its own.
#[test]
fn an_unknown_gpu_gets_every_remedy_and_its_own_limits() {
    const SQUARE: &[u8] = b".version 8.0 .target sm_80 .address_size 64
        .entry square(.param .u64 value) {
            .reg .b64 address; .reg .f64 x;
            ld.param.u64 address, [value]; ld.global.f64 x, [address];
            mul.f64 x, x, x; st.global.f64 [address], x;
        }
        .entry greedy() { .shared .b8 tile[200000]; st.volatile.shared.u8 [tile], 1; }";
    let start = |this: &Path, folder: &Path| {
        let mut command = with_recording_driver(this, "ptl", folder);
        command.env("OverrideHwIpVersion", (30 << 22 | 3 << 14).to_string());
        command.env("HardwareInfoOverride", "1x4x8");
        command
    };
    if under_the_loader(start) {
        return;
    }
    let context = open(&Settings::from_env().unwrap());
    assert_eq!(context.device().target(), "unknown");
    let module = context.load("square.ptx", SQUARE).unwrap();
    let square = module.kernel("square").unwrap();
    let info = square.info().unwrap();
    assert!(!info.emulates_fp64);
    // The remedy for `vectorizer-ignores-order` stands for all.
    assert!(info.environment.contains(&("IGC_EnableVectorizer".into(), "0".into())), "{info:?}");
    square.prepare([1; 3]).unwrap();
    let limit = format!("has {}", context.device().properties().max_shared_bytes);
    assert_fails(module.kernel("greedy").unwrap().info(), ErrorKind::Unsupported, &[&limit]);
}
