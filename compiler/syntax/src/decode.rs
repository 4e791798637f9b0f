//! From the bytes of a file to text with the same line numbers.

use encoding_rs::UTF_8;

const BINARY_FORMATS: [(&[u8], &str); 8] = [
    (b"\x7fELF", "an ELF file (a program, library, object or cubin)"),
    (b"\x50\xed\x55\xba", "a CUDA fat binary"),
    (b"\x03\x02\x23\x07", "a SPIR-V module"),
    (b"\x07\x23\x02\x03", "a SPIR-V module"),
    (b"BC\xc0\xde", "LLVM bitcode"),
    (b"!<arch>\n", "a static library"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\x93NUMPY", "a NumPy array"),
];

/// How much of a file's start decides what it is.
const SAMPLE_BYTES: usize = 1024;

/// The text of a file in UTF-8 or, after a byte order mark, UTF-16, with any line ends and trailing
/// NULs. The letters of an 8-bit code page become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let mut text = UTF_8.decode(bytes).0.into_owned();
    let content = text.trim_end_matches(['\0', '\r', '\n']).len();
    if let Some(nul) = text[content..].find('\0').filter(|_| content > 0) {
        text.truncate(content + nul);
    }
    if let Some(nul) = memchr::memchr(0, sample(text.as_bytes())) {
        return Err(format!(
            "line {} has a NUL byte, as in a binary file or UTF-16 without a byte order mark. \
             Save text as UTF-8",
            text[..nul].split('\n').count()
        ));
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace('\r', if text.contains('\n') { "" } else { "\n" });
    }
    Ok(text)
}

/// As [`decode_text`], without the banners of `cuobjdump -ptx`. An error says what the file is instead.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if let Some((_, format)) = BINARY_FORMATS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(format!("this is {format}, not PTX text"));
    }
    let text = decode_text(bytes).map_err(|cause| format!("this is not PTX text: {cause}"))?;
    Ok(if is_dump(bytes) { without_banners(&text) } else { text })
}

/// Whether a file starts as the output of `cuobjdump -ptx` does.
pub fn is_dump(bytes: &[u8]) -> bool {
    decode_text(sample(bytes)).is_ok_and(|start| starts_with_heading(start.trim_start()))
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

fn starts_with_heading(text: &str) -> bool {
    text.starts_with("Fatbin ") || text.starts_with("member ")
}

/// Blanks each `Fatbin ptx code:` heading with the settings under it.
fn without_banners(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut is_in_banner = false;
    for line in text.lines() {
        let is_heading = starts_with_heading(line) && line.ends_with(':');
        let ends_banner = line.trim().is_empty() || line.trim_start().starts_with(['.', '/']);
        is_in_banner = is_heading || (is_in_banner && !ends_banner);
        if !is_in_banner {
            result.push_str(line);
        }
        result.push('\n');
    }
    result
}
