//! The variables and limits of CUDA's programming guide.

use std::process::Command;

use super::apart::*;
use super::*;
use crate::harness::in_own_process;

/// Runs the calling test again with these variables, and gives what it printed behind `=> `.
fn answer(variables: &[(&str, &str)]) -> Option<String> {
    let output = in_own_process(|this| {
        let mut command = Command::new(this);
        command.envs(variables.iter().copied());
        command
    })?;
    Some(output.stdout.split("=> ").nth(1).unwrap().lines().next().unwrap().to_owned())
}

#[test]
fn a_blocking_launch_gives_its_kernels_error() {
    if let Some(blocking) = answer(&[("CUDA_LAUNCH_BLOCKING", "1")]) {
        assert_eq!(blocking, format!("{:?}", [CUDA_ERROR_LAUNCH_FAILED; 2]));
        return assert_eq!(answer(&[("CUDA_LAUNCH_BLOCKING", "0")]).unwrap(), "[0, 0]");
    }
    let codes = [false, true].map(|is_graph| {
        let (cuda, stream) = (Session::new(), new_stream());
        let trap = || launch(cuda.function(c"trap_in"), stream, [1, 1], &[0]);
        match is_graph {
            true => cu!(cuGraphLaunch(instantiate(capture(stream, || _ = trap())), stream)),
            false => trap(),
        }
    });
    println!("=> {codes:?}");
}

#[test]
fn devices_are_chosen_by_index_or_by_uuid() {
    let cards = [("PTXE_DEVICE", "emu:bmg"), ("PTXE_EMU_CARDS", "2")];
    let Some(all) = answer(&cards) else {
        let (code, mut count) = (cu!(cuInit(0)), 0);
        cu!(cuDeviceGetCount(&mut count));
        let uuids = (0..count).map(|ordinal| {
            let uuid: CUuuid = make!(cuDeviceGetUuid_v2(_, ordinal));
            format!(" {:032x}", u128::from_be_bytes(uuid.bytes.map(|byte| byte as u8)))
        });
        return println!("=> {code}{}", uuids.collect::<String>());
    };
    let [_, first, second] = all.split(' ').collect::<Vec<_>>()[..] else { panic!("{all}") };
    let spelt = |it: &str| {
        format!("GPU-{}-{}-{}-{}-{}", &it[..8], &it[8..12], &it[12..16], &it[16..20], &it[20..])
    };
    let unique = 1 + first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count();
    let none = CUDA_ERROR_NO_DEVICE.to_string();
    for (list, expected) in [
        (format!(" 1, {}", spelt(first)), format!("0 {second} {first}")),
        (format!("GPU-{},-1,0", second[..unique].to_uppercase()), format!("0 {second}")),
        ("0,2,1".to_owned(), format!("0 {first}")),
        (format!("GPU-{}", &first[..unique - 1]), none.clone()),
        (String::new(), none),
        (format!("0,{}", spelt(first)), CUDA_ERROR_INVALID_DEVICE.to_string()),
    ] {
        let variables = [cards[0], cards[1], ("CUDA_VISIBLE_DEVICES", &list)];
        assert_eq!(answer(&variables).unwrap(), expected, "with `{list}`");
    }
}

#[test]
fn a_launch_keeps_to_the_limits_of_compute_capability_8() {
    let cuda = Session::new();
    let limit = |attribute| -> i32 { make!(cuDeviceGetAttribute(_, attribute, 0)) };
    let grid = [0, 1, 2].map(|axis| limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis));
    assert_eq!((grid, limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)), ([i32::MAX, 65535, 65535], 64));
    let (func, graph) = (cuda.function(c"count"), make!(cuGraphCreate(_, 0)));
    for ([gridDimX, gridDimY, gridDimZ, blockDimZ], expected) in [
        ([1, 65535, 1, 1], CUDA_SUCCESS),
        ([1, 1, 1, 64], CUDA_SUCCESS),
        ([1 << 31, 1, 1, 1], CUDA_ERROR_INVALID_VALUE),
        ([1, 65536, 1, 1], CUDA_ERROR_INVALID_VALUE),
        ([1, 1, 65536, 1], CUDA_ERROR_INVALID_VALUE),
        ([1, 1, 1, 65], CUDA_ERROR_INVALID_VALUE),
    ] {
        let (blockDimX, blockDimY, none) = (1, 1, null_mut());
        let node = CUDA_KERNEL_NODE_PARAMS {
            func,
            gridDimX,
            gridDimY,
            gridDimZ,
            blockDimX,
            blockDimY,
            blockDimZ,
            ..Default::default()
        };
        assert_eq!(
            cu!(cuGraphAddKernelNode_v2(&mut null_mut(), graph, null(), 0, &node)),
            expected
        );
        if expected != CUDA_SUCCESS {
            let (x, y, z) = (gridDimX, gridDimY, gridDimZ);
            let code =
                cu!(cuLaunchKernel(func, x, y, z, 1, 1, blockDimZ, 0, null_mut(), none, none));
            assert_eq!(code, expected);
        }
    }
}

#[test]
fn two_cards_share_host_memory_and_copy_without_a_wait() {
    if answer(&[("PTXE_DEVICE", "emu:dg2"), ("PTXE_EMU_CARDS", "2")]).is_some() {
        return;
    }
    let (_first, from, library) = (Session::new(), upload(&[1, 2, 3]), load_library());
    let count = make!(cuLibraryGetKernel(_, library, c"count".as_ptr()));
    let add_thirty = || {
        assert_eq!(launch(count, null_mut(), [1, 2], &[]), CUDA_SUCCESS);
        ok!(cuCtxSynchronize());
    };
    add_thirty();
    let _second: CUcontext = make!(cuCtxCreate_v4(_, null_mut(), 0, 1));
    add_thirty();
    let tally = make!(cuLibraryGetManaged(_, null_mut(), library, c"tally".as_ptr()));
    assert_eq!(download(tally, 1), [5 + 4 * 30]);

    let (to, stream) = (upload(&[0; 3]), new_stream());
    let gate = hold(stream);
    ok!(cuMemcpyAsync(to, from, 12, stream));
    assert_eq!(download(to, 3), [0; 3]);
    drop(gate);
    ok!(cuStreamSynchronize(stream));
    assert_eq!(download(to, 3), [1, 2, 3]);
    println!("=> done");
}
