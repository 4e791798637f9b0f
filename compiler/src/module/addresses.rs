//! What a pointer to a function holds. Only a call in the same loaded module can use it.
//!
//! It is a hash of the module's text, plus the address of the module's data, plus the function's
//! number. So another module, or another load of this one, has other pointers, and its call reports
//! the foreign one. Loads of a module without variables share theirs, since they do the same.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

use super::{Module, Source};
use crate::KernelSignature;
use crate::ir::FunctionId;

/// C++ marks a pointer to a virtual member in the lowest bit.
const STRIDE: u64 = 4;

impl Module {
    /// The pointers to its functions, when its data lies at `base`, or at 0 if it has none.
    pub fn function_addresses(&self, base: u64) -> Range<u64> {
        let first = self.function_origin.wrapping_add(base);
        first..first.saturating_add(STRIDE * self.functions.len() as u64)
    }

    /// The kernel that such a pointer names.
    pub fn kernel_at(&self, base: u64, pointer: u64) -> Option<&KernelSignature> {
        let offset = pointer.wrapping_sub(self.function_addresses(base).start);
        let function = self.functions.get((offset / STRIDE) as usize)?;
        self.kernel(&function.name).filter(|_| offset.is_multiple_of(STRIDE))
    }

    /// The pointers that its code takes to kernels.
    #[doc(hidden)]
    pub fn kernel_pointers(&self, base: u64) -> impl Iterator<Item = u64> {
        let kernels = self.pointed_at().iter().filter(|&&id| self.function(id).is_kernel);
        kernels.map(move |&id| self.function_address(id).wrapping_add(base))
    }

    pub(crate) fn has_data(&self) -> bool {
        !self.data.variables.is_empty()
    }

    /// A function's address, less that of the data.
    pub(crate) fn function_address(&self, id: FunctionId) -> u64 {
        self.function_origin.wrapping_add(Self::function_offset(id))
    }

    /// A function's distance from the first.
    pub(crate) fn function_offset(id: FunctionId) -> u64 {
        STRIDE * u64::from(id.0)
    }

    /// Once all functions and variables are known, and before the parts of the data are joined.
    pub(super) fn place_functions(&mut self, sources: &[Source]) {
        let mut hasher = FxHasher::default();
        sources.iter().for_each(|source| hasher.write(source.text.as_bytes()));
        self.function_origin = hasher.finish() & !0xff;
        // The data of two loads lie apart, and then so do their functions.
        let span = STRIDE * self.functions.len() as u64;
        if self.has_data() && (span > self.data.align || self.managed_bytes > 0) {
            self.data.size = self.data.size.max(span.saturating_sub(self.constant_bytes));
        }
    }
}
