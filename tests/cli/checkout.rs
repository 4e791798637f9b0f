//! A checkout in which everything is built, where `./x` and the manual's commands can write.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ptxe_tests::{Output, Run, USER_SETTINGS, built, in_repository};
use tempfile::TempDir;

pub struct Checkout(TempDir);

impl Checkout {
    pub fn new() -> Self {
        // In the build folder, where hard links are possible.
        let checkout = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        for folder in ["bin", "docs", "target/debug"] {
            fs::create_dir_all(checkout.path(folder)).unwrap();
        }
        for name in ["examples", "tests", "x"] {
            checkout.link(&in_repository(name), name);
        }
        let mut copy = Command::new("cp");
        copy.arg("-R").arg(in_repository("workarounds")).arg(checkout.path("")).run().success();
        checkout.link(&in_repository("tests/cli/stand-in-cargo.sh"), "bin/cargo");
        for name in ["ptxe", "lib", "libptxe_cudart.a", "libptxe_stand_ins.a", "libze_ptxe.so"] {
            checkout.link(&built(name), &format!("target/debug/{name}"));
        }
        // It finds the build folder by its own place.
        fs::hard_link(built("xtask"), checkout.path("target/debug/xtask")).unwrap();
        checkout.link(Path::new("debug"), "target/release");
        checkout
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn link(&self, target: &Path, name: &str) {
        symlink(target, self.path(name)).unwrap();
    }

    /// Runs a line in the shell, with `ptxe` and `nvcc` on the path, on `cpu` by default.
    pub fn run(&self, line: &str) -> Output {
        let own = [self.path("bin"), built(""), ptxe_tools::cuda_toolkit().unwrap().program("")];
        let inherited = env::var_os("PATH").unwrap();
        let search_path = env::join_paths(own.into_iter().chain(env::split_paths(&inherited)));
        let mut shell = Command::new("sh");
        shell.args(["-ec", line]).current_dir(self.path(""));
        let for_this_run = ["CARGO_TARGET_DIR", "PTXE_TEST_DEVICES", "PTXE_TEST_FULL"];
        for name in USER_SETTINGS.into_iter().chain(for_this_run) {
            shell.env_remove(name);
        }
        shell.env("PATH", search_path.unwrap()).env("PTXE_DEVICE", "cpu");
        shell.env("CARGO", self.path("bin/cargo")).env("REAL_CARGO", env!("CARGO"));
        shell.env("BUILT", built("")).env("CHECKOUT", in_repository(".")).run()
    }
}
