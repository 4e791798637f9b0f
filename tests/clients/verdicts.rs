//! What `ptxe check` says of whole programs.

use std::fs;
use std::path::Path;
use std::process::Command;

use ptxe_tests::{Output, Run, nvcc, ptxe};

use crate::{source, triple};

fn check(file: &Path, cache: &Path, target: &str) -> Output {
    ptxe().args(["check", "--target", target]).arg(file).env("PTXE_CACHE", cache).run()
}

#[test]
fn many_refusals_are_summed_up_and_remembered_for_that_file_and_target() {
    let folder = tempfile::tempdir().unwrap();
    let (file, cache) = (folder.path().join("libkernels.so"), folder.path().join("cache"));
    let build = |count: &str| {
        let flags = ["-arch=compute_90", "-shared", "-Xcompiler=-fPIC", "-O2", count];
        fs::copy(nvcc(&source("refused.cu"), &flags, "libkernels.so"), &file).unwrap();
    };
    build("-DCOUNT=9");
    let first = check(&file, &cache, "bmg");
    for text in [
        "10 of 12 kernels will not run",
        "9 kernels: no shared memory is reserved",
        "1 kernel: there are no multi-sample",
    ] {
        assert!(first.code == Some(1) && first.stdout.contains(text), "{first}");
    }
    assert!(first.stdout.lines().count() < 14, "{first}");
    assert_eq!(fs::read_dir(cache.join("kernels")).unwrap().count(), 1);
    assert_eq!(check(&file, &cache, "bmg").stdout, first.stdout);
    // One kernel has more shared memory than an A770, and runs there too.
    assert!(check(&file, &cache, "dg2").stdout.contains("10 of 12 kernels"));
    assert_eq!(fs::read_dir(cache.join("kernels")).unwrap().count(), 2);
    build("-DCOUNT=2");
    assert!(check(&file, &cache, "bmg").stdout.contains("3 of 5 kernels"));
}

#[test]
fn a_library_without_ptx_gets_one_line_and_the_name_of_a_build_that_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let other = source("plugin.cu").display().to_string();
    let flags =
        ["-gencode=arch=compute_80,code=sm_80", "-shared", "-Xcompiler=-fPIC", "-O2", &other];
    for (name, cure) in
        [("libtorch_cuda.so", "conda-forge's `pytorch`"), ("libown.so", "-arch=compute_80")]
    {
        let file = folder.path().join(name);
        fs::copy(triple(&flags, "libbare.so"), &file).unwrap();
        let verdict = check(&file, folder.path(), "cpu");
        let lines: Vec<_> = verdict.stdout.lines().collect();
        assert!(
            verdict.code == Some(1) && lines.len() == 2 && lines[1].contains(cure),
            "{verdict}"
        );
    }
}

#[test]
fn a_closed_library_that_is_linked_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo 'int f;' | cc -xc - -shared -Wl,-soname,libcusparse.so.12 -o closed.so
        echo 'int main(void) {}' | cc -xc - -xnone -Wl,--no-as-needed closed.so -o program";
    Command::new("sh").args(["-ec", script]).current_dir(&folder).run().success();
    let report = check(&folder.path().join("program"), folder.path(), "cpu").success();
    assert!(report.contains("it links libcusparse.so.12, which ptxe cannot run"), "{report}");
}
