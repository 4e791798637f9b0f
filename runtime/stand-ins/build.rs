//! Lists the functions of each library that its source file does not define.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let output = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for (library, symbols) in [("nvml", cuda_abi::NVML_SYMBOLS), ("cudnn", cuda_abi::CUDNN_SYMBOLS)]
    {
        let source = fs::read_to_string(format!("src/{library}.rs"))?;
        let words: Vec<&str> =
            source.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        let lacking: Vec<&str> = symbols.lines().filter(|name| !words.contains(name)).collect();
        fs::write(
            output.join(format!("{library}.rs")),
            format!("unsupported! {{ {} }}", lacking.join(" ")),
        )?;
    }
    Ok(())
}
