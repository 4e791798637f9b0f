//! `ptxe compile --cache`, and the notice of a launch that waits for its compiler.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use ptxe_tests::{Run, built};
use serde_json::Value;

use super::*;

/// `space::twice<int>(int*)`
const MANGLED: &str = "_ZN5space5twiceIiEEvPT_";

/// With a cache of the folder's own.
fn ptxe(folder: &Folder, line: &str) -> Command {
    let mut command = folder.ptxe(line);
    command.env("PTXE_CACHE", folder.path("cache"));
    command
}

/// A compiler that notes its run in `started`, and waits for `condition` for at most two minutes.
fn write_waiting_compiler(folder: &Folder, condition: &str) -> PathBuf {
    let script = format!(
        "#!/bin/sh\necho >>started\nfor turn in $(seq 1200); do\n\
         {condition} && exec '{}' \"$@\"\nsleep 0.1\ndone\nexit 78\n",
        built("ptxe").display()
    );
    folder.write("compiler", script);
    std::fs::set_permissions(folder.path("compiler"), PermissionsExt::from_mode(0o755)).unwrap();
    folder.path("compiler")
}

#[test]
fn a_program_that_is_compiled_ahead_runs_no_compiler() {
    let (folder, program) = (Folder::new(), saxpy_program());
    for device in ["cpu", "sim:dg2"] {
        let fill = || {
            let line = format!("compile --cache --device {device}");
            ptxe(&folder, &line).arg(&program).run().success()
        };
        assert!(fill().starts_with(&format!("1 kernel for {device}: 1 compiled, 0 cached")));
        assert!(fill().contains("0 compiled, 1 cached already, 0 failed"));
        let mut exec = ptxe(&folder, &format!("exec --device {device} --"));
        let output = exec.arg(&program).env("PTXE_LOG", "info").run();
        assert!(!output.stderr.contains("translating") && !output.stderr.contains("compiling"));
        assert!(output.success().contains("12 24 36 48"));
    }
}

#[test]
fn a_linked_library_of_several_parts_is_compiled_ahead_for_managed_memory() {
    let folder = Folder::new();
    let [main, part] =
        ["triple.cu", "triple_part.cu"].map(|it| in_repository("tests/clients/cuda").join(it));
    let runtime = ptxe_tools::cuda_toolkit().unwrap().library_dir();
    let flags = "-arch=compute_80 -cudart shared -rdc=true -DSEPARATE -shared -Xcompiler -fPIC -L";
    let paths = [&runtime, &part].map(|path| path.to_str().unwrap());
    let flags: Vec<_> = flags.split(' ').chain(paths).collect();
    let library = ptxe_tests::nvcc(&main, &flags, "libtriple.so");
    // The library has `main`.
    folder.write("empty.cpp", "");
    let flags = [library.to_str().unwrap(), "-Wl,--allow-shlib-undefined"];
    let program = ptxe_tests::gxx(&folder.path("empty.cpp"), &flags, "triple");

    // Such a link adds the kernels of NVIDIA's device runtime.
    let line = "compile --cache --device emu:bmg --filter triple";
    let summary = ptxe(&folder, line).arg(&program).run().success();
    assert!(summary.starts_with("1 kernel for emu:bmg: 1 compiled"), "{summary}");
    let output =
        ptxe(&folder, "exec --device emu:bmg --").arg(program).env("PTXE_LOG", "info").run();
    assert!(
        !output.stderr.contains("translating") && !output.stderr.contains("compiling"),
        "{output}"
    );
    assert_eq!(output.success(), "42\n");
}

