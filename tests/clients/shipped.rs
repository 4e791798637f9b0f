//! Programs as they are shipped: with NVIDIA's runtime linked in, or with a path to NVIDIA's libraries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxe_tests::{Output, Run, gxx, in_repository, is_full_run, nvcc, ptxe};

use crate::toolkits::{cuda_12_flags, nvcc_12};
use crate::{devices_and_sizes_with, exec, library, source, triple};

const LINKED: [&str; 3] = ["-ldl", "-lpthread", "-lrt"];

/// Runs a script under `ptxe exec` in a new folder, with the paths as its arguments.
fn script(text: &str, paths: &[&Path]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    exec("cpu", "sh").args(["-ec", text, "sh"]).args(paths).current_dir(&folder).run()
}

fn toolkit_libraries() -> PathBuf {
    ptxe_tools::cuda_toolkit().unwrap().library_dir()
}

fn archive_of_12() -> PathBuf {
    Path::new(&cuda_12_flags()[3]).with_file_name("libcudart_static.a")
}

#[test]
fn a_default_build_runs_stripped_or_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut programs = Vec::new();
    for strip in ["-Xlinker=-O1", "-Xlinker=--strip-all"] {
        programs.push(nvcc(&source("early_calls.cu"), &["-O2", strip], "early_calls"));
        if is_full_run() {
            let mut build = Command::new(nvcc_12());
            programs.push(folder.path().join(strip));
            build
                .arg(source("early_calls.cu"))
                .args([strip, "-o"])
                .args(programs.last())
                .run()
                .success();
        }
    }
    for program in programs {
        let before = fs::read(&program).unwrap();
        for (device, _) in devices_and_sizes_with(&["emu:bmg", "emu:dg2"]) {
            let output = exec(&device, &program).run();
            assert_eq!((&*output.stdout, &*output.stderr), ("passed\n", ""), "{output}");
        }
        assert!(fs::read(&program).unwrap() == before);
        assert!(ptxe().arg("check").arg(&program).run().success().contains("ok: 1 kernel"));
    }
}

#[test]
fn other_ways_to_link_run_too() {
    let part = source("triple_part.cu").display().to_string();
    for flags in [
        &["-Xlinker=-s,--gc-sections", "-Xcompiler=-no-pie", "--default-stream=per-thread"][..],
        &["-Xlinker=-x", "-O3", "-rdc=true", "-DSEPARATE", &part],
    ] {
        let program = triple(flags, "triple");
        assert_eq!(exec("cpu", &program).run().success(), "42\n");
        ptxe().arg("check").arg(program).run().success();
    }
}

#[test]
fn libraries_of_both_versions_are_redirected_each_time_that_they_are_opened() {
    let [warnings, own, crt, _] = cuda_12_flags();
    let archive = archive_of_12().display().to_string();
    let host = gxx(&source("plugin_host.cpp"), &["-ldl"], "plugin_host");
    for strip in ["-O1", "--strip-all"] {
        let linker = format!("-Wl,{strip}");
        let flags = [&["-shared", "-fPIC", &warnings, &own, &crt, &linker, &archive][..], &LINKED];
        let old = gxx(&source("versioned.cu"), &flags.concat(), "old.so");
        let flags = ["-shared", "-Xcompiler=-fPIC", &format!("-Xlinker={strip}")];
        let new = nvcc(&source("versioned.cu"), &flags, "new.so");
        let output = exec("cpu", &host).args([&old, &new, &old]).run();
        assert_eq!(output.stderr, "");
        assert_eq!(output.success(), "12 cudaSuccess 1\n13 cudaSuccess 1\n12 cudaSuccess 1\n");
    }
}

#[test]
fn the_layouts_are_those_of_nvidias_archives_and_all_their_functions_are_exported() {
    let folder = in_repository("runtime/redirect/layouts");
    let layouts: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    for archive in [archive_of_12(), toolkit_libraries().join("libcudart_static.a")] {
        let layout = ptxe_redirect::layout_of(&fs::read(&archive).unwrap()).unwrap();
        assert!(layouts.iter().any(|it| fs::read_to_string(it).unwrap() == layout), "{archive:?}");
    }
    for layout in layouts {
        let major = layout.file_name().unwrap().to_str().unwrap()[..2].parse().unwrap();
        let exports: Vec<_> = cuda_abi::runtime_exports(major).collect();
        for line in fs::read_to_string(&layout).unwrap().lines() {
            assert!(exports.contains(&line.rsplit(' ').next().unwrap()), "{layout:?}: {line}");
        }
    }
}

