//! Programs that nvcc builds, linked with the shared runtime or relinked with our static one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxe_tests::{Run, built, gxx, is_full_run, is_simulated, is_thorough, nvcc};

use crate::toolkits::{cuda_12_flags, nvcc_12, nvcc_13};
use crate::{devices_and_sizes, devices_and_sizes_with, exec, library, source, triple};

const SHARED: [&str; 3] = ["-arch=compute_80", "-cudart", "shared"];

fn tour_passes(program: &Path, device: &str) {
    let output = exec(device, program).run();
    let complaints = output.stderr.clone();
    assert_eq!(output.success(), "thread 0 has 5 and 1.25\nthread 0 has -2 and -0.50\npassed\n");
    assert!(complaints.contains("Assertion `value > 0` failed"), "{complaints}");
    assert!(complaints.contains("cudaDestroyExternalMemory is not supported"), "{complaints}");
}

/// Links as a build does that knows nothing of ptxe.
fn relinked(nvcc: &Path, object: &Path, folder: &Path) -> PathBuf {
    let makefile = "program: program.o\n\t\"$(NVCC)\" -arch=compute_80 program.o -o program\n";
    fs::write(folder.join("Makefile"), makefile).unwrap();
    fs::copy(object, folder.join("program.o")).unwrap();
    exec("cpu", "make").env("NVCC", nvcc).current_dir(folder).run().success();
    folder.join("program")
}

#[test]
fn the_runtime_api_works_shared() {
    let program = nvcc(&source("runtime_api.cu"), &SHARED, "runtime_api");
    for (device, _) in devices_and_sizes_with(&["emu:bmg", "emu:dg2"]) {
        tour_passes(&program, &device);
    }
}

#[test]
fn the_runtime_api_works_relinked_with_per_thread_streams() {
    let flags = ["-c", "-arch=compute_80", "--default-stream=per-thread"];
    let object = nvcc(&source("runtime_api.cu"), &flags, "runtime_api.o");
    let folder = tempfile::tempdir().unwrap();
    let program = relinked(&nvcc_13(), &object, folder.path());
    for (device, _) in devices_and_sizes() {
        tour_passes(&program, &device);
    }
}

#[test]
fn the_runtime_shares_a_process_with_the_drivers_own_contexts() {
    let folder = format!("-L{}", library("").display());
    let program =
        nvcc(&source("contexts.cu"), &[&SHARED[..], &[&folder, "-lcuda"]].concat(), "contexts");
    assert_eq!(exec("cpu", program).run().success(), "passed\n");
}

#[test]
fn atomics_work_on_managed_memory() {
    let program = nvcc(&source("managed_atomics.cu"), &SHARED, "managed_atomics");
    let devices = if is_thorough() { ptxe_tests::devices() } else { vec!["emu:dg2".to_owned()] };
    for device in devices {
        assert_eq!(exec(&device, &program).run().success(), "passed\n", "on {device}");
    }
}

#[test]
fn thrust_sorts_scans_and_reduces() {
    let program = nvcc(&source("thrust.cu"), &SHARED, "thrust");
    for (device, _) in devices_and_sizes() {
        let count = if is_simulated(&device) { "10000" } else { "1000000" };
        assert_eq!(exec(&device, &program).arg(count).run().success(), "passed\n");
    }
}

#[test]
fn thrust_runs_when_it_is_built_for_blackwell() {
    let program = nvcc(&source("thrust.cu"), &["-arch=compute_120"], "thrust_120");
    // The CPU runtime takes a minute to compile it.
    for (device, _) in devices_and_sizes().into_iter().filter(|it| it.0 != "cpu" || is_thorough()) {
        let count = if is_simulated(&device) { "10000" } else { "1000000" };
        assert_eq!(exec(&device, &program).arg(count).run().success(), "passed\n");
    }
}

#[test]
fn kernels_launch_children() {
    let program = nvcc(&source("child_launches.cu"), &["-arch=sm_80", "-rdc=true"], "children");
    let expected = "cudaErrorInvalidConfiguration: invalid configuration argument\npassed\n";
    for device in ptxe_tests::devices() {
        assert_eq!(exec(&device, &program).run().success(), expected, "{device}");
    }
    let failures = [
        ("many", "asked for more child launches than fit"),
        ("copy", "4 bytes at 0x1000, in no allocation"),
        ("kernel", "launched 0x0, no kernel of its module"),
    ];
    for (mistake, message) in failures {
        exec("cpu", &program).arg(mistake).run().failure(3, &[message]);
    }
}

