//! Runs a row's route inside `.ftz`, `.sat` or `.relu`, or once for each half of a pair.

use ptxe_intrinsics::{Groups, PtxType, TypeKind, Wrapper};

use super::Router;
use super::instance::{Instance, in_row};
use super::route::Request;
use crate::diagnostic::Fault;
use crate::ir::{Function, Type, Value, Values};

/// The first of the row's wrappers that the instruction asks for.
pub fn outermost_wrapper(instance: &Instance) -> Option<Wrapper> {
    let mut wrappers = [Wrapper::Packed, Wrapper::Relu, Wrapper::Sat, Wrapper::Ftz].into_iter();
    wrappers.find(|wrapper| {
        instance.row.wrappers.contains(wrapper) && wraps(*wrapper, &instance.groups)
    })
}

impl<'a> Router<'a> {
    /// Runs the private instruction of a wrapper on the inputs and outputs that it concerns.
    pub(super) fn route_wrapped(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        wrapper: Wrapper,
        inputs: &[Value],
        request: Request,
    ) -> Result<Values, Fault> {
        let group = wrapper.group();
        let mut groups = instance.groups.clone();
        groups.remove(group);
        let inner = self.instance(instance.row, groups)?;
        if inner.groups.has(group) {
            return Err(in_row(
                instance.row,
                &format!("`define` cannot set `{group}`, which a wrapper takes"),
            ));
        }
        let opcode = format!("_{group}");
        let wrap = |this: &mut Self,
                    function: &mut Function,
                    is_output: bool,
                    values: &[Value]|
         -> Result<Values, Fault> {
            let mut wrapped = Values::new();
            for (field, &value) in instance.values(is_output).zip(values) {
                let applies = if wrapper == Wrapper::Ftz {
                    field.ty.kind != TypeKind::Predicate
                } else {
                    is_output
                };
                match this
                    .candidates(&format!("{opcode}.{}", field.ty.name))?
                    .instances
                    .first()
                    .filter(|_| applies)
                {
                    Some(found) => {
                        wrapped.extend(this.route(function, found, &[value], request.for_part())?)
                    }
                    None if applies && wrapper != Wrapper::Ftz => {
                        return Err(in_row(
                            instance.row,
                            &format!("there is no `{opcode}{}`", field.ty),
                        ));
                    }
                    None => wrapped.push(value),
                }
            }
            Ok(wrapped)
        };
        let inputs = wrap(self, function, false, inputs)?;
        let outputs = self.route(function, &inner, &inputs, request)?;
        wrap(self, function, true, &outputs)
    }

    pub(super) fn route_halves(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        inputs: &[Value],
        request: Request,
    ) -> Result<Values, Fault> {
        let inner = self.instance(instance.row, instance.groups.halved())?;
        if wraps(Wrapper::Packed, &inner.groups) {
            return Err(in_row(instance.row, "`define` cannot set a pair type under `Packed`"));
        }
        let mut halves = Vec::new();
        for index in 0..2 {
            let split = |(&value, ty): (&Value, Type)| {
                if function.ty(value) == ty {
                    return value;
                }
                let half = function.extract_bytes(value, index * ty.bytes(), ty.bytes());
                function.bitcast(half, ty)
            };
            let inputs: Values = inputs.iter().zip(inner.types(false)).map(split).collect();
            halves.push(self.route(
                function,
                &inner,
                &inputs,
                Request { is_explained: request.is_explained && index == 0, ..request },
            )?);
        }
        let pairs = halves[0].iter().zip(&halves[1]).zip(instance.types(true));
        Ok(pairs
            .map(
                |((&low, &high), ty)| {
                    if function.ty(low) == ty { low } else { function.join(&[low, high], ty) }
                },
            )
            .collect())
    }
}

fn wraps(wrapper: Wrapper, groups: &Groups) -> bool {
    match wrapper {
        Wrapper::Packed => groups.iter().any(|(_, value)| PtxType::half_named(value).is_some()),
        other => groups.has(other.group()),
    }
}
