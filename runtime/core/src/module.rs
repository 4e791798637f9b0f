//! A PTX module in a context: its variables, and its kernels, which are compiled one by one.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use ptxe_compiler::{DataVariable, KernelSignature, ParameterKind};
use ptxe_tools::cache::Key;

use crate::context::ALIGNMENT;
use crate::error::{Result, error};
use crate::texture::{self, Descriptor};
use crate::{Buffer, Context, Kernel, MemoryKind, build};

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
    /// The `.global` and `.const` variables, but for the managed ones.
    pub data: Option<Buffer>,
    /// It may be another context's.
    pub managed: Option<Buffer>,
    /// What the opaque variables point to, by the offsets of their handles.
    descriptors: HashMap<u64, Buffer>,
}

impl Context {
    /// Loads PTX text. `name` is the file name that messages give.
    pub fn load(&self, name: &str, ptx: &[u8]) -> Result<Module> {
        self.instantiate(Arc::new(ptxe_compiler::Module::parse(name, ptx)?))
    }

    /// Loads a module that is already parsed or linked. Each call makes new variables.
    pub fn instantiate(&self, ptx: Arc<ptxe_compiler::Module>) -> Result<Module> {
        self.instantiate_with(ptx, self, None)
    }

    /// As [`instantiate`](Self::instantiate), but the managed variables are those of an `earlier`
    /// module of this PTX, or else new ones in the common memory of `keeper`.
    #[doc(hidden)]
    pub fn instantiate_with(
        &self,
        ptx: Arc<ptxe_compiler::Module>,
        keeper: &Context,
        earlier: Option<Buffer>,
    ) -> Result<Module> {
        self.status()?;
        let layout = ptx.data();
        let (mut descriptors, mut handles) = (HashMap::new(), Vec::new());
        for (variable, offset) in opaque_variables(&ptx) {
            let mut words = Descriptor::of_variable(variable)?.words();
            words.resize(texture::LARGEST_BYTES / 4, 0);
            let descriptor = self.upload(&words)?;
            handles.push((offset, descriptor.address().to_le_bytes().to_vec()));
            descriptors.insert(offset, descriptor);
        }
        let (split, align) = (layout.managed_offset, ALIGNMENT.max(layout.align as usize));
        let allocate = |owner: &Context, kind, size: u64| {
            (size > 0).then(|| owner.allocate_aligned(kind, size as usize, align)).transpose()
        };
        let data = allocate(self, MemoryKind::Device, split)?;
        let is_new = earlier.is_none();
        let managed = match is_new {
            true => allocate(keeper, MemoryKind::Shared, layout.size - split)?,
            false => earlier,
        };
        let bases = [&data, &managed].map(|part| part.as_ref().map_or(0, Buffer::address));
        let (own, shared): (Vec<_>, Vec<_>) =
            layout.initial_runs_apart(bases).chain(handles).partition(|run| run.0 < split);
        if let Some(data) = &data {
            data.initialize(own)?;
        }
        if let Some(managed) = managed.as_ref().filter(|_| is_new) {
            managed.initialize(shared.into_iter().map(|(at, bytes)| (at - split, bytes)))?;
        }
        let (context, ptx_hash) = (self.clone(), OnceLock::new());
        let shared = Shared { context, ptx, ptx_hash, data, managed, descriptors };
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

    /// Compiles all the module's kernels at once, rather than each at its first use. One that cannot
    /// be compiled gives its error then.
    pub fn compile_all(&self) {
        let kernels = self.kernels().iter().filter_map(|it| self.kernel(&it.name).ok());
        let kernels: Vec<_> = kernels.collect();
        let shapes = kernels.iter().map(|kernel| (kernel, kernel.usual_shape()));
        Kernel::compile_together(self.shared.context.device(), shapes);
    }

    /// The memory of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<Buffer> {
        let variable = self.ptx().variable(name).ok_or_else(|| {
            let names = self.ptx().data().variables.iter().map(|variable| variable.name.as_str());
            error!(NotFound, "there is no variable `{name}`; the module has {}", some_of(names))
        })?;
        self.shared.memory_of(variable)
    }

    /// The first state of a texture, sampler or surface variable, and the memory of its descriptor.
    #[doc(hidden)]
    pub fn descriptor(&self, name: &str) -> Result<(Descriptor, Buffer)> {
        let variable = self.ptx().variable(name);
        let (variable, buffer) = variable
            .zip(variable.and_then(|variable| self.shared.descriptors.get(&variable.offset)))
            .ok_or_else(|| error!(NotFound, "there is no texture, sampler or surface `{name}`"))?;
        Ok((Descriptor::of_variable(variable)?, buffer.clone()))
    }

    /// The allocation that holds every variable but the managed ones, if there are any.
    pub fn data(&self) -> Option<&Buffer> {
        self.shared.data.as_ref()
    }

    /// The allocation that holds the managed variables, if there are any.
    pub fn managed_data(&self) -> Option<&Buffer> {
        self.shared.managed.as_ref()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // Its owner does not know of this context's kernels.
        if let Some(managed) = self.managed.take_if(|it| *it.context() != self.context) {
            self.context.0.retire(managed);
        }
    }
}

impl Shared {
    pub fn memory_of(&self, variable: &DataVariable) -> Result<Buffer> {
        let (part, offset) = match variable.offset.checked_sub(self.ptx.data().managed_offset) {
            Some(offset) => (&self.managed, offset),
            None => (&self.data, variable.offset),
        };
        let part = part.as_ref().ok_or_else(|| error!(NotFound, "the module has no variables"))?;
        part.slice(offset as usize, variable.size as usize)
    }

    pub fn ptx_hash(&self) -> Key {
        *self.ptx_hash.get_or_init(|| build::hash_of(&self.ptx))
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