/// A program with a runtime of our own making, which has the marks of NVIDIA's. Its functions give 7.
fn with_made_up_runtime(folder: &Path, functions: &str, flags: &[&str]) -> PathBuf {
    let body =
        "{ for (volatile int i = 0; i < 9; i++); cuGetExportTable(&table, mark); return 7; }";
    let defined: String =
        functions.split(' ').map(|name| format!("int {name}() {body}\n")).collect();
    let text = format!(
        r#"int printf(const char *, ...), mkfifo(), shmget(), cuGetExportTable();
        void *table, *imports[] = {{mkfifo, shmget}};
        const char mark[] = "/cudart.shm. and more";
        {defined}
        int cudaCheck() {{ return 5; }}
        int main() {{ printf("%d %d %d\n", cudaMalloc(0, 0), cudaNovel(), cudaCheck()); }}"#
    );
    let (file, program) = (folder.join("made_up.c"), folder.join("made_up"));
    fs::write(&file, text).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-w", "-std=gnu99"]).arg(file).arg(library("libcuda.so.1")).args(flags);
    cc.arg("-o").arg(&program).run().success();
    program
}

#[test]
fn a_runtime_is_redirected_whole_or_left_whole_and_named() {
    let folder = tempfile::tempdir().unwrap();
    let newer = "cudaMalloc cudaNovel cudaLogsCurrent";
    let output = exec("cpu", with_made_up_runtime(folder.path(), newer, &[])).run();
    assert_eq!(output.stderr, "ptxe: cudaNovel is not supported\n");
    // A null pointer is an invalid value, and the program's own function is its own.
    assert_eq!(output.success(), "1 801 5\n");
    for (functions, flags, cause) in [
        (
            "cudaMalloc cudaNovel cudaBindTexture cudaFree",
            &[][..],
            "CUDA 11 or older. Build it with CUDA 12",
        ),
        ("cudaMalloc cudaNovel cudaFree", &[], "no release that ptxe knows"),
        (newer, &["-s"], "Keep its symbols, or link it under `ptxe exec`"),
    ] {
        let program = with_made_up_runtime(folder.path(), functions, flags);
        let output = exec("cpu", &program).run();
        assert!(output.stderr.contains("/made_up: ") && output.stderr.contains(cause), "{output}");
        assert_eq!(output.success(), "7 7 5\n");
        let verdict = ptxe().arg("check").arg(program).run();
        assert!(verdict.code == Some(1) && verdict.stdout.contains(cause), "{verdict}");
    }
}

#[test]
fn a_layout_fits_only_exactly() {
    let mut bytes = fs::read(triple(&["-Xlinker=-s"], "triple")).unwrap();
    let runtime = ptxe_redirect::find_runtime(&bytes).unwrap().unwrap();
    assert!(runtime.major == 13 && runtime.functions.len() > 400);
    // An unwinding entry has its function's start, relative to itself, and then its size.
    let last = *runtime.functions.last().unwrap();
    let word = |at: usize| i32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as i64;
    let is_entry = |&at: &usize| {
        at as i64 + word(at) == last.address as i64 && word(at + 4) == last.size as i64
    };
    let entry = (0..bytes.len() - 8).find(is_entry).unwrap();
    bytes[entry + 4] ^= 1;
    assert_eq!(
        ptxe_redirect::find_runtime(&bytes),
        Some(Err(ptxe_redirect::Obstacle::UnknownRelease))
    );
}

#[test]
fn without_exec_a_program_is_told_of_it() {
    let mut program = Command::new(triple(&[], "triple"));
    program
        .env("LD_LIBRARY_PATH", library(""))
        .run()
        .failure(3, &["/triple: ", "under `ptxe exec`"]);
}

#[test]
fn no_path_leads_to_nvidias_runtime() {
    let text = r#"mkdir other && cp "$1" other/libcudart.so.13 && cp "$1" other/libcudart-1a2b.so.13
        cp "$1" other/libcudart.so.13.5.76 && cp "$1" other/libcudart.so
        echo 'int cudaGetDeviceCount(int *);
              int count(void) { int n = 0; return cudaGetDeviceCount(&n) ? 0 : n; }' |
            cc -shared -fPIC -xc - -xnone "$1" -Wl,--disable-new-dtags,-rpath,'$ORIGIN/other' -o libplugin.so
        echo 'int count(void); int main(void) { return count() != 1; }' |
            cc -xc - -L. -lplugin -Wl,--disable-new-dtags,-rpath,'$ORIGIN' -o linked
        ./linked
        python3 -c 'import ctypes, glob
print(ctypes.CDLL("./libplugin.so").count())
for path in glob.glob("other/*"):
    count = ctypes.c_int()
    print(ctypes.CDLL(path).cudaGetDeviceCount(ctypes.byref(count)), count.value)'"#;
    let output = script(text, &[&toolkit_libraries().join("libcudart.so.13")]);
    assert_eq!(output.stderr, "");
    assert_eq!(output.success(), format!("1\n{}", "0 1\n".repeat(4)));
}

