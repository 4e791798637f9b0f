//! Chooses among the `.common` variables of one name, as section 11.6.4 of the ISA says.

use ptxe_syntax::{self as ast, Linkage, Space};
use rustc_hash::FxHashMap;

use super::{Shape, Source};
use crate::ParameterKind;
use crate::diagnostic::Fault;
use crate::ir::Location;

/// What all `.common` declarations of one name ask for.
pub struct Common {
    /// The one with an initialiser, or else the largest.
    pub chosen: Location,
    is_initialized: bool,
    size: u64,
    align: u64,
}

#[derive(Default)]
pub struct Commons(FxHashMap<String, Common>);

impl Commons {
    pub fn get(&self, name: &str) -> Option<&Common> {
        self.0.get(name)
    }

    pub fn add(&mut self, variable: &ast::Variable, source: &Source) -> Result<(), Fault> {
        if variable.linkage != Linkage::Common {
            return Ok(());
        }
        let shape = Shape::of(variable)?;
        if variable.space != Space::Global || shape.kind() != ParameterKind::Bytes {
            return Err("only a `.global` variable that is not opaque can be `.common`".into());
        }
        let (location, is_initialized) =
            (source.location(variable.name.span), variable.initializer.is_some());
        for name in super::declared_names(variable) {
            let first = Common { chosen: location, is_initialized: false, size: 0, align: 1 };
            let common = self.0.entry(name.to_string()).or_insert(first);
            if is_initialized && common.is_initialized {
                return Err(format!("the `.common` variable `{name}` is initialised twice").into());
            }
            if is_initialized || (!common.is_initialized && shape.size > common.size) {
                common.chosen = location;
            }
            common.is_initialized |= is_initialized;
            common.size = common.size.max(shape.size);
            common.align = common.align.max(shape.align);
        }
        Ok(())
    }
}

impl Common {
    /// Makes the definition that stands for them all serve each.
    pub fn fit(&self, name: &str, shape: &mut Shape) -> Result<(), Fault> {
        if shape.size < self.size {
            let (own, most) = (shape.size, self.size);
            return Err(format!(
                "`{name}` is defined with {own} bytes, but is `.common` elsewhere with {most}"
            )
            .into());
        }
        shape.align = shape.align.max(self.align);
        Ok(())
    }
}
