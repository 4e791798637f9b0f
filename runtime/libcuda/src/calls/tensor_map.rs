//! Tensor maps for tiles, laid out as `intrinsics/routines/tensor_maps.ptx` reads them.

use crate::prelude::*;

/// For each of the driver's types that is not packed, its number in PTX and its bytes.
const TYPES: [(u32, u64); 13] = [
    (0, 1),
    (1, 2),
    (2, 4),
    (3, 4),
    (4, 8),
    (5, 8),
    (6, 2),
    (7, 4),
    (9, 8),
    (10, 2),
    (8, 4),
    (11, 4),
    (12, 4),
];

#[allow(clippy::too_many_arguments)]
pub fn cuTensorMapEncodeTiled(
    map: Out<CUtensorMap>,
    data_type: CUtensorMapDataType,
    rank: u32,
    address: *mut c_void,
    sizes: In<u64>,
    strides: In<u64>,
    box_sizes: In<u32>,
    steps: In<u32>,
    interleave: CUtensorMapInterleave,
    swizzle: CUtensorMapSwizzle,
    promotion: CUtensorMapL2promotion,
    fill: CUtensorMapFloatOOBfill,
) -> Result {
    ensure(
        (1..=5).contains(&rank)
            && data_type < 16
            && interleave < 3
            && swizzle < 7
            && promotion < 4
            && fill < 2,
    )?;
    let Some(&(number, bytes)) =
        TYPES.get(data_type as usize).filter(|_| interleave == 0 && swizzle < 4)
    else {
        return refuse(
            "a tensor map that is interleaved, or has a packed type or a swizzle of wider atoms,",
        );
    };
    let rank = rank as usize;
    let (sizes, strides) = (sizes.items(rank)?, strides.items(rank - 1)?);
    let (box_sizes, steps) = (box_sizes.items(rank)?, steps.items(rank)?);
    let line_bytes = u64::from(box_sizes[0]) * bytes;
    ensure(
        address.addr().is_multiple_of(16)
            && sizes.iter().all(|size| (1..=1 << 32).contains(size))
            && strides.iter().all(|&stride| stride < 1 << 40 && stride.is_multiple_of(16))
            && box_sizes.iter().all(|size| (1..=256).contains(size))
            && steps.iter().all(|step| (1..=8).contains(step))
            && line_bytes.is_multiple_of(16)
            && (swizzle == 0 || line_bytes <= 16 << swizzle)
            && (fill == 0 || data_type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16),
    )?;

    let mut words = [0_u32; 32];
    words[2..4].copy_from_slice(&[rank as u32 - 1, number]);
    // Coordinates are signed, and reach no further.
    words[4..].iter_mut().zip(sizes).for_each(|(word, &size)| *word = size.min(1 << 31) as u32);
    words[18..18 + rank].copy_from_slice(box_sizes);
    words[23..23 + rank].copy_from_slice(steps);
    words[29..31].copy_from_slice(&[swizzle, fill]);
    let mut opaque: [u64; 16] =
        std::array::from_fn(|at| u64::from(words[2 * at + 1]) << 32 | u64::from(words[2 * at]));
    opaque[0] = address.addr() as u64;
    opaque[5..4 + rank].copy_from_slice(strides);
    map.set(CUtensorMap { opaque })
}

pub fn cuTensorMapReplaceAddress(map: Out<CUtensorMap>, address: *mut c_void) -> Result {
    ensure(address.addr().is_multiple_of(16))?;
    let mut changed = map.get()?;
    changed.opaque[0] = address.addr() as u64;
    map.set(changed)
}
