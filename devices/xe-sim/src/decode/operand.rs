//! Operands: registers, regions, types and immediates.

use super::{Decoded, Decoder};
use crate::isa::{Operand, Place, Precision, Region, Type};
use crate::platform::Platform;
use crate::registers::{
    ACCUMULATOR, ACCUMULATOR_UPPER, ADDRESS, CONTROL, ENABLES, FLAGS, GENERAL, MESSAGE, STATE, TIME,
};

/// A decimal or hexadecimal integer, as its bits.
pub fn number(text: &str) -> Decoded<u64> {
    let digits = text.trim_start_matches('-');
    let parsed = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let magnitude = parsed.map_err(|_| format!("the number `{text}`"))?;
    Ok(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

fn type_named(name: &str) -> Decoded<Type> {
    Ok(match name {
        "b" => Type::B,
        "ub" => Type::Ub,
        "w" | "v" => Type::W,
        "uw" | "uv" => Type::Uw,
        "d" => Type::D,
        "ud" => Type::Ud,
        "q" => Type::Q,
        "uq" => Type::Uq,
        "bf8" => Type::Bf8,
        "hf" => Type::Hf,
        "bf" => Type::Bf,
        "tf32" => Type::Tf32,
        "f" | "vf" => Type::F,
        "df" => Type::Df,
        _ => return Err(format!("the type `{name}`")),
    })
}

fn split_type(text: &str) -> Decoded<(&str, &str)> {
    text.rsplit_once(':').ok_or(format!("the operand `{text}`, which has no type"))
}

/// The region, and whether each of its rows has an address of its own.
fn region(text: &str, size: usize) -> Option<(Region, bool)> {
    let strides = text.split([';', ',']).map(|stride| stride.parse::<usize>().ok());
    let strides = strides.collect::<Option<Vec<_>>>()?;
    let per_row = text.contains(',') && !text.contains(';');
    let (vertical, width, horizontal) = match strides[..] {
        [stride] => (stride, 1, 0),
        [width, horizontal] if per_row => (0, width, horizontal),
        // Three-source instructions leave the width out.
        [0, horizontal] => (horizontal, 1, 0),
        [vertical, 0] => (vertical, vertical, 0),
        [vertical, horizontal] => (vertical, vertical / horizontal, horizontal),
        [vertical, width, horizontal] => (vertical, width, horizontal),
        _ => return None,
    };
    let region = Region {
        row_pitch: (vertical * size).try_into().ok()?,
        width_log2: width.checked_ilog2()? as u8,
        pitch: (horizontal * size).try_into().ok()?,
    };
    Some((region, per_row))
}

impl Decoder<'_> {
    pub(super) fn operand(&self, text: &str, lane_count: usize) -> Decoded<Operand> {
        let unknown = || format!("the operand `{text}`");
        let (body, type_name) = split_type(text)?;
        let ty = type_named(type_name)?;
        if self.platform == Platform::Dg2 && ty.size() == 8 {
            return Err("64-bit operands on dg2, whose hardware has none".to_owned());
        }
        if body.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) {
            let place = match number(body)? {
                bytes if type_name == "vf" => Place::SmallFloats(bytes as u32),
                nibbles if type_name.ends_with('v') => Place::Nibbles(nibbles as u32),
                bits => Place::Immediate(bits),
            };
            return Ok(Operand::new(place, ty));
        }
        let mut operand = Operand::new(Place::Null, ty);
        operand.negate = body.starts_with(['-', '~']);
        let body = body.trim_start_matches(['-', '~']);
        operand.absolute = body.starts_with("(abs)");
        let body = body.trim_start_matches("(abs)").trim_end_matches('>');
        let (name, strides) = body.split_once('<').unwrap_or((body, "1"));
        let (region, per_row) = region(strides, ty.size()).ok_or_else(unknown)?;
        let name = match name.split_once(".mme") {
            Some((name, index)) => {
                let index = index.parse().ok().filter(|index| *index < 8);
                operand.extension = Some(index.ok_or_else(unknown)?);
                name
            }
            None => name.trim_end_matches(".nomme"),
        };
        operand.place = if name == "null" {
            Place::Null
        } else if let Some(inner) = name.strip_prefix("r[") {
            let inner = inner.trim_end_matches(']');
            let (address, offset) = inner.split_once(',').unwrap_or((inner, "0"));
            let address = self.register(address, 2, 2)?;
            Place::Indirect { address, offset: number(offset)? as i16, per_row, region }
        } else {
            let reach = (0..lane_count).map(|lane| region.offset(lane)).max().unwrap_or(0);
            let at = self.register(name, ty.size(), reach + ty.size())?;
            let pitch = if lane_count == 1 { 0 } else { region.offset(1) };
            match (0..lane_count).all(|lane| region.offset(lane) == lane * pitch) {
                true if pitch < 256 => Place::Linear { at, pitch: pitch as u8 },
                _ => Place::Region { at, region },
            }
        };
        Ok(operand)
    }

    /// Finds a register such as `r12.3`, whose subregisters have `size` bytes, and checks that
    /// `reach` bytes from there on exist.
    pub(super) fn register(&self, text: &str, size: usize, reach: usize) -> Decoded<u16> {
        let unknown = || format!("the register `{text}`");
        let (name, element) = text.split_once('.').unwrap_or((text, "0"));
        let file = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let index = if file == name { Ok(0) } else { name[file.len()..].parse::<u8>() };
        let (index, element) = index.ok().zip(element.parse::<u8>().ok()).ok_or_else(unknown)?;
        let (index, element) = (usize::from(index), usize::from(element));
        let register_bytes = self.platform.register_bytes();
        let (start, end) = match (file, index) {
            ("r", _) => (GENERAL + index * register_bytes, self.general_end()),
            ("acc", _) => (ACCUMULATOR + index * register_bytes, ACCUMULATOR_UPPER),
            // A flag's subregisters are its halves, whatever the type.
            ("f", 0..4) if element < 2 => return Ok((FLAGS + 4 * index + 2 * element) as u16),
            ("a", 0) => (ADDRESS, ADDRESS + 32),
            ("cr", 0) => (CONTROL, CONTROL + 12),
            ("sr", 0) => (STATE, STATE + 16),
            ("msg", 0) => (MESSAGE, MESSAGE + 4),
            ("tm", 0) => (TIME, TIME + 20),
            ("ce", 0) => (ENABLES, ENABLES + 4),
            _ => return Err(unknown()),
        };
        let at = start + element * size;
        if at + reach > end {
            return Err(format!(
                "what lies past the end of the register file, where `{text}` reaches"
            ));
        }
        Ok(at as u16)
    }

    /// A dword, with or without its region and type.
    pub(super) fn scalar_register(&self, text: &str) -> Decoded<u16> {
        self.register(text.split(['<', ':']).next().unwrap_or_default(), 4, 4)
    }

    pub(super) fn barrier_id(&self, text: &str) -> Decoded<Operand> {
        let body = text.split(['<', ':']).next().unwrap_or_default();
        let place = match number(body) {
            Ok(id) => Place::Immediate(id),
            Err(_) => Place::Linear { at: self.register(body, 2, 2)?, pitch: 0 },
        };
        Ok(Operand::new(place, Type::Ub))
    }

    /// The accumulator or the result of a `dpas`.
    pub(super) fn matrix(&self, text: &str) -> Decoded<(u16, Type)> {
        let (name, ty) = split_type(text)?;
        let ty = type_named(ty)?;
        Ok((self.register(name, ty.size(), ty.size())?, ty))
    }

    /// A factor of a `dpas`.
    pub(super) fn factor(&self, text: &str) -> Decoded<(u16, Precision)> {
        let (name, ty) = split_type(text)?;
        let integer = |bits, signed| (Precision::Integer { bits, signed }, u32::from(bits));
        let (precision, bits) = match ty {
            "b" | "ub" => integer(8, ty == "b"),
            "s4" | "u4" => integer(4, ty == "s4"),
            "s2" | "u2" => integer(2, ty == "s2"),
            "hf" | "bf" | "tf32" => (Precision::Float(type_named(ty)?), type_named(ty)?.bits()),
            _ => return Err(format!("the precision `{ty}`")),
        };
        let (register, element) = name.split_once('.').unwrap_or((name, "0"));
        let within = u32::from(number(element)? as u8) * bits / 8;
        Ok((self.register(register, 1, 1)? + within as u16, precision))
    }
}
