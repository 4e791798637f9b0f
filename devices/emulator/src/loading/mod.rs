//! Loads the fetched loader, driver and IGC beside whatever the system has.
//!
//! Each library is [relinked](relink) into a copy when it is first needed. The loader and the
//! driver hold a machine's state, so each machine has its own copies of those.

mod hooks;
mod relink;

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::fs::{self, File};
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use level_zero_sys::{Api, SYSTEM_LOADER};
use libloading::os::unix::Library;
use ptxe_host::guest::Guest;
use ptxe_tools::{Package, Version};

use crate::card::Card;
use crate::{Error, Machine, card_count, lock};

const DRIVER: &str = "libze_intel_gpu.so.1";
/// In a package's folder. The number changes with what [`relink`] does.
const COPIES: &str = "relinked-1";

static CARD_COUNT: OnceLock<Result<u8, Error>> = OnceLock::new();

pub fn api(machine: Machine) -> Result<Api, Error> {
    CARD_COUNT.get_or_init(card_count).clone()?;
    // The loader would only say that it has found no driver.
    load(machine, DRIVER, 0)?;
    let loader = load(machine, SYSTEM_LOADER, 0)?;
    // SAFETY: the library is a Level Zero loader.
    unsafe { Api::load(loader) }.map_err(|cause| failure(SYSTEM_LOADER, cause))
}

pub fn driver_version(machine: Machine) -> Option<Version> {
    ptxe_tools::library_version(&original(machine.package(), DRIVER)?)
}

pub fn adopt_driver(machine: Machine, copy: &Path) -> Result<(), Error> {
    open(machine, DRIVER, copy, 0)
}

fn cards(machine: Machine) -> impl Iterator<Item = Card> {
    let count = CARD_COUNT.get().cloned().and_then(Result::ok).unwrap_or(0);
    (0..count).map(move |index| Card { machine, index })
}

/// The package that supplies a machine's library.
fn package_of(machine: Machine, name: &str) -> Package {
    let is_loaders = name.starts_with("libze_") && name != DRIVER;
    if is_loaders { Package::NewIgc } else { machine.package() }
}

/// The loader, its layers and the driver.
fn is_machines_own(library: &Path) -> bool {
    library.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libze_"))
}

/// The file behind a library's name, as fetched.
fn original(package: Package, name: &str) -> Option<PathBuf> {
    let root = package.fetched()?.join("root");
    let folders = Package::LIBRARY_DIRS.map(|folder| root.join(folder));
    folders.iter().find_map(|folder| folder.join(name).canonicalize().ok())
}

/// Loads a library for the rest of the process's life, and gives the path by which `dlopen` finds
/// it again. `flags` are added to those for `dlopen`.
fn load(machine: Machine, name: &str, flags: c_int) -> Result<PathBuf, Error> {
    static LOADED: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
    let loading = Loading { machine, package: package_of(machine, name), flags };
    ptxe_host::loader::with_lock(|| loading.load(name, &mut lock(&LOADED)))
}

struct Loading {
    machine: Machine,
    package: Package,
    flags: c_int,
}

impl Loading {
    fn load(&self, name: &str, loaded: &mut BTreeMap<PathBuf, PathBuf>) -> Result<PathBuf, Error> {
        let original = original(self.package, name).ok_or(Error::Missing)?;
        let mut copy = self.package.folder().join(COPIES);
        if is_machines_own(&original) {
            copy.push(format!("{:?}", self.machine).to_lowercase());
        }
        // It keeps the full name, which tells IGC's version.
        copy.extend(original.file_name());
        if let Some(library) = loaded.get(&copy) {
            return Ok(library.clone());
        }
        let file = File::open(&original).map_err(|cause| failure(name, cause))?;
        let dependencies = relink::dependencies(&object::ReadCache::new(file));
        // The dynamic loader then finds them among what it has loaded, by their new names.
        for dependency in dependencies.map_err(|cause| failure(name, cause))? {
            self.load(&dependency, loaded)?;
        }
        let path = self.relinked(&original, &copy).map_err(|cause| failure(name, cause))?;
        open(self.machine, name, &path, self.flags)?;
        Ok(loaded.entry(copy).or_insert(path).clone())
    }

    /// The path of `copy`, or of a file in memory if that cannot be had.
    fn relinked(
        &self,
        original: &Path,
        copy: &Path,
    ) -> Result<PathBuf, Box<dyn std::error::Error>> {
        // A program with both ptxe's Rust API and its libcuda holds two emulators, which cannot
        // share a driver.
        // SAFETY: with this flag nothing is loaded.
        let is_taken = is_machines_own(copy)
            && unsafe { Library::open(Some(copy), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }.is_ok();
        if copy.is_file() && !is_taken {
            return Ok(copy.to_owned());
        }
        let mut library = fs::read(original)?;
        let prefix = if self.package == Package::OldIgc { b"old" } else { b"new" };
        relink::relink(&mut library, *prefix)?;
        let save = || {
            fs::create_dir_all(copy.with_file_name(""))?;
            ptxe_tools::write_atomically(copy, &library)
        };
        if !is_taken && save().is_ok() {
            return Ok(copy.to_owned());
        }
        let mut file = ptxe_host::memory_file(c"relinked")?;
        file.write_all(&library)?;
        Ok(format!("/proc/self/fd/{}", file.into_raw_fd()).into())
    }
}

/// Loads a relinked file of the library `name`, whose dependencies are loaded.
fn open(machine: Machine, name: &str, file: &Path, flags: c_int) -> Result<(), Error> {
    // SAFETY: the library is Debian's, and was checked against the archive's signature.
    let library = unsafe { Guest::open(file, libc::RTLD_NOW | flags) };
    // SAFETY: the hooks have the C library's signatures.
    (library.and_then(|it| unsafe { it.image().redirect(&hooks::of(machine, name)) }))
        .map_err(|cause| failure(name, cause))
}

fn failure(library: &str, reason: impl ToString) -> Error {
    Error::Loading { library: library.to_owned(), reason: reason.to_string() }
}
