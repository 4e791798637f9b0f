//! Types and literals, as an idiom spells them.

use crate::exact::{BF16, F16, F32, F64, Format};
use crate::values::{Domain, mask};

pub fn domain_named(name: &str) -> Option<Domain> {
    Some(match name {
        "pred" => Domain::Predicate,
        "count" => Domain::Count,
        "f16" => Domain::Float(F16),
        "bf16" => Domain::Float(BF16),
        "f32" => Domain::Float(F32),
        "f64" => Domain::Float(F64),
        "f16x2" => Domain::FloatPair(F16),
        "bf16x2" => Domain::FloatPair(BF16),
        "f32x2" => Domain::FloatPair(F32),
        "u16x2" | "s16x2" => Domain::Integer(32),
        _ => match name.strip_prefix("below") {
            Some(bound) => Domain::Below(bound.parse::<u32>().ok().filter(|n| *n > 0)?.into()),
            None => {
                let bits = name.strip_prefix(['b', 'u', 's'])?.parse().ok()?;
                [8, 16, 32, 64].contains(&bits).then_some(Domain::Integer(bits))?
            }
        },
    })
}

/// The value of `bits` as a signed integer, in 64 bits.
pub fn sign_extended(bits: u64, width: u32) -> u64 {
    ((bits << (64 - width)) as i64 >> (64 - width)) as u64
}

/// A literal's bits as an operand of `domain`. Hexadecimal digits are bits, whatever the type.
pub fn bits_of(text: &str, domain: Domain) -> Option<u64> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let hex = |prefix| u64::from_str_radix(digits.strip_prefix(prefix)?, 16).ok();
    let is_float = matches!(domain, Domain::Float(_) | Domain::FloatPair(_));
    if let Some(value) = hex("0x").or(digits.parse().ok().filter(|_| !is_float)) {
        return Some(if is_negative { value.wrapping_neg() } else { value } & mask(domain.bits()));
    }
    let format = float_format(domain)?;
    let converted = |from: Format, bits: u64| match bits & mask(from.bits()) {
        bits if from == format => bits,
        bits => format.nearest(from.to_f64(bits)),
    };
    let magnitude = match (hex("0f"), hex("0d")) {
        (Some(bits), _) => converted(F32, bits),
        (_, Some(bits)) => converted(F64, bits),
        _ => format.nearest(digits.parse().ok()?),
    };
    let lane = magnitude ^ (format.sign() * u64::from(is_negative));
    Some(if format.bits() < domain.bits() { lane << format.bits() | lane } else { lane })
}

fn float_format(domain: Domain) -> Option<Format> {
    match domain {
        Domain::Float(format) | Domain::FloatPair(format) => Some(format),
        _ => [F16, F32, F64].into_iter().find(|format| format.bits() == domain.bits()),
    }
}
