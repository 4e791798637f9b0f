//! A PTX module, indexed: its symbols, kernels and data. Function bodies wait until a kernel needs them.

mod addresses;
mod common;
mod data;
mod index;
mod shape;
mod signature;
mod source;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ptxe_float_mode::with_default;
use ptxe_syntax::{OperandKind, Span, Statement, Variable};
use rustc_hash::FxHashMap;

pub(crate) use shape::{Shape, literal_bits};
pub(crate) use signature::{Formal, Signature};
pub(crate) use source::Source;

use crate::diagnostic::{Fault, Problem};
use crate::ir::{FunctionId, Location};
use crate::limits::{MAX_DIAGNOSTICS, MAX_SOURCE_BYTES};
use crate::{DataVariable, Diagnostic, Diagnostics, KernelSignature, ModuleData};

/// One or more PTX files, linked.
#[derive(Default)]
pub struct Module {
    sources: Vec<Source>,
    /// For each source, the names that only it sees.
    private_symbols: Vec<FxHashMap<String, Symbol>>,
    public_symbols: FxHashMap<String, Symbol>,
    functions: Vec<FunctionHeader>,
    kernels: Vec<KernelSignature>,
    /// By name: the position in `kernels`, and the function.
    kernel_index: FxHashMap<String, (usize, FunctionId)>,
    data: ModuleData,
    /// The `.const` variables come first in the data, and end here.
    constant_bytes: u64,
    managed_bytes: u64,
    /// By name, the position in `data` of the first such variable.
    variable_index: FxHashMap<String, usize>,
    opaque_variables: u64,
    /// By location, the position in `data` of the first variable of each declaration in a function.
    nested_data: FxHashMap<u32, usize>,
    /// The functions that initialisers name, each with its variable.
    functions_in_data: Vec<(usize, FunctionId)>,
    address_taken: OnceLock<Vec<FunctionId>>,
    /// The address of the first function, less that of the data.
    function_origin: u64,
    version: (u32, u32),
    architecture: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Symbol {
    Function(FunctionId),
    /// A variable in [`ModuleData`].
    Data {
        index: usize,
        shape: Shape,
    },
    /// Each kernel places it for itself. It is known by its declaration, and its number in that.
    Shared((u32, u64), Shape),
    Local,
    /// An `.extern` variable that no source defines.
    Missing,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionHeader {
    pub name: String,
    pub location: Location,
    pub source: usize,
    pub is_kernel: bool,
    pub signature: Arc<Signature>,
    pub body: Option<Span>,
}

/// The name that a declaration makes, or each of them if it has a count.
fn declared_names<'t>(variable: &Variable<'t>) -> impl Iterator<Item = Cow<'t, str>> + use<'t> {
    let (name, count) = (variable.name.text, variable.count);
    (0..count.unwrap_or(1)).map(move |number| match count {
        Some(_) => format!("{name}{number}").into(),
        None => name.into(),
    })
}

impl Module {
    /// Reads one PTX file. `name` is for messages.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Diagnostics> {
        Self::link(&[(name, bytes)])
    }

    /// Reads several PTX files as one module, in which each sees the visible symbols of the others.
    pub fn link(files: &[(&str, &[u8])]) -> Result<Self, Diagnostics> {
        let mut sources = Vec::new();
        let mut start = 0;
        for &(name, bytes) in files {
            let fail = |message| Diagnostics(vec![Diagnostic::new(name, 1, 1, "", message)]);
            if start + bytes.len() > MAX_SOURCE_BYTES {
                return Err(fail(format!(
                    "the module is larger than the limit of {MAX_SOURCE_BYTES} bytes"
                )));
            }
            let source = Source::new(name, ptxe_syntax::decode(bytes).map_err(fail)?, start as u32);
            start += source.text.len() + 1;
            sources.push(source);
        }
        let (mut module, mut problems) = with_default(|| index::build(&sources));
        module.sources = sources;
        if problems.is_empty() {
            return Ok(module);
        }
        problems.extend(module.syntax_problems());
        Err(module.diagnostics(problems))
    }

    pub fn kernels(&self) -> &[KernelSignature] {
        &self.kernels
    }

    pub fn kernel(&self, name: &str) -> Option<&KernelSignature> {
        self.kernel_function(name).map(|(signature, _)| signature)
    }

    /// Whether it has a function, with or without a body, whose name starts so.
    #[doc(hidden)]
    pub fn declares(&self, prefix: &str) -> bool {
        self.functions.iter().any(|function| function.name.starts_with(prefix))
    }

    pub fn data(&self) -> &ModuleData {
        &self.data
    }

    pub fn variable(&self, name: &str) -> Option<&DataVariable> {
        Some(&self.data.variables[*self.variable_index.get(name)?])
    }

