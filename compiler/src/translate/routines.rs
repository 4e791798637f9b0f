//! Turns a route into something that can be appended to a function: an operation, a builder, or a
//! routine, which is compiled once for each way in which its templates are filled.

use std::fmt::Write as _;
use std::rc::Rc;

use ptxe_intrinsics::{Groups, PtxType, Route, expand};
use ptxe_visa_snippets::Snippet;
use rspirv::grammar::{ExtInstOp, INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};

use super::body::{Origin, Translator};
use super::instance::{Instance, in_row};
use super::{Context, builders};
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Cl, FPRoundingMode, Function, Location, Op, Spv, Type, Value, Values};
use crate::limits::MAX_ROUTE_DEPTH;
use crate::module::Signature;
use crate::passes;

const ROUTINE_PRELUDE: &str = ".version 9.0\n.target sm_80\n";

#[derive(Clone)]
pub enum Lowering {
    Op(Op),
    Routine(Rc<Function>),
    Builder(builders::Builder),
}

pub type CompiledRoutine = (Rc<Function>, Rc<Signature>);

impl<'a> Context<'a> {
    pub(super) fn lowering<'i>(
        &mut self,
        instance: &'i Instance<'a>,
        index: usize,
    ) -> Result<&'i Lowering, Fault> {
        if let Some(lowering) = instance.lowerings[index].get() {
            return Ok(lowering);
        }
        let lowering =
            self.new_lowering(instance, instance.row.routes[index].action()).map_err(|fault| {
                match fault {
                    Fault { is_unsupported: true, .. } => fault,
                    Fault { message, .. } => in_row(instance.row, &message),
                }
            })?;
        Ok(instance.lowerings[index].get_or_init(|| lowering))
    }

    fn new_lowering(&mut self, instance: &Instance, action: &Route) -> Result<Lowering, Fault> {
        let groups = &instance.groups;
        let text = expand(action.kind_and_text().1, groups)?;
        let lowering = match action {
            Route::Spirv(_) => Lowering::Op(Op::Spirv(spirv_named(&text)?)),
            Route::OpenCl(_) => Lowering::Op(Op::OpenCl(opencl_named(&text)?)),
            Route::Rounded(_, mode) => Lowering::Op(Op::Rounded(
                spirv_named(&text)?,
                rounding_named(&expand(mode, groups)?)?,
            )),
            Route::Builtin(_) => Lowering::Op(Op::Builtin(Rc::new(text))),
            Route::Visa(_) => Lowering::Op(Op::Visa(Rc::new(self.snippet(&text, groups)?))),
            Route::Builder(_) => Lowering::Builder(
                builders::named(&text).ok_or_else(|| format!("there is no builder `{text}`"))?,
            ),
            Route::Routine(_) => Lowering::Routine(self.routine_with_signature(&text, groups)?.0),
            Route::Ptx(_) => Lowering::Routine(
                self.compile_routine(with_signature(instance, &text), groups, None)?.0,
            ),
            _ => return Err(Fault::unsupported(text)),
        };
        let (inputs, outputs) = match &lowering {
            Lowering::Op(Op::Visa(snippet)) => {
                (snippet_types(&snippet.header.inputs), snippet_types(&snippet.header.outputs))
            }
            Lowering::Routine(routine) => (
                routine[Function::ENTRY].params.iter().map(|&param| routine.ty(param)).collect(),
                routine.results.clone(),
            ),
            _ => return Ok(lowering),
        };
        let widths = |types: &[Type]| types.iter().map(|ty| ty.bits()).collect::<Vec<_>>();
        let (found, wanted) = (
            (widths(&inputs), widths(&outputs)),
            (widths(&instance.types(false)), widths(&instance.types(true))),
        );
        if found != wanted {
            return Err(format!(
                "the route's inputs and outputs have {found:?} bits, but the row's have {wanted:?}"
            )
            .into());
        }
        Ok(lowering)
    }

    pub(super) fn apply(
        &mut self,
        function: &mut Function,
        lowering: &Lowering,
        instance: &Instance,
        inputs: &[Value],
    ) -> Result<Values, Fault> {
        let outputs = instance.types(true);
        let results = match lowering {
            Lowering::Op(op @ Op::Visa(snippet)) => {
                let types = snippet_types(&snippet.header.inputs);
                let inputs: Values = inputs
                    .iter()
                    .zip(types)
                    .map(|(&input, ty)| function.bitcast(input, ty))
                    .collect();
                function.push_with_results(
                    op.clone(),
                    &snippet_types(&snippet.header.outputs),
                    &inputs,
                )
            }
            Lowering::Op(op) => function.push_with_results(op.clone(), &outputs, inputs),
            Lowering::Routine(routine) => function.inline(routine, inputs, true),
            Lowering::Builder(build) => {
                let mut site = builders::Site {
                    context: self,
                    function,
                    groups: &instance.groups,
                    inputs,
                    outputs: &outputs,
                };
                build(&mut site).map_err(|message| in_row(instance.row, &message))?
            }
        };
        if !results
            .iter()
            .map(|&result| function.ty(result).bits())
            .eq(outputs.iter().map(|ty| ty.bits()))
        {
            return Err(in_row(instance.row, "the route does not give the row's outputs"));
        }
        Ok(results.iter().zip(outputs).map(|(&result, ty)| function.bitcast(result, ty)).collect())
    }

    pub(super) fn snippet(&self, name: &str, groups: &Groups) -> Result<Snippet, String> {
        let (file, text) = self
            .config
            .tables()
            .snippet(name)
            .ok_or_else(|| format!("there is no snippet `{name}.visa`"))?;
        Snippet::parse(name, &expand(text, groups)?)
            .map_err(|error| format!("{file}:{}: {}", error.line, error.message))
    }

    /// Appends a routine that the compiler itself needs.
    pub fn call_routine(
        &mut self,
        function: &mut Function,
        name: &str,
        groups: &Groups,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let (routine, _) = self.routine_with_signature(name, groups)?;
        Ok(function.inline(&routine, args, true))
    }

    pub(super) fn routine_with_signature(
        &mut self,
        name: &str,
        groups: &Groups,
    ) -> Result<CompiledRoutine, Fault> {
        let routine = self
            .config
            .tables()
            .table()
            .routine(name)
            .ok_or_else(|| format!("there is no routine `{name}`"))?;
        let text = expand(&routine.text, groups)
            .map_err(|message| format!("{}:{}: {message}", routine.file, routine.line))?;
        self.compile_routine(text, groups, Some((&routine.file, routine.line)))
    }

    fn compile_routine(
        &mut self,
        text: String,
        groups: &Groups,
        place: Option<(&str, u32)>,
    ) -> Result<CompiledRoutine, Fault> {
        // The groups reach the routines that this one calls.
        let key = (if text.contains("call") { groups.clone() } else { Groups::default() }, text);
        if let Some(found) = self.routines.get(&key) {
            return Ok(found.clone());
        }
        if self.route_depth == MAX_ROUTE_DEPTH {
            return Err("routes use each other without end".into());
        }
        let text = format!("{ROUTINE_PRELUDE}{}", key.1);
        self.route_depth += 1;
        let compiled = self.translate_routine(&text, groups);
        self.route_depth -= 1;
        let compiled = compiled.map_err(|problem| in_routine(problem, &text, place))?;
        self.routines.insert(key, compiled.clone());
        Ok(compiled)
    }

    fn translate_routine(
        &mut self,
        text: &str,
        groups: &Groups,
    ) -> Result<CompiledRoutine, Problem> {
        let check = |errors: Vec<ptxe_syntax::SyntaxError>| {
            errors.into_iter().next().map_or(Ok(()), |error| {
                Err(Fault::from(error.message).at(Location(error.span.start)))
            })
        };
        let (tree, errors) = ptxe_syntax::parse_module(text);
        check(errors)?;
        let header =
            tree.functions.first().and_then(|header| Some((&header.signature, header.body?)));
        let (signature, body) =
            header.ok_or_else(|| Fault::from("the routine has no body").at(Location(0)))?;
        let (statements, errors) = ptxe_syntax::parse_body(text, body);
        check(errors)?;
        let signature = Signature::of(signature, |span| Location(span.start))?;
        let translator = Translator::new(self, Origin::Routine(groups));
        let mut function = translator
            .translate(&signature, false, &statements)
            .map_err(|mut problems| problems.swap_remove(0))?;
        passes::simplify(&mut function);
        Ok((Rc::new(function), Rc::new(signature)))
    }
}

