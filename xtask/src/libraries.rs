//! Turns what cargo built into the CUDA libraries, under the names that programs ask for.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use crate::workspace::{command, execute};

const RUNTIME_ARCHIVE: &str = "libptxe_cudart.a";
const STATIC_RUNTIME: &str = "libcudart_static.a";

/// What nvcc's generated code calls, beside the documented functions.
const HOOKS: &str = "__cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary \
    __cudaRegisterFunction __cudaRegisterVar __cudaRegisterManagedVar __cudaInitModule \
    __cudaPushCallConfiguration __cudaPopCallConfiguration \
    __cudaGetKernel __cudaLaunchKernel __cudaLaunchKernel_ptsz";

const VERSIONS: [(u32, &str); 2] =
    [(12, cuda_abi::runtime_12::SYMBOLS), (13, cuda_abi::runtime::SYMBOLS)];

/// The files that `ptxe exec` shows to Python and to nvcc.
const TEXTS: [(&str, &str); 2] = [
    ("python/sitecustomize.py", include_str!("../../runtime/python/sitecustomize.py")),
    (
        "static/fatbinary_section.h",
        include_str!("../../runtime/libcudart/include/fatbinary_section.h"),
    ),
];

/// Fills `lib` with libraries that do not depend on `built`.
pub fn link(built: &Path, lib: &Path) -> Result<()> {
    fs::copy(built.join("libcuda.so"), lib.join("libcuda.so.1"))?;
    write_texts(lib)?;
    link_runtimes(built, lib)
}

/// Brings `built/lib` up to date, where the `ptxe` in `built` looks for them.
pub fn link_in_place(built: &Path) -> Result<()> {
    let lib = built.join("lib");
    write_texts(&lib)?;
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
    let archive_time = modified(&built.join(RUNTIME_ARCHIVE))?;
    if modified(&lib.join(STATIC_RUNTIME)).is_ok_and(|time| time >= archive_time) {
        return Ok(());
    }
    ensure_symlink("../libcuda.so", &lib.join("libcuda.so.1"))?;
    link_runtimes(built, &lib)
}

fn write_texts(lib: &Path) -> Result<()> {
    for (name, text) in TEXTS {
        let path = lib.join(name);
        // A program may be starting from this very folder.
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn link_runtimes(built: &Path, lib: &Path) -> Result<()> {
    let scratch = tempfile::tempdir_in(lib)?;
    let file = |name: &str| scratch.path().join(name);
    let exports = |symbols: &'static str| symbols.lines().chain(HOOKS.split(' '));
    let all: Vec<_> = VERSIONS.iter().flat_map(|&(_, symbols)| exports(symbols)).collect();

    // One object with only what the exports need.
    let mut ld = command("ld");
    ld.args(["--relocatable", "--gc-sections", "--force-group-allocation", "--strip-debug"]);
    ld.args(all.iter().map(|symbol| format!("--require-defined={symbol}")));
    execute(ld.arg(built.join(RUNTIME_ARCHIVE)).arg("-o").arg(file("runtime.o")))?;

    let cc = |major: u32, hidden: &[&str], output: &str| -> Result<_> {
        let hidden: String =
            hidden.iter().map(|it| format!("__asm__(\".hidden {it}\");\n")).collect();
        let source = format!(
            "#pragma GCC visibility push(hidden)\n\
             const unsigned ptxe_cudart_major = {major};\n\
             __attribute__((weak)) unsigned ptxe_linking_toolkit = 0;\n{hidden}"
        );
        fs::write(file("major.c"), source)?;
        let mut cc = command("cc");
        cc.args([file("major.c"), file("runtime.o")]).args(["-fPIC", "-o"]).arg(file(output));
        Ok(cc)
    };
    for (major, symbols) in VERSIONS {
        let name = format!("libcudart.so.{major}");
        let globals: String = exports(symbols).map(|symbol| format!("{symbol};\n")).collect();
        fs::write(file("versions"), format!("{name} {{ global: {globals} local: *; }};\n"))?;
        let mut cc = cc(major, &[], &name)?;
        cc.args(["-shared", "-Wl,-z,defs,--enable-new-dtags,-rpath,$ORIGIN", "-ldl", "-lpthread"]);
        cc.arg(format!("-Wl,-soname,{name}")).args(["-Xlinker", "--version-script", "-Xlinker"]);
        execute(cc.arg(file("versions")))?;
        fs::rename(file(&name), lib.join(name))?;
    }

    // Rust's own symbols become local, so that they cannot clash with the program's. The others
    // are hidden, so that each library keeps to its own copy of the runtime, of its own version.
    execute(cc(0, &all, "cudart.o")?.args(["-r", "-nostdlib"]))?;
    fs::write(file("globals"), all.join("\n") + "\nptxe_linking_toolkit\n")?;
    let mut objcopy = command("objcopy");
    objcopy.args(["--remove-section=.llvm*", "--keep-global-symbols"]);
    execute(objcopy.args([file("globals"), file("cudart.o")]))?;
    execute(command("ar").arg("crsD").args([file(STATIC_RUNTIME), file("cudart.o")]))?;

    ensure_symlink("libcuda.so.1", &lib.join("libcuda.so"))?;
    ensure_symlink("libcudart.so.13", &lib.join("libcudart.so"))?;
    // `ptxe exec` puts this folder first in nvcc's search, where a libcudart.so would be wrong for
    // CUDA 12.
    ensure_symlink(&format!("../{STATIC_RUNTIME}"), &lib.join("static").join(STATIC_RUNTIME))?;
    Ok(fs::rename(file(STATIC_RUNTIME), lib.join(STATIC_RUNTIME))?)
}

fn ensure_symlink(target: &str, link: &Path) -> Result<()> {
    if !link.is_symlink() {
        symlink(target, link)?;
    }
    Ok(())
}
