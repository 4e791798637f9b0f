//! cuFFT, on one device and without callbacks.

use cuda_abi::driver::*;
use ptxe_maths::fft::{Layout, Plan, Transform};
use ptxe_maths::{Buffer, Element, Queue, Real};

use crate::entry::{self, Error, Pointer, Result, ensure, export, not_null, read, write};
use crate::handles::{Handles, UNKNOWN};
use crate::types::{C, D, S, Z, element};

const VERSIONS: [[i32; 3]; 2] = [[11, 4, 1], [12, 5, 0]];

// Errors that have a status of their own.
const BAD_SIZE: Error = Error::Invalid("a length, a count, a stride or an extent is out of range");
const BAD_TYPE: Error = Error::Invalid("the types are unknown, or are not those of the plan");
const UNALIGNED: Error = Error::Invalid("an array is not aligned to its elements");
const NO_WORK_AREA: Error = Error::Invalid("the plan has no work area");

static PLANS: Handles<Settings> = Handles::new();

#[derive(Default)]
struct Settings {
    plan: Option<Plan>,
    stream: Pointer,
    leaves_allocation: bool,
    work_area: Pointer,
    own_work_area: Option<Buffer>,
}

fn status(outcome: Result) -> i32 {
    match outcome {
        Ok(()) => 0,
        Err(UNKNOWN) => 1,
        Err(Error::Driver(CUDA_ERROR_OUT_OF_MEMORY)) => 2,
        Err(BAD_TYPE) => 3,
        Err(BAD_SIZE) => 8,
        Err(UNALIGNED) => 9,
        Err(NO_WORK_AREA) => 13,
        Err(Error::Invalid(_)) => 4,
        Err(Error::Driver(CUDA_ERROR_UNKNOWN)) => 5,
        Err(Error::Driver(CUDA_ERROR_NO_DEVICE)) => 7,
        Err(Error::Driver(_)) => 6,
        Err(Error::Unsupported(_)) => 16,
    }
}

fn elements(kind: u32) -> Result<[Element; 2]> {
    let kinds = [
        (0x2a, [S, C]),
        (0x2c, [C, S]),
        (0x29, [C, C]),
        (0x6a, [D, Z]),
        (0x6c, [Z, D]),
        (0x69, [Z, Z]),
    ];
    kinds.into_iter().find(|it| it.0 == kind).map(|it| it.1).ok_or(BAD_TYPE)
}

/// The lengths start with the outermost.
fn dense(lengths: &[i64], elements: [Element; 2], count: i64) -> Result<Transform> {
    let total =
        lengths.iter().try_fold(count, |total, &it| total.checked_mul(it).filter(|_| it > 0));
    if !total.is_some_and(|total| (1..1 << 48).contains(&total)) {
        return Err(BAD_SIZE);
    }
    let lengths = std::array::from_fn(|at| lengths.iter().rev().nth(at).copied().unwrap_or(1));
    Ok(Transform { lengths, count, elements, layouts: None })
}

fn simple(lengths: &[i32], kind: u32, count: i32) -> Result<Transform> {
    dense(&Vec::from_iter(lengths.iter().map(|&it| it.into())), elements(kind)?, count.into())
}

/// Each side is its extents, its stride and its distance. They count only if both have extents.
fn many<Int: Copy + Into<i64>>(
    rank: i32,
    lengths: Pointer,
    sides: [(Pointer, Int, Int); 2],
    elements: [Element; 2],
    count: Int,
) -> Result<Transform> {
    if !(1..=3).contains(&rank) {
        return Err(BAD_SIZE);
    }
    let list = |array: Pointer| {
        (0..rank.into())
            .map(|at| read::<Int>(array, at).map(Int::into))
            .collect::<Result<Vec<i64>>>()
    };
    let transform = dense(&list(lengths)?, elements, count.into())?;
    if sides.iter().any(|side| side.0 == 0) {
        return Ok(transform);
    }
    let [input, output] = [0, 1].map(|side| {
        // The outermost extent plays no part.
        let (stored, stride, distance) =
            (list(sides[side].0)?.split_off(1), sides[side].1.into(), sides[side].2.into());
        let [x, y, _] = transform.lengths;
        let needed = [
            if elements[side].is_complex && !elements[1 - side].is_complex { x / 2 + 1 } else { x },
            y,
        ];
        let extents = [0, 1].map(|at| stored.iter().rev().nth(at).copied().unwrap_or(needed[at]));
        let span = [extents[0], extents[1], transform.lengths[2]]
            .iter()
            .try_fold(stride, |span, &it| span.checked_mul(it));
        let fits = stride > 0
            && span.is_some_and(|it| it < 1 << 56)
            && (0..1 << 56).contains(&distance)
            && (0..2).all(|at| extents[at] >= needed[at]);
        if fits { Ok(Layout { extents, stride, distance }) } else { Err(BAD_SIZE) }
    });
    Ok(Transform { layouts: Some([input?, output?]), ..transform })
}

