//! Links one shared library that exports just what NVIDIA's does.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::staging::run_quietly;

/// `cc` has the inputs. The file is made in `scratch`, as a program may be starting from `lib`.
pub fn link_shared(
    mut cc: Command,
    [scratch, lib]: [&Path; 2],
    name: &str,
    version: &str,
    exports: &[&str],
) -> Result<()> {
    let (versions, draft) = (scratch.join("versions"), scratch.join(name));
    fs::write(&versions, format!("{version} {{ global: {}; local: *; }};\n", exports.join(";\n")))?;
    cc.args(exports.iter().map(|symbol| format!("-Wl,--require-defined={symbol}")));
    cc.args([
        "-shared",
        "-Wl,-z,defs,--gc-sections,--strip-debug,--enable-new-dtags,-rpath,$ORIGIN",
    ]);
    cc.args(["-ldl", "-lpthread", "-lm", &format!("-Wl,-soname,{name}"), "-o"]).arg(&draft);
    run_quietly(cc.args(["-Xlinker", "--version-script", "-Xlinker"]).arg(versions))?;
    Ok(fs::rename(draft, lib.join(name))?)
}

pub fn ensure_symlink(target: &str, link: &Path) -> Result<()> {
    if !link.is_symlink() {
        std::os::unix::fs::symlink(target, link)?;
    }
    Ok(())
}
