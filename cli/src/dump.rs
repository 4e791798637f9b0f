//! What `cuobjdump -ptx` prints for a program: a module for each source file and architecture.

use std::collections::HashMap;

use anyhow::Result;
use ptxe_runtime::compiler::Module;
use ptxe_runtime::image::architecture_rank;

/// The modules of a dump that has several. `None` for any other text.
pub fn modules(name: &str, bytes: &[u8]) -> Option<Vec<Result<Module>>> {
    if !ptxe_syntax::is_dump(bytes) {
        return None;
    }
    let text = ptxe_syntax::decode(bytes).ok()?;
    let starts = text.match_indices("\n.version").map(|(offset, _)| offset + 1);
    let bounds: Vec<_> = starts.chain([text.len()]).collect();
    let parse = |(number, bounds): (usize, &[usize])| {
        let source = &text.as_bytes()[bounds[0]..bounds[1]];
        Ok(Module::parse(&format!("{name} (module {number})"), source)?)
    };
    (bounds.len() > 2)
        .then(|| without_alternatives((1..).zip(bounds.windows(2)).map(parse).collect()))
}

/// Of the modules with the same kernels, keeps the architecture that a fatbin would give.
fn without_alternatives(mut modules: Vec<Result<Module>>) -> Vec<Result<Module>> {
    let kernels = |module: &Module| -> Vec<_> {
        module.kernels().iter().map(|kernel| kernel.name.clone()).collect()
    };
    let distance = |module: &Module| architecture_rank(module.architecture());
    let mut nearest = HashMap::new();
    for module in modules.iter().flatten() {
        let least = nearest.entry(kernels(module)).or_insert(distance(module));
        *least = distance(module).min(*least);
    }
    modules
        .retain(|module| module.as_ref().map_or(true, |it| nearest[&kernels(it)] == distance(it)));
    modules
}
