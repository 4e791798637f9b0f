//! Reads and writes single operands, with all of PTX's implicit conversions: bit types, wider
//! registers for `ld`, `st` and `cvt`, and literals.

use ptxe_intrinsics::{PtxType, TypeKind};
use ptxe_syntax::{Number, Operand, OperandKind};
use smallvec::SmallVec;

use super::body::{Outcome, Translator};
use super::scope::{Binding, Register};
use crate::diagnostic::Fault;
use crate::ir::{Type, Value, Values, Var};
use crate::module::literal_bits;

/// Where one result goes, and whether it is extended by sign; nowhere for `_`.
pub type Destination = Option<(Var, bool)>;

impl Translator<'_, '_, '_> {
    pub fn scalar(&mut self, operand: &Operand, ty: PtxType) -> Outcome<Value> {
        Ok(self.values(operand, Wanted { ty, lanes: 1, may_be_wider: false })?[0])
    }

    pub fn values(&mut self, operand: &Operand, wanted: Wanted) -> Outcome<Values> {
        let ty = Type::holding(wanted.ty);
        let is_single = wanted.lanes == 1 && wanted.ty.bits <= 64;
        let value = match operand.kind {
            OperandKind::Name { name, selector } => match self.scopes.find(name) {
                Some(Binding::Register(register)) => {
                    let vars = self
                        .register_vars(register, name, selector, wanted)
                        .map_err(|cause| self.error(operand.span, cause))?;
                    let mut values = Values::new();
                    for var in vars {
                        let value = self.read(var);
                        values.push(self.function.resize(value, ty, false));
                    }
                    return Ok(values);
                }
                None if name.starts_with('%') && self.module_symbol(name).is_none() => {
                    return self
                        .special_register(name, selector, wanted)
                        .map_err(|fault| self.error(operand.span, fault));
                }
                _ if is_single && selector.is_none() => self.address_value(operand, wanted.ty)?,
                _ => return Err(self.error(operand.span, format!("expected {wanted}"))),
            },
            OperandKind::Number(number)
                if !self.is_routine() && !may_stand_for(number, wanted.ty) =>
            {
                return Err(
                    self.error(operand.span, format!("this constant cannot stand for {wanted}"))
                );
            }
            OperandKind::Number(number) if is_single => {
                let bits = literal_bits(number, wanted.ty)
                    .map_err(|cause| self.error(operand.span, cause))?;
                self.function.constant(ty, bits)
            }
            OperandKind::Offset { .. } | OperandKind::Element { .. } if is_single => {
                self.address_value(operand, wanted.ty)?
            }
            OperandKind::Not(ref inner) if wanted.ty == PtxType::PRED => {
                let value = self.scalar(inner, PtxType::PRED)?;
                self.function.not(value)
            }
            _ => return Err(self.error(operand.span, format!("expected {wanted}"))),
        };
        Ok(Values::from_slice(&[value]))
    }

    pub fn destinations(
        &mut self,
        operand: &Operand,
        wanted: Wanted,
    ) -> Outcome<SmallVec<[Destination; 2]>> {
        let cause = match operand.kind {
            OperandKind::Sink => {
                return Ok(SmallVec::from_elem(
                    None,
                    (wanted.lanes * wanted.ty.bits.div_ceil(64)) as usize,
                ));
            }
            OperandKind::Name { name, selector } => match self.scopes.find(name) {
                Some(Binding::Register(register)) => {
                    match self.register_vars(register, name, selector, wanted) {
                        Ok(vars) => {
                            let (mut all, is_signed) =
                                (SmallVec::new(), wanted.ty.kind == TypeKind::Signed);
                            vars.for_each(|var| all.push(Some((var, is_signed))));
                            return Ok(all);
                        }
                        Err(cause) => cause,
                    }
                }
                Some(_) => format!("`{name}` is not a register"),
                None => {
                    return Err(self
                        .error(operand.span, Fault::undeclared(format!("the register `{name}`"))));
                }
            },
            _ => format!("expected a register for the result, {wanted}"),
        };
        Err(self.error(operand.span, cause))
    }

    #[inline(always)]
    fn register_vars(
        &mut self,
        register: Register,
        name: &str,
        selector: Option<&str>,
        wanted: Wanted,
    ) -> Result<impl Iterator<Item = Var> + use<>, String> {
        let lane = selector.map(|selector| {
            let lane = ["xr", "yg", "zb", "wa"]
                .iter()
                .position(|names| selector.len() == 1 && names.contains(selector));
            lane.filter(|&lane| register.lanes > 1 && lane < register.lanes as usize)
                .ok_or_else(|| format!("`{name}` has no element `.{selector}`"))
        });
        let lane = lane.transpose()?;
        let lanes = if lane.is_some() { 1 } else { register.lanes };
        if lanes != wanted.lanes || !self.accepts(wanted, register.ty) {
            return Err(format!(
                "expected {wanted}, but `{name}` is {}",
                Wanted { ty: register.ty, lanes, may_be_wider: false }
            ));
        }
        let vars = self.var_numbers(register);
        Ok(match lane {
            Some(lane) => vars.start + lane as u32..vars.start + lane as u32 + 1,
            None => vars,
        }
        .map(Var))
    }

    /// PTX's rules for operand types. In routines only the size counts.
    #[inline(always)]
    fn accepts(&self, wanted: Wanted, register: PtxType) -> bool {
        let ty = wanted.ty;
        if [ty.kind, register.kind].contains(&TypeKind::Predicate) {
            return ty.kind == register.kind;
        }
        let is_same_size = register.bytes() == ty.bytes();
        let is_wider = wanted.may_be_wider && register.bytes() > ty.bytes() && register.bits <= 64;
        let is_compatible = self.is_routine()
            || [ty.kind, register.kind].contains(&TypeKind::Bits)
            || ty == register
            || (register.is_integer() && ty.kind != TypeKind::Float && !is_half(ty))
            || (register.kind == TypeKind::Encoded && ty.is_integer());
        is_compatible && (is_same_size || is_wider)
    }

    fn special_register(
        &mut self,
        name: &str,
        selector: Option<&str>,
        wanted: Wanted,
    ) -> Result<Values, Fault> {
        if wanted.lanes == 4 && selector.is_none() {
            let axes = ["x", "y", "z", "w"].into_iter();
            return axes
                .map(|axis| {
                    Ok(self.special_register(name, Some(axis), Wanted { lanes: 1, ..wanted })?[0])
                })
                .collect();
        }
        let name =
            selector.map_or_else(|| name.to_owned(), |selector| format!("{name}.{selector}"));
        let row = self
            .router
            .unit
            .config
            .tables()
            .table()
            .register(&name)
            .filter(|_| self.is_routine() || !name.starts_with("%_"));
        let (row, groups) =
            row.ok_or_else(|| Fault::undeclared(format!("the register `{name}`")))?;
        let instance = self.router.instance(row, groups)?;
        let values = self.route(&instance, &[], || name.clone())?;
        // Old code reads the 32-bit ones as 16 bits.
        match (instance.values(true).next(), &values[..]) {
            (Some(field), &[value])
                if wanted.lanes == 1
                    && self.accepts(Wanted { may_be_wider: true, ..wanted }, field.ty) =>
            {
                Ok(Values::from_slice(&[self.function.resize(
                    value,
                    Type::holding(wanted.ty),
                    false,
                )]))
            }
            _ => Err(format!("expected {wanted}, which `{name}` is not").into()),
        }
    }
}

/// What an operand must be.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub ty: PtxType,
    pub lanes: u32,
    pub may_be_wider: bool,
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.lanes {
            1 => write!(formatter, "a {}", self.ty),
            lanes => write!(formatter, "a vector of {lanes} {}", self.ty),
        }
    }
}

fn is_half(ty: PtxType) -> bool {
    matches!(ty.name, "f16" | "f16x2" | "bf16" | "bf16x2")
}

/// Halves have no constants, and a float stands only for a bit type of its own size.
fn may_stand_for(number: Number, ty: PtxType) -> bool {
    match number {
        _ if is_half(ty) => false,
        Number::Single(_) if ty.kind == TypeKind::Bits => ty.bits == 32,
        Number::Double(_) if ty.kind == TypeKind::Bits => ty.bits == 64,
        _ => true,
    }
}
