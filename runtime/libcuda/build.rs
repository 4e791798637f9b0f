//! Writes the exported C function for every symbol of `cuda.h`.
//!
//! To implement a call, write a `pub fn` of its exact name in `src`. Its export, that of its
//! per-thread twin, and its entry for `cuGetProcAddress` follow. All other symbols get a stub.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use quote::ToTokens;
use syn::{FnArg, Item, ItemFn, Visibility};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

macro_rules! names {
    ($($name:ident)*) => { &[$(stringify!($name)),*] };
}
const SYMBOLS: &[&str] = cuda_abi::for_each_driver_symbol!(names);

macro_rules! signatures {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        &[$((stringify!($name), &[$((stringify!($parameter), stringify!($type))),*])),*]
    };
}
/// Older versions of a function are not here, and take the signature of their implementation.
const HEADER_SIGNATURES: &[(&str, &[(&str, &str)])] =
    cuda_abi::for_each_driver_function!(signatures);

/// Older versions that have the signature of `_v2`, and that we treat alike.
const SAME_AS_V2: &str = "cuCtxDestroy cuCtxPopCurrent cuCtxPushCurrent cuDeviceGetUuid \
    cuDevicePrimaryCtxRelease cuDevicePrimaryCtxReset cuDevicePrimaryCtxSetFlags cuEventDestroy \
    cuEventElapsedTime cuLinkAddData cuLinkAddFile cuLinkCreate cuMemHostRegister cuStreamDestroy \
    cuStreamWriteValue32 cuStreamWriteValue64 cuStreamWaitValue32 cuStreamWaitValue64 \
    cuStreamBatchMemOp cuGraphInstantiate cuIpcOpenMemHandle";

/// These work before `cuInit`.
const BEFORE_INIT: &str = "cuInit cuDriverGetVersion cuGetErrorName cuGetErrorString \
    cuGetExportTable cuGetProcAddress cuGetProcAddress_v2";

struct Implementation {
    module: String,
    /// The name and the type of each.
    parameters: Vec<(String, String)>,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1");
    // `cuGetProcAddress` must give our functions, whatever else is loaded. Our threads outlive `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic-functions,-z,nodelete");

    let mut implementations = BTreeMap::new();
    scan(Path::new("src"), "crate", &mut implementations)?;
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|item| item == name);
    let mut code = String::new();
    let mut table = String::new();
    for symbol in SYMBOLS {
        let plain = symbol.trim_end_matches("_ptds").trim_end_matches("_ptsz");
        let name = if is_in(SAME_AS_V2, plain) { format!("{plain}_v2") } else { plain.to_owned() };
        write!(code, "#[unsafe(no_mangle)]\nunsafe extern \"C\" fn {symbol}(")?;
        writeln!(table, "(\"{symbol}\", {symbol} as *const c_void),")?;
        let Some(Implementation { module, parameters }) = implementations.get(&name) else {
            writeln!(code, ") -> CUresult {{ unsupported(\"{symbol}\") }}")?;
            continue;
        };
        let in_header = HEADER_SIGNATURES.iter().find(|(function, _)| *function == name);
        let parameters = match in_header {
            Some((_, parameters)) => parameters.to_vec(),
            None => parameters.iter().map(|(name, ty)| (name.as_str(), ty.as_str())).collect(),
        };
        let arguments: Vec<_> =
            parameters.iter().map(|(name, _)| format!("{name}.into()")).collect();
        for (name, ty) in parameters {
            write!(code, "{name}: {ty}, ")?;
        }
        let mut call = format!("unsafe {{ {module}::{name}({}) }}", arguments.join(", "));
        if plain != *symbol {
            call = format!("with_per_thread_stream(|| {call})");
        }
        let needs_init = !is_in(BEFORE_INIT, plain);
        writeln!(code, ") -> CUresult {{ guard(\"{symbol}\", {needs_init}, || {call}) }}")?;
    }
    writeln!(code, "const EXPORTS: &[(&str, *const c_void)] = &[\n{table}];")?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("exports.rs"), code)?)
}

fn scan(path: &Path, module: &str, found: &mut BTreeMap<String, Implementation>) -> Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let path = entry?.path();
            match path.file_stem().unwrap_or_default().to_string_lossy().as_ref() {
                "mod" | "lib" => scan(&path, module, found)?,
                name => scan(&path, &format!("{module}::{name}"), found)?,
            }
        }
        return Ok(());
    }
    // A file that does not parse is left to rustc, whose message is better.
    let Ok(file) = syn::parse_file(&fs::read_to_string(path)?) else { return Ok(()) };
    for item in file.items {
        if let Item::Fn(ItemFn { vis: Visibility::Public(_), sig, .. }) = item {
            let parameters = sig.inputs.iter().enumerate().filter_map(parameter).collect();
            found.insert(
                sig.ident.to_string(),
                Implementation { module: module.to_owned(), parameters },
            );
        }
    }
    Ok(())
}

/// Named by its position, as the implementation may have a pattern such as `_` there.
fn parameter((position, input): (usize, &FnArg)) -> Option<(String, String)> {
    let FnArg::Typed(input) = input else { return None };
    Some((format!("argument_{position}"), input.ty.to_token_stream().to_string()))
}
