//! Turns what cargo built into the CUDA libraries, under the names that programs ask for.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cuda_abi::runtime_exports;
use ptxe_redirect::AUDITOR;
use ptxe_tools::Package;
use ptxe_tools::cache::Key;

use crate::linker::{ensure_symlink, link_shared};
use crate::staging::{self, run_quietly, run_showing_progress};
use crate::{Existing, stand_ins};

/// The crates that the libraries are made of, as options of cargo's.
pub const PACKAGES: [&str; 4] = [
    "--package=ptxe-auditor",
    "--package=ptxe-libcuda",
    "--package=ptxe-libcudart",
    "--package=ptxe-stand-ins",
];

/// What cargo links by itself, with its name in the folder.
const LINKED: [(&str, &str); 2] = [("libcuda.so", "libcuda.so.1"), (AUDITOR, AUDITOR)];
const RUNTIME_ARCHIVE: &str = "libptxe_cudart.a";
const STAND_IN_ARCHIVE: &str = "libptxe_stand_ins.a";
const STATIC_RUNTIME: &str = "libcudart_static.a";
const MAJORS: [u32; 2] = [12, 13];

/// The files that `ptxe exec` shows to Python and to nvcc.
const TEXTS: [(&str, &str); 2] = [
    ("python/sitecustomize.py", include_str!("../../../runtime/python/sitecustomize.py")),
    (
        "static/fatbinary_section.h",
        include_str!("../../../runtime/libcudart/include/fatbinary_section.h"),
    ),
];

/// The libraries of the running `ptxe`: `../lib` in an installation, `lib` in cargo's folder, or
/// those that [`install`] has built for it.
pub fn find(ptxe: &Path) -> Option<PathBuf> {
    let mut folders = ptxe.ancestors().skip(1).take(2).map(|folder| folder.join("lib"));
    folders.find(|lib| lib.join(AUDITOR).exists()).or_else(|| {
        let revision = fs::read_to_string(installed().join(Package::REVISION_FILE)).ok()?;
        (revision.trim() == revision_for(ptxe).ok()?).then(installed)
    })
}

/// Builds them from the sources of this `ptxe`, for `cargo install` keeps nothing but programs.
pub fn install(ptxe: &Path, existing: Existing) -> Result<PathBuf> {
    let sources =
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("/"));
    let build = |stage: &staging::Stage| {
        ensure!(
            sources.join("Cargo.lock").exists(),
            "ptxe's sources are no longer in {}; install it again, with `cargo install --force`",
            sources.display()
        );
        eprintln!(
            "Building the CUDA libraries into {}, which takes minutes",
            installed().display()
        );
        let target = env::var_os("CARGO_TARGET_DIR").map_or(stage.downloads.clone(), PathBuf::from);
        let (profile, folder) =
            if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(["build", "--locked", "--profile", profile]).args(PACKAGES);
        cargo
            .arg("--manifest-path")
            .arg(sources.join("Cargo.toml"))
            .arg("--target-dir")
            .arg(&target);
        run_showing_progress(&mut cargo, "cargo")?;
        link(&target.join(folder), &stage.contents)
    };
    staging::install(&installed(), &revision_for(ptxe)?, existing, build)
        .context("cannot build the CUDA libraries")?;
    Ok(installed())
}

fn installed() -> PathBuf {
    ptxe_tools::home().join("libraries")
}

/// Changes when the program is installed again.
fn revision_for(ptxe: &Path) -> Result<String> {
    let file = fs::metadata(ptxe)?;
    Ok(Key::of([file.size() as i64, file.mtime(), file.mtime_nsec()].map(i64::to_le_bytes))
        .to_hex())
}

/// Fills `lib` with libraries that do not depend on `built`.
pub fn link(built: &Path, lib: &Path) -> Result<()> {
    for (from, to) in LINKED {
        fs::copy(built.join(from), lib.join(to))?;
    }
    write_texts(lib)?;
    link_archives(built, lib)
}

