//! Loads, stores, atomics, fences and address spaces.
//!
//! The groups are `S` for the space, `O` for the ordering and `C` for the scope. An ordering
//! becomes fences around a relaxed access.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Built, SKIPPED, Site, one};
use crate::Argument;
use crate::ir::{Access, Function, Input, Op, Ordering, Scope, Space, Spv, Type, Value, Values};
use crate::translate::address::{from_constant, space_named, to_constant, window};

pub fn load(site: &mut Site) -> Built {
    let access = access(site, site.outputs)?;
    let mut address = site.address()?;
    if is_constant(site) {
        address = from_constant(site.function, address);
    }
    let types = site.outputs;
    let pieces = pieces(site, types.len());
    Ok(ordered(site, access, |function| {
        let mut results = Values::new();
        for lanes in pieces {
            results.resize_with(lanes.start, || function.leaf(Op::Undefined, access.element));
            let (access, address) = part(function, access, address, &lanes);
            results.extend(function.push_with_results(Op::Load(access), &types[lanes], &[address]));
        }
        results.resize_with(types.len(), || function.leaf(Op::Undefined, access.element));
        results
    }))
}

/// The last input is the cache policy.
pub fn store(site: &mut Site) -> Built {
    site.inputs.split_off_last();
    let (address, values) = (site.address()?, &site.inputs[1..]);
    let types: Vec<Type> = values.iter().map(|&value| site.function.ty(value)).collect();
    let access = access(site, &types)?;
    let pieces = pieces(site, values.len());
    Ok(ordered(site, access, |function| {
        for lanes in pieces {
            let (access, address) = part(function, access, address, &lanes);
            function.push(Op::Store(access), Type::Void, &[&[address], &values[lanes]].concat());
        }
        Values::new()
    }))
}

/// The largest aligned runs of a vector's lanes that leave out those in the mask `SKIPPED`.
fn pieces(site: &Site, count: usize) -> SmallVec<[Range<usize>; 4]> {
    let skipped: u32 = site.groups.get(SKIPPED).and_then(|mask| mask.parse().ok()).unwrap_or(0);
    let mut pieces = SmallVec::new();
    let mut pending: SmallVec<[Range<usize>; 4]> = std::iter::once(0..count).collect();
    while let Some(lanes) = pending.pop() {
        if skipped == 0 || lanes.clone().all(|lane| lane >= 32 || skipped >> lane & 1 == 0) {
            pieces.push(lanes);
        } else if lanes.len() > 1 {
            let middle = lanes.start + lanes.len() / 2;
            pending.extend([middle..lanes.end, lanes.start..middle]);
        }
    }
    pieces
}

/// The access of some lanes of a vector, and its address.
fn part(
    function: &mut Function,
    whole: Access,
    address: Value,
    lanes: &Range<usize>,
) -> (Access, Value) {
    let offset = lanes.start as u64 * u64::from(whole.element.bytes());
    let address = function.binary_constant(Spv::IAdd, address, offset);
    (Access { lanes: lanes.len() as u8, ..whole }, address)
}

pub fn atomic(site: &mut Site) -> Built {
    let access = Access { scope: Some(scope(site)), ..access(site, site.outputs)? };
    let is_signed = site.group("T")?.starts_with('s');
    let op = match site.group("OP")? {
        "add" if access.element.is_float() => Spv::AtomicFAddEXT,
        "add" => Spv::AtomicIAdd,
        "and" => Spv::AtomicAnd,
        "or" => Spv::AtomicOr,
        "xor" => Spv::AtomicXor,
        "min" if is_signed => Spv::AtomicSMin,
        "min" => Spv::AtomicUMin,
        "max" if is_signed => Spv::AtomicSMax,
        "max" => Spv::AtomicUMax,
        "exch" => Spv::AtomicExchange,
        "cas" => Spv::AtomicCompareExchange,
        other => return Err(format!("there is no atomic `{other}`")),
    };
    let (op, inputs, outputs) = (Op::Atomic(op, access), site.inputs, site.outputs);
    Ok(ordered(site, access, |function| function.push_with_results(op, outputs, inputs)))
}

