//! Tells invalid PTX from PTX that is merely beyond ptxe, without compiling it.
//!
//! Every function is parsed, and its instructions are fitted to their rows. No route is taken and
//! no pass runs, so the answer is the same for every target.

use crate::diagnostic::{Lack, Problem};
use crate::ir::FunctionId;
use crate::translate::{RouteCache, Router};
use crate::unit::Unit;
use crate::{Config, Diagnostics, KernelSignature, Module, Variant};

/// What a later version of the ISA allows is not known.
const NEWEST_VERSION: (u32, u32) = (9, 5);

/// Gives the errors in all functions, also in those that no kernel calls. What ptxe does not
/// support, or what passes one of its limits, is no error here.
pub fn validate(module: &Module, config: &Config) -> Result<(), Diagnostics> {
    if module.version() > NEWEST_VERSION {
        return Ok(());
    }
    let mut cache = RouteCache::default();
    let problems = module.function_ids().flat_map(|id| problems_in(module, id, config, &mut cache));
    let problems: Vec<_> = ptxe_float_mode::with_default(|| problems.collect());
    if problems.is_empty() { Ok(()) } else { Err(module.diagnostics(problems)) }
}

/// As [`validate`], for one file that is yet to be linked with others.
pub fn validate_part(name: &str, bytes: &[u8], config: &Config) -> Result<(), Diagnostics> {
    let outcome = Module::parse(name, bytes).and_then(|module| validate(&module, config));
    let Err(Diagnostics(mut errors)) = outcome else { return Ok(()) };
    errors.retain(|error| !error.is_unsupported && error.lacks != Some(Lack::Definition));
    if errors.is_empty() { Ok(()) } else { Err(Diagnostics(errors)) }
}

fn problems_in<'a>(
    module: &'a Module,
    id: FunctionId,
    config: &'a Config,
    cache: &mut RouteCache<'a>,
) -> Vec<Problem> {
    static NO_KERNEL: KernelSignature = KernelSignature {
        name: String::new(),
        parameters: Vec::new(),
        parameter_bytes: 0,
        max_block: None,
        required_block: None,
        cluster_rules: crate::ClusterRules {
            required: None,
            max_blocks: None,
            is_explicit: false,
            grid_counts_clusters: false,
        },
    };
    let header = module.function(id);
    let kernel = match module.kernel_function(&header.name) {
        _ if header.body.is_none() => return Vec::new(),
        _ if !header.is_kernel => &NO_KERNEL,
        Some((kernel, listed)) if listed == id => kernel,
        // Another file's kernel of this name hides it.
        _ => return Vec::new(),
    };
    let unit = Unit { module, config, variant: Variant::default(), kernel, function: id };
    let mut router = Router::new(unit, std::mem::take(cache));
    router.only_validates = true;
    let mut problems = router.translate(id).err().unwrap_or_default();
    (_, *cache) = router.finish();
    problems.retain(|problem| !problem.fault.is_unsupported);
    problems
}