#[test]
fn kernels_compile_at_once_past_a_failure_and_a_filter_chooses_among_them() {
    let folder = Folder::new();
    let kernels = [kernel("bad", "frobnicate;"), kernel("one", ""), kernel(MANGLED, "")];
    folder.write("k.ptx", [PREAMBLE, &kernels.concat()].concat());
    let compiler = write_waiting_compiler(&folder, "[ $(wc -l <started) -ge 2 ]");
    let mut all = ptxe(&folder, "compile k.ptx --cache");
    let output = all.env("PTXE_COMPILER", compiler).env("PTXE_COMPILE_JOBS", "2").run();
    for part in ["k.ptx: bad failed", "frobnicate", "2 compiled, 0 cached already, 1 failed"] {
        assert!(output.stdout.contains(part), "{output}");
    }
    assert_eq!(output.failure(1, &[]), "error: not all of k.ptx is in the cache\n");

    let chosen = ptxe(&folder, "compile k.ptx --cache --filter space::twice<int> --json").run();
    let summary: Value = serde_json::from_str(&chosen.success()).unwrap();
    assert_eq!((&summary["cached"], &summary["compiled"]), (&1.into(), &0.into()));
    ptxe(&folder, "compile k.ptx --cache --filter three").run().failure(1, &["no kernel"]);
}

#[test]
fn all_variants_cover_partial_rows_and_undeclared_shared_memory() {
    let folder = Folder::new();
    let body = ".shared .u32 word; mov.u32 %r0, %laneid; st.volatile.shared.u32 [word], %r0;";
    folder.write_kernel("k.ptx", body);
    let compiles = |shape| {
        let line = format!("run k.ptx --device sim:bmg --grid 1 {shape} u32:0");
        let output = ptxe(&folder, &line).env("PTXE_LOG", "info").run();
        assert_eq!(output.code, Some(0), "{output}");
        output.stderr.contains("translating") || output.stderr.contains("compiling")
    };
    ptxe(&folder, "compile k.ptx --device sim:bmg --cache").run().success();
    assert!(!compiles("--block 32") && compiles("--block 4,4"));
    ptxe(&folder, "compile k.ptx --device sim:bmg --cache --all-variants").run().success();
    assert!(!compiles("--block 32 --shared 8") && !compiles("--block 4,4 --shared 8"));
}

#[test]
fn filling_the_cache_refuses_what_would_be_lost_or_ignored() {
    let folder = Folder::new();
    for line in ["", "--cache -o out", "--cache --target bmg", "--filter a", "--filter a -o out"] {
        ptxe(&folder, &format!("compile saxpy.ptx {line}")).run().failure(2, &[]);
    }
    let fill = || ptxe(&folder, "compile saxpy.ptx --cache");
    fill().env("PTXE_COMPILE_JOBS", "0").run().failure(2, &["PTXE_COMPILE_JOBS"]);
    folder.write("cache", "");
    fill().run().failure(1, &["cannot write to the cache"]);
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let folder = Folder::new();
    let mut command = ptxe(&folder, "compile saxpy.ptx --cache");
    command.env("TERM", "xterm");
    let shown = String::from_utf8(on_a_terminal(command)).unwrap();
    assert!(shown.contains("0 of 1 kernels") && shown.contains("1 compiled"), "{shown}");
}

#[test]
fn a_launch_that_waits_for_its_compiler_says_so_once_and_only_on_a_terminal() {
    let folder = Folder::new();
    folder.write("k.ptx", [PREAMBLE, &kernel(MANGLED, "")].concat());
    let compiler = write_waiting_compiler(&folder, "[ -e go ]");
    let launch = || {
        let mut command = ptxe(&folder, "run k.ptx --grid 1 --block 1 u32:0");
        command.env("PTXE_COMPILER", &compiler);
        command
    };
    // This one starts first, and so waits longer.
    let piped = launch().stderr(Stdio::piped()).spawn().unwrap();
    assert!(eventually(|| folder.path("started").exists()));
    let (mut child, screen) = start_on_a_terminal(launch());
    let mut lines = BufReader::new(screen).lines().map_while(Result::ok);
    assert_eq!(lines.next().unwrap(), "ptxe: waiting for `space::twice<int>` to compile");
    folder.write("go", "");
    assert_eq!(lines.next(), None);
    assert!(child.wait().unwrap().success());
    let piped = piped.wait_with_output().unwrap();
    assert!(piped.status.success() && piped.stderr.is_empty(), "{piped:?}");
}
