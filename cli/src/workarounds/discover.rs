//! `ptxe workarounds discover`: random kernels, compared across devices, compilers and routes.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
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
use crate::{files, progress, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many kernels to try
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u32,
    /// The first kernel's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    sites: Sites,
    /// Compare each kernel between `cpu` and one other configuration, in turn, and not all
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
    file: PathBuf,
    options: String,
    failure: String,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let settings = options.settings()?;
    let reference = Configuration {
        translator: Translator::new(&settings, Site::cpu()?)?,
        options: "--target cpu".into(),
    };
    let others = configurations(&arguments.sites.find(options)?, &settings)?;
    let seeds: Vec<_> =
        (0..arguments.count).map(|index| u64::from(arguments.seed) + u64::from(index)).collect();
    let batches: Vec<_> = seeds.chunks(KERNELS_IN_A_MODULE).enumerate().collect();
    let findings = progress::map("modules", &batches, |(index, seeds)| {
        let turn = index % others.len();
        let others = if arguments.sample { &others[turn..=turn] } else { &others[..] };
        compare(
            &seeds.iter().copied().map(Kernel::generate).collect::<Vec<_>>(),
            &reference,
            others,
            arguments,
        )
    });
    let findings: Vec<_> =
        findings.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    if options.json {
        terminal::say_json(
            &serde_json::json!({ "kernels": arguments.count, "findings": findings }),
        )?;
    } else {
        findings
            .iter()
            .try_for_each(|it| say!("{} {}: {}", it.file.display(), it.options, it.failure))?;
        let compared = if arguments.sample { "one of" } else { "each of" };
        say!(
            "{} kernels, on `cpu` and {compared} {} configurations: {} failures",
            seeds.len(),
            others.len(),
            findings.len()
        )?;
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
    for site in sites.iter().filter(|site| site.compiler() == Compiler::Igc && site.can_run()) {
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

fn compare(
    kernels: &[Kernel],
    reference: &Configuration,
    others: &[Configuration],
    arguments: &Arguments,
) -> Result<Vec<Finding>> {
    let expected = run_all(kernels, &reference.translator)?;
    let mut findings = Vec::new();
    let mut record = |index: usize, on: &Configuration, failure: String| {
        let file = arguments.output.join(format!("{}.ptx", kernels[index].name));
        std::fs::create_dir_all(&arguments.output)
            .with_context(|| format!("cannot make {}", arguments.output.display()))?;
        let text = standalone(
            &kernels[index],
            expected[index].as_deref().ok(),
            &format!("{}: {failure}", on.options),
        );
        files::write(&file, text.as_bytes())?;
        findings.push(Finding { file, options: on.options.clone(), failure });
        anyhow::Ok(())
    };
    for (index, run) in expected.iter().enumerate() {
        run.as_ref().err().map(|fault| record(index, reference, fault.to_string())).transpose()?;
    }
    for other in others {
        for (index, run) in run_all(kernels, &other.translator)?.into_iter().enumerate() {
            match (run, &expected[index]) {
                (Err(fault), _) => record(index, other, fault.to_string())?,
                (Ok(found), Ok(wanted)) if found != *wanted => {
                    let word = found.iter().zip(wanted).take_while(|(a, b)| a == b).count() / 4;
                    record(
                        index,
                        other,
                        format!("word {word} of the output differs from that on `cpu`"),
                    )?;
                }
                _ => {}
            }
        }
    }
    Ok(findings)
}

/// One run for each kernel. A module that does not build is halved until the cause is alone.
fn run_all(kernels: &[Kernel], translator: &Translator) -> Result<Vec<Run>> {
    let text = kernels.iter().fold(PREAMBLE.to_owned(), |text, kernel| text + &kernel.text);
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

/// The kernel as a file that `ptxe reduce` can run.
fn standalone(kernel: &Kernel, output: Option<&[u8]>, failure: &str) -> String {
    let list = |words: &[u32]| words.iter().map(|word| format!(" {word:#x}")).collect::<String>();
    let zeros = vec![0; kernel.output_bytes()];
    let output: Vec<_> =
        output.unwrap_or(&zeros).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    format!(
        "// Fails with {failure}\n// threads: {}\n// in: u32{}\n// out: u32{}\n{PREAMBLE}{}",
        kernel.threads,
        list(&kernel.input),
        list(&output),
        kernel.text
    )
}
