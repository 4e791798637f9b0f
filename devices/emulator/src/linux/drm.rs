//! The ioctls that all of Linux's graphics drivers have, from `drm.h`.

use std::collections::BTreeMap;
use std::os::fd::{IntoRawFd, RawFd};
use std::sync::{Arc, Mutex};

use rustix::fs::{MemfdFlags, ftruncate, memfd_create};
use rustix::io::Errno;

use super::request::{Outcome, Pointer, Request};
use super::{Driver, Node};
use crate::gpu::Object;
use crate::lock;

const VERSION: u8 = 0x00;
const GEM_CLOSE: u8 = 0x09;
const PRIME_HANDLE_TO_FD: u8 = 0x2d;
const PRIME_FD_TO_HANDLE: u8 = 0x2e;

#[repr(C)]
struct Version {
    numbers: [i32; 3],
    name_length: usize,
    name: Pointer<u8>,
    date_and_description: [u64; 4],
}

#[repr(C)]
struct Prime {
    handle: u32,
    flags: u32,
    file: RawFd,
}

/// The objects that another card may import, by their descriptors.
static EXPORTS: Mutex<BTreeMap<RawFd, Arc<Object>>> = Mutex::new(BTreeMap::new());

pub fn forget_export(file: RawFd) {
    let _object = lock(&EXPORTS).remove(&file);
}

pub fn serve(node: &Node, request: &mut Request) -> Outcome {
    match request.code()? {
        VERSION => {
            let version: &mut Version = request.argument()?;
            let name = if matches!(node.driver, Driver::Xe(_)) { "xe" } else { "i915" };
            let length = name.len().min(version.name_length);
            version.name.items(length)?.copy_from_slice(&name.as_bytes()[..length]);
            version.name_length = name.len();
        }
        GEM_CLOSE => node.objects.remove(request.argument::<[u32; 2]>()?[0])?,
        PRIME_HANDLE_TO_FD => {
            let prime: &mut Prime = request.argument()?;
            let object = node.objects.get(prime.handle)?;
            // An importer seeks to the end, to learn the size.
            let file = memfd_create(c"dma-buf", MemfdFlags::CLOEXEC)?;
            ftruncate(&file, object.size())?;
            prime.file = file.into_raw_fd();
            lock(&EXPORTS).insert(prime.file, object);
        }
        PRIME_FD_TO_HANDLE => {
            let prime: &mut Prime = request.argument()?;
            let object = lock(&EXPORTS).get(&prime.file).cloned().ok_or(Errno::BADF)?;
            let known = node.objects.find(|own| Arc::ptr_eq(own, &object));
            prime.handle = known.unwrap_or_else(|| node.objects.add(object));
        }
        _ => return request.unknown(),
    }
    Ok(())
}
