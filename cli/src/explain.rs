//! `ptxe explain`

use std::path::PathBuf;

use anyhow::Result;
use ptxe_arrays::parse_extents;
use ptxe_runtime::compiler::{self, Config, Diagnostics, Module, RouteChoice, Variant};
use serde::Serialize;

use crate::input::Input;
use crate::options::Options;
use crate::terminal::{HEADING, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// PTX, or a fatbin or program that holds it; - is standard input
    file: PathBuf,
    /// generic, cpu, tgllp, dg2, mtl, pvc, bmg, lnl or ptl [default: generic]
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Only this kernel
    #[arg(long, value_name = "K")]
    kernel: Option<String>,
    /// The launch's dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    /// The launch's blocks in a cluster
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_extents)]
    cluster: Option<[u32; 3]>,
}

#[derive(Serialize)]
struct Explanation {
    name: String,
    #[serde(flatten)]
    why: compiler::Explanation,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let config = options.config(arguments.target.as_deref())?;
    let (mut kernels, mut errors) = (Vec::new(), Vec::new());
    for selection in Input::read(&arguments.file)?.select(arguments.kernel.as_deref())? {
        for name in selection.kernels {
            match explain(&selection.module, &name, &config, arguments) {
                Ok(why) => kernels.push(Explanation { name, why }),
                Err(diagnostics) => errors.extend(diagnostics.0),
            }
        }
    }
    // A kernel that fails does not hide the others.
    print(&kernels, &config, options)?;
    if errors.is_empty() { Ok(()) } else { Err(Diagnostics(errors).into()) }
}

fn explain(
    module: &Module,
    name: &str,
    config: &Config,
    &Arguments { shared, cluster, .. }: &Arguments,
) -> Result<compiler::Explanation, Diagnostics> {
    let mut variant = Variant { cluster, ..Variant::default() };
    if shared > 0 {
        let own =
            compiler::compile(module, &[name], config, variant)?.kernels[0].static_shared_bytes;
        variant.shared_in_global = own.saturating_add(shared) > config.target().max_shared_bytes;
    }
    compiler::explain_variant(module, name, config, variant)
}

fn print(kernels: &[Explanation], config: &Config, options: &Options) -> Result<()> {
    let (target, version) = (&config.target().name, &config.compiler_version);
    if options.json {
        return say_json(
            &serde_json::json!({ "target": target, "compiler_version": version, "kernels": kernels }),
        );
    }
    let compiler = match config.target().igc_device {
        Some(_) => format!(", IGC {}", version.as_deref().unwrap_or("of unknown version")),
        None => String::new(),
    };
    for kernel in kernels {
        say!("{HEADING}{}{HEADING:#} for {target}{compiler}", kernel.name)?;
        kernel.why.facts.iter().try_for_each(|fact| say!("  {}", fact.text))?;
        print_routes(&kernel.why.routes)?;
    }
    Ok(())
}

fn print_routes(routes: &[RouteChoice]) -> Result<()> {
    /// One long route does not push every reason off the screen.
    const WIDEST_COLUMN: usize = 36;
    let actions: Vec<_> = routes.iter().map(describe_action).collect();
    let form_width =
        routes.iter().map(|route| route.form.len()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let action_width = actions.iter().map(String::len).max().unwrap_or(0).min(WIDEST_COLUMN);
    for (RouteChoice { line, form, reason, .. }, action) in routes.iter().zip(actions) {
        say!(
            "{}",
            format!("{line:6}  {form:form_width$}  {action:action_width$}  {reason}").trim_end()
        )?;
    }
    Ok(())
}

fn describe_action(route: &RouteChoice) -> String {
    let words = [route.kind].into_iter().chain(route.name.split_whitespace());
    let action = words.collect::<Vec<_>>().join(" ");
    if route.kind == "visa" || route.snippets.is_empty() {
        action
    } else {
        format!("{action} (visa {})", route.snippets.join(", "))
    }
}
