//! `ptxe workarounds discover`: random kernels, compared across devices, compilers and routes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ptxe_arrays::parse_count;
use ptxe_lab::program::{Argument, Launch};
use ptxe_lab::random::{Kernel, PREAMBLE};
use ptxe_lab::site::{Fault, Run, Site};
use ptxe_runtime::Settings;
use ptxe_runtime::compiler::Prefer;
use ptxe_workarounds::{Compiler, Symptom};
use serde::Serialize;

use super::Sites;
use crate::options::Options;
use crate::subject::Translator;
use crate::terminal::counted;
use crate::{files, progress, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many kernels to try
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = parse_count::<u32>)]
    count: u32,
    /// The first kernel's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = parse_count::<u32>)]
    seed: u32,
    #[command(flatten)]
    sites: Sites,
    /// Compare each kernel between two configurations, taken in turn, and not between all
    #[arg(long)]
    sample: bool,
    /// The folder for the kernels that fail
    #[arg(short, long, value_name = "DIR", default_value = "discovered")]
    output: PathBuf,
}

/// Starting a compiler costs more than a kernel does.
const KERNELS_IN_A_MODULE: usize = 20;

struct Configuration {
    translator: Translator,
    /// The options that select it.
    options: String,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    options: String,
    failure: String,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let cpu = Configuration {
        translator: Translator::new(&settings, Site::cpu()?)?,
        options: "--target cpu".into(),
    };
    let mut all = configurations(&arguments.sites.find(options)?, &settings)?;
    all.push(cpu);
    let seeds: Vec<_> =
        (0..arguments.count).map(|index| u64::from(arguments.seed) + u64::from(index)).collect();
    let batches: Vec<_> = seeds.chunks(KERNELS_IN_A_MODULE).enumerate().collect();
    let findings = progress::map("modules", &batches, |(index, seeds)| {
        // The CPU runtime takes ten times as long as IGC, so a sample's fixed side is not `cpu`.
        let chosen = match arguments.sample {
            true => vec![&all[0], &all[1 + index % (all.len() - 1)]],
            false => all.iter().collect(),
        };
        let kernels: Vec<_> = seeds.iter().copied().map(Kernel::generate).collect();
        compare(&kernels, &chosen, &all[all.len() - 1], &arguments.output)
    });
    let findings: Vec<_> =
        findings.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if options.json {
        terminal::say_json(
            &serde_json::json!({ "kernels": arguments.count, "findings": findings }),
        )?;
    } else {
        findings.iter().try_for_each(|it| say!("{} {}: {}", it.file, it.options, it.failure))?;
        let compared = if arguments.sample { "2" } else { "all" };
        let (kernels, failures) =
            (counted(seeds.len(), "kernel"), counted(findings.len(), "failure"));
        say!("{kernels}, each on {compared} of {} configurations: {failures}", all.len())?;
    }
    ensure!(
        findings.is_empty(),
        "`ptxe reduce FILE -o OUT`, with the options shown, shrinks each failure"
    );
    Ok(())
}

fn configurations(sites: &[Site], settings: &Settings) -> Result<Vec<Configuration>> {
    let routes = match settings.prefer {
        Some(prefer) => vec![Some(prefer)],
        None => vec![None, Some(Prefer::Visa), Some(Prefer::Spirv)],
    };
    let mut all = Vec::new();
    for site in sites.iter().rev().filter(|site| site.compiler() == Compiler::Igc && site.can_run())
    {
        for prefer in &routes {
            let flag =
                prefer.map_or(String::new(), |it| format!(" --prefer {it:?}").to_lowercase());
            let mut translator = Translator::new(settings, site.clone())?;
            translator.config.prefer = *prefer;
            all.push(Configuration {
                translator,
                options: format!("--target {} --igc {}{flag}", site.platform, site.version),
            });
        }
    }
    ensure!(
        !all.is_empty(),
        "kernels run only for the targets bmg and dg2, with the IGC that `ptxe setup igc` fetches"
    );
    Ok(all)
}

