//! Loads, stores, atomics, fences and address spaces.
//!
//! The groups are `S` for the space, `O` for the ordering and `C` for the scope. An ordering
//! becomes fences around a relaxed access.

use super::{Built, Site, one};
use crate::Argument;
use crate::ir::{Access, Input, Op, Ordering, Scope, Space, Spv, Type, Value, Values};
use crate::translate::address::{space_named, window};

pub fn load(site: &mut Site) -> Built {
    let access = access(site, site.outputs)?;
    site.inputs = &site.inputs[..1];
    ordered(site, Op::Load(access), access)
}

/// The last input is the cache policy.
pub fn store(site: &mut Site) -> Built {
    site.inputs.split_off_last();
    let types: Vec<Type> =
        site.inputs.iter().skip(1).map(|&value| site.function.ty(value)).collect();
    let access = access(site, &types)?;
    ordered(site, Op::Store(access), access)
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
    ordered(site, Op::Atomic(op, access), access)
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
    // `.cv` fetches again each time, as a volatile load does.
    let is_strong = site.groups.get("O").is_some_and(|ordering| ordering != "weak")
        || site.groups.get("CACHE") == Some("cv");
    let is_seen_by_others = !matches!(space, Space::Local | Space::Param);
    Ok(Access {
        space,
        element,
        lanes: elements.len() as u8,
        scope: (is_strong && is_seen_by_others).then(|| scope(site)),
    })
}

fn ordered(site: &mut Site, op: Op, access: Access) -> Built {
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
    let results = site.function.push_with_results(op, site.outputs, site.inputs);
    fence_if(site, "acquire", Ordering::Acquire);
    Ok(results)
}

/// `cvta` in either direction. With no window, the address is the same in both.
pub fn convert_address(site: &mut Site, op: Spv) -> Built {
    let (address, space) = (site.address()?, space(site));
    match window(site.function, space) {
        Some(window) => one(site.function.binary(op, address, window)),
        None => one(address),
    }
}

pub fn is_space(site: &mut Site) -> Built {
    let address = site.address()?;
    if site.group("S")? == "const" {
        let variables = site
            .context
            .module
            .data()
            .variables
            .chunk_by(|left, right| left.is_constant == right.is_constant);
        let mut is_inside = site.function.constant(Type::Bool, 0);
        for run in variables.filter(|run| run[0].is_constant) {
            let last = &run[run.len() - 1];
            let is_in_run = is_within(
                site,
                address,
                Argument::ModuleData,
                run[0].offset..last.offset + last.size,
            );
            is_inside = site.function.binary(Spv::LogicalOr, is_inside, is_in_run);
        }
        return one(is_inside);
    }
    match space(site) {
        Space::Param => {
            site.context.depend_on_kernel();
            let bytes = 0..site.context.kernel.parameter_bytes.into();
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

fn is_within(
    site: &mut Site,
    address: Value,
    base: Argument,
    range: std::ops::Range<u64>,
) -> Value {
    let base = site.function.input(Input::Hidden(base));
    let start = site.function.binary_constant(Spv::IAdd, base, range.start);
    let distance = site.function.binary(Spv::ISub, address, start);
    site.function.compare_constant(Spv::ULessThan, distance, range.end - range.start)
}