#[test]
fn cubins_from_nvrtc_and_nvjitlink_load_however_they_are_called() {
    let toolkit = ptxe_tools::cuda_toolkit().unwrap();
    let packages = ptxe_tests::python_packages().join("nvidia/cu13");
    let [own, linker] =
        [&toolkit.root, &packages].map(|root| format!("-I{}/include", root.display()));
    let libraries = [
        packages.join("lib/libnvrtc.so.13"),
        packages.join("lib/libnvJitLink.so.13"),
        library("libcuda.so.1"),
    ];
    let libraries = libraries.map(|path| path.display().to_string());
    let rpath = format!("-Wl,-rpath,{}/lib", packages.display());
    for binding in ["-Wl,-z,lazy", "-fno-plt"] {
        let flags = [&own, &linker, &rpath].into_iter().chain(&libraries).map(String::as_str);
        let flags: Vec<_> = flags.chain([binding, "-ldl"]).collect();
        let program = gxx(&source("run_time_compilers.cpp"), &flags, "run_time_compilers");
        assert_eq!(exec("cpu", program).run().success(), "1 2 3 4\n");
    }
}

#[test]
fn a_library_with_large_thread_locals_still_loads() {
    let text = r#"echo '__thread char large[1 << 20] = {7};' | cc -shared -fPIC -xc - -o liblarge.so
        echo '#include <signal.h>
              extern __thread char large[];
              int main(int, char **words) {
                  __builtin_printf("%d [%s] %s %d", *large, words[1], words[2], signal(SIGPIPE, SIG_DFL) == SIG_IGN);
              }' | g++ -xc++ - -xnone ./liblarge.so -o program
        trap '' PIPE
        ./program '' 'a b'"#;
    assert_eq!(script(text, &[]).success(), "7 [] a b 1");
}

#[test]
fn cudnn_has_a_version_and_handles_and_refuses_the_rest() {
    let text = r#"python3 -c 'from ctypes import *
cudnn, handle, stream = CDLL("/nowhere/libcudnn.so.9"), c_void_p(), c_void_p()
print(cudnn.cudnnGetVersion() // 10000, cudnn.cudnnCreate(byref(handle)), cudnn.cudnnCreate(None))
print(cudnn.cudnnSetStream(handle, c_void_p(5)), cudnn.cudnnGetStream(handle, byref(stream)), stream.value)
print(cudnn.cudnnConvolutionForward(handle), cudnn.cudnnSoftmaxForward(handle), cudnn.cudnnDestroy(handle))'"#;
    let output = script(text, &[]);
    assert_eq!(output.stderr.matches("is not supported").count(), 1, "{output}");
    assert_eq!(output.success(), "9 0 2002\n0 0 5\n3000 3000 0\n");
}

#[test]
fn nvml_counts_hidden_cards_and_checks_its_arguments() {
    let text = r#"from ctypes import *
nvml, count, card, name = CDLL("libnvidia-ml.so.1"), c_uint(), c_void_p(), create_string_buffer(96)
print(nvml.nvmlDeviceGetCount_v2(byref(count)), nvml.nvmlInit_v2(), nvml.nvmlDeviceGetCount_v2(byref(count)), count.value)
print(*(nvml.nvmlDeviceGetHandleByIndex_v2(index, byref(card)) for index in (2, 1)))
print(nvml.nvmlDeviceGetName(card, name, 4), nvml.nvmlDeviceGetName(None, name, 96), nvml.nvmlDeviceGetName(card, None, 96))
nvml.nvmlDeviceGetPciInfo_v3(card, name)
print(nvml.nvmlDeviceGetHandleByPciBusId_v2(name.value, byref(card)), nvml.nvmlDeviceGetIndex(card, byref(count)), count.value)
print(nvml.nvmlDeviceGetHandleByUUID(b"GPU-0", byref(card)), nvml.nvmlShutdown(), nvml.nvmlShutdown())"#;
    let mut python = exec("emu:bmg", "python3");
    python.args(["-c", text]).env("PTXE_EMU_CARDS", "2").env("CUDA_VISIBLE_DEVICES", "0");
    assert_eq!(python.run().success(), "1 0 0 2\n2 0\n7 2 2\n0 0 1\n6 0 1\n");
}
