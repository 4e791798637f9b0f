//! A PTX module in a context: its variables, and its kernels, which are compiled one by one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use ptxe_compiler::KernelSignature;
use ptxe_tools::cache::Key;

use crate::context::ALIGNMENT;
use crate::error::{Result, error};
use crate::{Buffer, Context, Kernel, MemoryKind};

/// Loading is quick: nothing is compiled until a kernel is first used.
#[derive(Clone)]
pub struct Module {
    shared: Arc<Shared>,
    kernels: Arc<Mutex<HashMap<String, Kernel>>>,
}

/// What the module's kernels keep alive.
pub(crate) struct Shared {
    pub context: Context,
    pub ptx: Arc<ptxe_compiler::Module>,
    ptx_hash: OnceLock<Key>,
    /// All `.global` and `.const` variables.
    pub data: Option<Buffer>,
}

impl Context {
    /// Loads PTX text. `name` is the file name that messages give.
    pub fn load(&self, name: &str, ptx: &[u8]) -> Result<Module> {
        self.instantiate(Arc::new(ptxe_compiler::Module::parse(name, ptx)?))
    }

    /// Loads a module that is already parsed or linked. Each call makes new variables.
    pub fn instantiate(&self, ptx: Arc<ptxe_compiler::Module>) -> Result<Module> {
        self.status()?;
        let layout = ptx.data();
        let mut data = None;
        if !layout.variables.is_empty() {
            let is_managed = layout.variables.iter().any(|variable| variable.is_managed);
            let kind = if is_managed { MemoryKind::Shared } else { MemoryKind::Device };
            let align = ALIGNMENT.max(layout.align as usize);
            let buffer = self.allocate_aligned(kind, layout.size as usize, align)?;
            buffer.initialize(layout.initial_runs(buffer.address()))?;
            data = Some(buffer);
        }
        let shared = Shared { context: self.clone(), ptx, ptx_hash: OnceLock::new(), data };
        Ok(Module { shared: Arc::new(shared), kernels: Arc::default() })
    }
}

impl Module {
    pub fn ptx(&self) -> &Arc<ptxe_compiler::Module> {
        &self.shared.ptx
    }

    pub fn kernels(&self) -> &[KernelSignature] {
        self.shared.ptx.kernels()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let mut kernels = self.kernels.lock();
        if let Some(kernel) = kernels.get(name) {
            return Ok(kernel.clone());
        }
        let signature = self.shared.ptx.kernel(name).ok_or_else(|| {
            let names = self.kernels().iter().map(|kernel| kernel.name.as_str());
            error!(NotFound, "there is no kernel `{name}`; the module has {}", some_of(names))
        })?;
        let kernel = Kernel::new(self.shared.clone(), signature.clone());
        kernels.insert(name.to_owned(), kernel.clone());
        Ok(kernel)
    }

    /// The memory of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<Buffer> {
        let variables = &self.shared.ptx.data().variables;
        match (&self.shared.data, variables.iter().find(|variable| variable.name == name)) {
            (Some(data), Some(variable)) => {
                data.slice(variable.offset as usize, variable.size as usize)
            }
            _ => {
                let names = variables.iter().map(|variable| variable.name.as_str());
                Err(error!(
                    NotFound,
                    "there is no variable `{name}`; the module has {}",
                    some_of(names)
                ))
            }
        }
    }

    /// The one allocation that holds every variable, if there are any.
    pub fn data(&self) -> Option<&Buffer> {
        self.shared.data.as_ref()
    }
}

impl Shared {
    /// File names are left out: they shape only messages, which are never cached.
    pub fn ptx_hash(&self) -> Key {
        *self.ptx_hash.get_or_init(|| Key::of(self.ptx.sources().map(|(_, text)| text)))
    }
}

fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let count = names.len();
    let shown: Vec<_> = names.take(SHOWN).map(|name| format!("`{name}`")).collect();
    match count {
        0 => "none".to_owned(),
        1..=SHOWN => shown.join(", "),
        _ => format!("{} and {} more", shown.join(", "), count - SHOWN),
    }
}
