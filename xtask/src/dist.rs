//! `./x dist`

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::workspace::{self, Profile, command, execute, output_of, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// Package the files that cargo has already put in this folder, instead of building
    #[arg(long, value_name = "DIR")]
    built: Option<PathBuf>,
    /// Where to write, instead of target/dist
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Save time, not space
    #[arg(long)]
    no_compression: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let built = match &options.built {
        Some(folder) => std::path::absolute(folder)?,
        None => workspace::build_product(Profile::from_env())?,
    };
    let out = match &options.out {
        Some(folder) => std::path::absolute(folder)?,
        None => workspace::target_dir()?.join("dist"),
    };
    let tree = out.join("ptxe");
    // A checkout has this name too.
    ensure!(
        !tree.exists() || tree.join("bin/ptxe").is_file(),
        "{} is in the way, and is no earlier package",
        tree.display()
    );
    let tree = fresh_dir(tree)?;
    fill_tree(&built, &tree)?;

    let extension = if options.no_compression { "tar" } else { "tar.gz" };
    let tarball = out.join(format!("ptxe-{VERSION}-x86_64-linux.{extension}"));
    let mut tar = command("tar");
    tar.args(["--create", "--auto-compress", "--sort=name", "--owner=0", "--group=0", "--file"]);
    execute(tar.arg(&tarball).arg("--directory").arg(&out).arg("ptxe"))?;
    eprintln!("Wrote {} and {}", tree.display(), tarball.display());

    if ptxe_tools::on_path("dpkg-deb").is_none() {
        eprintln!("No .deb was made, because dpkg-deb is not installed");
        return Ok(());
    }
    make_deb(&tree, &out, options.no_compression)
}

fn fill_tree(built: &Path, tree: &Path) -> Result<()> {
    let ptxe = tree.join("bin/ptxe");
    write(&ptxe, &[])?;
    fs::copy(built.join("ptxe"), &ptxe)?;
    ptxe_setup::libraries::link(built, &fresh_dir(tree.join("lib"))?)?;

    let share = tree.join("share");
    for (format, file) in [
        ("man", "man/man1/ptxe.1"),
        ("bash", "bash-completion/completions/ptxe"),
        ("zsh", "zsh/vendor-completions/_ptxe"),
        ("fish", "fish/vendor_completions.d/ptxe.fish"),
    ] {
        write(&share.join(file), output_of(command(&ptxe).args(["generate", format]))?.as_bytes())?;
    }
    let mut copy = command("cp");
    copy.args(["-R", "LICENSE-MIT", "LICENSE-APACHE", "docs", "examples"]);
    let top_level = fs::read_dir(root())?.flatten().map(|entry| entry.path());
    copy.args(top_level.filter(|path| path.extension().is_some_and(|extension| extension == "md")));
    execute(copy.arg(fresh_dir(share.join("doc/ptxe"))?))?;
    // Whatever the umask was, every user can run it.
    execute(command("chmod").args(["-R", "u=rwX,go=rX"]).arg(tree))
}

/// The libraries stay below /usr/lib/ptxe, where they cannot shadow NVIDIA's.
fn make_deb(tree: &Path, out: &Path, no_compression: bool) -> Result<()> {
    let scratch = tempfile::tempdir_in(out)?;
    let staging = scratch.path();
    let private = fresh_dir(staging.join("usr/lib/ptxe"))?;
    execute(command("cp").arg("-a").args([tree.join("bin"), tree.join("lib"), private]))?;
    execute(command("cp").arg("-a").args([tree.join("share"), staging.join("usr")]))?;
    symlink("../lib/ptxe/bin/ptxe", fresh_dir(staging.join("usr/bin"))?.join("ptxe"))?;

    // The binaries need the C library that they were built against.
    let glibc = output_of(command("getconf").arg("GNU_LIBC_VERSION"))?;
    let glibc = glibc.trim().trim_start_matches("glibc ");
    let control = format!(
        "Package: ptxe\n\
         Version: {VERSION}\n\
         Architecture: amd64\n\
         Maintainer: The ptxe contributors\n\
         Section: devel\n\
         Priority: optional\n\
         Depends: libc6 (>= {glibc}), libgcc-s1, libstdc++6, zlib1g\n\
         Recommends: python3-pip, libze1, libze-intel-gpu1 | intel-opencl-icd\n\
         Description: runs PTX, and so CUDA programs, on Intel GPUs\n \
         Translates PTX to SPIR-V and launches it through Level Zero.\n"
    );
    write(&staging.join("DEBIAN/control"), control.as_bytes())?;
    execute(command("chmod").args(["-R", "u=rwX,go=rX"]).arg(staging))?;

    let deb = out.join(format!("ptxe_{VERSION}_amd64.deb"));
    let compression = if no_compression { "-Znone" } else { "-Zxz" };
    let mut build = command("dpkg-deb");
    output_of(build.args(["--root-owner-group", compression, "--build"]).arg(staging).arg(&deb))?;
    eprintln!("Wrote {}", deb.display());
    Ok(())
}

fn fresh_dir(path: PathBuf) -> Result<PathBuf> {
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    fs::create_dir_all(&path)?;
    Ok(path)
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::write(path, contents)?)
}
