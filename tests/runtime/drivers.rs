//! The runtime behind the real loader: on the software driver, and on Intel's.

use std::path::Path;
use std::process::Command;

use ptxe_runtime::virtual_memory::{Pages, Reservation};
use ptxe_runtime::{MemoryKind, Pitched};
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

/// Maps a page many times and frees it. Then maps two side by side, and writes across their seam in one copy.
fn write_across_a_seam() -> Result<Vec<u32>> {
    let context = Context::new(&Device::open(&Settings::from_env()?)?)?;
    let page = context.page_granularity()?;
    let reservation = Reservation::new(&context, 1 << 30, 1)?;
    let map =
        |offset| reservation.map(reservation.address() + offset, &Pages::new(&context, page)?);
    let restless = Pages::new(&context, page)?;
    for _ in 0..20 {
        reservation.map(reservation.address(), &restless)?;
    }
    drop(restless);
    let (first, second) = (map(0)?, map(page as u64)?);
    unsafe { context.stream()?.write_to_address(second.address() - 4, &[1, 0, 0, 0, 2, 0, 0, 0]) }?;
    Ok([first.slice(page - 4, 4)?.to_vec()?, second.slice(0, 4)?.to_vec()?].concat())
}

/// Makes every kind of call that the runtime has. Gives the values that the device left.
fn exercise(name: &str, target: &str) -> Result<Vec<u32>> {
    ptxe_runtime::log_to_stderr();
    let context = Context::new(&Device::open(&Settings::from_env()?)?)?;
    assert_eq!((context.device().name(), context.device().target()), (name, target));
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

#[test]
fn the_real_loader_and_its_validation_layer_accept_every_call() {
    if !under_the_loader(|this, folder| {
        with_driver(this, &this.with_file_name("libze_ptxe.so"), folder)
    }) {
        assert_eq!(exercise("gpu:0", "bmg").unwrap(), [900, 3, 2, 1].map(|value| 4 * value + 3));
        assert_eq!(write_across_a_seam().unwrap(), [1, 2]);
        // This driver loads no IGC itself, so whatever the system has says nothing.
        assert_eq!(igc_version(), None);
    }
}

fn on_intels_driver(device: &str, target: &str) {
    let start = |this: &Path, _: &Path| {
        let mut command = Command::new(this);
        command.env("PTXE_DEVICE", device);
        command
    };
    if !under_the_loader(start) {
        assert_eq!(exercise(device, target).unwrap(), [900, 3, 2, 1].map(|value| 4 * value + 3));
        match device {
            "emu:dg2-old" => {
                assert_fails(write_across_a_seam(), ErrorKind::Unsupported, &["Virtual"])
            }
            _ => assert_eq!(write_across_a_seam().unwrap(), [1, 2]),
        }
        let libraries = std::fs::read_to_string("/proc/self/maps").unwrap();
        assert!(libraries.contains("libze_validation_layer"), "{libraries}");
    }
}

#[test]
fn intels_driver_runs_every_call_on_bmg() {
    on_intels_driver("emu:bmg", "bmg");
}

#[test]
fn intels_driver_runs_every_call_on_dg2() {
    on_intels_driver("emu:dg2", "dg2");
}

#[test]
fn intels_oldest_driver_runs_every_call() {
    on_intels_driver("emu:dg2-old", "dg2");
}

/// The numbers are those of Intel's product pages.
#[test]
fn one_process_holds_every_emulated_card() {
    let cards = [("emu:bmg", 0xe20b, 20), ("emu:dg2", 0x56a0, 32), ("emu:dg2-old", 0x56a0, 32)];
    let contexts = cards.map(|(name, id, cores)| {
        let context = open(&settings(name));
        let properties = context.device().properties();
        assert_eq!((properties.pci_device_id, properties.cores), (id, cores), "{name}");
        context
    });
    contexts.iter().for_each(|context| run_affine(context).unwrap());
}

#[test]
fn the_rust_api_and_libcuda_each_have_their_emulated_card() {
    let start = |this: &Path| {
        let mut command = Command::new(this);
        command.env("PTXE_DEVICE", "emu:dg2");
        command
    };
    if in_own_process(start).is_none() {
        let (context, _session) = (open(&settings("emu:dg2")), crate::cuda::Session::new());
        run_affine(&context).unwrap();
        assert_eq!(crate::cuda::download(crate::cuda::upload(&[5, 6]), 2), [5, 6]);
    }
}

/// The driver moves it with the copy engine, from its handler for the host's page fault.
#[test]
fn managed_memory_can_migrate_to_an_emulated_card_and_back() {
    for device in ["emu:bmg", "emu:dg2"] {
        let mut settings = settings(device);
        settings.migrates_managed = true;
        let context = open(&settings);
        let buffer = context.allocate(MemoryKind::Shared, 1 << 20).unwrap();
        let last = buffer.slice((1 << 20) - 4, 4).unwrap();
        let word = last.address() as *mut u32;
        unsafe { word.write_volatile(20) };
        let (stream, arguments) =
            (context.stream().unwrap(), [(&last).into(), 2u32.into(), 2u32.into()]);
        stream.launch(&kernel(&context, "affine"), &Launch::linear(1, 1), &arguments).unwrap();
        stream.synchronize().unwrap();
        assert_eq!(unsafe { word.read_volatile() }, 42, "on {device}");
    }
}

#[test]
fn read_only_memory_is_copied_from_any_offset() {
    static TEXT: [u32; 4] = [0x0302_0100, 0x0706_0504, 0x0b0a_0908, 0x0f0e_0d0c];
    for device in ["emu:bmg", "emu:dg2", "emu:dg2-old"] {
        let context = open(&settings(device));
        // SAFETY: these are bytes of the words.
        let text = unsafe { std::slice::from_raw_parts(TEXT.as_ptr().cast::<u8>(), 16) };
        let buffer = context.upload(&text[1..7]).unwrap();
        assert_eq!(buffer.to_vec::<u8>().unwrap(), [1, 2, 3, 4, 5, 6], "on {device}");
        let rows = |address, row_pitch| Pitched { address, row_pitch, slice_pitch: 0 };
        let (to, from) = (rows(buffer.address(), 3), rows(text[3..].as_ptr() as u64, 8));
        let copy = unsafe { Step::copy_box(to, from, [3, 2, 1]) };
        context.stream().unwrap().submit(&copy).unwrap();
        context.synchronize().unwrap();
        assert_eq!(buffer.to_vec::<u8>().unwrap(), [3, 4, 5, 11, 12, 13], "on {device}");
    }
}

/// Some lanes replace each value by a load. The shuffles force SIMD32, where the values spill.
#[test]
fn a_spilled_load_keeps_the_other_lanes_on_the_oldest_driver() {
    const VALUES: u32 = 48;
    let each = |line: &dyn Fn(u32, u32) -> String| -> String {
        (0..VALUES).map(|value| line(value, 128 * value)).collect()
    };
    let products = each(&|i, _| format!("mul.lo.u32 v{i}, t, {};", 2 * i + 1));
    let loads = each(&|i, offset| {
        format!("and.b32 t, v{i}, 16; setp.ne.u32 q, t, 0; @q ld.global.b32 v{i}, [p+{offset}];")
    });
    let stores = each(&|i, offset| {
        format!("shfl.sync.bfly.b32 t, v{i}, 1, 31, -1; st.global.b32 [p+{offset}], t;")
    });
    let text = format!(
        ".version 7.8\n.target sm_80\n.address_size 64
        .visible .entry k(.param .u64 words) {{
            .reg .b64 p; .reg .b32 t, v<{VALUES}>; .reg .pred q;
            ld.param.u64 p, [words]; mov.u32 t, %tid.x; mad.wide.u32 p, t, 4, p;
            {products} {loads} bar.sync 0; {stores} ret;
        }}"
    );
    let context = open(&settings("emu:dg2-old"));
    let kernel = context.load("spills.ptx", text.as_bytes()).unwrap().kernel("k").unwrap();
    let words = context.upload(&Vec::from_iter(0..32 * VALUES)).unwrap();
    let stream = context.stream().unwrap();
    stream.launch(&kernel, &Launch::linear(1, 32), &[(&words).into()]).unwrap();
    stream.synchronize().unwrap();
    let expected = (0..32 * VALUES).map(|index| index ^ 1).map(|index| {
        let product = index % 32 * (index / 32 * 2 + 1);
        if product & 16 == 0 { product } else { index }
    });
    assert_eq!(words.to_vec::<u32>().unwrap(), Vec::from_iter(expected));
}

/// i915 gives dg2 a scratch page, as it does on a card.
#[test]
fn a_stray_address_is_a_fault_on_bmg_and_a_warning_on_dg2() {
    let run = |device| {
        let mut command = ptxe_tests::ptxe();
        command.arg("run").arg(ptxe_tests::in_repository("examples/saxpy.ptx"));
        let launch = "--grid 1 --block 1 u32=1 f32=2 u64=0x123000 f32:1 --device";
        command.args(launch.split(' ')).arg(device).run()
    };
    run("emu:bmg").failure(1, &["emu:bmg", "read of 4 bytes at global address 0x123000"]);
    run("emu:dg2").failure(0, &["warning: emu:dg2", "0x123000", "scratch page"]);
}

#[test]
fn an_emulated_card_explains_what_it_cannot_be() {
    let run = |arguments: &str| {
        let mut command = ptxe_tests::ptxe();
        command.arg("exec").args(arguments.split(' ')).args(["--", "true"]);
        command
    };
    run("--device emu:bmg --igc 1.0").run().failure(2, &["no driver for emu:bmg", "IGC 1.0"]);
    run("--device emu:bmg:1").run().failure(1, &["no emu:bmg:1", "PTXE_EMU_CARDS"]);
    run("--device emu:dg2").env("PTXE_EMU_CARDS", "0").run().failure(2, &["1 to 4"]);
    let empty = tempfile::tempdir().unwrap();
    run("--device emu:dg2").env("PTXE_HOME", empty.path()).run().failure(1, &["ptxe setup emu"]);
}

/// A file stands where the folder of relinked libraries would be, which stops root too.
#[test]
fn an_emulated_card_starts_from_tools_that_cannot_be_written() {
    let home = tempfile::tempdir().unwrap();
    let package = home.path().join(Package::NewIgc.name());
    std::fs::create_dir(&package).unwrap();
    for name in ["root", Package::REVISION_FILE, Package::IGC_VERSION_FILE] {
        std::os::unix::fs::symlink(Package::NewIgc.folder().join(name), package.join(name))
            .unwrap();
    }
    std::fs::write(package.join("relinked-1"), "").unwrap();
    let mut command = ptxe_tests::ptxe();
    command.args(["exec", "--device", "emu:dg2", "--", "true"]).env("PTXE_HOME", home.path());
    command.run().success();
    assert_eq!(std::fs::read_dir(&package).unwrap().count(), 4);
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
        assert_eq!(igc_version(), Package::NewIgc.igc_version().unwrap().known());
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
        .entry greedy() { .shared .b8 tile[300000]; st.volatile.shared.u8 [tile], 1; }";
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
    let limit = format!("may have {}", ptxe_runtime::compiler::MAX_SHARED_BYTES_IN_ALL);
    assert_fails(module.kernel("greedy").unwrap().info(), ErrorKind::Unsupported, &[&limit]);
}

/// CuPy holds addresses as signed numbers. The sizes fill slabs, and go beyond one.
#[test]
fn buffers_have_low_addresses_and_keep_apart_as_others_come_and_go() {
    for device in ["cpu", "sim:bmg", "emu:bmg", "emu:dg2", "emu:dg2-old"] {
        let context = open(&settings(device));
        let mut random = ptxe_tests::Random::new(1);
        let mut live = Vec::new();
        for mark in 0..60u32 {
            let words = *random.pick(&[1, 64, 65, 1 << 17, 1 << 18, (1 << 18) + 1]);
            let buffer = context.upload(&vec![mark; words]).unwrap();
            let address = buffer.address();
            assert!(address < 1 << 63 && address.is_multiple_of(256), "{address:#x} on {device}");
            live.push((mark, buffer));
            if mark % 3 == 2 {
                live.swap_remove(random.below(live.len() as u64) as usize);
            }
        }
        for (mark, buffer) in live {
            assert!(buffer.to_vec::<u32>().unwrap().iter().all(|&word| word == mark), "{device}");
        }
    }
}

/// Freed memory is overwritten, so that the driver would crash on any that it still uses.
#[test]
fn memory_is_freed_safely_while_other_threads_submit_on_i915() {
    let start = |this: &Path| {
        let mut command = Command::new(this);
        command.env("MALLOC_PERTURB_", "165").env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
        command
    };
    if in_own_process(start).is_some() {
        return;
    }
    for device in ["emu:dg2", "emu:dg2-old"] {
        let context = open(&settings(device));
        std::thread::scope(|scope| {
            let submit = || {
                let stream = context.stream().unwrap();
                (0..3000).for_each(|_| stream.record().unwrap().synchronize().unwrap());
            };
            let submitters = [(); 4].map(|()| scope.spawn(submit));
            while !submitters.iter().all(|it| it.is_finished()) {
                for kind in [MemoryKind::Host, MemoryKind::Device] {
                    context.allocate(kind, 3 << 20).unwrap();
                }
            }
        });
        run_affine(&context).unwrap();
    }
}
