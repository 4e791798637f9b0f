//! Applies the model to values that the ISA may have left open, wholly or in part.

use crate::exact::Format;
use crate::form::{Expected, Form};
use crate::values::{Domain, mask};

impl Expected {
    pub fn exact(&self) -> Option<u64> {
        if let Self::Bits(bits) = self { Some(*bits) } else { None }
    }

    /// As `Bits` of `width`, if only one value is allowed.
    pub fn settled(self, width: u32) -> Self {
        let exact = |parts: &[Self], width| -> Option<Vec<u64>> {
            parts.iter().map(|part| part.clone().settled(width).exact()).collect()
        };
        let bits = match &self {
            Self::Bits(bits) => Some(*bits),
            Self::Either(choices) => exact(choices, width)
                .filter(|all| all.iter().all(|bits| *bits == all[0]))
                .map(|all| all[0]),
            Self::Lanes(lanes) => {
                let width = width / lanes.len() as u32;
                exact(lanes, width)
                    .map(|all| (0..).zip(all).map(|(lane, bits)| bits << (lane * width)).sum())
            }
            _ => None,
        };
        bits.map_or(self, |bits| Self::Bits(bits & mask(width)))
    }
}

pub fn apply(form: &Form, sources: &[Expected]) -> Vec<Expected> {
    let with_nan = |nan: fn(Format) -> u64| {
        let mut inputs = Vec::with_capacity(sources.len());
        for (source, domain) in sources.iter().zip(&form.inputs) {
            inputs.push(match (source, domain) {
                (Expected::Bits(bits), Domain::Below(bound)) if bits >= bound => return None,
                (Expected::Bits(bits), _) => *bits,
                (Expected::AnyNan(own), Domain::Float(format)) if own == format => nan(*format),
                _ => return None,
            });
        }
        Some((form.model)(&inputs))
    };
    let is_exact = sources.iter().all(|source| matches!(source, Expected::Bits(_)));
    if !is_exact && let Some(copied) = copied(form, sources) {
        return vec![copied.clone()];
    }
    let Some(results) = with_nan(Format::canonical_nan) else {
        return vec![Expected::Anything; form.outputs.len()];
    };
    if is_exact {
        return results;
    }
    // What holds for two NaNs that differ in their sign and in each bit but one holds for all.
    let others = with_nan(|format| format.sign() | format.infinity() | 1).unwrap_or_default();
    let agreed = |((first, second), width): ((Expected, Expected), &u32)| match (
        first.settled(*width),
        second.settled(*width),
    ) {
        (Expected::Bits(first), Expected::Bits(second)) if first == second => Expected::Bits(first),
        (nan @ Expected::AnyNan(_), Expected::AnyNan(_)) => nan,
        _ => Expected::Anything,
    };
    results.into_iter().zip(others).zip(&form.outputs).map(agreed).collect()
}

/// The source that a move or a selection passes on, whatever the other is.
fn copied<'a>(form: &Form, sources: &'a [Expected]) -> Option<&'a Expected> {
    match (form.opcode(), sources) {
        ("mov", [only]) if form.outputs.len() == 1 => Some(only),
        ("selp", [first, second, choice]) => {
            Some(if choice.exact()? == 1 { first } else { second })
        }
        _ => None,
    }
}
