//! The fatbins that nvcc's start-up code has registered, and the map from host symbols to device ones.
//!
//! Registration only takes notes. A module is loaded when something in it is first used, and
//! unloaded with the library that holds it.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{CStr, CString};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::prelude::*;
use crate::{exit, toolkit};

/// Its handle is its address.
struct Module {
    wrapper: usize,
    /// The major versions of those that made it.
    toolkits: Vec<u32>,
    library: OnceLock<Result<usize>>,
    /// It was unregistered at exit, and is kept for the destructors that have yet to run.
    is_retired: AtomicBool,
}

struct Symbol {
    module: Arc<Module>,
    host: usize,
    name: CString,
    kind: SymbolKind,
    /// A kernel's handle, or a managed variable's address. 0 until it is first used.
    resolved: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Kernel,
    Variable,
    /// Host code reaches it through a pointer, which is what nvcc registers.
    Managed,
}

type Map<K, V> = HashMap<K, V, BuildHasherDefault<DefaultHasher>>;

struct Registry {
    /// By handle, each with its symbols.
    modules: Map<usize, (Arc<Module>, Vec<Arc<Symbol>>)>,
    /// Every file that uses a template kernel registers the one host function. The first counts.
    by_host: Map<usize, Vec<Arc<Symbol>>>,
    /// Kernels by their handles.
    kernels: Map<usize, Arc<Symbol>>,
    /// Managed variables by their addresses.
    managed: Map<usize, Arc<Symbol>>,
    /// Those of all modules, once that has been asked.
    toolkits: Option<BTreeSet<u32>>,
}

/// A fatbin has been registered, and so has an exit handler that would run before ours.
static HAS_NEW_MODULE: AtomicBool = AtomicBool::new(false);

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry::new());
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    const fn new() -> Self {
        const fn map<V>() -> Map<usize, V> {
            Map::with_hasher(BuildHasherDefault::new())
        }
        Self { modules: map(), by_host: map(), kernels: map(), managed: map(), toolkits: None }
    }

    fn symbol(&self, host: usize) -> Option<&Arc<Symbol>> {
        let all = self.by_host.get(&host)?;
        all.iter().find(|symbol| !symbol.module.is_retired.load(Ordering::Relaxed)).or(all.first())
    }

    fn resolve(&mut self, symbol: &Arc<Symbol>, value: usize) {
        let is_kernel = symbol.kind == SymbolKind::Kernel;
        let by_value = if is_kernel { &mut self.kernels } else { &mut self.managed };
        let old = symbol.resolved.swap(value, Ordering::AcqRel);
        // After a reset, another variable may have come to the old address.
        if by_value.get(&old).is_some_and(|known| Arc::ptr_eq(known, symbol)) {
            by_value.remove(&old);
        }
        if value != 0 {
            by_value.insert(value, symbol.clone());
        }
    }

    fn remove(&mut self, handle: usize) -> Option<Arc<Module>> {
        let (module, symbols) = self.modules.remove(&handle)?;
        for symbol in &symbols {
            self.resolve(symbol, 0);
            let rivals = self.by_host.entry(symbol.host).or_default();
            if let Some(place) = rivals.iter().rposition(|rival| Arc::ptr_eq(rival, symbol)) {
                rivals.remove(place);
            }
            if rivals.is_empty() {
                self.by_host.remove(&symbol.host);
            }
        }
        if self.modules.is_empty() {
            // This copy of the runtime may go with the same library, and must leave nothing behind.
            *self = Self::new();
            exit::stop_watching();
        }
        self.toolkits = None;
        Some(module)
    }
}

impl Module {
    fn library(&self) -> Result<CUlibrary> {
        if let Some(library) = self.library.get() {
            return library.map(pointer);
        }
        let (mut library, image, none) = (null_mut(), pointer(self.wrapper), null_mut());
        // SAFETY: the wrapper lives for as long as the module is known.
        let outcome = unsafe {
            cuLibraryLoadData(&mut library, image, null_mut(), none, 0, null_mut(), none, 0)
        };
        if let Err(loser) = self.library.set(outcome.map(|()| library.expose_provenance())) {
            unload(loser);
        }
        self.library()
    }
}

