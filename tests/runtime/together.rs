//! Kernels that compile at once.

use std::num::NonZeroUsize;

use ptxe_runtime::Buffer;

use crate::harness::*;

fn with_two_jobs(compiler: &StandIn) -> Settings {
    let mut settings = compiler.settings("cpu");
    settings.compile_jobs = NonZeroUsize::new(2);
    settings
}

/// Two kernels, which make 1 into 21.
fn steps(value: &Buffer) -> [Step; 3] {
    let [affine, count] = ["affine", "count"].map(|name| kernel(value.context(), name));
    let (one, arguments) = (Launch::linear(1, 1), [value.into(), 4u32.into(), 1u32.into()]);
    let affine = Step::launch(&affine, &one, &arguments).unwrap();
    [affine.clone(), Step::launch(&count, &one, &[]).unwrap(), affine]
}

#[test]
fn a_recordings_kernels_compile_at_once_and_once_each_even_without_a_cache() {
    let compiler = StandIn::new("meet");
    let mut settings = with_two_jobs(&compiler);
    settings.cache = None;
    let context = open(&settings);
    let value = context.upload(&[1u32]).unwrap();
    let recording = context.record(&steps(&value)).unwrap();
    compiler.assert_met(2);
    context.stream().unwrap().replay(&recording).unwrap();
    assert_eq!(value.to_vec::<u32>().unwrap(), [21]);
    compiler.assert_met(2);
}

#[test]
fn a_compiler_that_fails_fails_the_recording_and_is_not_asked_again() {
    let compiler = StandIn::new("exit-always");
    let mut settings = with_two_jobs(&compiler);
    settings.recover = false;
    let context = open(&settings);
    let steps = steps(&context.upload(&[1u32]).unwrap());
    assert_fails(context.record(&steps), ErrorKind::CompilerFailed, &["`affine`"]);
    assert_eq!(compiler.runs().len(), 2);
    context.status().unwrap();
}

#[test]
fn a_command_is_checked_before_any_compiler_runs() {
    let compiler = StandIn::new("sound");
    let context = open(&compiler.settings("cpu"));
    let small = kernel(&context, "at_most_64");
    let refused = |launch, cause| {
        assert_fails(Step::launch(&small, &launch, &[]), ErrorKind::InvalidArgument, &[cause])
    };
    refused(Launch::linear(1, 65), ".maxntid");
    refused(Launch { shared_bytes: 1 << 20, ..Launch::linear(1, 1) }, "too much shared memory");
    assert!(compiler.runs().is_empty());
}
