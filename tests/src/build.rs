//! Compiles test inputs with outside compilers, once for each content.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxe_tools::cache::Key;

use crate::Run;

/// Runs `nvcc SOURCE FLAGS… -o NAME`, and returns the path of the result, which must not be changed.
///
/// The result is kept for as long as the source, the headers beside it, the flags and any files
/// that the flags name stay the same.
pub fn nvcc(source: &Path, flags: &[&str], name: &str) -> PathBuf {
    let toolkit = ptxe_tools::cuda_toolkit().unwrap_or_else(|missing| panic!("{missing}"));
    compile(&toolkit.program("nvcc"), source, flags, name)
}

/// Like [`nvcc`], with the host's C++ compiler, which takes `.cu` files as C++ too.
pub fn gxx(source: &Path, flags: &[&str], name: &str) -> PathBuf {
    compile(&ptxe_tools::on_path("g++").expect("g++ is installed"), source, flags, name)
}

fn compile(compiler: &Path, source: &Path, flags: &[&str], name: &str) -> PathBuf {
    let store = crate::in_repository("target/test-inputs");
    let folder = store.join(key(compiler, source, flags).to_hex());
    let result = folder.join(name);
    if !result.exists() {
        fs::create_dir_all(&folder).expect("the build folder is writable");
        let draft = tempfile::tempdir_in(&store).expect("the build folder is writable");
        let mut command = Command::new(compiler);
        if compiler.ends_with("g++") && source.extension().is_some_and(|end| end == "cu") {
            command.args(["-x", "c++"]).arg(source).args(["-x", "none"]);
        } else {
            command.arg(source);
        }
        command.args(flags).arg("-o").arg(draft.path().join(name)).run().success();
        fs::rename(draft.path().join(name), &result).expect("the compiler wrote its output");
    }
    result
}

fn key(compiler: &Path, source: &Path, flags: &[&str]) -> Key {
    let siblings = fs::read_dir(source.with_file_name("")).expect("the source's folder exists");
    let mut files: Vec<_> = siblings
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "h" || end == "cuh"))
        .collect();
    files.sort();
    files.push(source.to_owned());
    files.extend(flags.iter().map(PathBuf::from).filter(|path| path.is_file()));
    let contents = files.iter().map(|path| {
        fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    });
    let compiler_size = fs::metadata(compiler).map_or(0, |metadata| metadata.len());
    let settings = format!("{} {compiler_size} {flags:?}", compiler.display());
    Key::of(contents.chain([settings.into_bytes()]))
}
