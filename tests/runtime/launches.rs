//! Arguments, hidden arguments, variants, and the checks before a launch.

use ErrorKind::*;
use ptxe_runtime::{Arg, MemoryKind};

use crate::harness::*;

#[test]
fn the_example_runs() {
    for device in ptxe_tests::devices() {
        let y =
            crate::example::saxpy(&settings(&device), 2.0, &[1.0, 2.0, 3.0], &[10.0, 20.0, 30.0]);
        assert_eq!(y.unwrap(), [12.0, 24.0, 36.0], "on {device}");
    }
}

#[test]
fn each_module_has_its_own_initialised_variables() {
    on_each_device(|context| {
        let [used, fresh] = [(); 2].map(|()| context.load("kernels.ptx", KERNELS).unwrap());
        used.variable("table").unwrap().write(8, &[7u32]).unwrap();
        context
            .stream()
            .unwrap()
            .launch(&used.kernel("count").unwrap(), &Launch::linear(1, 3), &[])
            .unwrap();
        assert_eq!(used.variable("tally").unwrap().to_vec::<u32>().unwrap(), [5 + 3 * 7]);
        assert_eq!(fresh.variable("tally").unwrap().to_vec::<u32>().unwrap(), [5]);
        assert_eq!(fresh.variable("table").unwrap().to_vec::<u32>().unwrap(), [10, 20, 30, 40]);
    });
}

#[test]
fn dynamic_shared_memory_follows_each_launch() {
    on_each_device(|context| {
        let (reverse, stream) = (kernel(context, "reverse"), context.stream().unwrap());
        for count in [4u32, 300] {
            let values = context.upload(&(0..count).collect::<Vec<_>>()).unwrap();
            let launch = Launch { shared_bytes: 4 * count, ..Launch::linear(1, count) };
            stream.launch(&reverse, &launch, &[(&values).into()]).unwrap();
            assert_eq!(values.to_vec::<u32>().unwrap(), (0..count).rev().collect::<Vec<_>>());
        }
    });
}

#[test]
fn lanes_follow_the_linear_thread_id_in_every_block_shape() {
    on_each_device(|context| {
        let (lanes, stream) = (kernel(context, "lanes"), context.stream().unwrap());
        for block in [[64, 1, 1], [12, 5, 1], [32, 2, 1], [5, 12, 1], [60, 1, 1]] {
            let count = block[0] * block[1];
            let out = context.zeroed(4 * count as usize).unwrap();
            stream.launch(&lanes, &Launch::new([1; 3], block), &[(&out).into()]).unwrap();
            let expected: Vec<_> = (0..count).map(|thread| thread % 32).collect();
            assert_eq!(out.to_vec::<u32>().unwrap(), expected, "{block:?}");
        }
    });
}

#[test]
fn large_parameters_are_captured_at_each_launch() {
    on_each_device(|context| {
        let (pick, stream) = (kernel(context, "pick"), context.stream().unwrap());
        let out = context.zeroed(12).unwrap();
        for turn in 0..3u32 {
            let words: Vec<_> =
                (0..1000).flat_map(|index| (1000 * turn + index).to_le_bytes()).collect();
            let slot = out.slice(4 * turn as usize, 4).unwrap();
            let arguments = [(&slot).into(), (999 - turn).into(), words[..].into()];
            stream.launch(&pick, &Launch::linear(1, 1), &arguments).unwrap();
        }
        assert_eq!(out.to_vec::<u32>().unwrap(), [999, 1998, 2997]);
    });
}

#[test]
fn kernels_reach_every_kind_of_memory_and_past_four_gibibytes() {
    const LARGE: usize = (4 << 30) + 4096;
    on_each_device(|context| {
        let (affine, stream) = (kernel(context, "affine"), context.stream().unwrap());
        let mut sizes = vec![(MemoryKind::Host, 4), (MemoryKind::Shared, 4)];
        if context.device().properties().memory_bytes > LARGE as u64 {
            sizes.push((MemoryKind::Device, LARGE));
        }
        for (kind, size) in sizes {
            let last = context.allocate(kind, size).unwrap().slice(size - 4, 4).unwrap();
            stream.write(&last, &[20u32]).unwrap();
            stream
                .launch(&affine, &Launch::linear(1, 1), &[(&last).into(), 2u32.into(), 2u32.into()])
                .unwrap();
            assert_eq!(last.to_vec::<u32>().unwrap(), [42], "{kind:?}");
        }
    });
}

#[test]
fn wrong_launches_are_refused_by_cause_and_harm_nothing() {
    let context = cpu();
    let (stream, buffer, foreign) =
        (context.stream().unwrap(), context.zeroed(4).unwrap(), cpu().zeroed(4).unwrap());
    let refused = |name, launch, arguments: &[Arg<'_>], cause| {
        assert_fails(
            stream.launch(&kernel(&context, name), &launch, arguments),
            InvalidArgument,
            &[cause],
        );
    };
    let (one, word, address) = (Launch::linear(1, 1), Arg::from(1u32), Arg::from(&buffer));
    refused("affine", one, &[address], "takes 3 arguments (u64, u32, u32), but got 1");
    refused("affine", one, &[address, word, 1u64.into()], "argument 2 of `affine` has 8 bytes");
    refused("affine", one, &[word, word, word], "`values` is u64");
    refused("lanes", one, &[(&foreign).into()], "another context");
    refused("count", Launch::new([1; 3], [64, 64, 1]), &[], "too large: it has 4096 threads");
    refused("count", Launch::new([1; 3], [u32::MAX; 3]), &[], "too large");
    refused("count", Launch::linear(0, 1), &[], "the grid (0, 1, 1) is empty");
    refused("at_most_64", Launch::new([1; 3], [13, 5, 1]), &[], "allows 64 threads (.maxntid)");
    refused(
        "exactly_8_by_4",
        Launch::linear(1, 32),
        &[],
        "requires the block (8, 4, 1) (.reqntid)",
    );
    refused(
        "reverse",
        Launch { shared_bytes: u32::MAX, ..one },
        &[address],
        "too much shared memory",
    );
    let crowd = Launch { cooperative: true, ..Launch::linear(1 << 20, 1) };
    assert_fails(
        stream.launch(&kernel(&context, "count"), &crowd, &[]),
        CooperativeLaunchTooLarge,
        &["at once"],
    );
    run_affine(&context).unwrap();
}

