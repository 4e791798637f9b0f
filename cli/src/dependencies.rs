//! The shared libraries that a binary brings in, found as the loader finds them. Nothing is run.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use ptxe_runtime::image::HostBinary;

use crate::binary;

/// Its strings include the whole path of each library that the system has installed.
const LOADER_CACHE: &str = "/etc/ld.so.cache";
const SYSTEM_FOLDERS: [&str; 4] = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"];

#[derive(Default)]
pub struct Dependencies {
    /// In the loader's order, without NVIDIA's own.
    pub found: Vec<PathBuf>,
    pub missing: Vec<String>,
}

/// A file whose libraries are still to be found.
struct Needs {
    libraries: Vec<String>,
    /// The `RPATH` folders of the file and of those that brought it in.
    inherited: Vec<PathBuf>,
    /// Its `RUNPATH` folders, which set the inherited ones aside.
    own: Vec<PathBuf>,
}

impl Needs {
    fn of(path: &Path, binary: &HostBinary, inherited: &[PathBuf]) -> Self {
        let origin = path.parent().unwrap_or(Path::new(".")).to_string_lossy();
        let expand = |folder: &String| {
            PathBuf::from(folder.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin))
        };
        let folders: Vec<_> = binary.library_folders.iter().map(expand).collect();
        let (rpath, own) =
            if binary.has_rpath { (folders, Vec::new()) } else { (Vec::new(), folders) };
        Self { libraries: binary.libraries.clone(), inherited: [&rpath, inherited].concat(), own }
    }

    fn candidates(&self, name: &str, loader_cache: &[u8]) -> Vec<PathBuf> {
        if name.contains('/') {
            return vec![name.into()];
        }
        let from_user = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
        let rpath = if self.own.is_empty() { &self.inherited[..] } else { &[] };
        let folders = (rpath.iter().cloned())
            .chain(from_user.iter().flat_map(env::split_paths))
            .chain(self.own.iter().cloned());
        let installed =
            loader_cache.split(|&byte| byte == 0).map(|text| Path::new(OsStr::from_bytes(text)));
        let installed = installed.filter(|path| path.is_absolute() && path.ends_with(name));
        (folders.map(|folder| folder.join(name)))
            .chain(installed.map(Path::to_owned))
            .chain(SYSTEM_FOLDERS.map(|folder| Path::new(folder).join(name)))
            .collect()
    }
}

pub fn of(path: &Path, binary: &HostBinary) -> Dependencies {
    let loader_cache = fs::read(LOADER_CACHE).unwrap_or_default();
    // A program's `$ORIGIN` is where the file itself lies, whatever links lead to it.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut pending = VecDeque::from([Needs::of(&path, binary, &[])]);
    let (mut dependencies, mut seen) = (Dependencies::default(), HashSet::new());
    while let Some(needs) = pending.pop_front() {
        for name in &needs.libraries {
            let file_name = name.rsplit('/').next().unwrap_or(name);
            if binary::is_nvidias_library(file_name) || !seen.insert(name.clone()) {
                continue;
            }
            match needs.candidates(name, &loader_cache).into_iter().find_map(read_library) {
                Some((path, library)) => {
                    pending.push_back(Needs::of(&path, &library, &needs.inherited));
                    dependencies.found.push(path);
                }
                None => dependencies.missing.push(name.clone()),
            }
        }
    }
    dependencies
}

/// The loader too passes over a file that is not a 64-bit library.
fn read_library(path: PathBuf) -> Option<(PathBuf, HostBinary)> {
    let bytes = path.is_file().then(|| fs::read(&path).ok())??;
    Some((path, HostBinary::read_linkage("", &bytes).ok()?))
}