fn typed([input, output, execution]: [u32; 3]) -> Result<[Element; 2]> {
    let (input, output, execution) = (element(input)?, element(output)?, element(execution)?);
    let are_alike = [input, output].iter().all(|it| it.real == execution.real)
        && !matches!(execution.real, Real::S8 | Real::S32);
    if are_alike && (input.is_complex || output.is_complex) {
        Ok([input, output])
    } else {
        Err(BAD_TYPE)
    }
}

fn make(handle: u32, transform: Result<Transform>, work_bytes: Pointer) -> Result {
    PLANS.with(handle.into(), |settings| {
        let (transform, queue) = (transform?, Queue::new(0)?);
        let own = (!settings.leaves_allocation)
            .then(|| Buffer::new(transform.work_bytes() as usize))
            .transpose()?;
        settings.plan = Some(Plan::new(&queue, transform)?);
        (settings.work_area, settings.own_work_area) =
            (own.as_ref().map_or(0, |it| it.address), own);
        if work_bytes == 0 { Ok(()) } else { write(work_bytes, transform.work_bytes()) }
    })
}

fn plan(handle: Pointer, transform: Result<Transform>) -> Result {
    not_null(handle)?;
    let made = PLANS.add(Settings::default());
    make(made as u32, transform, 0).or_else(|error| PLANS.remove(made).and(Err(error)))?;
    write(handle, made as u32)
}

fn size(handle: u32, transform: Result<Transform>, work_bytes: Pointer) -> Result {
    PLANS.with(handle.into(), |_| write(work_bytes, transform?.work_bytes()))
}

fn execute(
    handle: u32,
    elements: Option<[Element; 2]>,
    arrays: [Pointer; 2],
    direction: i32,
) -> Result {
    PLANS.with(handle.into(), |settings| {
        let plan = settings.plan.as_ref().ok_or(UNKNOWN)?;
        let own @ [input, output] = plan.transform.elements;
        arrays.iter().try_for_each(|&it| not_null(it).map(drop))?;
        ensure(
            input != output || direction.abs() == 1,
            "the direction is neither forward nor inverse",
        )?;
        let faults = [
            (elements.is_some_and(|it| it != own), BAD_TYPE),
            (arrays.iter().any(|it| !it.is_multiple_of(input.real.bytes() as u64)), UNALIGNED),
            (settings.work_area == 0, NO_WORK_AREA),
        ];
        faults
            .into_iter()
            .try_for_each(|(holds, error)| if holds { Err(error) } else { Ok(()) })?;
        let is_inverse = if input == output { direction == 1 } else { input.is_complex };
        plan.run(&Queue::new(settings.stream)?, arrays, settings.work_area, is_inverse)
    })
}

fn change(handle: u32, change: impl FnOnce(&mut Settings)) -> Result {
    PLANS.with(handle.into(), |settings| {
        change(settings);
        Ok(())
    })
}

/// The functions that take one description of a transform. Those in brackets take no handle.
macro_rules! planners {
    ($($make:ident $size:ident [$($plan:ident $estimate:ident)?] $parameters:tt $transform:block)*) => {$(
        planners!(@with_handle $make $size $parameters $transform);
        planners!(@without_handle [$($plan $estimate)?] $parameters $transform);
    )*};
    (@with_handle $make:ident $size:ident ($($name:ident: $type:ty),*) $transform:block) => {
        export! { status;
            fn $make(handle: u32, $($name: $type,)* work_bytes: Pointer) { make(handle, $transform, work_bytes) }
            fn $size(handle: u32, $($name: $type,)* work_bytes: Pointer) { size(handle, $transform, work_bytes) }
        }
    };
    (@without_handle [] $parameters:tt $transform:block) => {};
    (@without_handle [$plan:ident $estimate:ident] ($($name:ident: $type:ty),*) $transform:block) => {
        export! { status;
            fn $plan(handle: Pointer, $($name: $type),*) { plan(handle, $transform) }
            fn $estimate($($name: $type,)* work_bytes: Pointer) { write(work_bytes, $transform?.work_bytes()) }
        }
    };
}

