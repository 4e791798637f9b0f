//! Each way of installing gives a ptxe that works outside the checkout, for a user without root.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

use ptxe_tests::{Run, built, in_repository, is_full_run};
use ptxe_tools::Package;

use crate::{Folder, SAXPY_LAUNCH, SAXPY_RESULT};

const NOBODY: &str = "65534";

/// A folder that any user can work in, with the CPU runtime in its `tools`.
fn public_folder() -> Folder {
    let folder = Folder::new();
    fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o1777)).unwrap();
    fs::create_dir(folder.path("tools")).unwrap();
    if let Some(runtime) = Package::CpuRuntime.fetched() {
        // Root's own folder is closed to others. Hard links are quicker, where they are possible.
        let copy =
            |flags| Command::new("cp").arg(flags).arg(&runtime).arg(folder.path("tools")).run();
        if copy("-RLl").code != Some(0) {
            copy("-RL").success();
        }
    }
    folder
}

fn as_plain_user(folder: &Folder, ptxe: &Path, line: &str) -> String {
    let mut command = Command::new("env");
    command.args(["-i", "PATH=/usr/bin:/bin", "PTXE_DEVICE=cpu"]);
    command.arg(format!("HOME={}", folder.path("user").display()));
    command.arg(format!("PTXE_HOME={}", folder.path("tools").display()));
    let is_root = fs::metadata(folder.path("")).unwrap().uid() == 0;
    if is_root {
        command.args(["setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"]);
    }
    command.arg(ptxe).args(line.split(' ')).current_dir(folder.path("")).run().success()
}

#[test]
fn the_tarball_and_the_deb_run_kernels_and_programs() {
    let folder = public_folder();
    let mut dist = Command::new(built("xtask"));
    dist.args(["dist", "--no-compression", "--built"])
        .arg(built(""))
        .arg("--out")
        .arg(folder.path("dist"));
    dist.run().success();

    let version = env!("CARGO_PKG_VERSION");
    fs::create_dir(folder.path("any place")).unwrap();
    let tarball = folder.path(&format!("dist/ptxe-{version}-x86_64-linux.tar"));
    Command::new("tar")
        .arg("-xf")
        .arg(tarball)
        .arg("-C")
        .arg(folder.path("any place"))
        .run()
        .success();
    let deb = folder.path(&format!("dist/ptxe_{version}_amd64.deb"));
    Command::new("dpkg-deb").arg("--extract").arg(deb).arg(folder.path("system")).run().success();
    fs::remove_dir_all(folder.path("dist")).unwrap();

    let program = crate::saxpy_program();
    Command::new("cp").arg(program).arg(folder.path("saxpy")).run().success();

    for prefix in ["any place/ptxe", "system/usr"].map(|prefix| folder.path(prefix)) {
        let ptxe = |line: &str| as_plain_user(&folder, &prefix.join("bin/ptxe"), line);
        assert_eq!(ptxe("--version"), format!("ptxe {version}\n"));
        assert_eq!(ptxe(&format!("run saxpy.ptx {SAXPY_LAUNCH}")), SAXPY_RESULT);
        assert_eq!(ptxe("exec -- ./saxpy"), "12 24 36 48\n");
        for document in [
            "man/man1/ptxe.1",
            "bash-completion/completions/ptxe",
            "zsh/vendor-completions/_ptxe",
            "fish/vendor_completions.d/ptxe.fish",
        ] {
            assert!(
                fs::read_to_string(prefix.join("share").join(document))
                    .unwrap()
                    .contains("workaround")
            );
        }
    }
    for library in ["libcuda.so.1", "libcudart.so.12", "libcudart.so.13", "libcudart_static.a"] {
        assert!(folder.path("any place/ptxe/lib").join(library).is_file(), "{library}");
    }
}

#[test]
fn packaging_removes_no_folder_but_its_own() {
    let folder = Folder::new();
    fs::create_dir(folder.path("ptxe")).unwrap();
    folder.write("ptxe/Cargo.toml", "precious");
    let mut dist = Command::new(built("xtask"));
    dist.args(["dist", "--built"]).arg(built("")).arg("--out").arg(folder.path(""));
    dist.run().failure(1, &["is in the way"]);
    assert_eq!(folder.read("ptxe/Cargo.toml"), b"precious");
}

/// Cargo builds the last commit anew, which takes minutes. So the quick run installs nothing, and
/// takes the same lone file from this build.
#[test]
fn the_lone_program_that_cargo_installs_runs_kernels_and_builds_its_libraries() {
    let folder = public_folder();
    if is_full_run() {
        let mut install = Command::new(env!("CARGO"));
        install.args(["install", "--debug", "--locked", "ptxe"]);
        for package in ["ptxe-syntax", "xe-sim"] {
            install.arg(format!("--config=profile.dev.package.{package}.opt-level=0"));
        }
        install
            .arg("--git")
            .arg(format!("file://{}", in_repository(".git").display()))
            .arg("--root")
            .arg(folder.path(""));
        install.env("CARGO_TARGET_DIR", in_repository("target/install")).run().success();
    } else {
        fs::create_dir(folder.path("bin")).unwrap();
        Command::new("cp").arg(built("ptxe")).arg(folder.path("bin")).run().success();
    }
    let line = format!("run saxpy.ptx {SAXPY_LAUNCH}");
    assert_eq!(as_plain_user(&folder, &folder.path("bin/ptxe"), &line), SAXPY_RESULT);

    Command::new("cp").arg(crate::saxpy_program()).arg(folder.path("saxpy")).run().success();
    let lone = |line: &str| {
        let mut command = Command::new(folder.path("bin/ptxe"));
        command
            .env("PTXE_HOME", folder.path("tools"))
            .env("CARGO_TARGET_DIR", in_repository("target/install"));
        command.args(line.split(' ')).current_dir(folder.path("")).run()
    };
    assert!(lone("exec -- ./saxpy").stderr.contains("`ptxe setup libraries`"));
    if is_full_run() {
        lone("setup libraries").success();
        assert_eq!(lone("exec --device cpu -- ./saxpy").success(), "12 24 36 48\n");
    }
}
