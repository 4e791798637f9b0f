//! The version of the IGC library that a program has really loaded.
//!
//! Neither `ocloc`, the driver nor their binaries tell it, but the library's full file name does.
//! Several may be installed, and each program asks for one name, on a search path of its own.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::cache::{Cache, Key};
use crate::locate::{library_version, output_of};
use crate::{ScratchFolder, Version, child};

const LIBRARY: &str = "libigc.so.";

/// A SPIR-V module without a kernel. To build it, a program must load its IGC.
pub fn empty_module() -> Vec<u8> {
    let header = [0x0723_0203, 0x0001_0200, 0, 1, 0];
    let [addresses, linkage, kernel] = [4, 5, 6].map(|capability| [2 << 16 | 17, capability]);
    let physical_64_opencl = [3 << 16 | 14, 2, 2];
    let words = [&header[..], &addresses, &linkage, &kernel, &physical_64_opencl].concat();
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// None if this process has loaded no IGC, or several, or one whose name gives no version.
pub fn of_this_process() -> Option<Version> {
    let maps = fs::read("/proc/self/maps").ok()?;
    let maps = String::from_utf8_lossy(&maps);
    of_library(&only_igc(maps.lines().filter_map(|line| line.get(line.find('/')?..)))?)
}

/// As [`of_this_process`], for `ocloc`. The answer is kept for as long as nothing changes that
/// chooses its libraries.
pub(crate) fn of_ocloc(ocloc: &Path) -> Option<Version> {
    let [search_path, preloaded] =
        ["LD_LIBRARY_PATH", "LD_PRELOAD"].map(|name| env::var_os(name).unwrap_or_default());
    let names = ["libocloc.so", "libigc.so.1", "libigc.so.2"];
    let files = env::split_paths(&search_path).flat_map(|it| names.map(|name| it.join(name)));
    let files = files.chain([ocloc.to_owned(), "/etc/ld.so.cache".into()]);
    let key = Key::of(files.filter_map(|it| identity(&it)).chain([format!("{preloaded:?}")]));

    let cache = Cache::named("versions");
    let entry = cache.get(key).and_then(|entry| String::from_utf8(entry).ok()).unwrap_or_default();
    if let [version, library, known] = entry.lines().collect::<Vec<_>>()[..]
        && identity(library.as_ref()).as_deref() == Some(known)
    {
        return Version::parse(version);
    }
    let library = loaded_by(ocloc)?;
    let version = of_library(&library)?;
    let entry = format!("{version}\n{}\n{}", library.display(), identity(&library)?);
    let _ = cache.put(key, entry.as_bytes());
    Some(version)
}

/// Changes when the file does, or the link that leads to it.
fn identity(path: &Path) -> Option<String> {
    let (file, data) = (fs::canonicalize(path).ok()?, fs::metadata(path).ok()?);
    Some(format!("{path:?} {file:?} {} {} {}", data.size(), data.ctime(), data.ctime_nsec()))
}

/// The dynamic loader names each library as it starts it, also behind a script.
fn loaded_by(ocloc: &Path) -> Option<PathBuf> {
    let folder = ScratchFolder::new().ok()?;
    folder.write("empty.spv", &empty_module()).ok()?;
    let mut command = Command::new(ocloc);
    command.args(["compile", "-spirv_input", "-file", "empty.spv", "-device", "dg2"]);
    command.current_dir(folder.path()).env("LD_DEBUG", "files").env_remove("LD_DEBUG_OUTPUT");
    let log = child::run(&mut command, &[], Duration::from_secs(60)).ok()?.log();
    only_igc(log.lines().filter_map(|line| Some(line.split_once("calling init: ")?.1)))
}

fn only_igc<'a>(files: impl Iterator<Item = &'a str>) -> Option<PathBuf> {
    let is_igc = |file: &&str| file.rsplit('/').next().is_some_and(|it| it.starts_with(LIBRARY));
    let mut found: BTreeSet<_> = files.filter(is_igc).collect();
    found.pop_first().filter(|_| found.is_empty()).map(PathBuf::from)
}

fn of_library(library: &Path) -> Option<Version> {
    let mut version = library_version(library)?;
    // Debian's IGC 1.0 builds all call themselves 1.0.1.
    if version.parts() == [1, 0, 1] {
        version = debian_version(library).unwrap_or(version);
    }
    version.parts().get(..3).map(Version::new)
}

fn debian_version(library: &Path) -> Option<Version> {
    let file = fs::canonicalize(library).ok()?;
    let listing = output_of("dpkg-query", &["--listfiles", "libigc1"])?;
    listing.lines().find(|line| fs::canonicalize(line).is_ok_and(|owned| owned == file))?;
    let packaged = output_of("dpkg-query", &["--show", "--showformat=v${Version}", "libigc1"])?;
    Version::after(&packaged, "v")
}
