//! Which CUDA toolkit made a fatbin. SPEC_NOTES.md gives the layouts and the evidence.

use std::ffi::c_void;

const PTX_ENTRY: u16 = 1;
const CUBIN_ENTRY: u16 = 2;
/// From this architecture on, CUDA 12 writes the cubins of CUDA 13.
const FIRST_OF_BOTH: u32 = 100;
/// What such a cubin has in a note, before the toolkit's version.
const SIGNATURE: &[u8] = b"Cuda compilation tools, release ";

struct Entry<'a> {
    kind: u16,
    /// Of PTX, or of the cubin's format.
    version: (u16, u16),
    architecture: u32,
    /// Empty if it is compressed.
    payload: &'a [u8],
}

/// The major versions of the toolkits that made a wrapper's fatbins, where those tell.
///
/// # Safety
/// `wrapper` is null or a fatbin wrapper as nvcc writes it.
pub(crate) unsafe fn makers_of(wrapper: *const c_void) -> Vec<u32> {
    let wrapper = wrapper.cast::<u8>();
    if wrapper.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller's promise. A device link lists its inputs, up to a null pointer.
    unsafe {
        let is_device_link = at::<u32>(wrapper, 4) == 2;
        let (list, most) =
            if is_device_link { (at(wrapper, 16), usize::MAX) } else { (wrapper.add(8), 1) };
        let fatbins = (0..most).map(|index| at::<*const u8>(list, 8 * index));
        fatbins.take_while(|it| !it.is_null()).filter_map(|it| maker(&entries(it))).collect()
    }
}

fn maker(entries: &[Entry]) -> Option<u32> {
    let cubins = || entries.iter().filter(|entry| entry.kind == CUBIN_ENTRY);
    let by_format = |cubin: &Entry| match cubin.version {
        (1, ..8) => Some(12),
        _ => (cubin.architecture < FIRST_OF_BOTH).then_some(13),
    };
    let by_ptx = |entry: &Entry| match (entry.kind, entry.version) {
        (PTX_ENTRY, (..9, _)) => Some(12),
        (PTX_ENTRY, _) => Some(13),
        _ => None,
    };
    let by_signature = |cubin: &Entry| {
        let mut windows = cubin.payload.windows(SIGNATURE.len() + 2);
        str::from_utf8(windows.find_map(|it| it.strip_prefix(SIGNATURE))?).ok()?.parse().ok()
    };
    // Another compiler than nvcc may write older PTX than its toolkit would.
    (cubins().find_map(by_format))
        .or_else(|| entries.iter().find_map(by_ptx))
        .or_else(|| cubins().find_map(by_signature))
}

unsafe fn entries<'a>(fatbin: *const u8) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    // SAFETY: the caller's promise.
    unsafe {
        let mut offset = usize::from(at::<u16>(fatbin, 6));
        let end = offset + at::<usize>(fatbin, 8);
        while offset < end {
            let entry = fatbin.add(offset);
            let (header, size) = (at::<u32>(entry, 4) as usize, at::<usize>(entry, 8));
            let is_compressed = at::<u32>(entry, 16) != 0;
            let plain_size = if is_compressed { 0 } else { size };
            entries.push(Entry {
                kind: at(entry, 0),
                version: (at(entry, 26), at(entry, 24)),
                architecture: at(entry, 28),
                payload: std::slice::from_raw_parts(entry.add(header), plain_size),
            });
            offset += (header + size).max(1);
        }
    }
    entries
}

unsafe fn at<T>(base: *const u8, offset: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { base.add(offset).cast::<T>().read_unaligned() }
}
