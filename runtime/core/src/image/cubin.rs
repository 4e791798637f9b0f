//! Cubins built with `-lineinfo` or `-G` keep their PTX for the debugger, with NUL for line ends.

use object::{Object, ObjectSection};

use super::{ImageError, Ptx};

/// A linked cubin has one section for each input, with a number after this name.
const PTX_SECTION: &str = ".nv_debug_ptx_txt";

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Vec<Ptx>, ImageError> {
    let damaged = |error| ImageError::damaged(name, error);
    let file = object::File::parse(bytes).map_err(damaged)?;
    let mut sources: Vec<Ptx> = Vec::new();
    let mut unclaimed = bytes.len();
    for section in file.sections() {
        if !section.name().is_ok_and(|name| name.starts_with(PTX_SECTION)) {
            continue;
        }
        let contents = section.data().map_err(damaged)?;
        unclaimed = (unclaimed.checked_sub(contents.len()))
            .ok_or_else(|| ImageError::damaged(name, "its sections overlap"))?;
        for line in contents.split(|&byte| byte == 0) {
            if line.trim_ascii_start().starts_with(b".version") {
                let name = match sources.len() {
                    0 => name.to_owned(),
                    index => format!("{name} (part {})", index + 1),
                };
                sources.push(Ptx { name, text: Vec::new() });
            }
            if let Some(source) = sources.last_mut() {
                source.text.extend(line);
                source.text.push(b'\n');
            }
        }
    }
    if sources.is_empty() {
        return Err(ImageError::no_ptx(name, "NVIDIA machine code"));
    }
    Ok(sources)
}
