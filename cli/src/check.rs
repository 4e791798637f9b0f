//! `ptxe check`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ptxe_igc::spirv::{self, SpirvError};
use ptxe_runtime::compiler::{self, Config, Diagnostic, Module, Variant};
use ptxe_runtime::image::HostBinary;
use rayon::prelude::*;
use serde::Serialize;

use crate::input::Input;
use crate::options::{Options, config_for_device};
use crate::terminal::{BAD, GOOD, WARNING, counted, say_json};
use crate::{binary, dependencies, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, fatbins, libraries or programs; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Check for this target instead of the device's
    #[arg(long, value_name = "T")]
    target: Option<String>,
}

#[derive(Default, Serialize)]
struct FileVerdict {
    file: String,
    runs: bool,
    /// What stops the file, or one of its modules, as a whole.
    errors: Vec<String>,
    warnings: Vec<String>,
    kernels: Vec<KernelVerdict>,
    /// The shared libraries that it brings in, if they hold kernels or have problems.
    libraries: Vec<FileVerdict>,
}

impl FileVerdict {
    fn is_blank(&self) -> bool {
        self.kernels.is_empty() && self.errors.is_empty() && self.warnings.is_empty()
    }

    fn conclude(mut self) -> Self {
        self.runs = self.errors.is_empty()
            && self.kernels.iter().all(|kernel| kernel.runs)
            && self.libraries.iter().all(|library| library.runs);
        self
    }
}

#[derive(Serialize)]
struct KernelVerdict {
    name: String,
    runs: bool,
    errors: Vec<Diagnostic>,
    /// What is wrong with the SPIR-V that a user's table made of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    invalid: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let config = match arguments.target.as_deref() {
        None => config_for_device(&options.settings()?)?,
        target => options.config(target)?,
    };
    let target = &config.target().name;
    let mut verdicts = Vec::new();
    for path in &arguments.files {
        let verdict = judge_file(path, &config);
        if !options.json {
            print(&verdict, target)?;
        }
        verdicts.push(verdict);
    }
    if options.json {
        say_json(&serde_json::json!({ "target": target, "files": verdicts }))?;
    }
    let failures = verdicts.iter().filter(|verdict| !verdict.runs).count();
    ensure!(failures == 0, "{} will not run in full", counted(failures, "file"));
    Ok(())
}

/// Judges a file together with the shared libraries that it brings in.
fn judge_file(path: &Path, config: &Config) -> FileVerdict {
    let (mut verdict, binary) = judge_alone(path, config);
    let dependencies = binary.map(|binary| dependencies::of(path, &binary)).unwrap_or_default();
    let libraries = dependencies.found.iter().map(|path| judge_alone(path, config).0.conclude());
    verdict.libraries = libraries.filter(|library| !library.is_blank()).collect();
    for name in dependencies.missing {
        verdict.warnings.push(format!("it needs {name}, which was not found and so not checked"));
    }
    if verdict.kernels.is_empty() && verdict.errors.is_empty() && verdict.libraries.is_empty() {
        verdict.warnings.push("it holds no kernel, so none was checked".to_owned());
    }
    verdict.conclude()
}

fn judge_alone(path: &Path, config: &Config) -> (FileVerdict, Option<HostBinary>) {
    let mut verdict = FileVerdict { file: files::name(path), ..FileVerdict::default() };
    let input = match Input::read(path) {
        Ok(input) => input,
        Err(error) => return (FileVerdict { errors: vec![format!("{error:#}")], ..verdict }, None),
    };
    if let Some(binary) = &input.binary {
        verdict.errors.extend(binary::linkage_problems(binary));
        let lacking = binary::unsupported_imports(binary).join(", ");
        if !lacking.is_empty() {
            verdict
                .warnings
                .push(format!("it imports {lacking}, which ptxe lacks: those calls fail"));
        }
    }
    for module in &input.modules {
        match module {
            Err(error) => verdict.errors.push(format!("{error:#}")),
            Ok(module) => {
                let kernels = judge_kernels(module, config);
                // No kernel reaches the functions in which this can still find something.
                if kernels.iter().all(|kernel| kernel.runs) {
                    verdict
                        .errors
                        .extend(module.check_syntax().err().map(|errors| errors.to_string()));
                }
                verdict.kernels.extend(kernels);
            }
        }
    }
    (verdict, input.binary)
}

fn judge_kernels(module: &Module, config: &Config) -> Vec<KernelVerdict> {
    let judge = |kernel: &compiler::KernelSignature| {
        let outcome = compiler::compile(module, &[&kernel.name], config, Variant::default());
        let validated = outcome.as_ref().ok().filter(|_| config.tables().has_overlay());
        let invalid = validated.and_then(|compiled| invalidity(&compiled.spirv));
        let errors = outcome.err().map_or_else(Vec::new, |errors| errors.0);
        let runs = errors.is_empty() && invalid.is_none();
        KernelVerdict { name: kernel.name.clone(), runs, errors, invalid }
    };
    module.kernels().par_iter().map(judge).collect()
}

fn invalidity(words: &[u32]) -> Option<String> {
    match spirv::validate(&spirv::to_bytes(words)) {
        Err(error @ SpirvError::Invalid(_)) => Some(format!("with your table it becomes {error}")),
        // A launch goes ahead without the validator too.
        Err(error @ SpirvError::NotRun(_)) => Some(error.to_string()),
        Ok(()) | Err(SpirvError::Missing(_)) => None,
    }
}

fn print(verdict: &FileVerdict, target: &str) -> Result<()> {
    let (file, all) = (&verdict.file, counted(verdict.kernels.len(), "kernel"));
    let failing: Vec<_> = verdict.kernels.iter().filter(|kernel| !kernel.runs).collect();
    match failing.len() {
        _ if verdict.runs => say!("{file}: {GOOD}ok{GOOD:#}: {all} for {target}")?,
        0 => say!("{file}: {BAD}will not run{BAD:#}")?,
        count => say!("{file}: {count} of {all} {BAD}will not run{BAD:#} on {target}")?,
    }
    let indented = |text: &str, margin: &str| text.replace('\n', &format!("\n{margin}"));
    for error in &verdict.errors {
        say!("  {}", indented(error, "  "))?;
    }
    for library in verdict.libraries.iter().filter(|library| !library.runs) {
        say!("  it needs {}", library.file)?;
    }
    for warning in &verdict.warnings {
        say!("  {WARNING}warning{WARNING:#}: {}", indented(warning, "  "))?;
    }
    for kernel in failing {
        say!("  {}:", kernel.name)?;
        if let Some(cause) = &kernel.invalid {
            say!("    {}", indented(cause, "    "))?;
        }
        // An unrolled loop repeats one cause many times.
        let mut causes = HashSet::new();
        for error in kernel.errors.iter().filter(|error| causes.insert(&error.message)) {
            say!("    {}", indented(&error.to_string(), "    "))?;
        }
    }
    verdict.libraries.iter().try_for_each(|library| print(library, target))
}
