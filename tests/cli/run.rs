//! `ptxe run`: arguments, results and failures.

use std::os::unix::process::ExitStatusExt;

use ptxe_arrays::{Array, npy};
use ptxe_tests::{Run, devices};
use ptxe_tools::child::tie_to_this_thread;

use crate::{Folder, PREAMBLE, SAXPY_LAUNCH, SAXPY_RESULT, eventually, kernel};

#[test]
fn the_example_runs_on_every_device() {
    let folder = Folder::new();
    for device in devices() {
        let line = format!("run saxpy.ptx --device {device} {SAXPY_LAUNCH}");
        assert_eq!(folder.ptxe(&line).run().success(), SAXPY_RESULT);
    }
}

#[test]
fn numbers_may_be_hex_negative_or_in_exponent_form() {
    let line = "run saxpy.ptx --grid 1e0,0x1 --block 0x20 --shared 1e2 \
                u32=0x3 f32=-2.5e-1 f32:-4,0x10,1e3 zeros:f32:0x3 --print 3 --print 2";
    assert_eq!(Folder::new().ptxe(line).run().success(), "1.0 -4.0 -250.0\n-4.0 16.0 1000.0\n");
    let line = "workarounds discover --count 0x0 --seed 1e3 --target bmg";
    assert!(Folder::new().ptxe(line).run().success().starts_with("0 kernels"));
}

#[test]
fn an_integer_for_a_float_or_the_reverse_gets_a_warning() {
    let warning = |scalars: &str| {
        let line = format!("run saxpy.ptx --grid 1 --block 1 {scalars} f32:1 f32:1");
        Folder::new().ptxe(&line).run().failure(0, &[])
    };
    assert!(
        warning("u32=1 u32=2").contains("argument 1 is u32, and the kernel takes its bits as f32")
    );
    assert!(warning("f32=1 f32=2").contains("write u32=VALUE"));
    assert_eq!(warning("s32=1 b32=0x40000000"), "");
}

#[test]
fn npy_files_go_in_and_come_out_with_their_shape() {
    let folder = Folder::new();
    let matrix = |list| Array { shape: vec![2, 2], ..Array::parse(list).unwrap() };
    let name = "mes données.npy";
    folder.write(name, npy::write(&matrix("f32:10,20,30,40")));
    let mut run = folder.ptxe("run saxpy.ptx --grid 1 --block 4 u32=4 f32=2 iota:f32:4");
    assert_eq!(run.args([name, "--save", &format!("3={name}")]).run().success(), "");
    assert_eq!(npy::read(&folder.read(name)).unwrap(), matrix("f32:10,22,34,46"));
}

#[test]
fn json_holds_the_printed_buffers() {
    let line = "run saxpy.ptx --json --grid 1 --block 2 u32=2 f32=2 f32:1,inf f32:0.5,0 --print 3";
    let json: serde_json::Value =
        serde_json::from_str(&Folder::new().ptxe(line).run().success()).unwrap();
    assert_eq!(json["device"], "cpu");
    assert_eq!(json["buffers"][0]["argument"], 3);
    assert_eq!(json["buffers"][0]["values"], serde_json::json!([2.5, "inf"]));
}

#[test]
fn a_struct_is_passed_as_a_list() {
    let folder = Folder::new();
    let entry = ".visible .entry k(.param .align 4 .b8 s[12], .param .u64 out) {
        .reg .b32 %r; .reg .b64 %out;
        ld.param.u64 %out, [out]; ld.param.u32 %r, [s+8]; st.global.u32 [%out], %r; ret; }";
    folder.write("k.ptx", format!("{PREAMBLE}{entry}"));
    let line = "run k.ptx --grid 1 --block 1 s32=1,2,-3 zeros:s32:1 --print 1";
    assert_eq!(folder.ptxe(line).run().success(), "-3\n");
}

#[test]
fn wrong_usage_names_its_cause_and_leaves_outputs_alone() {
    let folder = Folder::new();
    folder.write("out.npy", "precious");
    let good = "u32=1 f32=2 f32:1 f32:1";
    for (rest, causes) in [
        ("--block 1 u32=1 f32=2 f32:1".to_owned(), &["takes 4 arguments", "3 were given"][..]),
        (format!("--block 1 {good} u32=0"), &["takes 4 arguments", "5 were given"]),
        (
            "--block 1 u64=1 f32=2 f32:1 f32:1".into(),
            &["argument 0", "8 bytes", "saxpy_param_0", "4 bytes"],
        ),
        ("--block 1 u32:1 f32=2 f32:1 f32:1".into(), &["argument 0", "buffer", "4 bytes"]),
        ("--block 1 u32=x f32=2 f32:1 f32:1".into(), &["argument 0", "`x` is not a whole number"]),
        ("--block 1 1 f32=2 f32:1 f32:1".into(), &["argument 0", "u32=5"]),
        (format!("--block 1 {good} --print 1"), &["argument 1", "scalar"]),
        (format!("--block 1 {good} --print 4"), &["no argument 4"]),
        (format!("--block 1 {good} --save 2=a.npy --save 3=a.npy"), &["2 and 3", "a.npy"]),
        (format!("--block 0 {good}"), &["--block", "at least 1"]),
        (format!("--block 1,1,1,1 {good}"), &["--block", "three"]),
        (format!("--block 1 {good} --device tpu"), &["`tpu` is not a device"]),
        (format!("--block 1 {good} --workaround nope=on"), &["nope"]),
        (format!("--block 1 {good} --stats"), &["--stats", "sim:bmg"]),
    ] {
        folder
            .ptxe(&format!("run saxpy.ptx --grid 1 --save 2=out.npy {rest}"))
            .run()
            .failure(2, causes);
    }
    assert_eq!(folder.read("out.npy"), b"precious");
}