/// Where the configurations do not all agree, `cpu` says which is wrong.
fn compare(
    kernels: &[Kernel],
    chosen: &[&Configuration],
    cpu: &Configuration,
    folder: &Path,
) -> Result<Vec<Finding>> {
    let runs =
        chosen.iter().map(|it| run_all(kernels, &it.translator)).collect::<Result<Vec<_>>>()?;
    let mut findings = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let mut results: Vec<_> =
            chosen.iter().zip(&runs).map(|(on, runs)| (*on, runs[index].clone())).collect();
        if results.iter().all(|(_, run)| run.is_ok() && *run == results[0].1) {
            continue;
        }
        if !chosen.iter().any(|it| std::ptr::eq(*it, cpu)) {
            results.push((cpu, run_all(std::slice::from_ref(kernel), &cpu.translator)?.remove(0)));
        }
        let expected =
            results.iter().rev().find_map(|(on, run)| Some((&on.options, run.as_deref().ok()?)));
        for (on, run) in &results {
            let failure = match (run, expected) {
                (Err(fault), _) => fault.to_string(),
                (Ok(found), Some((other, wanted))) if found != wanted => {
                    let word = found.iter().zip(wanted).take_while(|(a, b)| a == b).count() / 4;
                    format!("word {word} of the output differs from that of {other}")
                }
                _ => continue,
            };
            let file = folder.join(format!("{}.ptx", kernel.name));
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
            let alone = std::slice::from_ref(kernel);
            let fails_alone = run_all(alone, &on.translator)?[0].as_ref().ok() == run.as_ref().ok();
            let text = standalone(
                kernel,
                if fails_alone { alone } else { kernels },
                expected.map(|(_, output)| output),
                &format!("{}: {failure}", on.options),
            );
            files::write(&file, text.as_bytes())?;
            findings.push(Finding {
                file: file.display().to_string(),
                options: on.options.clone(),
                failure,
            });
        }
    }
    Ok(findings)
}

/// One run for each kernel. A module that does not build is halved until the cause is alone.
fn run_all(kernels: &[Kernel], translator: &Translator) -> Result<Vec<Run>> {
    let text = module_text(kernels);
    let launch = |name: &str| {
        let kernel = kernels.iter().find(|kernel| kernel.name == name)?;
        let input =
            Argument::Input(kernel.input.iter().flat_map(|word| word.to_le_bytes()).collect());
        let arguments = vec![input, Argument::Output(kernel.output_bytes())];
        Some(Launch {
            kernel: name.into(),
            blocks: 1,
            threads: [kernel.threads, 1, 1],
            arguments,
            resident: false,
        })
    };
    let translate = || {
        let program = translator.translate("random.ptx", &text, launch)?;
        ptxe_igc::spirv::validate(&program.spirv)?;
        anyhow::Ok(program)
    };
    let translated = std::panic::catch_unwind(std::panic::AssertUnwindSafe(translate));
    let fault = match translated {
        Ok(Ok(program)) => match translator.site.run(&program)? {
            Ok(runs) => return Ok(runs),
            Err(fault) => fault,
        },
        Ok(Err(error)) => Fault::new(Symptom::Refusal, format!("ptxe: {error:#}")),
        Err(_) => Fault::new(Symptom::Crash, "ptxe's compiler panicked"),
    };
    if kernels.len() == 1 {
        return Ok(vec![Err(fault)]);
    }
    let (first, second) = kernels.split_at(kernels.len() / 2);
    Ok([run_all(first, translator)?, run_all(second, translator)?].concat())
}

fn module_text(kernels: &[Kernel]) -> String {
    kernels.iter().fold(PREAMBLE.to_owned(), |text, kernel| text + &kernel.text)
}

/// A file in which `ptxe reduce` can run the kernel, in the company in which it fails.
fn standalone(kernel: &Kernel, module: &[Kernel], output: Option<&[u8]>, failure: &str) -> String {
    let list = |words: &[u32]| words.iter().map(|word| format!(" {word:#x}")).collect::<String>();
    let zeros = vec![0; kernel.output_bytes()];
    let output: Vec<_> =
        output.unwrap_or(&zeros).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    format!(
        "// Fails with {failure}\n// kernel: {}\n// threads: {}\n// in: u32{}\n// out: u32{}\n{}",
        kernel.name,
        kernel.threads,
        list(&kernel.input),
        list(&output),
        module_text(module)
    )
}