fn unload(library: Result<usize>) {
    // SAFETY: the driver checks handles. There is nobody to tell of a failure.
    let _ = library.and_then(|library| unsafe { cuLibraryUnload(pointer(library)) });
}

impl Symbol {
    fn resolved(&self) -> Option<usize> {
        Some(self.resolved.load(Ordering::Acquire)).filter(|&value| value != 0)
    }

    /// Points host code's pointer at this managed variable.
    fn publish(self: &Arc<Self>) -> Result {
        crate::context::bind()?;
        let address = self.location()?.0 as usize;
        registry().resolve(self, address);
        // SAFETY: nvcc registered this pointer for us to set.
        unsafe { AtomicUsize::from_ptr(pointer(self.host)) }.store(address, Ordering::Release);
        Ok(())
    }

    fn location(&self) -> Result<(CUdeviceptr, usize)> {
        let get =
            if self.kind == SymbolKind::Managed { cuLibraryGetManaged } else { cuLibraryGetGlobal };
        let (mut address, mut size) = (0, 0);
        // SAFETY: the pointers are to locals and to a C string.
        match unsafe { get(&mut address, &mut size, self.module.library()?, self.name.as_ptr()) } {
            Err(CUDA_ERROR_NOT_FOUND) => Err(cudaErrorInvalidSymbol),
            result => result.map(|()| (address, size)),
        }
    }
}

/// Gives the module's handle.
///
/// # Safety
/// `wrapper` is as nvcc writes it, and lives until the module is removed.
pub(crate) unsafe fn add_module(wrapper: *const c_void) -> usize {
    let (library, is_retired) = Default::default();
    // SAFETY: the caller's promise.
    let (wrapper, toolkits) = (wrapper.expose_provenance(), unsafe { toolkit::makers_of(wrapper) });
    let module = Arc::new(Module { wrapper, toolkits, library, is_retired });
    let handle = Arc::as_ptr(&module).expose_provenance();
    let mut registry = registry();
    registry.modules.insert(handle, (module, Vec::new()));
    registry.toolkits = None;
    HAS_NEW_MODULE.store(true, Ordering::Relaxed);
    handle
}

pub(crate) fn add_symbol(handle: usize, host: usize, name: &CStr, kind: SymbolKind) {
    let registry = &mut *registry();
    if let Some((module, symbols)) = registry.modules.get_mut(&handle) {
        let (module, name, resolved) = (module.clone(), name.to_owned(), AtomicUsize::new(0));
        let symbol = Arc::new(Symbol { module, host, name, kind, resolved });
        registry.by_host.entry(host).or_default().push(symbol.clone());
        symbols.push(symbol);
    }
}

/// At exit this takes no lock, which in a forked child nobody might release.
///
/// # Safety
/// `handle` is that of a module which has not been removed.
pub(crate) unsafe fn remove_module(handle: usize) {
    // SAFETY: the caller's promise.
    let Some(module) = (unsafe { pointer::<Module>(handle).as_ref() }) else { return };
    if exit::stays_loaded(module.wrapper) {
        return module.is_retired.store(true, Ordering::Relaxed);
    }
    let module = registry().remove(handle);
    if let Some(&library) = module.as_ref().and_then(|module| module.library.get()) {
        unload(library);
    }
}

#[inline]
pub(crate) fn watch_for_exit() {
    if HAS_NEW_MODULE.load(Ordering::Relaxed) {
        let registry = registry();
        if HAS_NEW_MODULE.swap(false, Ordering::Relaxed) && !registry.modules.is_empty() {
            exit::watch();
        }
    }
}

