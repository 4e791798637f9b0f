//! The math unit. Its tables are not public, so the last bits here are not the hardware's.

use crate::isa::Function;
use crate::softfloat::{Format, Real, Rounding};

/// With 14 bits, or with all 53, the sequence misrounds roots of doubles that lie next to a midpoint.
const ROOT_SEED: Format = Format { exponent_bits: 11, fraction_bits: 19 };

/// The best possible answer, where the hardware is off by a few units in the last place.
pub fn approximate(function: Function, x: f64) -> f64 {
    let result = match function {
        Function::Reciprocal | Function::DivisionSeed => x.recip(),
        Function::Log2 => x.log2(),
        Function::Exp2 => x.exp2(),
        Function::Root => x.sqrt(),
        Function::ReciprocalRoot | Function::RootSeed => x.sqrt().recip(),
        Function::Sine => x.sin(),
        Function::Cosine => x.cos(),
    };
    without_host_nan(result)
}

/// The first step of `a / b` or of the root of `a`, and whether it is already the result.
pub fn seed(function: Function, a: f64, b: f64) -> (Real, bool) {
    let special = |x: f64| x == 0.0 || !x.is_finite();
    match function {
        Function::RootSeed if special(a) || a < 0.0 => (without_host_nan(a.sqrt()).into(), true),
        Function::RootSeed => {
            (ROOT_SEED.decode(ROOT_SEED.round_f64(a.sqrt().recip(), Rounding::NearestEven)), false)
        }
        _ if special(a) || special(b) => (without_host_nan(a / b).into(), true),
        _ => {
            // The reciprocal of a double may be out of a double's range.
            let exponent = Real::from(b).leading_exponent().unwrap_or(0);
            let mantissa =
                Real::from(b).scaled(-exponent).encode(Format::DOUBLE, Rounding::NearestEven);
            (Real::from(f64::from_bits(mantissa).recip()).scaled(-exponent), false)
        }
    }
}

fn without_host_nan(value: f64) -> f64 {
    if value.is_nan() { f64::from_bits(0x7ff8 << 48) } else { value }
}
