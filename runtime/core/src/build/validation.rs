//! Finds invalid PTX when it is loaded, and remembers the text that has passed.

use ptxe_compiler::{Config, Diagnostics, Module};
use ptxe_tools::cache::Key;

use super::{COMPILER_BUILD, KernelCache, hash_of, on_large_stack};
use crate::Device;
use crate::error::Result;

impl Device {
    /// Looks for errors in every function, without translating any. A kernel that is valid, and
    /// that ptxe cannot run, is no error here.
    pub fn validate(&self, ptx: &Module) -> Result<()> {
        self.validate_once("module", hash_of(ptx), |config| ptxe_compiler::validate(ptx, config))
    }

    /// As [`validate`](Self::validate), for text that is yet to be linked with other text.
    pub fn validate_part(&self, name: &str, text: &[u8]) -> Result<()> {
        let check = |config: &Config| ptxe_compiler::validate_part(name, text, config);
        self.validate_once("part", Key::of([text]), check)
    }

    fn validate_once(
        &self,
        kind: &str,
        text: Key,
        check: impl FnOnce(&Config) -> Result<(), Diagnostics> + Send,
    ) -> Result<()> {
        on_large_stack(|| {
            let tables = self.table_fingerprint()?.to_string();
            let key = Key::of(["valid 1", kind, COMPILER_BUILD, &tables, &text.to_hex()]);
            let cache = KernelCache::new(self.settings());
            if cache.get(key).is_none() {
                log::info!("validating PTX text");
                check(self.config()?)?;
                cache.put(key, &[]);
            }
            Ok(())
        })
    }
}
