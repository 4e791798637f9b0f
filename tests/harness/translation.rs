//! Translates a case in this process, and gives the result to spirv-val and to each IGC.

use std::fs;

use anyhow::{Context, Result, anyhow, bail};
use ptxe_compiler::{Compiled, Config, Module, Tables, Variant};
use ptxe_igc::{Igc, Job, spirv};
use ptxe_tools::cache::{Cache, Key};

use crate::case::Case;

pub fn check_with_every_compiler(case: &Case) -> Result<()> {
    let module = parse(case)?;
    let (new, old) = (Igc::select(None)?, Igc::select(Some("1.0"))?);
    let compilers = [
        ("cpu", "generic", None),
        ("cpu", "cpu", None),
        ("sim:bmg", "bmg", Some(&new)),
        ("sim:dg2", "dg2", Some(&new)),
        ("sim:dg2", "dg2", Some(&old)),
    ];
    for (_, target, igc) in compilers.into_iter().filter(|(device, ..)| case.runs_on(device)) {
        let check = || {
            let config = config(case, target, igc.map(|igc| igc.version().to_string()))?;
            ptxe_compiler::validate(&module, &config)?;
            // One by one, as the runtime compiles them.
            for kernel in module.kernels() {
                let compiled =
                    ptxe_compiler::compile(&module, &[&kernel.name], &config, Variant::default())?;
                let binary = spirv::to_bytes(&compiled.spirv);
                validate(&binary)?;
                if let Some(igc) = igc {
                    let flags = compiled.kernels[0].build_flags.join(" ");
                    igc.compile_checked(&Job::exactly(
                        &binary,
                        target,
                        &flags,
                        &compiled.environment,
                    ))?;
                }
            }
            anyhow::Ok(())
        };
        check().with_context(|| {
            format!("for {target}{}", igc.map(|igc| format!(" on {igc}")).unwrap_or_default())
        })?;
    }
    Ok(())
}

fn validate(module: &[u8]) -> Result<()> {
    // The validator comes with the newest IGC.
    let key = Key::of([Igc::select(None)?.to_string().as_bytes(), module]);
    Cache::named("spirv-val").get_or_make(key, || spirv::validate(module).map(|()| Vec::new()))?;
    Ok(())
}

/// Messages name the file without its folder, so that goldens are the same in every checkout.
pub fn parse(case: &Case) -> Result<Module> {
    Ok(Module::parse(&format!("{}.ptx", case.name), &fs::read(&case.path)?)?)
}

pub fn config(case: &Case, target: &str, compiler_version: Option<String>) -> Result<Config> {
    let mut config = Config::new(Tables::builtin(), target).map_err(|cause| anyhow!(cause))?;
    config.compiler_version = compiler_version;
    for option in case.options.chunks(2) {
        match option {
            [name, value] if name == "--prefer" => {
                config.prefer = Some(value.parse().map_err(|cause: String| anyhow!(cause))?);
            }
            [name, value] if name == "--workaround" => {
                let (id, state) = value.split_once('=').context("expected ID=on or ID=off")?;
                config.workarounds.push((id.to_owned(), state == "on"));
            }
            // These matter only to runs, and to refusals.
            [name, _] if name == "--igc" || name == "--target" => {}
            _ => bail!("unknown option `{}`", option.join(" ")),
        }
    }
    Ok(config)
}

pub fn compile_all(module: &Module, config: &Config) -> Result<Compiled> {
    let names: Vec<_> = module.kernels().iter().map(|kernel| kernel.name.as_str()).collect();
    Ok(ptxe_compiler::compile(module, &names, config, Variant::default())?)
}

/// The vISA snippets in the code that a simulated device gets.
pub fn snippets_on(case: &Case, device: &str) -> Result<Vec<String>> {
    let igc = Igc::select(case.values_of("--igc").last())?;
    let config = config(case, device.trim_start_matches("sim:"), Some(igc.version().to_string()))?;
    Ok(compile_all(&parse(case)?, &config)?
        .kernels
        .into_iter()
        .flat_map(|kernel| kernel.snippets)
        .collect())
}
