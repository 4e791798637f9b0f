//! Modules, libraries, the linker, and each way to launch.

use super::*;

#[test]
fn the_linker_joins_ptx_and_logs_its_errors() {
    let _cuda = Session::new();
    let header = ".version 8.0\n.target sm_80\n.address_size 64\n";
    let caller = ".extern .func (.param .u32 r) answer();
        .visible .global .u32 result;
        .visible .entry ask() { .reg .u32 x; .param .u32 r; call (r), answer, (); ld.param.u32 x, [r]; st.global.u32 [result], x; }";
    let callee = ".visible .func (.param .u32 r) answer() { st.param.u32 [r], 42; ret; }";
    let mut log = [0 as c_char; 1000];
    let mut keys = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
    let mut linker = null_mut();
    ok!(cuLinkCreate_v2(2, keys.as_mut_ptr(), values.as_mut_ptr(), &mut linker));
    let add = |text: &str| {
        let text = format!("{header}{text}\0");
        let (data, name) = (text.as_ptr() as *mut c_void, c"part.ptx".as_ptr());
        cu!(cuLinkAddData_v2(
            linker,
            CU_JIT_INPUT_PTX,
            data,
            text.len(),
            name,
            0,
            null_mut(),
            null_mut()
        ))
    };
    assert_eq!([caller, callee].map(add), [CUDA_SUCCESS; 2]);
    let mut linked = null_mut();
    ok!(cuLinkComplete(linker, &mut linked, null_mut()));
    let module = make!(cuModuleLoadData(_, linked));
    let ask = make!(cuModuleGetFunction(_, module, c"ask".as_ptr()));
    ok!(cuLaunchKernel(ask, 1, 1, 1, 1, 1, 1, 0, null_mut(), null_mut(), null_mut()));
    assert_eq!(
        download(make!(cuModuleGetGlobal_v2(_, null_mut(), module, c"result".as_ptr())), 1),
        [42]
    );

    assert_eq!([".entry ((", callee].map(add), [CUDA_ERROR_INVALID_PTX, CUDA_SUCCESS]);
    fails!(CUDA_ERROR_INVALID_PTX, cuLinkComplete(linker, &mut linked, null_mut()));
    // The log is of all steps so far.
    let message = unsafe { CStr::from_ptr(log.as_ptr()) }.to_string_lossy();
    assert!(message.contains("part.ptx:4") && message.contains("defined twice"), "{message}");
    ok!(cuLinkDestroy(linker));
    fails!(CUDA_ERROR_NOT_FOUND, cuModuleGetFunction(&mut null_mut(), module, c"answer".as_ptr()));
    fails!(CUDA_ERROR_FILE_NOT_FOUND, cuModuleLoad(&mut null_mut(), c"/nowhere.ptx".as_ptr()));
}

#[test]
fn every_launch_call_passes_its_parameters() {
    let cuda = Session::new();
    let (affine, value) = (cuda.function(c"affine"), upload(&[0]));
    let block = |digit: u64| [value, digit << 32 | 10];

    let (packed, size) = (block(1), 16usize);
    let [buffer_key, size_key] =
        [CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT]
            .map(|key| key as *mut c_void);
    let mut extra = [buffer_key, pointer(&packed), size_key, pointer(&size), null_mut()];
    ok!(cuLaunchKernel(affine, 1, 1, 1, 1, 1, 1, 0, null_mut(), null_mut(), extra.as_mut_ptr()));

    let mut arguments = [pointer(&value), pointer(&10), pointer(&2)];
    ok!(cuLaunchCooperativeKernel(affine, 1, 1, 1, 1, 1, 1, 0, null_mut(), arguments.as_mut_ptr()));

    let mut cooperative =
        CUlaunchAttribute { id: CU_LAUNCH_ATTRIBUTE_COOPERATIVE, ..Default::default() };
    cooperative.value.cooperative = 1;
    let mut config = CUlaunchConfig { attrs: &mut cooperative, numAttrs: 1, ..Default::default() };
    [config.gridDimX, config.gridDimY, config.gridDimZ] = [1; 3];
    [config.blockDimX, config.blockDimY, config.blockDimZ] = [1; 3];
    arguments[2] = pointer(&3);
    ok!(cuLaunchKernelEx(&config, affine, arguments.as_mut_ptr(), null_mut()));
    config.gridDimX = 1 << 20;
    fails!(
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
        cuLaunchKernelEx(&config, affine, arguments.as_mut_ptr(), null_mut())
    );

    ok!(cuFuncSetBlockShape(affine, 1, 1, 1));
    ok!(cuParamSetv(affine, 0, pointer(&block(0)), 12));
    ok!(cuParamSeti(affine, 12, 4));
    ok!(cuLaunchGrid(affine, 1, 1));
    assert_eq!(download(value, 1), [1234]);
}

