//! What ends with a context, a module or a library, and what the process keeps.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::apart::*;
use super::*;

#[test]
fn a_library_has_variables_in_each_context_and_managed_ones_in_the_process() {
    everywhere(|_| {
        let library = load_library();
        let count = make!(cuLibraryGetKernel(_, library, c"count".as_ptr()));
        let tally: CUdeviceptr =
            make!(cuLibraryGetManaged(_, null_mut(), library, c"tally".as_ptr()));
        let mut expected = 5;
        for threads in [1, 3] {
            let _cuda = Session::new();
            let table = make!(cuLibraryGetGlobal(_, null_mut(), library, c"table".as_ptr()));
            assert_eq!(download(table, 4), [10, 20, 30, 40]);
            assert_eq!(pointer_attribute::<u32>(CU_POINTER_ATTRIBUTE_IS_MANAGED, table), 0);
            ok!(cuMemsetD32_v2(table + 8, 100, 1));
            assert_eq!(launch(count, null_mut(), [1, threads], &[]), CUDA_SUCCESS);
            ok!(cuCtxSynchronize());
            expected += 100 * threads;
            assert_eq!(unsafe { *(tally as *const u32) }, expected);
        }
        assert_eq!(download(tally, 1), [405]);
        ok!(cuLibraryUnload(library));
        fails!(CUDA_ERROR_INVALID_HANDLE, cuKernelGetName(&mut null(), count));
        fails!(CUDA_ERROR_NOT_FOUND, cuMemGetAddressRange_v2(&mut 0, &mut 0, tally));
    });
}

#[test]
fn initial_values_point_between_managed_and_other_variables() {
    let text = c".version 8.0 .target sm_80 .address_size 64
        .global .u32 plain[2] = {1, 2};
        .global .attribute(.managed) .u32 both[2] = {30, 40};
        .global .u64 to_both = generic(both) + 4;
        .global .attribute(.managed) .u64 to_plain = generic(plain) + 4;";
    let _cuda = Session::new();
    let module = make!(cuModuleLoadData(_, text.as_ptr().cast()));
    for (name, expected) in [(c"to_both", 40), (c"to_plain", 2)] {
        let halves = download(make!(cuModuleGetGlobal_v2(_, null_mut(), module, name.as_ptr())), 2);
        assert_eq!(download(u64::from(halves[1]) << 32 | u64::from(halves[0]), 1), [expected]);
    }
}

#[test]
fn a_context_and_a_module_take_their_objects_with_them() {
    let text = c".version 8.0 .target sm_80 .address_size 64
        .global .u8 large[16777216];
        .entry touch() { st.global.u8 [large], 1; }";
    everywhere(|_| {
        let (free_before, none) = (free_bytes(), null_mut());
        let library = || {
            let image = text.as_ptr().cast();
            make!(cuLibraryLoadData(_, image, none, null_mut(), 0, none, null_mut(), 0))
        };
        let touch = |library| {
            let kernel = make!(cuLibraryGetKernel(_, library, c"touch".as_ptr()));
            assert_eq!(launch(kernel, null_mut(), [1, 1], &[]), CUDA_SUCCESS);
            assert!(free_before - free_bytes() >= 16 << 20);
        };
        let module = make!(cuModuleLoadData(_, text.as_ptr().cast()));
        let function = make!(cuModuleGetFunction(_, module, c"touch".as_ptr()));
        assert_eq!(launch(function, null_mut(), [1, 1], &[]), CUDA_SUCCESS);
        ok!(cuModuleUnload(module));
        fails!(CUDA_ERROR_INVALID_HANDLE, cuFuncLoad(function));
        let unloaded = library();
        touch(unloaded);
        ok!(cuLibraryUnload(unloaded));
        assert_eq!(free_bytes(), free_before);

        let (other, kept) = (Session::new(), library());
        touch(kept);
        let (stream, event) = (new_stream(), make!(cuEventCreate(_, 0)));
        let (address, affine) = (make!(cuMemAlloc_v2(_, 1 << 20)), other.function(c"affine"));
        let graph = capture(stream, || ok!(cuMemsetD8Async(address, 0, 1, stream)));
        let executable = instantiate(graph);
        drop(other);
        assert_eq!(free_bytes(), free_before);
        fails!(CUDA_ERROR_INVALID_HANDLE, cuStreamQuery(stream));
        fails!(CUDA_ERROR_INVALID_HANDLE, cuEventQuery(event));
        fails!(CUDA_ERROR_INVALID_HANDLE, cuFuncLoad(affine));
        fails!(CUDA_ERROR_INVALID_VALUE, cuGraphExecDestroy(executable));
        fails!(CUDA_ERROR_INVALID_VALUE, cuMemFree_v2(address));
        ok!(cuGraphDestroy(graph));
        touch(kept);
    });
}

/// Adds the text of each module in a folder. A folder in `objects` counts as one module.
fn read_modules(folder: &Path, name: Option<&str>, modules: &mut BTreeMap<String, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = name.unwrap_or(path.file_stem().unwrap().to_str().unwrap());
        if path.is_dir() {
            read_modules(&path, Some(name), modules);
        } else {
            *modules.entry(name.to_owned()).or_default() += &fs::read_to_string(&path).unwrap();
        }
    }
}

#[test]
fn libcudas_modules_import_each_other_in_no_circle() {
    for layer in ["objects", "calls"] {
        let mut modules = BTreeMap::new();
        let folder = ptxe_tests::in_repository("runtime/libcuda/src").join(layer);
        read_modules(&folder, None, &mut modules);
        assert!(modules.len() > 10);
        assert!(layer == "calls" || modules.values().all(|text| !text.contains("calls::")));
        let imports = |text: &str, name: &str| {
            let lines = text.split("use crate::").skip(1).filter_map(|it| it.split(';').next());
            let paths = lines.filter_map(|line| line.strip_prefix(layer)?.strip_prefix("::"));
            let mut heads = paths.map(|path| path.split("::").next().unwrap());
            heads.any(|head| head.split(['{', '}', ',', ' ', '\n']).any(|word| word == name))
        };
        while let Some(leaf) = modules.iter().find_map(|(name, text)| {
            let is_leaf = modules.keys().all(|other| other == name || !imports(text, other));
            is_leaf.then(|| name.clone())
        }) {
            modules.remove(&leaf);
        }
        assert!(modules.is_empty(), "a circle among {:?}", modules.keys());
    }
}