/// Describes a mistake in a routine, for the user's instruction that led to it.
fn in_routine(problem: Problem, text: &str, place: Option<(&str, u32)>) -> Fault {
    if problem.fault.is_unsupported {
        return problem.fault;
    }
    let (before, after) = text.split_at_checked(problem.location.0 as usize).unwrap_or(("", text));
    let statement = after.split(['\n', ';']).next().unwrap_or("");
    let line = before.matches('\n').count().saturating_sub(ROUTINE_PRELUDE.lines().count()) as u32;
    let place = place.map_or(String::new(), |(file, first)| format!("{file}:{}: ", first + line));
    format!("{place}at `{statement}`: {}", problem.fault.message).into()
}

/// Makes the instructions of a `Ptx` route a function of the row's operands.
fn with_signature(instance: &Instance, instructions: &str) -> String {
    let list = |is_output: bool| {
        let mut list = String::new();
        for field in instance
            .fields
            .iter()
            .filter(|field| field.spec.is_output == is_output && field.lanes > 0)
        {
            let ty = if field.ty == PtxType::PRED {
                "pred".to_owned()
            } else {
                format!("b{}", Type::holding(field.ty).bits())
            };
            let is_counted = field.spec.lanes.is_some() || field.value_count() > 1;
            let count =
                if is_counted { format!("<{}>", field.value_count()) } else { String::new() };
            let _ = write!(
                list,
                "{}.reg .{ty} {}{count}",
                if list.is_empty() { "" } else { ", " },
                field.spec.name
            );
        }
        list
    };
    let results = Some(list(true))
        .filter(|list| !list.is_empty())
        .map_or(String::new(), |list| format!("({list})"));
    format!(".func {results} route({}) {{ {instructions}\n}}", list(false))
}

