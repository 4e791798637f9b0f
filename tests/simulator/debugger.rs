//! Each kind of mistake becomes a launch error that names its place.

use ptxe_tests::level_zero::{Argument, Buffer, Gpu, Result};

use crate::{BMG, DG2, TARGETS, Target};

const GUILTY: &str = "block (2, 0, 0), thread (37, 0, 0)";

/// Runs a kernel of faults.cl on 512 bytes, and on the number that `second` gives.
fn launch(target: Target, kernel: &str, second: impl FnOnce(&Gpu) -> i64) -> (Result<()>, Buffer) {
    let (gpu, module) = target.build(include_str!("kernels/faults.cl"), "");
    let data = gpu.upload(&[0; 512]).unwrap();
    let arguments = [Argument::Buffer(data), Argument::Value(second(&gpu).to_le_bytes().into())];
    let call = gpu.prepare(module, kernel, [4, 1, 1], [64, 1, 1], &arguments).unwrap();
    (gpu.run(&call).map(drop), data)
}

#[track_caller]
fn assert_says(outcome: Result<()>, pieces: &[&str]) {
    let error = outcome.expect_err("the launch fails").to_string();
    assert!(pieces.iter().all(|piece| error.contains(piece)), "{error}\nlacks one of {pieces:?}");
}

#[test]
fn global_accesses_stay_within_their_allocation() {
    for target in TARGETS {
        launch(target, "store_at", |_| 508).0.unwrap();
        for offset in [512, -4] {
            let (outcome, data) = launch(target, "store_at", |_| offset);
            let address = data.address.wrapping_add_signed(offset);
            let access =
                format!("write of 4 bytes at global address {address:#x} is out of bounds");
            assert_says(outcome, &["kernel `store_at`", GUILTY, &access, "has 512 bytes", "send"]);
        }
        assert_says(
            launch(target, "load_through", |_| 0).0,
            &[GUILTY, "read of 4 bytes at global address 0x0 "],
        );
    }
}

#[test]
fn accesses_are_aligned() {
    for target in TARGETS {
        let (outcome, data) = launch(target, "store_at", |_| 6);
        assert_says(outcome, &[GUILTY, &format!("{:#x} is misaligned", data.address + 6)]);
        assert_says(
            launch(target, "shared_at", |_| 2).0,
            &[GUILTY, "shared address 0x2 is misaligned"],
        );
    }
}

#[test]
fn freed_memory_cannot_be_used() {
    for target in TARGETS {
        let live = |gpu: &Gpu| gpu.upload(&[0; 16]).unwrap().address as i64;
        launch(target, "load_through", live).0.unwrap();
        let freed = |gpu: &Gpu| {
            let buffer = gpu.upload(&[0; 16]).unwrap();
            gpu.free(buffer).unwrap();
            buffer.address as i64
        };
        assert_says(
            launch(target, "load_through", freed).0,
            &[GUILTY, "is a use after free, of 16 bytes"],
        );
    }
}

#[test]
fn shared_and_private_accesses_stay_within_their_memory() {
    for target in TARGETS {
        launch(target, "shared_at", |_| 252).0.unwrap();
        assert_says(
            launch(target, "shared_at", |_| 256).0,
            &[GUILTY, "shared address 0x100 is out of bounds"],
        );
        launch(target, "private_at", |_| 399).0.unwrap();
        assert_says(launch(target, "private_at", |_| 100_000).0, &[GUILTY, "is out of bounds"]);
    }
}

#[test]
fn a_barrier_that_an_ended_thread_never_reaches_is_a_deadlock() {
    for target in TARGETS {
        let (outcome, _) = launch(target, "leave_before_barrier", |_| 0);
        assert_says(
            outcome,
            &["block (2, 0, 0), thread (32, 0, 0): deadlock", "thread (0, 0, 0) never reaches"],
        );
    }
}

#[test]
fn waiting_for_a_value_that_never_comes_is_a_deadlock() {
    for target in TARGETS {
        launch(target, "wait_for_nobody", |_| 0).0.unwrap();
        let (outcome, data) = launch(target, "wait_for_nobody", |_| 1);
        assert_says(
            outcome,
            &[GUILTY, "deadlock", &format!("polls global address {:#x}", data.address + 12)],
        );
    }
}

#[test]
fn a_missing_barrier_is_a_race() {
    for target in TARGETS {
        launch(target, "exchange", |_| 1).0.unwrap();
        assert_says(
            launch(target, "exchange", |_| 0).0,
            &["block (2, 0, 0)", "race on shared address"],
        );
    }
}

#[test]
fn memory_that_only_visa_reaches_is_not_resident() {
    let source = r#"__attribute__((intel_reqd_sub_group_size(16))) kernel void hidden(ulong address) {
        __asm__ volatile("lsc_store.ugm (M1, 16) flat[%0]:a64 %1:d32" : : "rw"(address), "rw"(7));
    }"#;
    for target in [BMG, DG2] {
        let (gpu, module) = target.build(source, "");
        let address = Argument::Value(gpu.upload(&[0; 4]).unwrap().address.to_le_bytes().into());
        let call = gpu.prepare(module, "hidden", [1; 3], [1; 3], &[address]).unwrap();
        assert_says(gpu.run(&call).map(drop), &["kernel `hidden`", "not resident"]);
    }
}
