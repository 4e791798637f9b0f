//! Translates each kernel of a file, and remembers the outcome.

use std::path::Path;

use anyhow::Error;
use indicatif::ProgressBar;
use ptxe_igc::spirv::{self, SpirvError};
use ptxe_runtime::compiler::{self, Config, Diagnostic, Module, Variant};
use ptxe_runtime::image::{Format, ImageError};
use ptxe_tools::cache::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Judge;
use crate::input::Input;
use crate::progress;

/// A bar would only flash for a file of this size.
const QUICK_BYTES: usize = 100_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    /// What stops the file, or one of its modules, as a whole.
    pub errors: Vec<String>,
    pub kernels: Vec<KernelVerdict>,
}

#[derive(Serialize, Deserialize)]
pub struct KernelVerdict {
    pub name: String,
    pub runs: bool,
    pub errors: Vec<Diagnostic>,
    /// What is wrong with the SPIR-V that a user's table made of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalid: Option<String>,
}

pub fn judge(name: &str, bytes: &[u8], Judge { config, cache }: &Judge) -> Found {
    // With a user's table the verdict depends on the validator too.
    let is_kept = Format::of(bytes) == Format::Host && !config.tables().has_overlay();
    let Some(cache) = cache.as_ref().filter(|_| is_kept) else {
        return judge_anew(name, bytes, config);
    };
    let settings = ptxe_runtime::translation_identity(config);
    let key = Key::of([b"verdict 1", settings.as_bytes(), name.as_bytes(), bytes]);
    cache.get(key).and_then(|entry| serde_json::from_slice(&entry).ok()).unwrap_or_else(|| {
        let found = judge_anew(name, bytes, config);
        if !found.kernels.is_empty() {
            let _ = serde_json::to_vec(&found).map(|entry| cache.put(key, &entry));
        }
        found
    })
}

fn judge_anew(name: &str, bytes: &[u8], config: &Config) -> Found {
    let bar =
        if bytes.len() > QUICK_BYTES { progress::bar("kernels", 0) } else { ProgressBar::hidden() };
    let input = match Input::of_bytes(name.to_owned(), bytes) {
        Ok(input) => input,
        Err(error) => return Found { errors: vec![format!("{error:#}")], kernels: Vec::new() },
    };
    let modules: Vec<&Module> = input.modules.iter().flatten().collect();
    bar.set_length(modules.iter().map(|module| module.kernels().len() as u64).sum());
    let judge_module = |module: &&Module| {
        let kernels =
            module.kernels().par_iter().map(|kernel| judge_kernel(module, &kernel.name, config));
        let kernels: Vec<_> = kernels.inspect(|_| bar.inc(1)).collect();
        // No kernel reaches the functions in which this can still find something.
        let error = kernels.iter().all(|kernel| kernel.runs).then(|| module.check_syntax().err());
        (kernels, error.flatten().map(|errors| errors.to_string()))
    };
    let (kernels, errors): (Vec<_>, Vec<_>) = modules.par_iter().map(judge_module).unzip();
    Found {
        errors: unusable_modules(&input).into_iter().chain(errors.into_iter().flatten()).collect(),
        kernels: kernels.into_iter().flatten().collect(),
    }
}

/// Those without PTX share one line, as a library has hundreds.
fn unusable_modules(input: &Input) -> Vec<String> {
    let errors = input.modules.iter().filter_map(|module| module.as_ref().err());
    let (lacking, others): (Vec<&Error>, Vec<&Error>) =
        errors.partition(|error| matches!(error.downcast_ref(), Some(ImageError::NoPtx(_))));
    let shown = |error: &&Error| format!("{error:#}");
    let is_pytorch = Path::new(&input.name)
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"libtorch"));
    let cure = match is_pytorch {
        true => "PyTorch's releases on PyPI leave it out, and conda-forge's `pytorch` has it",
        false => {
            "Build it with `nvcc -arch=compute_80`, or add `-gencode arch=compute_80,code=compute_80`"
        }
    };
    let summary = match (lacking.len(), input.modules.len()) {
        (0 | 1, _) => lacking.first().map(shown),
        (count, all) if count == all => Some(format!("it holds machine code but no PTX. {cure}")),
        (count, all) => {
            Some(format!("{count} of its {all} modules hold machine code but no PTX. {cure}"))
        }
    };
    summary.into_iter().chain(others.iter().map(shown)).collect()
}

fn judge_kernel(module: &Module, name: &str, config: &Config) -> KernelVerdict {
    let outcome = compiler::compile(module, &[name], config, Variant::default());
    let validated = outcome.as_ref().ok().filter(|_| config.tables().has_overlay());
    let invalid = validated.and_then(|compiled| invalidity(&compiled.spirv));
    let errors = outcome.err().map_or_else(Vec::new, |errors| errors.0);
    KernelVerdict {
        name: name.to_owned(),
        runs: errors.is_empty() && invalid.is_none(),
        errors,
        invalid,
    }
}

fn invalidity(words: &[u32]) -> Option<String> {
    match spirv::validate(&spirv::to_bytes(words)) {
        Err(error @ SpirvError::Invalid(_)) => Some(format!("with your table it becomes {error}")),
        // A launch goes ahead without the validator too.
        Err(error @ SpirvError::NotRun(_)) => Some(error.to_string()),
        Ok(()) | Err(SpirvError::Missing(_)) => None,
    }
}
