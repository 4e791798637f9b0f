//! Turns the initialisers of module variables into bytes and relocations.

use ptxe_intrinsics::TypeKind;
use ptxe_syntax::{Initializer, Number, Span, Word};

use super::shape::{Shape, literal_bits};
use super::{Module, Symbol};
use crate::diagnostic::Fault;
use crate::limits::MAX_INITIAL_BYTES;
use crate::{DataVariable, Relocation};

type Failure = (Span, Fault);

/// Fills in one variable.
pub struct Initialization<'a> {
    pub module: &'a mut Module,
    pub source: usize,
    pub variable: usize,
    pub shape: &'a Shape,
    pub name: Span,
    /// The initial bytes of all variables so far.
    pub total_bytes: &'a mut u64,
}

impl Initialization<'_> {
    pub fn apply(&mut self, initializer: &Initializer) -> Result<(), Failure> {
        let Initializer::Fields(fields) = initializer else {
            let extents = &self.shape.extents;
            return self.fill(initializer, extents, 0, self.shape.size);
        };
        if self.shape.ty.kind != TypeKind::Opaque {
            return Err((self.name, "only textures, samplers and surfaces have fields".into()));
        }
        for (name, value) in fields {
            let text = match value {
                Initializer::Address { symbol, .. } => symbol.text.to_owned(),
                Initializer::Number(Number::Signed(number), _) => number.to_string(),
                Initializer::Number(Number::Unsigned(number), _) => number.to_string(),
                _ => return Err((name.span, "a field holds a word or an integer".into())),
            };
            self.variable().initial_fields.push((name.text.to_owned(), text));
        }
        Ok(())
    }

    fn variable(&mut self) -> &mut DataVariable {
        &mut self.module.data.variables[self.variable]
    }

    fn fill(
        &mut self,
        initializer: &Initializer,
        extents: &[u64],
        offset: u64,
        size: u64,
    ) -> Result<(), Failure> {
        match (initializer, extents) {
            (Initializer::List(items, span), [extent, inner @ ..]) => {
                let stride = stride(size, *extent, items.len() as u64, *span)?;
                (0..).zip(items).try_for_each(|(index, item)| {
                    self.fill(item, inner, offset + index * stride, stride)
                })
            }
            (Initializer::Numbers(list, span), [extent]) => {
                let stride = stride(size, *extent, list.length(), *span)?;
                (0..).zip(list.numbers()).try_for_each(|(index, (number, span))| {
                    self.fill(
                        &Initializer::Number(number, span),
                        &[],
                        offset + index * stride,
                        stride,
                    )
                })
            }
            (Initializer::Number(number, span), []) => {
                let bits = literal_bits(*number, self.shape.ty)
                    .map_err(|message| (*span, message.into()))?;
                self.write(offset, bits)
            }
            (&Initializer::Address { symbol, is_generic, offset: addend, mask }, []) => {
                self.address(offset, symbol, is_generic, addend, mask)
            }
            _ => Err((
                self.name,
                "the braces of the initialiser do not match the variable's shape".into(),
            )),
        }
    }

    fn address(
        &mut self,
        offset: u64,
        symbol: Word,
        is_generic: bool,
        addend: i64,
        mask: Option<u64>,
    ) -> Result<(), Failure> {
        let shift = mask.map_or(0, |mask| mask.trailing_zeros().min(56)) as u8;
        let size = if mask.is_some() { 1 } else { self.shape.ty.bytes().min(8) as u8 };
        let part = |address: u64| (address >> shift) & (u64::MAX >> (64 - 8 * size));
        let variables = &self.module.data.variables;
        match self.module.symbol(self.source, symbol.text) {
            Some(&Symbol::Data { index, .. })
                if variables[index].is_constant && !is_generic && (mask.is_some() || size >= 4) =>
            {
                self.write(offset, part(variables[index].offset.wrapping_add_signed(addend)))
            }
            Some(&Symbol::Data { index, .. }) if mask.is_some() || size == 8 => {
                let target = variables[index].offset.wrapping_add_signed(addend);
                let is_managed = variables[index].is_managed;
                self.relocate(Relocation { offset, target, is_managed, shift, size })
            }
            Some(&Symbol::Function(id)) => {
                self.module.functions_in_data.push((self.variable, id));
                let target = self.module.function_address(id);
                self.relocate(Relocation { offset, target, is_managed: false, shift, size })
            }
            Some(Symbol::Missing) => Err((symbol.span, Fault::undefined(symbol.text))),
            Some(_) => Err((
                symbol.span,
                format!("the address of `{}` cannot be stored here", symbol.text).into(),
            )),
            None => Err((symbol.span, format!("`{}` is not declared", symbol.text).into())),
        }
    }

    /// Its offset counts from the variable's start.
    fn relocate(&mut self, relocation: Relocation) -> Result<(), Failure> {
        let offset = self.variable().offset + relocation.offset;
        self.module.data.relocations.push(Relocation { offset, ..relocation });
        Ok(())
    }

    fn write(&mut self, offset: u64, bits: u64) -> Result<(), Failure> {
        let size = self.shape.ty.bytes().min(8) as usize;
        *self.total_bytes +=
            (offset + size as u64).saturating_sub(self.variable().initial_bytes.len() as u64);
        if *self.total_bytes > MAX_INITIAL_BYTES {
            return Err((
                self.name,
                format!("the initial values exceed the limit of {MAX_INITIAL_BYTES} bytes").into(),
            ));
        }
        let bytes = &mut self.variable().initial_bytes;
        bytes.resize(offset as usize, 0);
        bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        Ok(())
    }
}

/// The bytes of each of an array's elements, if a list of `count` values fits it.
fn stride(size: u64, extent: u64, count: u64, list: Span) -> Result<u64, Failure> {
    if count > extent {
        return Err((list, format!("{count} values do not fit in {extent} elements").into()));
    }
    Ok(size / extent.max(1))
}