#[test]
fn kernels_are_told_what_the_host_is_and_run_cub() {
    let flags = ["-arch=sm_80", "-rdc=true", "-std=c++17", "-w"];
    let program = nvcc(&source("device_queries.cu"), &flags, "device_queries");
    for device in ptxe_tests::devices() {
        assert_eq!(exec(&device, &program).run().success(), "passed\n", "{device}");
    }
}

#[test]
fn graphs_loop_and_branch() {
    let program = nvcc(&source("conditional_nodes.cu"), &SHARED, "conditional_nodes");
    for device in ptxe_tests::devices() {
        assert_eq!(exec(&device, &program).run().success(), "passed\n", "{device}");
    }
}

#[test]
fn two_processes_share_memory_and_an_event() {
    let program = nvcc(&source("two_processes.cu"), &SHARED, "two_processes");
    // The emulated Linux driver cannot pass memory to another process.
    for device in ptxe_tests::devices().iter().filter(|name| !name.starts_with("emu:")) {
        assert_eq!(exec(device, &program).run().success(), "passed\n", "{device}");
    }
}

#[test]
fn separately_compiled_device_code_runs() {
    let part = source("triple_part.cu");
    let flags =
        ["-arch=sm_80", "-cudart", "shared", "-rdc=true", "-DSEPARATE", part.to_str().unwrap()];
    let program = triple(&flags, "separate");
    assert_eq!(exec("cpu", &program).run().success(), "42\n");
    ptxe_tests::ptxe().arg("check").arg(program).run().success();
}

#[test]
fn an_rpath_to_nvidias_runtime_is_overridden() {
    let toolkit = ptxe_tools::cuda_toolkit().unwrap().library_dir();
    let rpath = format!("--disable-new-dtags,-rpath,{}", toolkit.display());
    let program = triple(&[&SHARED[..], &["-Xlinker", &rpath]].concat(), "rpath");
    assert_eq!(exec("cpu", &program).run().success(), "42\n");

    // The loader splits the list of libraries to preload at spaces.
    let folder = tempfile::Builder::new().prefix("with space").tempdir_in(built("")).unwrap();
    fs::hard_link(built("ptxe"), folder.path().join("ptxe")).unwrap();
    std::os::unix::fs::symlink(built("lib"), folder.path().join("lib")).unwrap();
    let output = Command::new(folder.path().join("ptxe"))
        .args(["exec", "--device", "cpu", "--"])
        .arg(program)
        .run();
    assert_eq!((&*output.stdout, &*output.stderr), ("42\n", ""));
}

#[test]
fn a_program_without_ptx_is_told_the_flag() {
    let program = triple(&["-gencode=arch=compute_80,code=sm_80", "-cudart", "shared"], "no_ptx");
    let advice = "-gencode arch=compute_80,code=compute_80";
    exec("cpu", &program).run().failure(3, &["cudaErrorNoKernelImageForDevice", "sm_80", advice]);
    let verdict = ptxe_tests::ptxe().arg("check").arg(program).run();
    assert!(verdict.code == Some(1) && verdict.to_string().contains(advice), "{verdict}");
}

/// A program in `folder` that needs `libouter.so`, which needs `inner` as `libinner.so`.
fn program_over(inner: &Path, folder: &Path) -> PathBuf {
    let script = r#"mkdir deep && cp "$0" deep/libinner.so
        echo 'int cuDestroyExternalMemory(long); int outer(void) { return cuDestroyExternalMemory(0); }' |
            cc -xc - -shared -o libouter.so -Ldeep -Wl,--no-as-needed,-rpath,'$ORIGIN/deep' -linner
        echo 'int main(void) {}' |
            cc -xc - -o program -L. -Wl,--no-as-needed,--allow-shlib-undefined,-rpath,'$ORIGIN' -louter"#;
    Command::new("sh").args(["-ec", script]).arg(inner).current_dir(folder).run().success();
    folder.join("program")
}

#[test]
fn check_follows_a_programs_shared_libraries() {
    let check = |program: &Path| ptxe_tests::ptxe().arg("check").arg(program).run();
    let [good, bad] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let library = ["-shared", "-Xcompiler", "-fPIC"];
    let program =
        program_over(&triple(&[&SHARED[..], &library].concat(), "libtriple.so"), good.path());
    let report = check(&program).success();
    assert!(report.contains("deep/libinner.so: ok: 1 kernel"), "{report}");
    assert!(report.contains("imports cuDestroyExternalMemory, which ptxe lacks"), "{report}");
    assert!(!report.contains("libc.so"), "{report}");
    fs::remove_file(good.path().join("deep/libinner.so")).unwrap();
    assert!(check(&program).success().contains("libinner.so, which was not found"));

    let no_ptx = ["-gencode=arch=compute_80,code=sm_80"];
    let verdict =
        check(&program_over(&triple(&[&no_ptx[..], &library].concat(), "libbare.so"), bad.path()));
    assert!(verdict.code == Some(1) && verdict.stdout.contains("but no PTX"), "{verdict}");
}

