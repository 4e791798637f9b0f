//! Libraries that bring a runtime of their own: their versions, and their unloading.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxe_tests::{Output, Run, built, gxx, is_full_run, nvcc};
use tempfile::TempDir;

use crate::toolkits::{cuda_12_flags, nvcc_12, nvcc_13};
use crate::{devices_and_sizes_with, exec, library, source};

const OBJECT: [&str; 3] = ["-c", "-Xcompiler", "-fPIC"];
const AS_12: &str = "12 cudaSuccess 1\n";
const AS_13: &str = "13 cudaSuccess 1\n";

struct Workshop(TempDir);

impl Workshop {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Links a library under `ptxe exec`.
    fn link(&self, linker: impl AsRef<Path>, inputs: &[&Path], flags: &[&str]) -> PathBuf {
        let file = self.0.path().join(format!("{}.so", fs::read_dir(&self.0).unwrap().count()));
        let mut command = exec("cpu", linker.as_ref());
        command.arg("-shared").args(inputs).args(flags).arg("-o").arg(&file).run().success();
        file
    }
}

fn load(device: &str, words: &[&Path]) -> Output {
    exec(device, gxx(&source("plugin_host.cpp"), &["-ldl"], "plugin_host")).args(words).run()
}

fn object(name: &str, flags: &[&str]) -> PathBuf {
    nvcc(&source(name), &[&OBJECT, flags].concat(), "plugin.o")
}

fn host_code(includes: &[String]) -> PathBuf {
    let flags: Vec<_> = includes.iter().map(String::as_str).chain(["-c", "-fPIC"]).collect();
    gxx(&source("versioned.cu"), &flags, "host.o")
}

fn host_code_13() -> PathBuf {
    host_code(&[format!("-I{}/include", ptxe_tools::cuda_toolkit().unwrap().root.display())])
}

/// What the stub of a link by nvcc 12 gets from ptxe's header.
fn stub_of_12(workshop: &Workshop) -> PathBuf {
    let stub = workshop.0.path().join("stub.o");
    let mut compile = Command::new("g++");
    compile.args(["-c", "-xc++", "-", "-D__CUDACC_VER_MAJOR__=12", "-DREGISTERLINKBINARYFILE"]);
    compile.arg("-I").arg(library("static")).args(&cuda_12_flags()[..3]).arg("-o").arg(&stub);
    compile.run_with_input(b"#include <fatbinary_section.h>").success();
    stub
}

#[test]
fn each_library_gets_its_own_version_static_or_shared() {
    let (workshop, flags) = (Workshop::new(), cuda_12_flags());
    let (of_12, of_13) = (host_code(&flags[..3]), host_code_13());
    let libraries = [
        workshop.link("g++", &[&of_12, &stub_of_12(&workshop)], &["-lcudart_static"]),
        workshop.link(nvcc_13(), &[&of_13], &[]),
        workshop.link("g++", &[&of_12], &[&flags[3]]),
        workshop.link(nvcc_13(), &[&of_13], &["-cudart", "shared"]),
    ];
    let mut order: Vec<_> = libraries.iter().map(PathBuf::as_path).collect();
    assert_eq!(load("cpu", &order).success(), [AS_12, AS_13].concat().repeat(2));
    order.reverse();
    assert_eq!(load("cpu", &order).success(), [AS_13, AS_12].concat().repeat(2));
    let exports = Command::new("nm").args(["-Dj", "--defined-only"]).arg(&libraries[1]).run();
    assert_eq!(exports.success(), "run\n");
}

#[test]
fn without_nvcc_at_the_link_the_fatbins_tell_the_version() {
    let workshop = Workshop::new();
    let architectures =
        ["compute_80,code=compute_80", "compute_80,code=sm_80", "compute_100,code=sm_100"];
    for flag in architectures.map(|it| format!("-gencode=arch={it}")) {
        let mut objects = vec![(object("versioned.cu", &[&flag]), AS_13)];
        if is_full_run() {
            let of_12 = workshop.0.path().join("of_12.o");
            let mut compile = Command::new(nvcc_12());
            compile.args(OBJECT).arg(&flag).arg(source("versioned.cu")).arg("-o").arg(&of_12);
            compile.run().success();
            objects.push((of_12, AS_12));
        }
        for (object, expected) in objects {
            let library = workshop.link("g++", &[&object], &["-lcudart_static"]);
            assert_eq!(load("cpu", &[&library]).success(), expected, "{flag}");
        }
    }
    if is_full_run() {
        let library = workshop.link(nvcc_12(), &[&host_code(&cuda_12_flags()[..3])], &[]);
        assert_eq!(load("cpu", &[&library]).success(), AS_12);
    }
}