#[test]
fn a_grid_sized_by_occupancy_can_be_cooperative() {
    let cuda = Session::new();
    let function = cuda.function(c"at_most_64");
    assert_eq!(
        make!(cuFuncGetAttribute(_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)),
        64i32
    );
    assert_eq!(make!(cuOccupancyMaxActiveBlocksPerMultiprocessor(_, function, 65, 0)), 0i32);
    let (mut grid, mut block) = (0, 0);
    ok!(cuOccupancyMaxPotentialBlockSize(&mut grid, &mut block, function, None, 0, 0));
    assert!(
        block == 64
            && grid >= make!(cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0))
    );
    ok!(cuLaunchCooperativeKernel(
        function,
        grid as u32,
        1,
        1,
        64,
        1,
        1,
        0,
        null_mut(),
        null_mut()
    ));
    ok!(cuCtxSynchronize());
}

#[test]
fn a_functions_attribute_overrides_its_kernels_in_either_order() {
    const CARVEOUT: CUfunction_attribute = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
    let _first = Session::new();
    let library = load_library();
    let kernel = make!(cuLibraryGetKernel(_, library, c"count".as_ptr()));
    let plain = make!(cuKernelGetFunction(_, kernel));
    let _second = Session::new();
    let overridden = make!(cuKernelGetFunction(_, kernel));
    let values = || -> [i32; 3] {
        [
            make!(cuKernelGetAttribute(_, CARVEOUT, kernel, 0)),
            make!(cuFuncGetAttribute(_, CARVEOUT, plain)),
            make!(cuFuncGetAttribute(_, CARVEOUT, overridden)),
        ]
    };
    ok!(cuFuncSetAttribute(overridden, CARVEOUT, 25));
    assert_eq!(values(), [-1, -1, 25]);
    ok!(cuKernelSetAttribute(CARVEOUT, 50, kernel, 0));
    assert_eq!(values(), [50, 50, 25]);
    fails!(CUDA_ERROR_INVALID_VALUE, cuKernelGetName(&mut null(), null_mut()));
    fails!(CUDA_ERROR_INVALID_VALUE, cuFuncGetName(&mut null(), null_mut()));
}

#[test]
fn a_process_waits_at_its_exit_for_a_kernel_that_was_loaded_before_its_launch() {
    unsafe extern "C" fn say(_: *mut c_void) {
        eprintln!("the stream is done");
    }
    if let Some(output) = crate::harness::in_own_process(|this| std::process::Command::new(this)) {
        return assert!(output.stderr.contains("the stream is done"), "{output}");
    }
    let cuda = std::mem::ManuallyDrop::new(Session::new());
    let (function, value) = (cuda.function(c"affine"), upload(&[0]));
    ok!(cuFuncLoad(function));
    launch_affine(function, null_mut(), value, 1, 1);
    delay(null_mut());
    ok!(cuLaunchHostFunc(null_mut(), Some(say), null_mut()));
}
