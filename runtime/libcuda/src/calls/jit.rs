//! Images to parsed PTX, the JIT options, and the linker.

use std::fmt::Display;
use std::time::{Duration, Instant};

use ptxe_runtime::compiler;
use ptxe_runtime::image::{self, Format, Ptx};

use crate::objects::{context, device};
use crate::prelude::*;

static LINKERS: Index<Linker> = Index::new(CUDA_ERROR_INVALID_HANDLE);

/// The options of one call. Those that tune NVIDIA's compiler mean nothing here, so only the logs
/// and the time are kept.
#[derive(Default)]
pub struct Options {
    info_log: Option<Log>,
    error_log: Option<Log>,
    wall_time: Option<Plain<*mut *mut c_void>>,
    /// The errors and the time of all steps so far.
    totals: Mutex<(String, Duration)>,
}

struct Log {
    buffer: Plain<*mut std::ffi::c_char>,
    room: usize,
    /// The option's value, which is overwritten with the bytes used.
    size: Plain<*mut *mut c_void>,
}

impl Options {
    /// # Safety
    /// The arrays, and the buffers that they name, outlive the options.
    pub unsafe fn read(
        count: u32,
        keys: In<CUjit_option>,
        values: *mut *mut c_void,
    ) -> Result<Self> {
        let (keys, given) = (keys.items(count as usize)?, In::from(values));
        let given = given.items(count as usize)?;
        let index_of = |key| keys.iter().rposition(|other| *other == key);
        let log = |buffer, size| {
            let (buffer, size) = (given[index_of(buffer)?], index_of(size)?);
            let room = given[size].addr() as u32 as usize;
            Some(Log { buffer: Plain(buffer.cast()), room, size: Plain(values.wrapping_add(size)) })
        };
        if index_of(CU_JIT_GLOBAL_SYMBOL_COUNT).is_some_and(|index| !given[index].is_null()) {
            return refuse("CU_JIT_GLOBAL_SYMBOL_NAMES");
        }
        Ok(Self {
            info_log: log(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES),
            error_log: log(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES),
            wall_time: index_of(CU_JIT_WALL_TIME).map(|index| Plain(values.wrapping_add(index))),
            totals: Mutex::default(),
        })
    }

    /// Does `step`, and adds to the logs and the time.
    pub fn report<T, E: Display + Into<Error>>(
        &self,
        step: impl FnOnce() -> std::result::Result<T, E>,
    ) -> Result<T> {
        let start = Instant::now();
        let outcome = step();
        let (errors, time) = &mut *self.totals.lock();
        *time += start.elapsed();
        if let Err(error) = &outcome {
            *errors += &format!("{}{error}", if errors.is_empty() { "" } else { "\n" });
        }
        for (log, text) in [(&self.info_log, ""), (&self.error_log, errors)] {
            if let Some(Log { buffer, room, size }) = log {
                let used = Out::from(buffer.0).set_text(text, *room).map_or(0, |used| used - 1);
                Out::from(size.0).offer(std::ptr::without_provenance_mut(used));
            }
        }
        if let Some(Plain(slot)) = self.wall_time {
            Out::from(slot.cast::<f32>()).offer(time.as_secs_f32() * 1000.0);
        }
        outcome.map_err(E::into)
    }

    /// # Safety
    /// `image` is null, or points to PTX that ends in NUL, or to a fatbin or a cubin.
    pub unsafe fn parse_image(&self, image: *const c_void) -> Result<Arc<compiler::Module>> {
        ensure(!image.is_null())?;
        let sources = self.report(|| unsafe { image::read_pointer("module", image) })?;
        self.parse(&sources, unsafe { image::points_to_text(image) })
    }

    pub fn parse_file(&self, path: &Text) -> Result<Arc<compiler::Module>> {
        let (name, bytes) = read_file(path)?;
        self.parse(&self.report(|| image::read(&name, &bytes))?, Format::of(&bytes) == Format::Text)
    }