#[test]
fn a_version_that_is_untold_or_disputed_is_not_guessed() {
    let workshop = Workshop::new();
    let disputed = [
        object("versioned.cu", &["-gencode=arch=compute_80,code=compute_80"]),
        stub_of_12(&workshop),
    ];
    for (inputs, cause) in
        [(&[&*host_code_13()][..], "nothing tells"), (&[&disputed[0], &disputed[1]], "both have")]
    {
        let output = load("cpu", &[&workshop.link("g++", inputs, &["-lcudart_static"])]);
        assert!(output.stdout.ends_with(" cudaErrorNotSupported 2\n"), "{output}");
        assert!(output.stderr.contains(cause), "{output}");
    }
    let output = load("cpu", &[&workshop.link("g++", &[&disputed[0]], &["-l:libcudart.so.12"])]);
    assert!(output.stderr.contains("Link it with -l:libcudart.so.13"), "{output}");
}

#[test]
fn an_unloaded_library_gives_back_its_variables_and_starts_afresh() {
    let (workshop, object) = (Workshop::new(), object("plugin.cu", &["-arch=compute_80"]));
    let [own, shared] =
        ["static", "shared"].map(|kind| workshop.link(nvcc_13(), &[&object], &["-cudart", kind]));
    // This one keeps the shared runtime loaded.
    let keeper = workshop.link(nvcc_13(), &[&host_code_13()], &["-cudart", "shared"]);
    let close = Path::new("close");
    for (device, _) in devices_and_sizes_with(&["emu:bmg", "emu:dg2"]) {
        let output = load(&device, &[&keeper, &own, close, &shared, close, &own, close, &shared]);
        let free: Vec<u64> = output.stderr.lines().flat_map(str::parse).collect();
        assert!(free.len() == 4 && free[1] < free[3] + 3, "{output}");
        assert_eq!(output.success(), AS_13.to_owned() + &"101 201\n".repeat(4));
    }
}

#[test]
fn kernels_outlast_their_unregistering_at_exit() {
    let (workshop, object) =
        (Workshop::new(), object("plugin.cu", &["-arch=compute_80", "-DAT_EXIT"]));
    let library = workshop.link(nvcc_13(), &[&object], &[]);
    assert_eq!(load("sim:bmg", &[&library]).success(), "101 201\n102 202\n");
    assert_eq!(load("sim:bmg", &[&library, "close".as_ref()]).success(), "101 201\n102 202\n");

    // Here the destructor makes the process's first CUDA call.
    let [main, program] = ["main.c", "program"].map(|name| workshop.0.path().join(name));
    fs::write(&main, "int main(void) {}").unwrap();
    exec("cpu", nvcc_13()).args([&main, &object]).arg("-o").arg(&program).run().success();
    assert_eq!(exec("sim:bmg", program).run().success(), "101 201\n");
}

#[test]
fn an_install_path_with_odd_signs_works_or_is_refused() {
    let object = host_code_13();
    let link_under = |name: &str| {
        let folder = tempfile::Builder::new().prefix(name).tempdir_in(built("")).unwrap();
        let [ptxe, lib, result] = ["ptxe", "lib", "out.so"].map(|name| folder.path().join(name));
        fs::hard_link(built("ptxe"), &ptxe).unwrap();
        std::os::unix::fs::symlink(built("lib"), lib).unwrap();
        let mut link = Command::new(ptxe);
        link.args(["exec", "--"])
            .arg(nvcc_13())
            .arg("-shared")
            .arg(&object)
            .arg("-o")
            .arg("out.so");
        (link.current_dir(&folder).run(), result, folder)
    };
    let (output, library, _folder) = link_under("a  $HOME $(b),é&*#=%~!");
    output.success();
    assert_eq!(load("cpu", &[&library]).success(), AS_13);
    for sign in ["'", "\"", "`", "\\", "\n", ":", ";", "$ORIGIN", "${"] {
        link_under(&format!("o{sign}.")).0.failure(1, &["another folder", "its name holds"]);
    }
}