pub fn fence(site: &mut Site) -> Built {
    let ordering = match site.group("O")? {
        "acquire" => Ordering::Acquire,
        "release" => Ordering::Release,
        "acq_rel" => Ordering::AcquireRelease,
        _ => Ordering::Sequential,
    };
    site.plain(Op::Fence(ordering, scope(site)), &[])
}

fn space(site: &Site) -> Space {
    space_named(site.groups.get("S").unwrap_or_default())
}

fn is_constant(site: &Site) -> bool {
    site.groups.get("S") == Some("const")
}

fn scope(site: &Site) -> Scope {
    match site.groups.get("C") {
        _ if space(site) == Space::Shared => Scope::Block,
        Some("cta") => Scope::Block,
        Some("sys") => Scope::System,
        _ => Scope::Device,
    }
}

fn access(site: &Site, elements: &[Type]) -> Result<Access, String> {
    site.address()?;
    let &element = elements.first().ok_or("the access has no data")?;
    let space = space(site);
    let may_be_cached = space != Space::Shared && !is_constant(site);
    let scope = match (site.groups.get("O"), site.groups.get("CACHE")) {
        _ if matches!(space, Space::Local | Space::Param) => None,
        (Some("volatile"), _) | (_, Some("cv" | "wt")) if may_be_cached => Some(Scope::System),
        (None | Some("weak"), Some("cv")) => Some(scope(site)),
        // The ISA calls it a hint, but code from before `.relaxed` passes messages with it.
        (_, Some("cg")) if may_be_cached && site.groups.get("nc").is_none() => Some(Scope::Device),
        (None | Some("weak"), _) => None,
        (Some(_), _) => Some(scope(site)),
    };
    Ok(Access { space, element, lanes: elements.len() as u8, scope })
}

fn ordered(site: &mut Site, access: Access, act: impl FnOnce(&mut Function) -> Values) -> Values {
    let fence_if = |site: &mut Site, name: &str, ordering: Ordering| {
        if site.groups.get("O").is_some_and(|own| own == name || own == "acq_rel") {
            // The fence orders other memory too, so it keeps the scope that the instruction names.
            let scope = match site.groups.get("C") {
                Some("cta") => Scope::Block,
                _ => access.scope.map_or(Scope::Device, |scope| scope.max(Scope::Device)),
            };
            site.function.push(Op::Fence(ordering, scope), Type::Void, &[]);
        }
    };
    fence_if(site, "release", Ordering::Release);
    let results = act(site.function);
    fence_if(site, "acquire", Ordering::Acquire);
    results
}

/// `cvta` in either direction. With no window, the address is the same in both.
pub fn convert_address(site: &mut Site, op: Spv) -> Built {
    let (address, space) = (site.address()?, space(site));
    match window(site.function, space) {
        _ if is_constant(site) && op == Spv::IAdd => one(from_constant(site.function, address)),
        _ if is_constant(site) => one(to_constant(site.function, address)),
        Some(window) => one(site.function.binary(op, address, window)),
        None => one(address),
    }
}

pub fn is_space(site: &mut Site) -> Built {
    let address = site.address()?;
    if site.group("S")? == "const" {
        let bytes = site.router.unit.module.constant_bytes();
        return one(is_within(site, address, Argument::ModuleData, bytes));
    }
    match space(site) {
        Space::Param => {
            site.router.depend_on_kernel();
            let bytes = site.router.unit.kernel.parameter_bytes.into();
            one(is_within(site, address, Argument::ParameterBuffer, bytes))
        }
        space @ (Space::Shared | Space::Local) => Ok(Values::from_slice(&[site.function.push(
            Op::InSpace(space),
            Type::Bool,
            &[address],
        )])),
        _ => Err("the builder knows `const`, `param`, `shared` and `local`".to_owned()),
    }
}

fn is_within(site: &mut Site, address: Value, base: Argument, bytes: u64) -> Value {
    if bytes == 0 {
        return site.function.constant(Type::Bool, 0);
    }
    let base = site.function.input(Input::Hidden(base));
    let distance = site.function.binary(Spv::ISub, address, base);
    site.function.compare_constant(Spv::ULessThan, distance, bytes)
}
