//! Turns the log's records into text.
//!
//! The device has copied every value and string into the record, so nothing here follows an
//! address. A record may still be anything, as a kernel may overwrite it.

use std::ffi::{CString, c_int};

use super::Output;

const KIND_BITS: u32 = 31;
const PRINTF: u32 = 1;
const ASSERTION: u32 = 2;
/// Bounds what one conversion makes the host allocate.
const MOST_WIDTH: c_int = 1 << 16;

/// The bytes of the record that starts so.
pub(super) fn size(record: &[u8]) -> u64 {
    (Reader(record).word() & !KIND_BITS).into()
}

pub(super) fn print(record: &[u8], output: &mut Output) {
    let mut record = Reader(record);
    match record.word() & KIND_BITS {
        PRINTF => printf(record, &mut output.stdout),
        ASSERTION => assertion(record, &mut output.stderr),
        _ => {}
    }
}

/// Past its end, it gives zeros.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn word(&mut self) -> u32 {
        u32::from_le_bytes([(); 4].map(|()| self.byte()))
    }

    fn value(&mut self) -> u64 {
        u64::from_le_bytes([(); 8].map(|()| self.byte()))
    }

    fn string(&mut self) -> &'a [u8] {
        let string = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        self.0 = self.0.get(string.len() + 1..).unwrap_or_default();
        string
    }
}

fn assertion(mut record: Reader<'_>, text: &mut Vec<u8>) {
    let [line, block_x, block_y, block_z, x, y, z] = [(); 7].map(|()| record.word());
    let [condition, file, function] = [(); 3].map(|()| String::from_utf8_lossy(record.string()));
    let place = format!("block: [{block_x},{block_y},{block_z}], thread: [{x},{y},{z}]");
    text.extend(
        format!("{file}:{line}: {function}: {place} Assertion `{condition}` failed.\n").bytes(),
    );
}

/// The record is the format, with each argument just after the character that calls for it.
fn printf(mut record: Reader<'_>, text: &mut Vec<u8>) {
    loop {
        match record.byte() {
            0 => return,
            b'%' => convert(&mut record, text),
            byte => text.push(byte),
        }
    }
}

#[derive(Default)]
struct Specification {
    /// As written, for when it means nothing.
    source: Vec<u8>,
    flags: String,
    width: c_int,
    precision: Option<c_int>,
    halvings: u32,
    is_wide: bool,
}

impl Specification {
    /// Reads up to and with the conversion's character, which it returns too.
    fn read(record: &mut Reader<'_>) -> (Self, u8) {
        let mut this = Self { source: vec![b'%'], ..Self::default() };
        loop {
            let byte = record.byte();
            this.source.extend((byte != 0).then_some(byte));
            let is_in_width = this.precision.is_none();
            let number = this.precision.as_mut().unwrap_or(&mut this.width);
            match byte {
                b'0' if is_in_width && *number == 0 => this.flags.push('0'),
                b'0'..=b'9' => {
                    *number =
                        (*number * 10 + c_int::from(byte - b'0')).clamp(-MOST_WIDTH, MOST_WIDTH)
                }
                b'*' => *number = (record.value() as c_int).clamp(-MOST_WIDTH, MOST_WIDTH),
                b'-' | b'+' | b' ' | b'#' => this.flags.push(byte.into()),
                b'.' => this.precision = Some(0),
                b'h' => this.halvings += 1,
                b'l' | b'L' | b'j' | b'z' | b't' => this.is_wide = true,
                _ => return (this, byte),
            }
        }
    }
}

fn convert(record: &mut Reader<'_>, text: &mut Vec<u8>) {
    let (specification, conversion) = Specification::read(record);
    let Specification { source, flags, width, precision, halvings, is_wide } = specification;
    let unused_bits = if is_wide { 0 } else { 64 - (32 >> halvings.min(2)) };
    // The C library gets only a format made here: one conversion, whose type is the value's.
    macro_rules! put {
        ($length:literal, $value:expr) => {{
            let format = format!("%{flags}*.*{}{}\0", $length, char::from(conversion));
            let (format, precision, value) =
                (format.as_ptr().cast(), precision.unwrap_or(-1), $value);
            // SAFETY: see above. `snprintf` keeps within the size that it is given.
            append(text, |buffer, size| unsafe {
                libc::snprintf(buffer, size, format, width, precision, value)
            })
        }};
    }
    match conversion {
        b'%' => text.push(b'%'),
        b'd' | b'i' => put!("ll", (record.value() << unused_bits) as i64 >> unused_bits),
        b'o' | b'u' | b'x' | b'X' => put!("ll", record.value() << unused_bits >> unused_bits),
        b'c' => put!("", record.value() as c_int),
        b'p' => put!("", record.value() as *const u8),
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            ptxe_host::enter(|| put!("", f64::from_bits(record.value())))
        }
        b's' => {
            let string = CString::new(record.string()).unwrap_or_default();
            put!("", string.as_ptr())
        }
        // The format ended early. Anything after its NUL is padding.
        0 => {
            text.extend(source);
            record.0 = &[];
        }
        _ => text.extend(source),
    }
}

/// Appends what a function like `snprintf` writes.
fn append(text: &mut Vec<u8>, write: impl Fn(*mut libc::c_char, usize) -> c_int) {
    let length = write(std::ptr::null_mut(), 0).max(0) as usize;
    let start = text.len();
    text.resize(start + length + 1, 0);
    write(text[start..].as_mut_ptr().cast(), length + 1);
    text.pop();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(parts: &[&[u8]]) -> String {
        let mut text = Vec::new();
        printf(Reader(&parts.concat()), &mut text);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn conversions_follow_c() {
        let minus_two = &u64::from(-2i32 as u32).to_le_bytes();
        assert_eq!(
            text(&[b"%05d", minus_two, b"|%hhu", minus_two, b"|%lx", minus_two]),
            "-0002|254|fffffffe"
        );
        assert_eq!(text(&[b"%*", minus_two, b"c", &65u64.to_le_bytes(), b"|%%"]), "A |%");
        assert_eq!(text(&[b"%+8.2f", &1.005f64.to_le_bytes(), b"%-4.2sabc\0|"]), "   +1.00ab  |");
    }

    #[test]
    fn formats_that_would_touch_memory_are_only_text() {
        assert_eq!(text(&[b"%n %1$s %m %"]), "%n %1$s %m %");
        assert_eq!(text(&[b"%99999999999999d"]).len(), MOST_WIDTH as usize);
    }

    #[test]
    fn any_bytes_can_be_read() {
        let alphabet = b"%*.0159-+ #hlLdsfpnc\0\x01\x02\xff";
        let (mut seed, mut output) = (1u32, Output::default());
        for _ in 0..500 {
            let mut record = vec![33 + (seed >> 31) as u8, 0, 0, 0];
            record.extend((0..36).map(|_| {
                seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
                alphabet[(seed >> 16) as usize % alphabet.len()]
            }));
            print(&record, &mut output);
        }
        assert!(!output.stdout.is_empty() && !output.stderr.is_empty());
    }
}
