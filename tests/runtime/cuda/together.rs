//! Kernels that compile at once.

use std::process::Command;

use super::apart::*;
use super::*;
use crate::harness::{StandIn, in_own_process};

/// Runs a test in a process in which two compilers must meet, and no others run.
fn with_two_compilers(loading: &str, test: impl FnOnce()) {
    let compiler = StandIn::new("meet");
    let start = |this: &_| {
        let mut command = Command::new(this);
        command.env("PTXE_COMPILER", &compiler.program).env("PTXE_CACHE", compiler.cache());
        command.env("PTXE_DEVICE", "cpu").env("PTXE_COMPILE_JOBS", "2");
        command.env("CUDA_MODULE_LOADING", loading);
        command
    };
    match in_own_process(start) {
        Some(_) => compiler.assert_met(2),
        None => test(),
    }
}

#[test]
fn threads_compile_their_kernels_at_once_even_in_one_stream() {
    with_two_compilers("LAZY", || {
        let (cuda, library) = (Session::new(), load_library() as usize);
        let context = cuda.context as usize;
        std::thread::scope(|scope| {
            for name in [c"count", c"at_most_64"] {
                scope.spawn(move || {
                    ok!(cuCtxSetCurrent(context as CUcontext));
                    let kernel: CUkernel =
                        make!(cuLibraryGetKernel(_, library as _, name.as_ptr()));
                    assert_eq!(launch(kernel.cast(), null_mut(), [1, 1], &[]), CUDA_SUCCESS);
                });
            }
        });
        ok!(cuCtxSynchronize());
    });
}

#[test]
fn a_graphs_kernels_compile_at_once_even_across_an_event() {
    with_two_compilers("LAZY", || {
        let (cuda, stream, value) = (Session::new(), new_stream(), upload(&[1]));
        let event = make!(cuEventCreate(_, 0));
        let graph = capture(stream, || {
            assert_eq!(launch(cuda.function(c"count"), stream, [1, 1], &[]), CUDA_SUCCESS);
            ok!(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
            launch_affine(cuda.function(c"affine"), stream, value, 4, 1);
        });
        ok!(cuGraphLaunch(instantiate(graph), stream));
        ok!(cuStreamSynchronize(stream));
        assert_eq!(download(value, 1), [5]);
    });
}

#[test]
fn eager_loading_compiles_a_module_at_once_and_one_bad_kernel_costs_no_other() {
    const TEXT: &CStr = c".version 9.0 .target sm_90 .address_size 64
        .entry one() { ret; } .entry bad() { tcgen05.shift.cta_group::1.down [0]; } .entry two() { ret; }";
    with_two_compilers("EAGER", || {
        ok!(cuInit(0));
        let _: CUcontext = make!(cuCtxCreate_v4(_, null_mut(), 0, 0));
        let mode: CUmoduleLoadingMode = make!(cuModuleGetLoadingMode(_));
        assert_eq!(mode, CU_MODULE_EAGER_LOADING);
        let module = make!(cuModuleLoadData(_, TEXT.as_ptr().cast()));
        let codes = [c"one", c"bad"].map(|name| {
            launch(make!(cuModuleGetFunction(_, module, name.as_ptr())), null_mut(), [1, 1], &[])
        });
        assert_eq!(codes, [CUDA_SUCCESS, CUDA_ERROR_NOT_SUPPORTED]);
    });
}
