//! The kernel arguments of `ptxe run`.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Context, Result};
use ptxe_arrays::{Array, Element, Kind, npy};
use ptxe_runtime::compiler::KernelSignature;

use crate::files;
use crate::terminal::{counted, warning};

pub const SYNTAX: &str = "\
Arguments, one for each of the kernel's parameters:
  u32=5            a scalar
  f32=1,2,3        a struct or vector, by value
  f32:1,2,3        a buffer; 7*32 stands for 32 sevens
  zeros:f32:1024   a buffer of zeros
  iota:u32:64      a buffer of 0, 1, 2, ...
  a.npy            a buffer from a NumPy file
Types: u8 to u64, s8 to s64, b8 to b64 (printed in hex), f16, bf16, f32, f64.";

pub struct Argument {
    pub values: Array,
    /// The kernel gets the values' address, not the values.
    pub is_buffer: bool,
}

impl Argument {
    pub fn parse(index: usize, word: &OsStr) -> Result<Self> {
        let (path, text) = (Path::new(word), word.to_string_lossy());
        if text.to_lowercase().ends_with(".npy") || path.exists() {
            let values =
                npy::read(&files::read(path)?).with_context(|| format!("cannot read {text}"))?;
            return Ok(Self { values, is_buffer: true });
        }
        let (values, is_buffer) = match text.split_once('=') {
            Some((element, list)) => {
                (element.parse().and_then(|element| Array::from_list(element, list)), false)
            }
            None if text.contains(':') => (Array::parse(&text), true),
            None => {
                return Err(usage!(
                    "argument {index}: `{text}` has no type; write a scalar as u32=5, and a buffer as f32:1,2,3 or a.npy"
                ));
            }
        };
        Ok(Self {
            values: values.map_err(|error| usage!("argument {index}: {error:#}"))?,
            is_buffer,
        })
    }
}

/// Checks the number of arguments, their sizes, and the kinds of the scalars.
pub fn check(arguments: &[Argument], kernel: &KernelSignature) -> Result<()> {
    let (name, parameters) = (&kernel.name, &kernel.parameters);
    if arguments.len() != parameters.len() {
        let types: Vec<_> = parameters.iter().map(|it| it.declared_type.as_str()).collect();
        let (wanted, given) = (counted(parameters.len(), "argument"), arguments.len());
        let verb = if given == 1 { "was" } else { "were" };
        return Err(usage!(
            "`{name}` takes {wanted} ({}), but {given} {verb} given",
            types.join(", ")
        ));
    }
    for (index, (argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
        let (size, what) = match argument.is_buffer {
            true => (size_of::<u64>(), "is a buffer, whose address has"),
            false => (argument.values.bytes.len(), "has"),
        };
        if size != parameter.size as usize {
            let (given, wanted) = (counted(size, "byte"), counted(parameter.size as usize, "byte"));
            let (declared, name) = (&parameter.declared_type, &parameter.name);
            return Err(usage!(
                "argument {index} {what} {given}, but the parameter `{name}` ({declared}) has {wanted}"
            ));
        }
        let (given, declared) = (argument.values.element, &parameter.declared_type);
        if !argument.is_buffer && declared.parse().is_ok_and(|wanted| is_misread(given, wanted)) {
            warning(format_args!(
                "argument {index} is {given}, and the kernel takes its bits as {declared}; \
                 write {declared}=VALUE, or b{}=BITS",
                8 * size
            ));
        }
    }
    Ok(())
}

/// Whether an integer stands for a float of its size, or the reverse. Bit types suit both.
fn is_misread(given: Element, declared: Element) -> bool {
    let is_float = |element: Element| match element.kind() {
        Kind::Float | Kind::BFloat => Some(true),
        Kind::Signed | Kind::Unsigned => Some(false),
        Kind::Bits => None,
    };
    // Compilers declare a half as `.u16`.
    let is_comparable = given.size() == declared.size() && given.size() > 2;
    is_comparable && is_float(given).zip(is_float(declared)).is_some_and(|(a, b)| a != b)
}