/// The major versions of the toolkits that made the modules.
pub(crate) fn toolkits() -> BTreeSet<u32> {
    let registry = &mut *registry();
    let all = registry.modules.values().flat_map(|(module, _)| &module.toolkits);
    registry.toolkits.get_or_insert_with(|| all.copied().collect()).clone()
}

/// The kernel that a host function stands for.
pub(crate) fn kernel(function: *const c_void) -> Result<CUkernel> {
    let symbol = registry().symbol(function.addr()).cloned();
    let symbol = symbol.filter(|symbol| symbol.kind == SymbolKind::Kernel);
    let symbol = symbol.ok_or(cudaErrorInvalidDeviceFunction)?;
    if let Some(kernel) = symbol.resolved() {
        return Ok(pointer(kernel));
    }
    let mut kernel = null_mut();
    // SAFETY: the pointers are to a local and to a C string.
    match unsafe { cuLibraryGetKernel(&mut kernel, symbol.module.library()?, symbol.name.as_ptr()) }
    {
        Err(CUDA_ERROR_NOT_FOUND) => Err(cudaErrorInvalidDeviceFunction),
        result => {
            result?;
            registry().resolve(&symbol, kernel.expose_provenance());
            Ok(kernel)
        }
    }
}

/// The kernel for a host function or a `cudaKernel_t`: callers may pass either.
pub(crate) fn any_kernel(function: *const c_void) -> Result<CUkernel> {
    kernel(function).or_else(|error| {
        // SAFETY: the driver checks handles, and the pointer is to a local.
        let is_kernel = unsafe { cuKernelGetParamCount(function.cast_mut(), &mut 0) }.is_ok();
        if is_kernel { Ok(function.cast_mut()) } else { Err(error) }
    })
}

/// The current context's function for either of those.
pub(crate) fn function(host: *const c_void) -> Result<CUfunction> {
    let mut function = null_mut();
    // SAFETY: the driver checks handles, and the pointer is to a local.
    unsafe { cuKernelGetFunction(&mut function, any_kernel(host)?) }.map(|()| function)
}

/// The host function that stands for a kernel, if there is one.
pub(crate) fn host_function(kernel: CUkernel) -> Option<*mut c_void> {
    registry().kernels.get(&kernel.addr()).map(|symbol| pointer(symbol.host))
}

/// The device address and size of the variable that a host symbol stands for.
pub(crate) fn variable(host: *const c_void) -> Result<(CUdeviceptr, usize)> {
    let registry = registry();
    let symbol = registry.symbol(host.addr()).or_else(|| registry.managed.get(&host.addr()));
    let symbol = symbol.filter(|symbol| symbol.kind != SymbolKind::Kernel).cloned();
    drop(registry);
    symbol.ok_or(cudaErrorInvalidSymbol)?.location()
}

pub(crate) fn publish_managed_variables(handle: usize) -> Result {
    let registry = registry();
    let symbols = registry.modules.get(&handle).into_iter().flat_map(|(_, symbols)| symbols);
    let managed = symbols.filter(|symbol| symbol.kind == SymbolKind::Managed);
    let firsts = managed.filter_map(|symbol| registry.symbol(symbol.host));
    let due: Vec<_> = firsts.filter(|symbol| symbol.resolved().is_none()).cloned().collect();
    drop(registry);
    due.iter().try_for_each(Symbol::publish)
}

/// Host code asks for its managed variables only once, so those that a reset has ended are made
/// anew at once.
pub(crate) fn renew_managed_variables() -> Result {
    // SAFETY: both results may be declined.
    let is_gone = |address| {
        unsafe { cuMemGetAddressRange_v2(null_mut(), null_mut(), address as u64) }.is_err()
    };
    let mut due: Vec<_> = registry().managed.values().cloned().collect();
    due.retain(|symbol| symbol.resolved().is_some_and(is_gone));
    due.iter().try_for_each(Symbol::publish)
}
