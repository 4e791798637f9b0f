//! NumPy's `.npy` files, versions 1 to 3.

use anyhow::{Context, Result, bail, ensure};

use crate::{Array, Element, Kind};

const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads an array of either byte order and layout, as `numpy.ascontiguousarray` would give it.
pub fn read(file: &[u8]) -> Result<Array> {
    ensure!(!file.is_empty(), "the file is empty");
    ensure!(!file.starts_with(b"PK"), "this is an .npz archive; save one array with numpy.save");
    let (header, data) = split(file.strip_prefix(MAGIC).context("this is not an .npy file")?)?;
    let (element, is_big_endian) = element(field(&header, "descr")?)?;
    let shape = shape(field(&header, "shape")?).context("the header's shape is malformed")?;
    let size = shape.iter().try_fold(element.size(), |size, &extent| size.checked_mul(extent));
    let size = size.context("the header's shape is too large")?;
    ensure!(
        data.len() == size,
        "the file is {}: its header promises {size} bytes of data, and it has {}",
        if data.len() < size { "truncated" } else { "too long" },
        data.len(),
    );
    let mut bytes = match field(&header, "fortran_order")? {
        order if order.starts_with("True") => to_row_major(data, &shape, element.size()),
        order if order.starts_with("False") => data.to_vec(),
        _ => bail!("the header's fortran_order is malformed"),
    };
    if is_big_endian {
        bytes.chunks_exact_mut(element.size()).for_each(<[u8]>::reverse);
    }
    Ok(Array { element, shape, bytes })
}

/// NumPy has no bf16, so those values are written as f32, which holds them exactly.
pub fn write(array: &Array) -> Vec<u8> {
    let size = array.element.size();
    let descr = match array.element.kind() {
        Kind::Unsigned | Kind::Bits => format!("u{size}"),
        Kind::Signed => format!("i{size}"),
        Kind::Float => format!("f{size}"),
        Kind::BFloat => "f4".to_owned(),
    };
    let shape: String = array.shape.iter().map(|extent| format!("{extent},")).collect();
    let mut header =
        format!("{{'descr': '<{descr}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts at a multiple of 64, after the magic, version, length and a newline.
    let used = MAGIC.len() + 4 + header.len() + 1;
    header += &" ".repeat(used.next_multiple_of(64) - used);
    header.push('\n');

    let mut file =
        [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    if array.element.kind() == Kind::BFloat {
        file.extend(array.bits().flat_map(|bits| ((bits as u32) << 16).to_le_bytes()));
    } else {
        file.extend(&array.bytes);
    }
    file
}

/// Separates the header, a Python dictionary, from the data.
fn split(after_magic: &[u8]) -> Result<(String, &[u8])> {
    const TRUNCATED: &str = "the file is truncated within its header";
    let (length, rest) = match *after_magic {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        [major @ (0 | 4..), ..] => bail!("version {major} of the .npy format is not supported"),
        _ => bail!(TRUNCATED),
    };
    let (header, data) = rest.split_at_checked(length as usize).context(TRUNCATED)?;
    Ok((String::from_utf8_lossy(header).replace('"', "'"), data))
}

/// The header from the value of `key` on.
fn field<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let after_key = header.split_once(&format!("'{key}'")).map(|(_, rest)| rest.trim_start());
    let value = after_key.and_then(|rest| rest.strip_prefix(':'));
    Ok(value.with_context(|| format!("the header has no {key}"))?.trim_start())
}

fn element(value: &str) -> Result<(Element, bool)> {
    let quoted = value.strip_prefix('\'').context("structured dtypes are not supported")?;
    let descr = quoted.split('\'').next().unwrap_or_default();
    let (kind, size) = match descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1) {
        Some(("u", size)) | Some(("b", size @ "1")) => (Some(Kind::Unsigned), size),
        Some(("i", size)) => (Some(Kind::Signed), size),
        Some(("f", size)) => (Some(Kind::Float), size),
        _ => (None, ""),
    };
    let element = kind.and_then(|kind| Element::new(kind, u32::from(size.parse::<u8>().ok()?) * 8));
    let element = element.with_context(|| {
        format!(
            "dtype `{descr}` is not supported; use booleans, integers or floats of up to 64 bits"
        )
    })?;
    Ok((element, descr.starts_with('>')))
}

fn shape(value: &str) -> Option<Vec<usize>> {
    /// NumPy's own limit.
    const MOST_AXES: usize = 64;
    let extents = value.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
    // Python 2 wrote `3L`.
    let extents = extents.filter(|text| !text.is_empty()).map(|text| text.trim_end_matches('L'));
    let shape: Vec<_> = extents.map(|text| text.parse().ok()).collect::<Option<_>>()?;
    (shape.len() <= MOST_AXES).then_some(shape)
}

fn to_row_major(data: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    let mut bytes = vec![0; data.len()];
    for (position, element) in data.chunks_exact(size).enumerate() {
        // In the file the first axis varies fastest, and in the result slowest.
        let (mut rest, mut target) = (position, 0);
        for &extent in shape {
            target = target * extent + rest % extent;
            rest /= extent;
        }
        bytes[target * size..][..size].copy_from_slice(element);
    }
    bytes
}
