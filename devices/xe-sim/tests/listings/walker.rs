//! A launch from a walker's state: local ids from the dispatcher, and buffers behind surfaces.

use ptxe_zebin::KernelInfo;
use xe_sim::{Cause, Error, HardwareIds, Kernel, Options, Platform, SurfaceHeaps, Walker, Window};

use crate::END;

const HEAP: u64 = 0x1000;
const BUFFER: u64 = 0x5_0000_0000;

/// Lane N stores its id in y, plus the inline data's first word, at word N of the surface.
const BODY: [&str; 5] = [
    "(W) mov (8|M0) r10.0<1>:uw 0x76543210:v",
    "shl (8|M0) r11.0<1>:ud r10.0<1;1,0>:uw 2:uw",
    "mov (8|M0) r12.0<1>:ud r2.0<1;1,0>:uw",
    "add (8|M0) r12.0<1>:ud r12.0<1;1,0>:ud r3.0<0;1,0>:ud",
    "(W) mov (1|M0) a0.2<1>:ud 0x40:ud",
];
const BINDLESS: &str = "send.ugm (8|M0) null r11 r12:1 a0.2 0x22000504 {ExBSO}";
const BOUND: &str = "send.ugm (8|M0) null r11 r12:1 0x01000000 0x62000504";

/// Runs a group of 2 by 3 on dg2, with a surface of so many bytes.
fn stored(store: &str, surface_bytes: u32) -> Result<Vec<u8>, Error> {
    let lines = BODY.iter().chain([&store, &END]).enumerate();
    let listing: String =
        lines.map(|(index, text)| format!("/* [{:04X}] */ {text}\n", 16 * index)).collect();
    let mut info = KernelInfo::default();
    info.execution_env.grf_count = 128;

    // The binding table's entry 1, and the state at 0x40, with RENDER_SURFACE_STATE's fields.
    let mut heap = [0u32; 32];
    (heap[1], heap[16], heap[18], heap[25]) = (0x40, 4 << 29, surface_bytes - 1, 5);
    let mut heap: Vec<_> = heap.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut buffer = [0; 32];
    let walker = Walker {
        group_count: [1; 3],
        simd_size: 8,
        group_items: 6,
        hardware_ids: Some(HardwareIds {
            group_size: [2, 3, 1],
            walk_order: [0, 1, 2],
            dimensions: 2,
        }),
        inline_data: &[10, 0, 0, 0],
        indirect_data: &[],
        shared_bytes: 0,
        scratch_bytes: 0,
        surface_heaps: SurfaceHeaps { bindless: HEAP, bound: HEAP, binding_table: HEAP },
    };
    let memory = [Window::new(HEAP, &mut heap), Window::new(BUFFER, &mut buffer)];
    let kernel = Kernel::from_listing(Platform::Dg2, info, &listing);
    kernel.walk(&walker, &memory, &mut Options::default())?;
    Ok(buffer.into_iter().step_by(4).collect())
}

#[test]
fn ids_and_inline_data_reach_a_buffer_through_either_kind_of_surface() {
    for store in [BINDLESS, BOUND] {
        assert_eq!(stored(store, 32).unwrap(), [10, 10, 11, 11, 12, 12, 0, 0], "{store}");
    }
}

#[test]
fn an_access_beyond_its_surface_is_a_fault() {
    let Err(Error::Fault(fault)) = stored(BINDLESS, 20) else { panic!("it ran") };
    assert!(matches!(fault.cause, Cause::BadAddress { address, .. } if address == BUFFER + 20));
    assert_eq!(fault.thread, [1, 2, 0]);
}

#[test]
fn without_a_walker_there_are_no_surfaces() {
    let error = crate::run(Platform::Dg2, &[BOUND]).unwrap_err().to_string();
    assert!(error.contains("-cl-intel-greater-than-4GB-buffer-required"), "{error}");
}
