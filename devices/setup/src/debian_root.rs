//! IGC and its companions, from Debian.
//!
//! Each release is unpacked into a root of its own, with its own C library, so that it runs on
//! any system. Scripts in `bin` start its programs through that root's dynamic loader.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use anyhow::{Context, Result};
use ptxe_tools::{Package, Version};

use crate::apt::Apt;
use crate::staging::{Stage, run_quietly};

pub fn new_igc(stage: &Stage) -> Result<()> {
    let compiler = ["libigc2", "libigdfcl2", "libigc2-tools", "intel-ocloc", "spirv-tools"];
    let level_zero = ["libze1", "libze-dev", "libze-intel-gpu1"];
    let programs = ["ocloc", "iga64", "spirv-as", "spirv-dis", "spirv-val"];
    install(stage, "forky", &[&compiler[..], &level_zero].concat(), &programs)
}

pub fn old_igc(stage: &Stage) -> Result<()> {
    install(
        stage,
        "bookworm",
        &["libigc1", "libigc-tools", "intel-opencl-icd"],
        &["ocloc", "iga64"],
    )
}

/// The first of `packages` is IGC's library.
fn install(stage: &Stage, release: &str, packages: &[&str], programs: &[&str]) -> Result<()> {
    let root = stage.contents.join("root");
    ptxe_tools::check_library_folder(&root).context("choose another PTXE_HOME")?;
    let files = Apt::for_debian(release, stage)?.unpack(packages, &root)?;

    // Package files are called NAME_VERSION-REVISION_ARCHITECTURE.deb.
    let prefix = format!("{}_", packages[0]);
    let version = files
        .iter()
        .find_map(|file| file.file_name()?.to_str()?.strip_prefix(&prefix))
        .with_context(|| format!("apt delivered no {}", packages[0]))?;
    let version = Version::of(version);
    let version =
        version.parts().get(..3).map(Version::new).context("IGC's package has no version")?;
    fs::write(stage.contents.join(Package::IGC_VERSION_FILE), format!("{version}\n"))?;

    let loader = Package::LIBRARY_DIRS
        .iter()
        .map(|folder| format!("{folder}/ld-linux-x86-64.so.2"))
        .find(|loader| root.join(loader).is_file())
        .context("the packages hold no x86-64 dynamic loader")?;
    fs::create_dir(stage.contents.join("bin"))?;
    write_launcher(stage, "run", &loader, "")?;
    for program in programs {
        // `ocloc` is installed as `ocloc-VERSION`.
        let file = fs::read_dir(root.join("usr/bin"))?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .filter(|name| name.starts_with(program))
            .min_by_key(String::len)
            .with_context(|| format!("the packages hold no {program}"))?;
        write_launcher(stage, program, &loader, &format!("\"$root/usr/bin/{file}\""))?;
    }
    run_quietly(Command::new(stage.contents.join("bin/ocloc")).arg("--help"))
        .context("the fetched ocloc does not start")?;
    Ok(())
}

fn write_launcher(stage: &Stage, name: &str, loader: &str, program: &str) -> Result<()> {
    let libraries = Package::LIBRARY_DIRS.map(|folder| format!("$root/{folder}")).join(":");
    let script = format!(
        r#"#!/bin/sh
root="${{0%/*}}/../root"
exec "$root/{loader}" --library-path "{libraries}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}" {program} "$@"
"#
    );
    let path = stage.contents.join("bin").join(name);
    fs::write(&path, script)?;
    Ok(fs::set_permissions(path, Permissions::from_mode(0o755))?)
}
