//! The parameters and results of functions, and the layout of a kernel's.

use ptxe_syntax::{self as ast, Space};

use super::{Shape, declared_names};
use crate::diagnostic::{Fault, Problem};
use crate::ir::Location;
use crate::limits::{MAX_PARAMETER_BYTES, MAX_SIGNATURE_REGISTERS};
use crate::{ClusterRules, KernelSignature, Parameter};

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub results: Vec<Formal>,
    pub parameters: Vec<Formal>,
}

/// A parameter or result. A counted register such as `a<4>` makes one for each.
#[derive(Clone, Debug)]
pub struct Formal {
    pub name: String,
    pub location: Location,
    pub is_register: bool,
    /// It has the attribute `.ptr .const`.
    pub points_to_constants: bool,
    pub shape: Shape,
}

impl Signature {
    pub fn of(
        signature: &ast::Signature,
        locate: impl Fn(ast::Span) -> Location,
    ) -> Result<Self, Problem> {
        let formals = |variables: &[ast::Variable]| {
            let mut formals = Vec::new();
            let mut registers = 0_u64;
            for variable in variables {
                let location = locate(variable.name.span);
                let shape =
                    Shape::of(variable).map_err(|message| Fault::from(message).at(location))?;
                let is_register = variable.space == Space::Reg;
                registers = registers.saturating_add(variable.count.unwrap_or(is_register.into()));
                if registers > MAX_SIGNATURE_REGISTERS {
                    let message = format!(
                        "a function takes and returns at most {MAX_SIGNATURE_REGISTERS} registers"
                    );
                    return Err(Fault::unsupported(message).at(location));
                }
                formals.extend(declared_names(variable).map(|name| Formal {
                    name: name.into_owned(),
                    location,
                    is_register,
                    points_to_constants: variable.pointee_space == Some(Space::Const),
                    shape: shape.clone(),
                }));
            }
            Ok(formals)
        };
        Ok(Self {
            results: formals(&signature.results)?,
            parameters: formals(&signature.parameters)?,
        })
    }
}

pub fn kernel_signature(
    function: &ast::Function,
    signature: &Signature,
) -> Result<KernelSignature, Fault> {
    let mut end = 0_u64;
    let mut parameters = Vec::new();
    for Formal { name, shape, is_register, .. } in &signature.parameters {
        let offset = end.next_multiple_of(shape.align);
        end = offset + shape.size;
        if *is_register || shape.size == 0 {
            return Err(
                format!("the kernel's parameter `{name}` must be a `.param` with a size").into()
            );
        }
        if end > MAX_PARAMETER_BYTES {
            return Err(format!(
                "the kernel's parameters exceed the limit of {MAX_PARAMETER_BYTES} bytes"
            )
            .into());
        }
        let (offset, size, align) = (offset as u32, shape.size as u32, shape.align as u32);
        parameters.push(Parameter {
            name: name.clone(),
            kind: shape.kind(),
            declared_type: shape.describe(),
            offset,
            size,
            align,
        });
    }
    let numbers_of = |directive: &str| {
        function.directives.iter().find(|(word, _)| word.text == directive).map(|it| &it.1)
    };
    let extents = |directive: &str| {
        let numbers = numbers_of(directive)?;
        Some(
            [0, 1, 2]
                .map(|axis| numbers.get(axis).map_or(1, |&extent| extent.clamp(1, 1024) as u32)),
        )
    };
    Ok(KernelSignature {
        name: function.name.text.to_owned(),
        parameters,
        parameter_bytes: end as u32,
        max_block: extents("maxntid"),
        required_block: extents("reqntid"),
        cluster_rules: ClusterRules {
            required: extents("reqnctapercluster"),
            max_blocks: extents("maxclusterrank").map(|[blocks, ..]| blocks),
            is_explicit: numbers_of("explicitcluster").is_some(),
            grid_counts_clusters: numbers_of("blocksareclusters").is_some(),
        },
    })
}