#[test]
fn wrong_names_sizes_and_settings_are_refused_by_cause() {
    let context = cpu();
    let module = context.load("kernels.ptx", KERNELS).unwrap();
    assert_fails(module.kernel("afine"), NotFound, &["`afine`", "`affine`"]);
    assert_fails(module.variable("tabel"), NotFound, &["`table`"]);
    assert_fails(
        context.load("bad.ptx", b".version 8.0\n.target sm_80\n.entry (("),
        InvalidPtx,
        &["bad.ptx:3"],
    );
    assert_fails(context.allocate(MemoryKind::Device, usize::MAX), OutOfMemory, &["free"]);
    assert_fails(context.zeroed(6).unwrap().to_vec::<u32>(), InvalidArgument, &["6 bytes"]);
    assert_fails(
        context.zeroed(6).unwrap().write(usize::MAX, &[0u32]),
        InvalidArgument,
        &["do not fit"],
    );
    assert_fails(Device::open(&settings("tpu")), InvalidSetting, &["`tpu`", "sim:bmg"]);
    assert_fails(Device::open(&settings("gpu:99")), NoDevice, &[]);

    let mut missing = settings("cpu");
    (missing.compiler, missing.cache) = (Some("/nowhere/ptxe".into()), None);
    assert_fails(run_affine(&open(&missing)), MissingTool, &["/nowhere/ptxe"]);
}

#[test]
fn memory_that_only_visa_touches_is_made_resident() {
    let context = open(&settings("sim:bmg"));
    let (add, stream) = (kernel(&context, "add_half"), context.stream().unwrap());
    assert!(add.info().unwrap().needs_residency);
    // One buffer is older than the compiled kernel, and one is newer.
    for _ in 0..2 {
        let sum = context.zeroed(4).unwrap();
        stream.launch(&add, &Launch::linear(1, 4), &[(&sum).into()]).unwrap();
        assert_eq!(sum.to_vec::<u16>().unwrap(), [0x4400, 0]);
    }
}

#[test]
fn each_cooperative_launch_gets_a_zeroed_workspace() {
    on_each_device(|context| {
        let (turns, value) = (kernel(context, "take_turns"), context.upload(&[7u32]).unwrap());
        let blocks = turns.max_cooperative_blocks([1; 3], 0).unwrap().min(2);
        let launch = Launch { cooperative: true, ..Launch::linear(blocks, 1) };
        let stream = context.stream().unwrap();
        (0..2).for_each(|_| stream.launch(&turns, &launch, &[(&value).into()]).unwrap());
        assert_eq!(value.to_vec::<u32>().unwrap(), [if blocks == 2 { 70101 } else { 700 }]);
    });
}

#[test]
fn a_signed_index_may_wrap_between_the_threads_of_a_warp() {
    let ptx = b".version 7.8\n.target sm_80\n.address_size 64
        .entry k(.param .u64 base, .param .u32 first, .param .u64 out) {
            .reg .b32 %t, %index, %square, %value;
            .reg .b64 %base, %out;
            .reg .pred %leaves;
            ld.param.u64 %base, [base];
            ld.param.u32 %index, [first];
            ld.param.u64 %out, [out];
            mov.u32 %t, %tid.x;
            mul.lo.u32 %square, %t, %t;
            setp.lt.u32 %leaves, %square, 25;
            @%leaves ret;
            add.s32 %index, %index, %t;
            mad.wide.s32 %base, %index, 1, %base;
            ld.global.s8 %value, [%base];
            mad.wide.u32 %out, %t, 4, %out;
            st.global.u32 [%out], %value;
        }";
    let context = cpu();
    let kernel = context.load("wraps.ptx", ptx).unwrap().kernel("k").unwrap();
    let (out, stream) = (context.zeroed(32).unwrap(), context.stream().unwrap());
    let run = |base: u64, first: u32| {
        let arguments = [base.into(), first.into(), (&out).into()];
        stream.launch(&kernel, &Launch::linear(1, 8), &arguments).unwrap();
        out.to_vec::<u32>().unwrap()[5..].to_vec()
    };
    let small = context.upload(&[1u8, 2, 3]).unwrap();
    assert_eq!(run(small.address(), 5u32.wrapping_neg()), [1, 2, 3]);
    let huge = context.allocate(MemoryKind::Device, 1 << 31).unwrap();
    huge.write(0, &[7u8, 8, 9]).unwrap();
    assert_eq!(run(huge.address() + (1 << 31), (1 << 31) - 5), [7, 8, 9]);
}