fn snippet_types(operands: &[ptxe_visa_snippets::OperandType]) -> Vec<Type> {
    operands
        .iter()
        .map(Type::of_snippet_operand)
        .flat_map(|(ty, count)| std::iter::repeat_n(ty, count))
        .collect()
}

pub fn spirv_named(name: &str) -> Result<Spv, String> {
    let found = INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name);
    found
        .map(|instruction| instruction.opcode)
        .ok_or_else(|| format!("SPIR-V has no instruction `Op{name}`"))
}

pub fn opencl_named(name: &str) -> Result<Cl, String> {
    match OPENCL_STD_100_INSTRUCTION_TABLE
        .iter()
        .find(|instruction| instruction.opname == name)
        .map(|found| found.opcode)
    {
        Some(ExtInstOp::OpenclStd100(op)) => Ok(op),
        _ => Err(format!("OpenCL.std has no instruction `{name}`")),
    }
}

fn rounding_named(name: &str) -> Result<FPRoundingMode, String> {
    match name.trim_end_matches('i') {
        "rn" => Ok(FPRoundingMode::RTE),
        "rz" => Ok(FPRoundingMode::RTZ),
        "rm" => Ok(FPRoundingMode::RTN),
        "rp" => Ok(FPRoundingMode::RTP),
        _ => Err(format!("`{name}` is not a rounding mode")),
    }
}
