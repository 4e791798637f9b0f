//! Literals and their arithmetic, by section 4.5 of the PTX ISA.

use std::cmp::Ordering;
use std::num::IntErrorKind;

use crate::Number;
use crate::lexer::Symbol;

const NEEDS_INTEGERS: &str = "this operator needs integer operands";
const DIVISION_BY_ZERO: &str = "division by zero in a constant expression";

pub fn literal(text: &str) -> Result<Number, String> {
    let invalid = || format!("`{text}` is not a valid number");
    let float_bits = |count: usize| {
        u64::from_str_radix(&text[2..], 16).ok().filter(|_| text.len() == count + 2).ok_or_else(
            || format!("{}: `{}` needs exactly {count} hexadecimal digits", invalid(), &text[..2]),
        )
    };
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'f' | b'F', ..] => return float_bits(8).map(|bits| Number::Single(bits as u32)),
        [b'0', b'd' | b'D', ..] => return float_bits(16).map(Number::Double),
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            return text.parse().map(double).map_err(|_| invalid());
        }
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let unsigned = digits.strip_suffix('U');
    match u64::from_str_radix(unsigned.unwrap_or(digits), radix) {
        Ok(value) => Ok(integer(value, unsigned.is_none() && i64::try_from(value).is_ok())),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(format!("`{text}` does not fit in 64 bits"))
        }
        Err(_) => Err(invalid()),
    }
}

pub fn integer(bits: u64, is_signed: bool) -> Number {
    if is_signed { Number::Signed(bits as i64) } else { Number::Unsigned(bits) }
}

pub fn integer_bits(number: Number) -> Option<u64> {
    match number {
        Number::Signed(value) => Some(value as u64),
        Number::Unsigned(value) => Some(value),
        Number::Single(_) | Number::Double(_) => None,
    }
}

pub fn unary(operator: Symbol, operand: Number) -> Result<Number, &'static str> {
    let bits = integer_bits(operand).ok_or(NEEDS_INTEGERS);
    Ok(match (operator, operand) {
        (Symbol::Bang, _) => truth(bits? == 0),
        (Symbol::Tilde, _) => Number::Unsigned(!bits?),
        (Symbol::Minus, Number::Single(bits)) => Number::Single(bits ^ (1 << 31)),
        (Symbol::Minus, Number::Double(bits)) => Number::Double(bits ^ (1 << 63)),
        (Symbol::Minus, _) => integer(bits?.wrapping_neg(), is_signed(operand)),
        _ => operand,
    })
}

pub fn binary(operator: Symbol, left: Number, right: Number) -> Result<Number, &'static str> {
    if let (Number::Double(a), Number::Double(b)) = (left, right) {
        return float_binary(operator, f64::from_bits(a), f64::from_bits(b));
    }
    let (a, b) = integer_pair(left, right)?;
    let signed = is_signed(left) && is_signed(right);
    let shift = (b % 64) as u32;
    Ok(match operator {
        Symbol::Plus => integer(a.wrapping_add(b), signed),
        Symbol::Minus => integer(a.wrapping_sub(b), signed),
        Symbol::Star => integer(a.wrapping_mul(b), signed),
        Symbol::Slash | Symbol::Percent if b == 0 => return Err(DIVISION_BY_ZERO),
        Symbol::Slash if signed => Number::Signed((a as i64).wrapping_div(b as i64)),
        Symbol::Slash => Number::Unsigned(a / b),
        Symbol::Percent => Number::Unsigned(a % b),
        Symbol::ShiftLeft => integer(a << shift, is_signed(left)),
        Symbol::ShiftRight if is_signed(left) => Number::Signed(a as i64 >> shift),
        Symbol::ShiftRight => Number::Unsigned(a >> shift),
        Symbol::And => integer(a & b, signed),
        Symbol::Xor => integer(a ^ b, signed),
        Symbol::Or => integer(a | b, signed),
        Symbol::AndAnd => truth(a != 0 && b != 0),
        Symbol::OrOr => truth(a != 0 || b != 0),
        _ if signed => return compare(operator, Some((a as i64).cmp(&(b as i64)))),
        _ => return compare(operator, Some(a.cmp(&b))),
    })
}

pub fn conditional(condition: Number, yes: Number, no: Number) -> Result<Number, &'static str> {
    let holds = integer_bits(condition).ok_or("a condition must be an integer")? != 0;
    if let (Number::Double(_), Number::Double(_)) = (yes, no) {
        return Ok(if holds { yes } else { no });
    }
    let (a, b) = integer_pair(yes, no)?;
    Ok(integer(if holds { a } else { b }, is_signed(yes) && is_signed(no)))
}

fn float_binary(operator: Symbol, a: f64, b: f64) -> Result<Number, &'static str> {
    match operator {
        Symbol::Plus => Ok(double(a + b)),
        Symbol::Minus => Ok(double(a - b)),
        Symbol::Star => Ok(double(a * b)),
        Symbol::Slash if b == 0.0 => Err(DIVISION_BY_ZERO),
        Symbol::Slash => Ok(double(a / b)),
        _ => compare(operator, a.partial_cmp(&b)),
    }
}

fn compare(operator: Symbol, order: Option<Ordering>) -> Result<Number, &'static str> {
    Ok(truth(match operator {
        Symbol::Less => order.is_some_and(Ordering::is_lt),
        Symbol::Greater => order.is_some_and(Ordering::is_gt),
        Symbol::LessEqual => order.is_some_and(Ordering::is_le),
        Symbol::GreaterEqual => order.is_some_and(Ordering::is_ge),
        Symbol::Equal => order == Some(Ordering::Equal),
        Symbol::NotEqual => order != Some(Ordering::Equal),
        _ => return Err(NEEDS_INTEGERS),
    }))
}

fn integer_pair(left: Number, right: Number) -> Result<(u64, u64), &'static str> {
    if matches!(left, Number::Single(_)) || matches!(right, Number::Single(_)) {
        return Err("a `0f` literal cannot be used in a constant expression");
    }
    integer_bits(left)
        .zip(integer_bits(right))
        .ok_or("a constant expression cannot mix integers with floating-point numbers")
}

fn is_signed(number: Number) -> bool {
    matches!(number, Number::Signed(_))
}

fn truth(holds: bool) -> Number {
    Number::Signed(holds.into())
}

fn double(value: f64) -> Number {
    Number::Double(value.to_bits())
}
