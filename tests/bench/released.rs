//! The kernels of released programs, which are fetched and never kept in the repository.

use std::path::Path;

use anyhow::{Context, Result};
use ptxe_runtime::compiler::{Config, Module, Tables};
use ptxe_runtime::image::{HostBinary, Ptx};
use ptxe_tests::llama;

/// A kernel, and the text of its module.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub name: &'a str,
    pub body: &'a str,
    pub ptx: &'a Ptx,
}

pub fn ggml_modules() -> Result<Vec<Ptx>> {
    modules_of(&llama::installed_alone().join("lib/libggml-cuda.so"))
}

pub fn modules_of(library: &Path) -> Result<Vec<Ptx>> {
    let name = library.display().to_string();
    let modules = HostBinary::read(&name, &std::fs::read(library)?)?.modules;
    Ok(modules.into_iter().flatten().flatten().collect())
}

pub fn kernels_of(ptx: &Ptx) -> impl Iterator<Item = Kernel<'_>> {
    let bodies = str::from_utf8(&ptx.text).unwrap_or_default().split(".entry ").skip(1);
    bodies.map(move |body| Kernel { name: body.split('(').next().unwrap_or_default(), body, ptx })
}

/// The longest kernel with this in its name. ggml has empty ones for shapes that it does not use.
pub fn find<'a>(modules: &'a [Ptx], part: &str) -> Result<Kernel<'a>> {
    let kernels = modules.iter().flat_map(kernels_of).filter(|it| it.name.contains(part));
    kernels.max_by_key(|it| it.body.len()).with_context(|| format!("no kernel is named {part}"))
}

pub fn config(target: &str) -> Result<Config> {
    Config::new(Tables::builtin(), target).map_err(anyhow::Error::msg)
}

pub fn parse(ptx: &Ptx) -> Result<Module> {
    Ok(Module::parse(&ptx.name, &ptx.text)?)
}

impl Kernel<'_> {
    /// Whether it has an `mma` of f16, bf16 or bytes.
    pub fn has_product(&self) -> bool {
        let forms = self.body.split("mma.sync").skip(1).filter_map(|it| it.split(' ').next());
        forms.into_iter().any(|form| !form.contains("tf32"))
    }

    /// Its name, up to its parameters.
    pub fn label(&self) -> String {
        format!("`{}`", self.name.split("Ev").next().unwrap_or_default())
    }
}
