//! Invalid PTX text fails when it is loaded; valid text and fatbins do not.

use ptxe_runtime::image::{Ptx, pack};

use super::*;
use crate::harness::{StandIn, in_own_process};

const HEADER: &str =
    ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry good() { ret; }\n";

/// Bodies that ptxas refuses, each with a part of our message.
const INVALID: [(&str, &str); 7] = [
    ("add.u32 r, r r;", "expected"),
    ("add.u32 r, r, missing;", "`missing` is not declared"),
    ("frobnicate.u32 r, r;", "no such instruction"),
    ("add.u32 r, r;", "operands"),
    ("add.u64 r, r, r;", "`r`"),
    ("bra NOWHERE;", "`NOWHERE` is not declared"),
    ("tcgen05.shift.cta_group::1.down [0]; mul.u32 r, r, r;", "no form"),
];

/// The body is on line 6.
fn module(kind: &str, body: &str) -> CString {
    CString::new(format!("{HEADER}.visible {kind} other() {{ .reg .b32 r;\n{body}\n}}\n")).unwrap()
}

/// Gives `call` the options for an error log, and returns its result with that log.
fn logged(
    call: impl FnOnce(*mut CUjit_option, *mut *mut c_void) -> CUresult,
) -> (CUresult, String) {
    let mut log = [0 as c_char; 1000];
    let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
    let result = call(keys.as_mut_ptr(), values.as_mut_ptr());
    (result, unsafe { CStr::from_ptr(log.as_ptr()) }.to_string_lossy().into_owned())
}

fn load(image: *const c_void) -> (CUresult, String) {
    logged(|keys, values| cu!(cuModuleLoadDataEx(&mut null_mut(), image, 2, keys, values)))
}

fn add_to_linker(text: &CStr) -> (CUresult, String) {
    logged(|keys, values| {
        let mut linker = null_mut();
        ok!(cuLinkCreate_v2(2, keys, values, &mut linker));
        let (data, size) = (text.as_ptr() as *mut c_void, text.count_bytes() + 1);
        let result = cu!(cuLinkAddData_v2(
            linker,
            CU_JIT_INPUT_PTX,
            data,
            size,
            null(),
            0,
            null_mut(),
            null_mut()
        ));
        ok!(cuLinkDestroy(linker));
        result
    })
}

fn launch(module: CUmodule, name: &CStr) -> CUresult {
    let function = make!(cuModuleGetFunction(_, module, name.as_ptr()));
    cu!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null_mut(), null_mut(), null_mut()))
}

#[test]
fn an_error_in_any_function_fails_each_way_to_load_text() {
    let _cuda = Session::new();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("invalid.ptx");
    let path = CString::new(file.to_str().unwrap()).unwrap();
    for ((body, cause), kind) in INVALID.iter().flat_map(|it| [(it, ".entry"), (it, ".func")]) {
        let text = module(kind, body);
        let image = text.as_ptr().cast();
        let as_library = logged(|keys, values| {
            cu!(cuLibraryLoadData(
                &mut null_mut(),
                image,
                keys,
                values,
                2,
                null_mut(),
                null_mut(),
                0
            ))
        });
        for (result, log) in [load(image), as_library, add_to_linker(&text)] {
            assert_eq!(result, CUDA_ERROR_INVALID_PTX, "{body}");
            assert!(log.contains(":6:") && log.contains(cause), "{body}: {log}");
        }
        fails!(CUDA_ERROR_INVALID_PTX, cuModuleLoadData(&mut null_mut(), image));
        std::fs::write(&file, text.as_bytes()).unwrap();
        fails!(CUDA_ERROR_INVALID_PTX, cuModuleLoad(&mut null_mut(), path.as_ptr()));
    }
}

#[test]
fn a_fatbin_shows_an_error_only_when_its_kernel_is_launched() {
    let _cuda = Session::new();
    let text = module(".entry", INVALID[1].0).into_bytes();
    let fatbin = pack(&[Ptx { name: "packed".into(), text }]);
    let module = make!(cuModuleLoadData(_, fatbin.as_ptr().cast()));
    assert_eq!(
        [c"other", c"good"].map(|it| launch(module, it)),
        [CUDA_ERROR_INVALID_PTX, CUDA_SUCCESS]
    );
}

#[test]
fn a_kernel_that_is_unsupported_or_passes_a_limit_costs_no_other() {
    let _cuda = Session::new();
    let nested = format!("mov.u32 r, {}1{};", "(".repeat(100), ")".repeat(100));
    for body in [
        "tcgen05.shift.cta_group::1.down [0];",
        "mov.u32 r, %reserved_smem_offset_cap;",
        ".shared .b8 large[1000000]; mov.u32 r, large;",
        ".local .b8 large[1000000]; mov.u32 r, large;",
        &nested,
    ] {
        let text = module(".entry", body);
        assert_eq!(add_to_linker(&text), (CUDA_SUCCESS, String::new()));
        let module = make!(cuModuleLoadData(_, text.as_ptr().cast()));
        let results = [c"other", c"good"].map(|name| launch(module, name));
        assert_eq!(results, [CUDA_ERROR_NOT_SUPPORTED, CUDA_SUCCESS], "{body}");
    }
}

#[test]
fn a_variable_that_is_defined_elsewhere_is_no_error() {
    let _cuda = Session::new();
    let [reader, pointer] = [
        ".entry reader() { .reg .b32 r; ld.global.u32 r, [elsewhere]; }",
        ".global .u64 pointer = elsewhere;",
    ]
    .map(|user| CString::new(format!("{HEADER}.extern .global .u32 elsewhere;\n{user}")).unwrap());
    // Of the first ptxas only warns.
    for outcome in [load(reader.as_ptr().cast()), add_to_linker(&reader), add_to_linker(&pointer)] {
        assert_eq!(outcome, (CUDA_SUCCESS, String::new()));
    }
}

#[test]
fn text_that_has_passed_is_not_read_again() {
    let compiler = StandIn::new("sound");
    let start = |this: &std::path::Path| {
        let mut command = std::process::Command::new(this);
        command.env("PTXE_CACHE", compiler.cache()).env("PTXE_LOG", "info");
        command
    };
    if let Some(output) = in_own_process(start) {
        return assert_eq!(output.stderr.matches("validating").count(), 1, "{output}");
    }
    let _cuda = Session::new();
    assert_eq!(load(image().as_ptr().cast()).0, CUDA_SUCCESS);
    assert_eq!(load(image().as_ptr().cast()).0, CUDA_SUCCESS);
}