#[test]
fn a_launch_that_cannot_work_names_its_cause_and_leaves_outputs_alone() {
    let folder = Folder::new();
    folder.write("out.npy", "precious");
    folder.write("bad.npy", "1,2,3");
    for (rest, causes) in [
        ("--block 2048 f32:1", &["2048", "1024"][..]),
        ("--block 64,64 f32:1", &["4096", "1024"]),
        ("--block 1 --shared 1e7 f32:1", &["shared"]),
        ("--block 1 --kernel other f32:1", &["`other`", "saxpy"]),
        ("--block 1 absent.npy", &["absent.npy", "No such file"]),
        ("--block 1 bad.npy", &["bad.npy", "not an .npy file"]),
        ("--block 1 f32:1 --save 3=nowhere/y.npy", &["nowhere/y.npy"]),
    ] {
        let line = format!("run saxpy.ptx --grid 1 --save 2=out.npy u32=1 f32=2 f32:1 {rest}");
        folder.ptxe(&line).run().failure(1, causes);
        assert_eq!(folder.read("out.npy"), b"precious");
    }
}

#[test]
fn one_of_several_kernels_must_be_named() {
    let folder = Folder::new();
    let kernels = [("one", 1), ("two", 2)]
        .map(|(name, n)| kernel(name, &format!("st.global.u32 [%out], {n};")));
    folder.write("k.ptx", format!("{PREAMBLE}{}", kernels.concat()));
    let line = "run k.ptx --grid 1 --block 1 zeros:u32:1 --print 0";
    folder.ptxe(line).run().failure(2, &["--kernel", "one", "two"]);
    assert_eq!(folder.ptxe(line).args(["--kernel", "two"]).run().success(), "2\n");
}

#[test]
fn a_fault_on_cpu_points_to_the_simulator_which_names_the_place() {
    let folder = Folder::new();
    folder.write_kernel("k.ptx", "st.global.u32 [%out], 1;");
    folder
        .ptxe("run k.ptx --grid 1 --block 1 u64=16")
        .run()
        .failure(1, &["invalid memory access", "sim:bmg"]);
    folder
        .ptxe("run k.ptx --grid 1 --block 1 u64=16 --device sim:bmg")
        .run()
        .failure(1, &["thread", "0x10"]);
}

#[test]
fn ctrl_c_ends_a_kernel_that_never_would_and_leaves_the_output_alone() {
    let folder = Folder::new();
    let count = "again: atom.global.add.u32 %r0, [%out], 2; setp.ne.u32 %p, %r0, 1; @%p bra again;";
    folder.write_kernel("k.ptx", &format!(".reg .pred %p; {count}"));
    folder.write("out", "precious");
    for device in ["cpu", "sim:bmg"] {
        let line = format!("run k.ptx --device {device} --grid 1 --block 1 u32:0 --save 0=out");
        let mut child = tie_to_this_thread(&mut folder.ptxe(&line)).spawn().unwrap();
        // Nothing but the kernel takes a second of the process's own time.
        let is_spinning = || {
            let status = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
            status.split(' ').nth(13).unwrap().parse::<u32>().unwrap() > 100
        };
        assert!(eventually(is_spinning), "{device}");
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
        assert!(eventually(|| child.try_wait().unwrap().is_some()), "{device}");
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
        assert_eq!(folder.read("out"), b"precious");
    }
}

#[test]
fn the_simulator_counts_traces_and_finds_races() {
    let folder = Folder::new();
    let line = format!("run saxpy.ptx --device sim:bmg --seed 7 {SAXPY_LAUNCH}");
    let counted = folder.ptxe(&line).arg("--stats").run();
    assert!(
        counted.stderr.contains("instructions") && counted.stderr.contains("messages"),
        "{counted}"
    );
    assert_eq!(counted.success(), SAXPY_RESULT);
    let traced = folder.ptxe(&line).arg("--trace").run();
    assert!(traced.stderr.contains("mad"), "{traced}");

    let racy = ".shared .u32 word; mov.u32 %r0, %tid.x; st.volatile.shared.u32 [word], %r0;
                ld.volatile.shared.u32 %r1, [word]; st.global.u32 [%out], %r1;";
    folder.write_kernel("k.ptx", racy);
    let line = "run k.ptx --device sim:bmg --grid 1 --block 64 zeros:u32:1";
    folder.ptxe(line).run().success();
    folder.ptxe(line).arg("--races").run().failure(1, &["race"]);
}

#[test]
fn races_that_a_card_never_loses_are_still_named() {
    let folder = Folder::new();
    for case in ["shared_word_reused", "shared_tile_reused_in_a_loop"] {
        std::fs::copy(
            ptxe_tests::in_repository(&format!("tests/cases/{case}.ptx")),
            folder.path("k.ptx"),
        )
        .unwrap();
        let line = "run k.ptx --device sim:bmg --grid 1 --block 128 zeros:u32:128 --races";
        folder.ptxe(line).run().failure(1, &["race", "shared"]);
    }
}