    /// The highest `.version`.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// The highest `.target`: 80 for `sm_80`.
    pub fn architecture(&self) -> u32 {
        self.architecture
    }

    /// The name and text of each file.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.iter().map(|source| (source.name.as_str(), source.text.as_str()))
    }

    /// Parses every function body, also those that no kernel reaches.
    pub fn check_syntax(&self) -> Result<(), Diagnostics> {
        let problems: Vec<Problem> = self.syntax_problems().collect();
        if problems.is_empty() { Ok(()) } else { Err(self.diagnostics(problems)) }
    }

    fn syntax_problems(&self) -> impl Iterator<Item = Problem> {
        self.functions.iter().flat_map(|header| self.body(header).1)
    }

    pub(crate) fn body(&self, header: &FunctionHeader) -> (Vec<Statement<'_>>, Vec<Problem>) {
        let source = &self.sources[header.source];
        let parse = |span| with_default(|| ptxe_syntax::parse_body(&source.text, span));
        let (statements, errors) = header.body.map(parse).unwrap_or_default();
        (statements, source.syntax_problems(errors).collect())
    }

    pub(crate) fn kernel_function(&self, name: &str) -> Option<(&KernelSignature, FunctionId)> {
        self.kernel_index.get(name).map(|&(position, id)| (&self.kernels[position], id))
    }

    pub(crate) fn function_ids(&self) -> impl Iterator<Item = FunctionId> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub(crate) fn function(&self, id: FunctionId) -> &FunctionHeader {
        &self.functions[id.index()]
    }

    pub(crate) fn source(&self, index: usize) -> &Source {
        &self.sources[index]
    }

    pub(crate) fn symbol(&self, source: usize, name: &str) -> Option<&Symbol> {
        self.private_symbols[source].get(name).or_else(|| self.public_symbols.get(name))
    }

    /// The room that the `.const` variables take.
    pub fn constant_bytes(&self) -> u64 {
        self.constant_bytes
    }

    pub(crate) fn nested_data(&self, location: Location) -> Option<usize> {
        self.nested_data.get(&location.0).copied()
    }

    /// The functions that an indirect call may reach. Any kernel may have stored the pointer.
    pub(crate) fn address_taken(&self) -> impl Iterator<Item = FunctionId> {
        self.pointed_at().iter().copied().filter(|&id| !self.function(id).is_kernel)
    }

    fn pointed_at(&self) -> &[FunctionId] {
        self.address_taken.get_or_init(|| {
            let mut found: Vec<FunctionId> =
                self.functions_in_data.iter().map(|&(_, id)| id).collect();
            for header in &self.functions {
                for statement in self.body(header).0 {
                    if let Statement::Instruction(instruction) = statement
                        && instruction.opcode.text != "call"
                        && let Some(OperandKind::Name { name, .. }) =
                            instruction.operands.last().map(|last| &last.kind)
                        && let Some(&Symbol::Function(id)) = self.symbol(header.source, name)
                    {
                        found.push(id);
                    }
                }
            }
            found.sort_unstable();
            found.dedup();
            found
        })
    }

    /// The functions that one variable's initialiser names.
    pub(crate) fn functions_in_table(&self, variable: usize) -> Vec<FunctionId> {
        let named = self
            .functions_in_data
            .iter()
            .filter(|&&(own, id)| own == variable && !self.function(id).is_kernel);
        named.map(|&(_, id)| id).collect()
    }

    /// The file and line of a location.
    pub(crate) fn place(&self, location: Location) -> (&str, u32) {
        self.source_at(location).map_or(("", 1), |source| (&source.name, source.line(location).0))
    }

    fn source_at(&self, location: Location) -> Option<&Source> {
        self.sources.iter().rfind(|source| source.start <= location.0)
    }

    pub(crate) fn diagnostics(&self, mut problems: Vec<Problem>) -> Diagnostics {
        problems.sort();
        problems.dedup();
        if problems.len() > MAX_DIAGNOSTICS {
            let mut rest = problems.split_off(MAX_DIAGNOSTICS);
            let fault = Fault {
                is_unsupported: rest.iter().all(|problem| problem.fault.is_unsupported),
                ..format!("{} more errors, from here on, are not shown", rest.len()).into()
            };
            problems.push(fault.at(rest.swap_remove(0).location));
        }
        let mut known = (Location(0), 1);
        let describe = |problem: Problem| match self.source_at(problem.location) {
            Some(source) => source.diagnostic(problem, &mut known),
            None => Diagnostic::new("", 1, 1, "", problem.fault.message),
        };
        Diagnostics(problems.into_iter().map(describe).collect())
    }
}
