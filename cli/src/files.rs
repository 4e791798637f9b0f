//! The files that commands read and write. `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Stops an endless input, such as `/dev/zero`, before it has used up the memory.
const MOST_STREAMED_BYTES: u64 = 1 << 29;

/// What messages call the input.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read_stream = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        stream.take(MOST_STREAMED_BYTES).read_to_end(&mut bytes)?;
        ensure!((bytes.len() as u64) < MOST_STREAMED_BYTES, "a stream is limited to 512 MiB");
        Ok(bytes)
    };
    let read = || match path {
        _ if path == Path::new("-") => read_stream(&mut io::stdin()),
        _ if path.is_file() => Ok(fs::read(path)?),
        _ => read_stream(&mut File::open(path)?),
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

/// Leaves an existing file as it was, unless all of `contents` can be written.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if path == Path::new("-") {
        return crate::terminal::write_stdout(contents);
    }
    ptxe_tools::write_atomically(path, contents)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses, before any work is done or lost, an output that cannot be written or is `input`.
pub fn check_output(path: &Path, input: &Path) -> Result<()> {
    let identity = |path: &Path| {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some((file.dev(), file.ino()))
    };
    if identity(path).is_some_and(|output| identity(input) == Some(output)) {
        return Err(usage!("the output would overwrite the input, {}", input.display()));
    }
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: its folder does not exist",
        path.display()
    );
    Ok(())
}
