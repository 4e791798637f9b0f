//! A PTX module in a context: its variables, and its kernels, which are compiled one by one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use ptxe_compiler::{DataVariable, KernelSignature, ParameterKind};
use ptxe_tools::cache::Key;

use crate::context::ALIGNMENT;
use crate::error::{Result, error};
use crate::texture::{self, Descriptor};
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
    /// What the opaque variables point to, in their order.
    descriptors: Vec<Buffer>,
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
        let (mut descriptors, mut handles) = (Vec::new(), Vec::new());
        for (variable, offset) in opaque_variables(&ptx) {
            let mut words = Descriptor::of_variable(variable)?.words();
            words.resize(texture::LARGEST_BYTES / 4, 0);
            let descriptor = self.upload(&words)?;
            handles.push((offset, descriptor.address().to_le_bytes().to_vec()));
            descriptors.push(descriptor);
        }
        let mut data = None;
        if !layout.variables.is_empty() {
            let is_managed = layout.variables.iter().any(|variable| variable.is_managed);
            let kind = if is_managed { MemoryKind::Shared } else { MemoryKind::Device };
            let align = ALIGNMENT.max(layout.align as usize);
            let buffer = self.allocate_aligned(kind, layout.size as usize, align)?;
            buffer.initialize(layout.initial_runs(buffer.address()).chain(handles))?;
            data = Some(buffer);
        }
        let shared =
            Shared { context: self.clone(), ptx, ptx_hash: OnceLock::new(), data, descriptors };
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

    /// The first state of a texture, sampler or surface variable, and the memory of its descriptor.
    #[doc(hidden)]
    pub fn descriptor(&self, name: &str) -> Result<(Descriptor, Buffer)> {
        let mut all = opaque_variables(self.ptx()).zip(&self.shared.descriptors);
        let ((variable, _), buffer) = (all.find(|((variable, _), _)| variable.name == name))
            .ok_or_else(|| error!(NotFound, "there is no texture, sampler or surface `{name}`"))?;
        Ok((Descriptor::of_variable(variable)?, buffer.clone()))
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

/// Each with the offset of its handle; an array has several.
fn opaque_variables(ptx: &ptxe_compiler::Module) -> impl Iterator<Item = (&DataVariable, u64)> {
    let opaque =
        ptx.data().variables.iter().filter(|variable| variable.kind != ParameterKind::Bytes);
    opaque.flat_map(|variable| {
        (0..variable.size / 8).map(move |index| (variable, variable.offset + 8 * index))
    })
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
