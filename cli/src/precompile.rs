//! `ptxe compile --cache`

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use ptxe_runtime::compiler::Module;
use ptxe_runtime::{Device, Precompiled, Variants, demangled};
use ptxe_tools::cache::{Cache, Key, SIZE_LIMIT};
use serde::Serialize;

use crate::input::Input;
use crate::options::Options;
use crate::terminal::{BAD, counted, say_json, warning};
use crate::{dependencies, files, progress};

#[derive(clap::Args)]
#[group(id = "ahead", conflicts_with_all = ["output", "target", "kernel", "emit", "no_validate", "flattened"])]
pub struct Arguments {
    /// Write no file, but fill the device's kernel cache, also for the libraries that FILE links
    #[arg(long)]
    cache: bool,
    /// With --cache: only kernels with this in their PTX or C++ name; may be repeated
    #[arg(long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// With --cache: also the variants that only unusual launches need
    #[arg(long)]
    all_variants: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    device: String,
    compiled: usize,
    cached: usize,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    /// `None` if a whole module cannot be read.
    kernel: Option<String>,
    error: String,
}

pub fn run(file: &Path, arguments: &Arguments, options: &Options) -> Result<()> {
    let (settings, start) = (options.settings()?, Instant::now());
    let device = Device::open(&settings)?;
    device.config()?;
    if let Some(folder) = &settings.cache {
        // A launch goes on without the cache, but here all the work would be lost.
        Cache::at(folder.join("kernels"))
            .put(Key::of(["writable"]), &[])
            .with_context(|| format!("cannot write to the cache in {}", folder.display()))?;
    }
    let mut summary = Summary { device: device.name().to_owned(), ..Summary::default() };
    let modules = read_modules(file, &mut summary.failures)?;
    let precompilers: Vec<_> = modules.iter().map(|(_, ptx)| device.precompiler(ptx)).collect();
    let mut kernels = Vec::new();
    for ((file, ptx), precompiler) in modules.iter().zip(&precompilers) {
        let names = ptx.kernels().iter().map(|kernel| &kernel.name);
        let wanted = names.filter(|name| arguments.wants(name));
        kernels.extend(wanted.map(|name| (file, name, precompiler)));
    }
    if kernels.is_empty() && summary.failures.is_empty() {
        let which = if arguments.filters.is_empty() { "" } else { " that --filter lets through" };
        bail!("{} has no kernel{which}", files::name(file));
    }

    let variants = if arguments.all_variants { Variants::All } else { Variants::Usual };
    let threads = settings.jobs().get().min(kernels.len().max(1));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let bar = progress::bar("kernels", kernels.len());
    let outcomes = pool.install(|| {
        ptxe_lab::parallel_map(&kernels, |(_, name, precompiler)| {
            let outcome = precompiler.compile(name, variants);
            bar.inc(1);
            outcome
        })
    });
    drop(bar);

    let mut all_bytes = 0;
    for ((file, name, _), outcome) in kernels.into_iter().zip(outcomes) {
        match outcome {
            Ok(Precompiled { was_cached, bytes, .. }) => {
                *(if was_cached { &mut summary.cached } else { &mut summary.compiled }) += 1;
                all_bytes += bytes;
            }
            Err(error) => summary.failures.push(Failure {
                file: file.clone(),
                kernel: Some(name.clone()),
                error: causes(&error),
            }),
        }
    }
    if all_bytes > SIZE_LIMIT {
        let (needed, kept) = (all_bytes >> 20, SIZE_LIMIT >> 20);
        warning(format_args!(
            "these kernels take {needed} MiB, and the cache keeps {kept}; choose with --filter"
        ));
    }
    if options.json { say_json(&summary) } else { print(&summary, start) }?;
    ensure!(summary.failures.is_empty(), "not all of {} is in the cache", files::name(file));
    Ok(())
}

impl Arguments {
    fn wants(&self, kernel: &str) -> bool {
        let passes = |name: &str| self.filters.iter().any(|filter| name.contains(filter));
        self.filters.is_empty() || passes(kernel) || passes(&demangled(kernel))
    }
}

/// The modules of a file and of the libraries that it links, each with its file's name.
fn read_modules(path: &Path, failures: &mut Vec<Failure>) -> Result<Vec<(String, Module)>> {
    let input = Input::read(path)?;
    let libraries = input.binary.as_ref().map(|binary| dependencies::of(path, binary));
    let libraries = libraries.unwrap_or_default();
    for name in libraries.missing {
        warning(format_args!("{name} was not found, so its kernels are not compiled"));
    }
    let mut files = vec![(input.name, input.modules)];
    files.extend(libraries.found.iter().map(|path| {
        let modules = Input::read(path).map_or_else(|error| vec![Err(error)], |it| it.modules);
        (files::name(path), modules)
    }));
    let mut all = Vec::new();
    for (file, modules) in files {
        for module in modules {
            let file = file.clone();
            match module {
                Ok(module) => all.push((file, module)),
                Err(error) => {
                    failures.push(Failure { file, kernel: None, error: format!("{error:#}") })
                }
            }
        }
    }
    Ok(all)
}

/// An unrolled loop repeats one cause many times.
fn causes(error: &ptxe_runtime::Error) -> String {
    let Some(diagnostics) = error.diagnostics() else { return error.to_string() };
    let mut seen = HashSet::new();
    let distinct = diagnostics.0.iter().filter(|diagnostic| seen.insert(&diagnostic.message));
    distinct.map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn print(summary: &Summary, start: Instant) -> Result<()> {
    let Summary { device, compiled, cached, failures } = summary;
    for Failure { file, kernel, error } in failures {
        let what = kernel.as_deref().map_or_else(|| "a module".to_owned(), demangled);
        say!("{file}: {what} {BAD}failed{BAD:#}:\n  {}", error.replace('\n', "\n  "))?;
    }
    let failed = failures.iter().filter(|failure| failure.kernel.is_some()).count();
    say!(
        "{} for {device}: {compiled} compiled, {cached} cached already, {failed} failed, in {:.1} s",
        counted(compiled + cached + failed, "kernel"),
        start.elapsed().as_secs_f64()
    )
}
