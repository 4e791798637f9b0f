//! `ptxe check`

mod kernels;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ptxe_runtime::compiler::Config;
use ptxe_runtime::image::{Format, HostBinary};
use ptxe_tools::cache::Cache;
use serde::Serialize;

use crate::options::{Options, config_for_device};
use crate::terminal::{counted, say_json};
use crate::{binary, dependencies, files};
use kernels::KernelVerdict;

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, fatbins, libraries or programs; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Check for this target instead of the device's
    #[arg(long, value_name = "T")]
    target: Option<String>,
}

struct Judge<'a> {
    config: &'a Config,
    cache: Option<Cache>,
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

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let config = match arguments.target.as_deref() {
        None => config_for_device(&options.settings()?)?,
        target => options.config(target)?,
    };
    let cache = options.settings()?.cache.map(|folder| Cache::at(folder.join("kernels")));
    let (target, judge) = (&config.target().name, Judge { config: &config, cache });
    let mut verdicts = Vec::new();
    for path in &arguments.files {
        let verdict = judge_file(path, &judge);
        if !options.json {
            report::print(&verdict, target)?;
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
fn judge_file(path: &Path, judge: &Judge) -> FileVerdict {
    let (mut verdict, binary) = judge_alone(path, judge);
    let dependencies = binary.map(|binary| dependencies::of(path, &binary)).unwrap_or_default();
    let libraries = dependencies.found.iter().map(|path| judge_alone(path, judge).0.conclude());
    verdict.libraries = libraries.filter(|library| !library.is_blank()).collect();
    for name in dependencies.missing {
        verdict.warnings.push(format!("it needs {name}, which was not found and so not checked"));
    }
    if verdict.kernels.is_empty() && verdict.errors.is_empty() && verdict.libraries.is_empty() {
        verdict.warnings.push("it holds no kernel, so none was checked".to_owned());
    }
    verdict.conclude()
}

fn judge_alone(path: &Path, judge: &Judge) -> (FileVerdict, Option<HostBinary>) {
    let mut verdict = FileVerdict { file: files::name(path), ..FileVerdict::default() };
    let bytes = match files::read(path) {
        Ok(bytes) => bytes,
        Err(error) => return (FileVerdict { errors: vec![format!("{error:#}")], ..verdict }, None),
    };
    // A damaged file is reported with its kernels.
    let is_host = Format::of(&bytes) == Format::Host;
    let binary = is_host.then(|| HostBinary::read_linkage(&verdict.file, &bytes).ok()).flatten();
    if let Some(binary) = &binary {
        verdict.errors.extend(binary::linkage_problems(binary));
        for (names, verb, fault) in [
            (binary::closed_libraries(binary), "links", "which ptxe cannot run"),
            (binary::unsupported_imports(binary), "imports", "which ptxe lacks"),
        ] {
            let warning = || format!("it {verb} {}, {fault}: those calls fail", names.join(", "));
            verdict.warnings.extend((!names.is_empty()).then(warning));
        }
    }
    let found = kernels::judge(&verdict.file, &bytes, judge);
    verdict.errors.extend(found.errors);
    verdict.kernels = found.kernels;
    (verdict, binary)
}
