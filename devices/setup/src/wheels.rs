//! The tools that their makers publish as Python wheels. Only the files are used, not Python.

use std::fs::{self, File, Permissions};
use std::io::{self, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::pip;
use crate::staging::Stage;

/// The runtime finds its libraries and built-ins beside itself, so all go into one folder.
pub fn cpu_runtime(stage: &Stage) -> Result<()> {
    // The wheels hold most libraries under several names, and much that the runtime never loads.
    const FAMILIES: [&str; 5] =
        ["libintelocl.so.2", "libcommon_clang.so.2", "clbltfn", "cllibrary", "libocl_svml_"];
    const LIBRARIES: [&str; 6] = [
        "libtbb.so.12",
        "libtbbmalloc.so.2",
        "libimf.so",
        "libsvml.so",
        "libirng.so",
        "libintlc.so.5",
    ];
    unpack(stage, include_str!("../pins/cpu-runtime.txt"), |path| {
        let name = path.file_name()?.to_str()?;
        let is_needed =
            LIBRARIES.contains(&name) || FAMILIES.iter().any(|family| name.starts_with(family));
        is_needed.then(|| Path::new("lib").join(name))
    })
}

pub fn cuda(stage: &Stage) -> Result<()> {
    unpack(stage, include_str!("../pins/cuda.txt"), |path| {
        path.strip_prefix("nvidia/cu13").ok().map(Path::to_owned)
    })?;
    // Wheels cannot hold links, and `-lcudart` needs this one.
    Ok(symlink("libcudart.so.13", stage.contents.join("lib/libcudart.so"))?)
}

pub fn linters(stage: &Stage) -> Result<()> {
    unpack(stage, include_str!("../pins/linters.txt"), |path| {
        let name = path.file_name()?;
        path.parent()?.ends_with("scripts").then(|| Path::new("bin").join(name))
    })
}

/// What wheels would put beside Python, such as `lib`, which `pip install --target` drops.
pub fn data(stage: &Stage, pins: &str) -> Result<()> {
    unpack(stage, pins, |path| Some(path.to_str()?.split_once(".data/data/")?.1.into()))
}

/// Downloads the wheels, and extracts their licences and each file to which `place` gives a path.
fn unpack(stage: &Stage, pins: &str, place: impl Fn(&Path) -> Option<PathBuf>) -> Result<()> {
    for wheel in pip::download(stage, pins)? {
        let name = wheel.file_name().unwrap_or_default().to_string_lossy();
        let project = name.split('-').next().unwrap_or_default();
        eprintln!("Unpacking {project}");
        let place = |path: &Path| {
            place(path).or_else(|| {
                let name = path.file_name()?;
                let is_licence = name.to_str()?.to_lowercase().starts_with("license");
                is_licence.then(|| Path::new("licences").join(project).join(name))
            })
        };
        extract(&wheel, &stage.contents, place).with_context(|| format!("cannot unpack {name}"))?;
    }
    Ok(())
}

fn extract(wheel: &Path, folder: &Path, place: impl Fn(&Path) -> Option<PathBuf>) -> Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(wheel)?))?;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let path = member.enclosed_name().filter(|_| member.is_file());
        let Some(path) = path.and_then(|path| place(&path)) else { continue };
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        io::copy(&mut member, &mut File::create(&path)?)?;
        if member.unix_mode().is_some_and(|mode| mode & 0o100 != 0) {
            fs::set_permissions(&path, Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}
