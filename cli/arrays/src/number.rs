//! Numbers as people type them: decimal, hex, negative, or with an exponent.

use anyhow::{Context, Result, ensure};

/// A size or a count, such as `1024`, `0x400` or `1e6`.
pub fn parse_count<T: TryFrom<i128>>(text: &str) -> Result<T> {
    T::try_from(parse_integer(text)?).ok().with_context(|| format!("{text} is out of range"))
}

/// The size of a grid or a block: `X[,Y,Z]`.
pub fn parse_extents(text: &str) -> Result<[u32; 3]> {
    let mut extents = [1; 3];
    ensure!(text.split(',').count() <= extents.len(), "there are at most three extents");
    for (extent, number) in extents.iter_mut().zip(text.split(',')) {
        *extent = parse_count(number.trim())?;
        ensure!(*extent >= 1, "each extent is at least 1");
    }
    Ok(extents)
}

pub(crate) fn parse_integer(text: &str) -> Result<i128> {
    let (is_negative, digits) = split_sign(text);
    let magnitude = match hex_digits(digits) {
        Some(digits) => unsigned(digits, 16),
        None => whole_decimal(digits),
    };
    let magnitude = magnitude.with_context(|| format!("`{text}` is not a whole number"))?;
    Ok(if is_negative { -magnitude } else { magnitude })
}

/// Works on the digits, because f64 cannot hold every 64-bit integer.
fn whole_decimal(text: &str) -> Option<i128> {
    let (digits, exponent) = digits_and_exponent(text, ['e', 'E'], 10, 1)?;
    let scale = 10i128.saturating_pow(exponent.unsigned_abs());
    if exponent >= 0 {
        Some(digits.saturating_mul(scale))
    } else {
        (digits % scale == 0).then(|| digits / scale)
    }
}

/// C's hexadecimal floats, such as `0x1.8p1`. `None` if the digits do not fit in an f64.
pub(crate) fn parse_hex_float(text: &str) -> Option<f64> {
    let (is_negative, rest) = split_sign(text);
    let (digits, exponent) = digits_and_exponent(hex_digits(rest)?, ['p', 'P'], 16, 4)?;
    // In two steps, because the whole power of two may be out of range when the product is not.
    let exponent = exponent.clamp(-2040, 2040);
    let magnitude = digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    (digits as f64 as i128 == digits).then_some(if is_negative { -magnitude } else { magnitude })
}

/// All digits as one integer, and the exponent less `step` for each digit after the point.
fn digits_and_exponent(text: &str, marks: [char; 2], radix: u32, step: i32) -> Option<(i128, i32)> {
    let (mantissa, exponent) = text.split_once(marks).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let shift = i32::try_from(fraction.len()).ok()?.checked_mul(step)?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(shift)?;
    Some((unsigned(&format!("{whole}{fraction}"), radix)?, exponent))
}

pub(crate) fn unsigned(digits: &str, radix: u32) -> Option<i128> {
    i128::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['+', '-']))
}

pub(crate) fn is_hex(text: &str) -> bool {
    hex_digits(split_sign(text).1).is_some()
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}
