//! Exports, `cuGetProcAddress`, and the page that lists them.

use std::collections::BTreeMap;
use std::process::Command;

use cuda_abi::ENTRY_POINTS;
use ptxe_tests::in_repository;

use super::*;
use crate::harness::in_own_process;

fn export(symbol: &str) -> *mut c_void {
    *unsafe { LIBRARY.get::<*mut c_void>(symbol.as_bytes()) }.unwrap()
}

fn look_up(name: &str, version: i32, flags: u32) -> (*mut c_void, CUdriverProcAddressQueryResult) {
    let (name, mut address, mut status) = (CString::new(name).unwrap(), pointer(&0), 99);
    ok!(cuGetProcAddress_v2(name.as_ptr(), &mut address, version, flags.into(), &mut status));
    (address, status)
}

#[test]
fn every_entry_point_is_exported_and_found_by_its_version() {
    for &(name, since, is_per_thread, symbol) in ENTRY_POINTS {
        let flags = if is_per_thread { CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM } else { 0 };
        assert_eq!(
            look_up(name, since, flags),
            (export(symbol), CU_GET_PROC_ADDRESS_SUCCESS),
            "{symbol}"
        );
    }
    assert_eq!(look_up("cuCtxCreate", 12000, 0).0, export("cuCtxCreate_v3"));
    assert_eq!(
        look_up("cuInit", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM).0,
        export("cuInit")
    );
    assert_eq!(
        look_up("cuGraphCreate", 9000, 0),
        (null_mut(), CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT)
    );
    assert_eq!(look_up("cuNothing", 13000, 0), (null_mut(), CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
}

/// Calls a function with zero for every argument. In C's convention, extra arguments do no harm.
fn call_with_zeros(symbol: &str) -> CUresult {
    #[rustfmt::skip]
    type Widest = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64) -> CUresult;
    unsafe {
        std::mem::transmute::<*mut c_void, Widest>(export(symbol))(
            0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        )
    }
}

#[test]
fn every_function_survives_null_arguments() {
    let start = |this: &_| {
        let mut command = Command::new(this);
        command.env("PTXE_LOG", "warn");
        command
    };
    if let Some(output) = in_own_process(start) {
        return assert!(
            output.stderr.contains("cuDestroyExternalMemory is not supported"),
            "{output}"
        );
    }
    let cuda = Session::new();
    for &(.., symbol) in ENTRY_POINTS {
        ok!(cuCtxSetCurrent(cuda.context));
        assert_ne!(call_with_zeros(symbol), CUDA_ERROR_UNKNOWN, "{symbol}");
    }
}

/// Before `cuInit`, only what is not implemented says so. `PTXE_UPDATE=1` rewrites the lists.
#[test]
fn the_manual_lists_what_is_implemented() {
    if in_own_process(|this| Command::new(this)).is_some() {
        return;
    }
    let mut newest = BTreeMap::new();
    for &(name, since, _, symbol) in ENTRY_POINTS.iter().filter(|entry| entry.0 != "cuInit") {
        let is_implemented = call_with_zeros(symbol) != CUDA_ERROR_NOT_SUPPORTED;
        let known = newest.entry(name).or_insert((since, is_implemented));
        *known = (since, is_implemented).max(*known);
    }
    newest.insert("cuInit", (0, true));

    let mut lists = String::new();
    for (heading, wanted) in [("Implemented", true), ("Not implemented", false)] {
        let names: Vec<_> =
            newest.iter().filter(|(_, (_, is))| *is == wanted).map(|(name, _)| *name).collect();
        lists += &format!("\n## {heading}\n\n{} of {} functions.\n\n", names.len(), newest.len());
        for group in names.chunk_by(|first, second| topic(first) == topic(second)) {
            lists += &format!("- `{}`\n", group.join("`, `"));
        }
    }
    // `ptxe check` reads this.
    let lacking = newest.iter().filter(|(_, (_, is_implemented))| !is_implemented);
    let lacking: String = lacking.map(|(name, _)| format!("{name}\n")).collect();
    check_generated("runtime/cuda-abi/src/unsupported_driver.txt", &lacking);
    const MARKER: &str = "<!-- The rest is generated: PTXE_UPDATE=1 cargo test -p ptxe-tests --test runtime manual -->\n";
    let page = std::fs::read_to_string(in_repository("docs/cuda-api.md")).unwrap();
    check_generated(
        "docs/cuda-api.md",
        &[page.split(MARKER).next().unwrap(), MARKER, &lists].concat(),
    );
}

/// The first word after `cu`.
fn topic(name: &str) -> &str {
    name[3..]
        .split(|letter: char| !letter.is_ascii_lowercase())
        .next()
        .map_or(name, |rest| &name[..3 + rest.len()])
}

fn check_generated(file: &str, expected: &str) {
    if std::env::var_os("PTXE_UPDATE").is_some() {
        std::fs::write(in_repository(file), expected).unwrap();
    }
    let is_current =
        std::fs::read_to_string(in_repository(file)).is_ok_and(|text| text == expected);
    assert!(is_current, "{file} is out of date: run this test with PTXE_UPDATE=1");
}
