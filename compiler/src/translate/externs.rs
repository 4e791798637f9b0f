//! Calls of functions that have no body, and a row of the table in its place.
//!
//! A row names the C types. nvcc passes a narrow integer in 32 bits and a vector or struct as its
//! bytes, and C++ mangles the name.

use std::rc::Rc;

use ptxe_intrinsics::TypeKind;

use super::body::Translator;
use super::frames::Passing;
use super::instance::Instance;
use crate::diagnostic::Fault;
use crate::ir::{Function, Space, Spv, Type, Value, Values};
use crate::module::{Formal, Signature};

/// One of the values that a call passes or gets.
#[derive(Clone, Copy)]
enum Carrier {
    Scalar(Type),
    /// An aggregate, in an integer or else behind a local address.
    Bytes {
        size: u32,
        align: u32,
        integer: Option<Type>,
    },
}

/// For each value of a row, its carrier's position and its offset there.
type Layout = Vec<(usize, u32)>;

impl<'a> Translator<'_, 'a, '_> {
    /// `args` end with the addresses of the results that are passed in memory.
    pub(super) fn call_row(
        &mut self,
        name: &str,
        signature: &Signature,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let (taken, given) = (carriers(&signature.parameters), carriers(&signature.results));
        let (instance, row_name, [inputs, outputs]) = self.row_for(name, &taken, &given)?;
        let function = &mut self.function;
        let inputs: Values = (inputs.into_iter().zip(instance.types(false)))
            .map(|((at, offset), ty)| read(function, taken[at], args[at], offset, ty))
            .collect();
        let results = self.route(&instance, &inputs, || row_name.clone())?;

        let function = &mut self.function;
        let (mut addresses, mut returned) = (args[taken.len()..].iter(), Values::new());
        for (position, &carrier) in given.iter().enumerate() {
            let placed = outputs.iter().zip(&results).zip(instance.values(true));
            let pieces = placed.filter(|(((at, _), _), _)| *at == position);
            let mut pieces = pieces.map(|((&(_, offset), &value), field)| (offset, value, field));
            match carrier {
                Carrier::Scalar(ty) => returned.extend(pieces.next().map(|(_, value, field)| {
                    function.resize(value, ty, field.ty.kind == TypeKind::Signed)
                })),
                Carrier::Bytes { integer: Some(ty), .. } => {
                    let zero = function.constant(ty, 0);
                    returned.push(pieces.fold(zero, |whole, (offset, value, _)| {
                        let wide = function.resize(value, ty, false);
                        let moved = function.binary_constant(
                            Spv::ShiftLeftLogical,
                            wide,
                            u64::from(8 * offset),
                        );
                        function.binary(Spv::BitwiseOr, whole, moved)
                    }));
                }
                Carrier::Bytes { integer: None, .. } => {
                    let start = *addresses.next().ok_or("the call has no place for its result")?;
                    for (offset, value, _) in pieces {
                        let address = function.binary_constant(Spv::IAdd, start, offset.into());
                        let bits = function.resize(
                            value,
                            Type::integer(function.ty(value).bytes()),
                            false,
                        );
                        function.store(Space::Local, address, bits);
                    }
                }
            }
        }
        Ok(returned)
    }

    /// The first row of this name, or of its C++ name, whose operands fit.
    fn row_for(
        &mut self,
        name: &str,
        taken: &[Carrier],
        given: &[Carrier],
    ) -> Result<(Rc<Instance<'a>>, String, [Layout; 2]), Fault> {
        let mut misfit = None;
        for row_name in row_names(name) {
            for (row, groups) in self.router.unit.config.tables().table().functions(&row_name) {
                let instance = self.router.instance(row, groups)?;
                let layouts = lay_out(&instance.types(false), taken)
                    .zip(lay_out(&instance.types(true), given));
                match layouts {
                    _ if row.is_refusal() && misfit.is_none() => {
                        return Ok((instance, row_name.clone(), Default::default()));
                    }
                    Some((inputs, outputs)) => {
                        return Ok((instance, row_name.clone(), [inputs, outputs]));
                    }
                    None => misfit = misfit.or(Some(row)),
                }
            }
        }
        Err(match misfit {
            Some(row) => format!(
                "`{name}` is declared with other sizes than its row's `{}`",
                row.operand_text
            )
            .into(),
            None => Fault::unsupported(format!(
                "the function `{name}` is declared, but nothing defines it"
            )),
        })
    }
}

/// A function's name, and its C++ name without the parameters.
pub fn row_names(name: &str) -> impl Iterator<Item = String> {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    [name.to_owned()].into_iter().chain(symbol.and_then(|symbol| symbol.demangle(&options).ok()))
}

fn carriers(formals: &[Formal]) -> Vec<Carrier> {
    let of = |formal: &Formal| {
        let (size, align) = (formal.shape.size as u32, formal.shape.align as u32);
        let is_aggregate = !formal.is_register && !formal.shape.extents.is_empty();
        match Passing::of(formal) {
            Passing::Values(ty, _) if is_aggregate => {
                vec![Carrier::Bytes { size, align, integer: Some(ty) }]
            }
            Passing::Values(ty, count) => vec![Carrier::Scalar(ty); count as usize],
            Passing::Memory(0) => vec![Carrier::Scalar(Type::I64)],
            Passing::Memory(_) => vec![Carrier::Bytes { size, align, integer: None }],
        }
    };
    formals.iter().flat_map(of).collect()
}

/// An aggregate takes values as a C struct holds them, but leaves one for each later carrier.
fn lay_out(types: &[Type], carriers: &[Carrier]) -> Option<Layout> {
    let mut layout = Layout::new();
    for (position, &carrier) in carriers.iter().enumerate() {
        match carrier {
            Carrier::Scalar(whole) => {
                let ty = *types.get(layout.len())?;
                let is_promoted = whole == Type::I32 && ty.bits() < 32;
                (ty.bits() == whole.bits() || is_promoted).then(|| layout.push((position, 0)))?;
            }
            Carrier::Bytes { size, align, .. } => {
                let last = types.len().checked_sub(carriers.len() - position - 1)?;
                let mut end = 0_u32;
                for ty in types.get(layout.len()..last)? {
                    let offset = end.next_multiple_of(ty.bytes());
                    if offset + ty.bytes() > size {
                        break;
                    }
                    layout.push((position, offset));
                    end = offset + ty.bytes();
                }
                (end.next_multiple_of(align.max(1)) == size).then_some(())?;
            }
        }
    }
    (layout.len() == types.len()).then_some(layout)
}

fn read(function: &mut Function, carrier: Carrier, passed: Value, offset: u32, ty: Type) -> Value {
    let bits = match carrier {
        Carrier::Scalar(_) => passed,
        Carrier::Bytes { integer: Some(_), .. } => {
            function.extract_bytes(passed, offset, ty.bytes())
        }
        Carrier::Bytes { integer: None, .. } => {
            let address = function.binary_constant(Spv::IAdd, passed, offset.into());
            function.load(Space::Local, Type::integer(ty.bytes()), address)
        }
    };
    function.resize(bits, ty, false)
}