    /// Text is validated now. What a fatbin or a cubin holds has been through a compiler, and may be
    /// large, so its functions wait until a kernel needs them.
    fn parse(&self, sources: &[Ptx], is_text: bool) -> Result<Arc<compiler::Module>> {
        let sources: Vec<_> =
            sources.iter().map(|ptx| (ptx.name.as_str(), &ptx.text[..])).collect();
        let device = &device::get(0)?.core;
        self.report(|| {
            let module = compiler::Module::link(&sources)?;
            if is_text {
                device.validate(&module)?;
            }
            ptxe_runtime::Result::<_>::Ok(Arc::new(module))
        })
    }
}

fn read_file(path: &Text) -> Result<(String, Vec<u8>)> {
    let path = path.path()?;
    let bytes = std::fs::read(path).map_err(|cause| {
        log::info!("cannot read {}: {cause}", path.display());
        Error(CUDA_ERROR_FILE_NOT_FOUND)
    })?;
    Ok((path.display().to_string(), bytes))
}

/// Its "cubin" is a fatbin of all the PTX that it was given, which the loader links again.
struct Linker {
    handle: Handle,
    options: Options,
    sources: Mutex<Vec<Ptx>>,
    /// Every result lives as long as the linker.
    results: Mutex<Vec<Vec<u8>>>,
}

impl Linker {
    fn add(&self, kind: CUjitInputType, name: &str, bytes: &[u8]) -> Result {
        if kind == CU_JIT_INPUT_NVVM {
            return refuse("NVVM IR as a linker's input");
        }
        ensure(kind < CU_JIT_INPUT_NVVM && !bytes.is_empty())?;
        let sources = self.options.report(|| image::read(name, bytes))?;
        if let (Format::Text, [part]) = (Format::of(bytes), &sources[..]) {
            let device = &device::get(0)?.core;
            self.options.report(|| device.validate_part(name, &part.text))?;
        }
        self.sources.lock().extend(sources);
        Ok(())
    }
}

pub unsafe fn cuLinkCreate_v2(
    count: u32,
    keys: In<CUjit_option>,
    values: *mut *mut c_void,
    linker: Out<CUlinkState>,
) -> Result {
    context::current()?;
    let options = unsafe { Options::read(count, keys, values) }?;
    let (sources, results) = Default::default();
    linker.set_with(|| {
        Ok(LINKERS
            .add(&PROCESS, |handle| Linker { handle, options, sources, results })
            .handle
            .raw())
    })
}

/// An input's own options only tune NVIDIA's compiler.
pub unsafe fn cuLinkAddData_v2(
    linker: Handle,
    kind: CUjitInputType,
    data: *mut c_void,
    size: usize,
    name: Text,
    _count: u32,
    _keys: *mut CUjit_option,
    _values: *mut *mut c_void,
) -> Result {
    let name = name.get().ok().filter(|name| !name.is_empty()).unwrap_or("input");
    LINKERS.get(linker)?.add(kind, name, In::from(data.cast::<u8>()).items(size)?)
}

pub fn cuLinkAddFile_v2(
    linker: Handle,
    kind: CUjitInputType,
    path: Text,
    _count: u32,
    _keys: *mut CUjit_option,
    _values: *mut *mut c_void,
) -> Result {
    let linker = LINKERS.get(linker)?;
    let (name, bytes) = read_file(&path)?;
    linker.add(kind, &name, &bytes)
}

pub fn cuLinkComplete(linker: Handle, image: Out<*mut c_void>, size: Out<usize>) -> Result {
    let linker = LINKERS.get(linker)?;
    let sources = linker.sources.lock();
    linker.options.parse(&sources, false)?;
    let mut packed = image::pack(&sources);
    image.set(packed.as_mut_ptr().cast())?;
    size.offer(packed.len());
    linker.results.lock().push(packed);
    Ok(())
}

pub fn cuLinkDestroy(linker: Handle) -> Result {
    LINKERS.remove(linker).map(drop)
}
