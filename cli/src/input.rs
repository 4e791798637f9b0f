//! The PTX modules in a file, and choosing kernels among them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use ptxe_runtime::compiler::Module;
use ptxe_runtime::image::{self, Format, HostBinary, Ptx};
use rayon::prelude::*;

use crate::{dump, files};

pub struct Input {
    pub name: String,
    /// A program holds one for each of its source files, and any of them may be unusable.
    pub modules: Vec<Result<Module>>,
    /// If the file is a program, a library or an object file.
    pub binary: Option<HostBinary>,
}

/// A module, and the kernels of it that the user wants.
pub struct Selection {
    pub module: Arc<Module>,
    pub kernels: Vec<String>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        Self::of_bytes(files::name(path), &files::read(path)?)
    }

    pub fn of_bytes(name: String, bytes: &[u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), "{name} is empty");
        let module = match Format::of(bytes) {
            // Text is not copied, so that a file past the size limit is refused in little memory.
            Format::Text => match dump::modules(&name, bytes) {
                Some(modules) => return Ok(Self { name, modules, binary: None }),
                None => Module::parse(&name, bytes).map_err(Into::into),
            },
            Format::Fatbin | Format::Cubin => link(&image::read(&name, bytes)?),
            Format::Host => return Self::of_program(name, bytes),
        };
        Ok(Self { name, modules: vec![module], binary: None })
    }

    fn of_program(name: String, bytes: &[u8]) -> Result<Self> {
        let mut binary = HostBinary::read(&name, bytes)?;
        let modules = binary.modules.par_drain(..).map(|sources| link(&sources?)).collect();
        Ok(Self { name, modules, binary: Some(binary) })
    }

    /// The named kernel, or else every kernel. Never empty.
    pub fn select(self, kernel: Option<&str>) -> Result<Vec<Selection>> {
        let (mut selections, mut all_names, mut unusable) = (Vec::new(), Vec::new(), None);
        for module in self.modules {
            match module {
                Err(error) => unusable = unusable.or(Some(error)),
                Ok(module) => {
                    let mut kernels: Vec<_> =
                        module.kernels().iter().map(|it| it.name.clone()).collect();
                    all_names.extend(kernels.iter().cloned());
                    kernels.retain(|name| kernel.is_none_or(|wanted| wanted == name));
                    if kernels.is_empty() && kernel.is_none() {
                        module.check_syntax()?;
                    } else if !kernels.is_empty() {
                        selections.push(Selection { module: Arc::new(module), kernels });
                    }
                }
            }
        }
        match (unusable, kernel) {
            (None, _) | (_, Some(_)) if !selections.is_empty() => Ok(selections),
            (Some(error), _) => Err(error),
            (None, Some(wanted)) if !all_names.is_empty() => {
                bail!("{} has no kernel `{wanted}`; it has {}", self.name, some_of(&all_names))
            }
            (None, _) => bail!("{} has no kernel (`.entry`)", self.name),
        }
    }

    /// As [`select`](Self::select), for commands that work on one module.
    pub fn select_module(self, kernel: Option<&str>) -> Result<Selection> {
        let name = self.name.clone();
        let mut selections = self.select(kernel)?;
        if selections.len() > 1 && kernel.is_none() {
            let kernels: Vec<_> = selections.into_iter().flat_map(|it| it.kernels).collect();
            return Err(usage!(
                "{name} has several modules; choose with --kernel from {}",
                some_of(&kernels)
            ));
        }
        Ok(selections.swap_remove(0))
    }
}

impl Selection {
    pub fn names(&self) -> Vec<&str> {
        self.kernels.iter().map(String::as_str).collect()
    }
}

fn link(sources: &[Ptx]) -> Result<Module> {
    let files: Vec<_> =
        sources.iter().map(|ptx| (ptx.name.as_str(), ptx.text.as_slice())).collect();
    Ok(Module::link(&files)?)
}

pub fn some_of(names: &[String]) -> String {
    const MOST_SHOWN: usize = 20;
    let shown = names[..names.len().min(MOST_SHOWN)].join(", ");
    if names.len() > MOST_SHOWN {
        format!("{shown} and {} more", names.len() - MOST_SHOWN)
    } else {
        shown
    }
}
