//! NumPy's `.npy` files, versions 1 to 3.

use std::num::NonZero;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};

use crate::{Array, Element, Kind};

/// npyz parses headers with pest, whose time doubles with each nested bracket. NumPy's 64 axes
/// fit in this many steps.
const PARSING_STEPS: usize = 20_000;

/// Reads an array of either byte order and layout, as `numpy.ascontiguousarray` would give it.
pub fn read(file: &[u8]) -> Result<Array> {
    ensure!(!file.is_empty(), "the file is empty");
    ensure!(!file.starts_with(b"PK"), "this is an .npz archive; save one array with numpy.save");
    // npyz allocates whatever length the header claims, which from version 2 on has 32 bits.
    if let [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _, a, b, c, d, ref rest @ ..] = *file {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        ensure!(length <= rest.len(), "the file is truncated within its header");
    }
    pest::set_call_limit(NonZero::new(PARSING_STEPS));
    let mut data = file;
    let header = NpyHeader::from_reader(&mut data)
        .context("this is not an .npy file, or its header is damaged or truncated")?;
    let DType::Plain(dtype) = header.dtype() else { bail!("structured dtypes are not supported") };
    let element = element(&dtype).with_context(|| {
        format!(
            "dtype `{dtype}` is not supported; use booleans, integers, floats of up to 64 bits, or complex numbers of those"
        )
    })?;
    let shape: Vec<_> = header.shape().iter().map(|&extent| extent as usize).collect();
    let (is_complex, item_size) =
        (dtype.type_char() == TypeChar::Complex, dtype.size_field() as usize);
    let size = shape.iter().try_fold(item_size, |size, &extent| size.checked_mul(extent));
    let size = size.context("the header's shape is too large")?;
    ensure!(
        data.len() == size,
        "the file is {}: its header promises {size} bytes of data, and it has {}",
        if data.len() < size { "truncated" } else { "too long" },
        data.len(),
    );
    let mut bytes = match header.order() {
        Order::Fortran => to_row_major(data, &shape, item_size),
        Order::C => data.to_vec(),
    };
    if dtype.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(element.size()).for_each(<[u8]>::reverse);
    }
    Ok(Array { element, is_complex, shape, bytes })
}

/// NumPy has no bf16, so those values are written as f32, which holds them exactly.
pub fn write(array: &Array) -> Vec<u8> {
    let size = array.element.size();
    let dtype = match array.element.kind() {
        Kind::Unsigned | Kind::Bits => format!("<u{size}"),
        Kind::Signed => format!("<i{size}"),
        Kind::Float if array.is_complex => format!("<c{}", 2 * size),
        Kind::Float => format!("<f{size}"),
        Kind::BFloat => "<f4".to_owned(),
    };
    let dtype = DType::Plain(dtype.parse().expect("NumPy has each of these types"));
    let shape: Vec<_> = array.shape.iter().map(|&extent| extent as u64).collect();
    let header = WriteOptions::new_header_only().dtype(dtype).shape(&shape);
    let mut file = header.writer(Vec::new()).write_header_only().expect("a Vec takes any write");
    if array.element.kind() == Kind::BFloat {
        file.extend(array.bits().flat_map(|bits| ((bits as u32) << 16).to_le_bytes()));
    } else {
        file.extend(&array.bytes);
    }
    file
}

fn element(dtype: &TypeStr) -> Option<Element> {
    let size = u32::from(u8::try_from(dtype.size_field()).ok()?);
    let kind = match dtype.type_char() {
        TypeChar::Uint | TypeChar::Bool => Kind::Unsigned,
        TypeChar::Int => Kind::Signed,
        TypeChar::Float => Kind::Float,
        TypeChar::Complex => return Element::new(Kind::Float, size * 4),
        _ => return None,
    };
    Element::new(kind, size * 8)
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
