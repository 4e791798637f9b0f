//! Turns a route into something that can be appended to a function: an operation, a builder or a
//! routine.

use std::fmt::Write as _;
use std::rc::Rc;

use ptxe_intrinsics::{Arity, Groups, Route, Subject, Vocabulary};
use ptxe_visa_snippets::Snippet;

use super::instance::{Instance, in_row};
use super::routines::Routine;
use super::{Router, builders};
use crate::diagnostic::Fault;
use crate::grammar::{opencl_named, rounding_named, spirv_named};
use crate::ir::{Effects, Function, Op, Type, Value, Values};
use crate::module::Formal;

#[derive(Clone)]
pub enum Lowering {
    Op(Op),
    Routine(Rc<Routine>),
    Builder(builders::Build),
}

impl<'a> Router<'a> {
    pub(super) fn lowering<'i>(
        &mut self,
        instance: &'i Instance<'a>,
        index: usize,
    ) -> Result<&'i Lowering, Fault> {
        if let Some(lowering) = instance.lowerings[index].get() {
            return Ok(lowering);
        }
        let lowering = self
            .new_lowering(instance, &instance.row.routes[index])
            .map_err(|fault| blame(instance.row, fault))?;
        Ok(instance.lowerings[index].get_or_init(|| lowering))
    }

    fn new_lowering(&mut self, instance: &Instance, route: &Route) -> Result<Lowering, Fault> {
        let (groups, action) = (&instance.groups, route.action());
        let text = action.text(groups)?;
        let lowering = match action {
            Route::Spirv(_) => Lowering::Op(Op::Spirv(spirv_named(&text)?)),
            Route::OpenCl(_) => Lowering::Op(Op::OpenCl(opencl_named(&text)?)),
            Route::Rounded(_, mode) => {
                Lowering::Op(Op::Rounded(spirv_named(&text)?, rounding_named(&mode.fill(groups)?)?))
            }
            Route::Builtin(_) => {
                let effects = route.effects().map_or(Effects::UNDECLARED, Effects::declared);
                Lowering::Op(Op::Builtin(Rc::new(text.clone()), effects | Effects::OPAQUE))
            }
            Route::Visa(_) => {
                let mut snippet = self.snippet(&text, groups)?;
                snippet.header.effects.extend_from_slice(route.effects().unwrap_or_default());
                Lowering::Op(Op::Visa(Rc::new(snippet)))
            }
            Route::Builder(_) => Lowering::Builder(
                builders::code_of(text.parse()?)
                    .ok_or_else(|| format!("`{text}` must be its row's only route"))?,
            ),
            Route::Routine(_) => Lowering::Routine(self.routine_named(&text, groups)?),
            Route::Ptx(_) => Lowering::Routine(self.routine_from(
                with_signature(instance, &text),
                groups,
                &instance.row.file,
                None,
            )?),
            _ => return Err(Fault::unsupported(text)),
        };
        let (inputs, outputs) = match &lowering {
            Lowering::Op(Op::Visa(snippet)) => {
                (snippet_types(&snippet.header.inputs), snippet_types(&snippet.header.outputs))
            }
            Lowering::Routine(routine) => (
                register_types(&routine.signature.parameters),
                register_types(&routine.signature.results),
            ),
            Lowering::Op(_) if !matches!(instance.row.subject, Subject::Pattern(_)) => {
                // The table's own check stops at some thousand instances of a row.
                let [inputs, outputs] = [false, true].map(|side| instance.values(side).count());
                self.unit.config.tables().check_action(
                    action,
                    &text,
                    Some(Arity { inputs, outputs }),
                )?;
                return Ok(lowering);
            }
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
        let outputs = instance.output_types();
        let mut results = match lowering {
            Lowering::Op(op @ Op::Visa(snippet)) => {
                let types = snippet_types(&snippet.header.inputs);
                let inputs: Values = inputs
                    .iter()
                    .zip(types)
                    .map(|(&input, ty)| function.bitcast(input, ty))
                    .collect();
                let outputs = snippet_types(&snippet.header.outputs);
                let mut layouts = snippet.layouts.iter();
                let inputs = lay_out(function, &mut layouts, &inputs);
                let results = function.push_with_results(op.clone(), &outputs, &inputs);
                lay_out(function, &mut layouts, &results)
            }
            Lowering::Op(op) => function.push_with_results(op.clone(), outputs, inputs),
            Lowering::Routine(routine) => self
                .inline_routine(function, routine, inputs)
                .map_err(|fault| blame(instance.row, fault))?,
            Lowering::Builder(build) => {
                let mut site = builders::Site {
                    router: self,
                    function,
                    groups: &instance.groups,
                    inputs,
                    outputs,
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
        for (result, &ty) in results.iter_mut().zip(outputs) {
            *result = function.bitcast(*result, ty);
        }
        Ok(results)
    }

    pub fn snippet(&self, name: &str, groups: &Groups) -> Result<Snippet, String> {
        let mut snippet = self.bare_snippet(name, groups)?;
        if !snippet.header.layouts.is_empty() {
            let layouts = snippet.header.layouts.iter().map(|it| self.bare_snippet(it, groups));
            let layouts = layouts.collect::<Result<_, _>>()?;
            snippet.set_layouts(layouts).map_err(|cause| format!("snippet `{name}`: {cause}"))?;
        }
        Ok(snippet)
    }

    fn bare_snippet(&self, name: &str, groups: &Groups) -> Result<Snippet, String> {
        let code = self.unit.config.tables().table().snippet(name);
        let code = code.ok_or_else(|| format!("there is no snippet `{name}`"))?;
        Snippet::parse(name, &code.template.fill(groups)?)
            .map_err(|error| format!("{}:{}: {}", code.file, error.line, error.message))
    }
}

/// Passes the words through as many of the layouts as they fill, if there are any.
fn lay_out<'s>(
    function: &mut Function,
    layouts: &mut impl Iterator<Item = &'s Rc<Snippet>>,
    mut words: &[Value],
) -> Values {
    let mut arranged = Values::new();
    while let Some(layout) = words.first().and_then(|_| layouts.next()) {
        let (own, rest) = words.split_at(layout.header.inputs.len());
        let types = snippet_types(&layout.header.outputs);
        arranged.extend(function.push_with_results(Op::Visa(layout.clone()), &types, own));
        words = rest;
    }
    arranged.extend_from_slice(words);
    arranged
}

/// Makes the instructions of a `Ptx` route a function of the row's operands.
fn with_signature(instance: &Instance, instructions: &str) -> String {
    let (mut results, mut parameters, mut prologue) = (Vec::new(), Vec::new(), String::new());
    for field in instance.fields.iter().filter(|field| field.lanes > 0) {
        let ty = match Type::holding(field.ty) {
            Type::Bool => "pred".to_owned(),
            ty => format!("b{}", ty.bits()),
        };
        let (name, count) = (&field.spec.name, field.value_count());
        let is_counted = field.spec.lanes.is_some() || count > 1;
        let declared = |name: &str| match is_counted {
            true => format!(".reg .{ty} {name}<{count}>"),
            false => format!(".reg .{ty} {name}"),
        };
        if !field.spec.is_output {
            parameters.push(declared(name));
            continue;
        }
        results.push(declared(name));
        if field.spec.is_input {
            parameters.push(declared(&format!("$old_{name}")));
            for index in 0..count {
                let index = if is_counted { index.to_string() } else { String::new() };
                let _ = write!(prologue, "mov.{ty} {name}{index}, $old_{name}{index}; ");
            }
        }
    }
    let results =
        if results.is_empty() { String::new() } else { format!("({})", results.join(", ")) };
    format!(".func {results} route({}) {{ {prologue}{instructions}\n}}", parameters.join(", "))
}

/// An error that is no refusal is a mistake in the row.
fn blame(row: &ptxe_intrinsics::Row, fault: Fault) -> Fault {
    if fault.is_unsupported { fault } else { in_row(row, &fault.message) }
}

fn register_types(formals: &[Formal]) -> Vec<Type> {
    let types = formals.iter().map(|formal| (Type::holding(formal.shape.ty), formal.shape.size));
    types
        .flat_map(|(ty, size)| std::iter::repeat_n(ty, size as usize / ty.bytes() as usize))
        .collect()
}

fn snippet_types(operands: &[ptxe_visa_snippets::OperandType]) -> Vec<Type> {
    operands
        .iter()
        .map(Type::of_snippet_operand)
        .flat_map(|(ty, count)| std::iter::repeat_n(ty, count))
        .collect()
}
