//! Copies the memory that a launch can reach, by following every word that looks like a pointer.

use std::collections::VecDeque;
use std::ops::Range;

use ptxe_compiler::Argument;

use super::case::{AddressMap, Case, Home, Region, words};
use crate::buffer::WeakBuffer;
use crate::{Buffer, Kernel, Launch};

/// The comparison holds several copies of it.
const MOST_BYTES: usize = 2 << 30;

/// Addresses without a gap. A pointer into one allocation reaches those that touch it, as with
/// mapped pages, or as the end of the one before.
struct Span<'a> {
    range: Range<u64>,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Buffers(Vec<&'a WeakBuffer>),
    /// Those behind this argument.
    Variables(Argument),
    Heap,
}

/// The error says why the launch cannot be compared.
pub(super) fn capture(
    kernel: &Kernel,
    launch: &Launch,
    parameters: &[u8],
    arguments: &[Argument],
    buffers: &[WeakBuffer],
) -> Result<Case, String> {
    let spans = spans(kernel, buffers);
    let map = AddressMap::new(spans.iter().map(|span| span.range.clone()));
    let mut is_seen = vec![false; spans.len()];
    // Each with what leads to it, and whether that points to it directly.
    let mut pending = VecDeque::new();
    for (number, parameter) in kernel.signature().parameters.iter().enumerate() {
        let bytes = &parameters[parameter.offset as usize..][..parameter.size as usize];
        let targets = words(bytes, 1).filter_map(|(_, word)| map.find(word));
        pending.extend(targets.map(|index| (index, format!("parameter {number}"), true)));
    }
    let is_passed = |span: &Span| match span.kind {
        Kind::Variables(argument) => arguments.contains(&argument),
        Kind::Heap => arguments.contains(&Argument::Heap),
        Kind::Buffers(_) => false,
    };
    let passed = (0..spans.len()).filter(|&index| is_passed(&spans[index]));
    pending.extend(passed.map(|index| (index, String::new(), true)));
    pending.retain(|&(index, ..)| !std::mem::replace(&mut is_seen[index], true));

    let mut case = Case::new(kernel, launch, parameters);
    while let Some((index, root, is_direct)) = pending.pop_front() {
        let span = &spans[index];
        if case.memory.len() + span.range.clone().count() > MOST_BYTES {
            return Err(format!("it can reach more than {} GiB of memory", MOST_BYTES >> 30));
        }
        let bytes = read(kernel, span)?;
        for region in regions(kernel, span, &root, is_direct) {
            let bytes = &bytes[(region.address - span.range.start) as usize..][..region.size];
            let is_allocation = region.home == Home::Allocation;
            let root = if is_allocation { &root } else { &region.name };
            for index in words(bytes, 8).filter_map(|(_, word)| map.find(word)) {
                if !std::mem::replace(&mut is_seen[index], true) {
                    pending.push_back((index, root.clone(), !is_allocation));
                }
            }
            case.add(region, bytes);
        }
    }
    Ok(case)
}

fn spans<'a>(kernel: &Kernel, buffers: &'a [WeakBuffer]) -> Vec<Span<'a>> {
    let module = kernel.module();
    let parts = [(&module.data, Argument::ModuleData), (&module.managed, Argument::ManagedData)];
    let data: Vec<_> = (parts.into_iter())
        .filter_map(|(part, argument)| {
            Some(Span { range: part.as_ref()?.downgrade().range, kind: Kind::Variables(argument) })
        })
        .collect();
    let mut buffers: Vec<_> = buffers.iter().filter(|buffer| buffer.is_alive()).collect();
    buffers.retain(|buffer| data.iter().all(|span| span.range != buffer.range));
    buffers.sort_by_key(|buffer| buffer.range.start);
    let runs = buffers.chunk_by(|first, second| first.range.end == second.range.start);
    let runs = runs.map(|run| Span {
        range: run[0].range.start..run[run.len() - 1].range.end,
        kind: Kind::Buffers(run.to_vec()),
    });
    let heap = kernel.context().0.services.heap.range();
    runs.chain(data).chain(heap.map(|range| Span { range, kind: Kind::Heap })).collect()
}

fn read(kernel: &Kernel, span: &Span) -> Result<Vec<u8>, String> {
    let _held: Vec<Buffer> = match &span.kind {
        Kind::Buffers(buffers) => (buffers.iter().map(|buffer| buffer.upgrade()))
            .collect::<Option<_>>()
            .ok_or("memory that it can reach was freed meanwhile")?,
        Kind::Variables(_) | Kind::Heap => Vec::new(),
    };
    let mut bytes = vec![0u8; span.range.clone().count()];
    let (to, from) = (bytes.as_mut_ptr() as u64, span.range.start);
    // SAFETY: the buffers are held, and the kernel keeps its variables and its context's heap.
    unsafe { kernel.context().copy_now(to, from, bytes.len()) }.map_err(|it| it.to_string())?;
    Ok(bytes)
}

/// Variables are kept one by one, since a reduction moves them.
fn regions(kernel: &Kernel, span: &Span, root: &str, is_direct: bool) -> Vec<Region> {
    let (address, size) = (span.range.start, span.range.clone().count());
    let whole = |name, home| vec![Region { name, home, address, size }];
    match span.kind {
        Kind::Heap => whole("the heap".to_owned(), Home::Heap),
        Kind::Buffers(_) if is_direct => {
            whole(format!("the allocation that {root} points into"), Home::Allocation)
        }
        Kind::Buffers(_) => whole(format!("an allocation that {root} leads to"), Home::Allocation),
        Kind::Variables(_) => (Home::of_variables(&kernel.module().ptx))
            .filter_map(|(home, variable)| {
                let address = kernel.module().memory_of(variable).ok()?.address();
                let (name, size) = (format!("the variable `{}`", variable.name), variable.size);
                let region = Region { name, home, address, size: size as usize };
                span.range.contains(&address).then_some(region)
            })
            .collect(),
    }
}