#[test]
fn check_finds_the_library_that_the_loader_would() {
    let folder = tempfile::tempdir().unwrap();
    // Only `mine/libinner.so` imports something that `check` reports.
    let script = r#"mkdir own mine
        library() { cc -xc - -shared -Wl,--no-as-needed -o "$@"; }
        echo 'int cuDestroyExternalMemory(long); int f(void) { return cuDestroyExternalMemory(0); }' |
            library mine/libinner.so
        echo 'int f;' | library own/libinner.so
        echo 'int g;' | library mine/libouter.so -Lmine -linner
        echo 'int h;' | library runpath -Lown -linner -Wl,--enable-new-dtags,-rpath,'$ORIGIN/own'
        echo 'int h;' | library rpath -Lmine -louter -Wl,--disable-new-dtags,-rpath,'$ORIGIN/mine'"#;
    Command::new("sh").args(["-ec", script]).current_dir(&folder).run().success();
    // `LD_LIBRARY_PATH` comes before a `RUNPATH`, and an `RPATH` serves indirect needs too.
    for (file, search_path) in [("runpath", "mine"), ("rpath", "own")] {
        let mut check = ptxe_tests::ptxe();
        check.args(["check", file]).env("LD_LIBRARY_PATH", search_path).current_dir(&folder);
        let report = check.run().success();
        assert!(report.contains("mine/libinner.so"), "{file}: {report}");
    }
}

#[test]
fn compile_takes_executables_libraries_and_fatbins() {
    let library = [&SHARED[..], &["-shared", "-Xcompiler", "-fPIC"]].concat();
    let fatbin = ["-fatbin", "-arch=compute_80"];
    for binary in [
        triple(&SHARED, "triple"),
        triple(&library, "libtriple.so"),
        triple(&fatbin, "triple.fatbin"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("info.json");
        ptxe_tests::ptxe()
            .arg("compile")
            .arg(&binary)
            .args(["--emit", "info", "-o"])
            .arg(&out)
            .run()
            .success();
        assert!(fs::read_to_string(out).unwrap().contains("triple_in_place"));
        ptxe_tests::ptxe().arg("check").arg(binary).run().success();
    }
}

#[test]
fn the_shared_runtimes_export_every_function_with_its_version() {
    for major in [12, 13] {
        let name = format!("libcudart.so.{major}");
        let listing =
            Command::new("nm").args(["-D", "--defined-only"]).arg(library(&name)).run().success();
        for symbol in cuda_abi::runtime_exports(major) {
            assert!(listing.contains(&format!(" {symbol}@@{name}\n")), "{name} lacks {symbol}");
        }
    }
}

#[test]
fn cuda_12_host_code_gets_cuda_12s_structs_and_signatures() {
    let flags = cuda_12_flags();
    let program =
        gxx(&source("cuda_12_host.cpp"), &flags.each_ref().map(String::as_str), "cuda_12_host");
    assert_eq!(exec("cpu", program).run().success(), "passed\n");

    if is_full_run() {
        nvcc_12_programs_pass();
    }
}

fn turned_texture_passes(program: &Path) {
    for (device, _) in devices_and_sizes() {
        assert_eq!(exec(&device, program).run().success(), "passed\n", "on {device}");
    }
}

#[test]
fn a_turned_texture_is_sampled() {
    turned_texture_passes(&nvcc(&source("turned_texture.cu"), &SHARED, "turned_texture"));
}

fn nvcc_12_programs_pass() {
    let nvcc = nvcc_12();
    let folder = tempfile::tempdir().unwrap();
    let (object, shared) = (folder.path().join("tour.o"), folder.path().join("shared"));
    let mut compile = Command::new(&nvcc);
    compile.args(["-c", "-arch=compute_80"]).arg(source("runtime_api.cu"));
    compile.arg("-o").arg(&object).run().success();
    Command::new(&nvcc).args(SHARED).arg(&object).arg("-o").arg(&shared).run().success();
    let with_ours = relinked(&nvcc, &object, folder.path());
    for (device, _) in devices_and_sizes() {
        tour_passes(&shared, &device);
        tour_passes(&with_ours, &device);
    }
    let turned = folder.path().join("turned_texture");
    let mut build = Command::new(&nvcc);
    build.args(SHARED).arg(source("turned_texture.cu")).arg("-o").arg(&turned).run().success();
    turned_texture_passes(&turned);
}