/// Brings `built/lib` up to date, where the `ptxe` in `built` looks for them.
pub fn link_in_place(built: &Path) -> Result<()> {
    let lib = built.join("lib");
    write_texts(&lib)?;
    for (from, to) in LINKED {
        ensure_symlink(&format!("../{from}"), &lib.join(to))?;
    }
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
    let newest =
        modified(&built.join(RUNTIME_ARCHIVE))?.max(modified(&built.join(STAND_IN_ARCHIVE))?);
    if modified(&lib.join(STATIC_RUNTIME)).is_ok_and(|time| time >= newest) {
        return Ok(());
    }
    link_archives(built, &lib)
}

fn write_texts(lib: &Path) -> Result<()> {
    for (name, text) in TEXTS {
        let path = lib.join(name);
        // A program may be starting from this very folder.
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn link_archives(built: &Path, lib: &Path) -> Result<()> {
    let scratch = tempfile::tempdir_in(lib)?;
    let file = |name: &str| scratch.path().join(name);
    stand_ins::link(&built.join(STAND_IN_ARCHIVE), [scratch.path(), lib])?;

    // One object with only what the exports need.
    let all: BTreeSet<&str> = MAJORS.into_iter().flat_map(runtime_exports).collect();
    let all = Vec::from_iter(all);
    let mut ld = Command::new("ld");
    ld.args(["--relocatable", "--gc-sections", "--force-group-allocation", "--strip-debug"]);
    ld.args(all.iter().map(|symbol| format!("--require-defined={symbol}")));
    run_quietly(ld.arg(built.join(RUNTIME_ARCHIVE)).arg("-o").arg(file("runtime.o")))?;

    let cc = |major: u32, hidden: &[&str]| -> Result<_> {
        let hidden: String =
            hidden.iter().map(|it| format!("__asm__(\".hidden {it}\");\n")).collect();
        let source = format!(
            "#pragma GCC visibility push(hidden)\n\
             const unsigned ptxe_cudart_major = {major};\n\
             __attribute__((weak)) unsigned ptxe_linking_toolkit = 0;\n{hidden}"
        );
        fs::write(file("major.c"), source)?;
        let mut cc = Command::new("cc");
        cc.args([file("major.c"), file("runtime.o")]).arg("-fPIC");
        Ok(cc)
    };
    for major in MAJORS {
        let name = format!("libcudart.so.{major}");
        let exports: Vec<&str> = runtime_exports(major).collect();
        link_shared(cc(major, &[])?, [scratch.path(), lib], &name, &name, &exports)?;
    }

    // Rust's own symbols become local, so that they cannot clash with the program's. The others
    // are hidden, so that each library keeps to its own copy of the runtime, of its own version.
    run_quietly(cc(0, &all)?.args(["-r", "-nostdlib", "-o"]).arg(file("cudart.o")))?;
    fs::write(file("globals"), all.join("\n") + "\nptxe_linking_toolkit\n")?;
    let mut objcopy = Command::new("objcopy");
    objcopy.args(["--remove-section=.llvm*", "--keep-global-symbols"]);
    run_quietly(objcopy.args([file("globals"), file("cudart.o")]))?;
    run_quietly(Command::new("ar").arg("crsD").args([file(STATIC_RUNTIME), file("cudart.o")]))?;

    ensure_symlink("libcuda.so.1", &lib.join("libcuda.so"))?;
    ensure_symlink("libcudart.so.13", &lib.join("libcudart.so"))?;
    // `ptxe exec` puts this folder first in nvcc's search, where a libcudart.so would be wrong for
    // CUDA 12.
    ensure_symlink(&format!("../{STATIC_RUNTIME}"), &lib.join("static").join(STATIC_RUNTIME))?;
    Ok(fs::rename(file(STATIC_RUNTIME), lib.join(STATIC_RUNTIME))?)
}