planners! {
    cufftMakePlan1d cufftGetSize1d [cufftPlan1d cufftEstimate1d] (x: i32, kind: u32, count: i32) { simple(&[x], kind, count) }
    cufftMakePlan2d cufftGetSize2d [cufftPlan2d cufftEstimate2d] (x: i32, y: i32, kind: u32) { simple(&[x, y], kind, 1) }
    cufftMakePlan3d cufftGetSize3d [cufftPlan3d cufftEstimate3d] (x: i32, y: i32, z: i32, kind: u32) { simple(&[x, y, z], kind, 1) }
    cufftMakePlanMany cufftGetSizeMany [cufftPlanMany cufftEstimateMany] (rank: i32, n: Pointer, inembed: Pointer, istride: i32,
        idist: i32, onembed: Pointer, ostride: i32, odist: i32, kind: u32, count: i32) {
        many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], elements(kind)?, count)
    }
    cufftMakePlanMany64 cufftGetSizeMany64 [] (rank: i32, n: Pointer, inembed: Pointer, istride: i64,
        idist: i64, onembed: Pointer, ostride: i64, odist: i64, kind: u32, count: i64) {
        many(rank, n, [(inembed, istride, idist), (onembed, ostride, odist)], elements(kind)?, count)
    }
}

export! { status;
    fn cufftXtMakePlanMany(handle: u32, rank: i32, n: Pointer, inembed: Pointer, istride: i64, idist: i64, of_input: u32,
        onembed: Pointer, ostride: i64, odist: i64, of_output: u32, count: i64, work_bytes: Pointer, execution: u32) {
        let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
        make(handle, many(rank, n, sides, typed([of_input, of_output, execution])?, count), work_bytes)
    }
    fn cufftXtGetSizeMany(handle: u32, rank: i32, n: Pointer, inembed: Pointer, istride: i64, idist: i64, of_input: u32,
        onembed: Pointer, ostride: i64, odist: i64, of_output: u32, count: i64, work_bytes: Pointer, execution: u32) {
        let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
        size(handle, many(rank, n, sides, typed([of_input, of_output, execution])?, count), work_bytes)
    }
    fn cufftCreate(handle: Pointer) {
        write(not_null(handle)?, PLANS.add(Settings::default()) as u32)
    }
    fn cufftDestroy(handle: u32) {
        PLANS.remove(handle.into())
    }
    fn cufftGetSize(handle: u32, work_bytes: Pointer) {
        PLANS.with(handle.into(), |it| write(work_bytes, it.plan.as_ref().ok_or(UNKNOWN)?.transform.work_bytes()))
    }
    fn cufftSetStream(handle: u32, stream: Pointer) {
        change(handle, |it| it.stream = stream)
    }
    fn cufftSetAutoAllocation(handle: u32, allocates: i32) {
        change(handle, |it| it.leaves_allocation = allocates == 0)
    }
    fn cufftSetWorkArea(handle: u32, address: Pointer) {
        change(handle, |it| (it.work_area, it.own_work_area) = (address, None))
    }
    fn cufftGetVersion(version: Pointer) {
        let [major, minor, patch] = entry::version(VERSIONS);
        write(version, major * 1000 + minor * 100 + patch)
    }
    fn cufftGetProperty(part: u32, value: Pointer) {
        entry::write_version_part(entry::version(VERSIONS), part, value)
    }

    fn cufftXtExec(handle: u32, input: Pointer, output: Pointer, direction: i32) {
        execute(handle, None, [input, output], direction)
    }
    fn cufftExecC2C(handle: u32, input: Pointer, output: Pointer, direction: i32) {
        execute(handle, Some([C, C]), [input, output], direction)
    }
    fn cufftExecZ2Z(handle: u32, input: Pointer, output: Pointer, direction: i32) {
        execute(handle, Some([Z, Z]), [input, output], direction)
    }
    fn cufftExecR2C(handle: u32, input: Pointer, output: Pointer) {
        execute(handle, Some([S, C]), [input, output], 0)
    }
    fn cufftExecC2R(handle: u32, input: Pointer, output: Pointer) {
        execute(handle, Some([C, S]), [input, output], 0)
    }
    fn cufftExecD2Z(handle: u32, input: Pointer, output: Pointer) {
        execute(handle, Some([D, Z]), [input, output], 0)
    }
    fn cufftExecZ2D(handle: u32, input: Pointer, output: Pointer) {
        execute(handle, Some([Z, D]), [input, output], 0)
    }
}
