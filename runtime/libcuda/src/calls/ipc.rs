//! Sharing memory and events between processes.

use std::sync::Weak;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use ptxe_runtime::SharedName;

use super::memory::allocate::free;
use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::context;
use crate::objects::event::{EVENTS, Event};
use crate::objects::published::{Content, Page, SharedEvent};
use crate::prelude::*;

const NAME_WORDS: usize = size_of::<SharedName>() / 8;
/// A context that opens a handle again gets the same address.
static OPENED: Mutex<Vec<Weak<Allocation>>> = Mutex::new(Vec::new());

pub fn cuIpcGetMemHandle(handle: Out<CUipcMemHandle>, address: CUdeviceptr) -> Result {
    let found = allocation::find(address).ok_or(INVALID_VALUE)?;
    let (Origin::Device, [buffer]) = (&found.origin, &found.buffers[..]) else {
        return Err(INVALID_VALUE);
    };
    let mut export = found.export.lock();
    let (page, _) = match &mut *export {
        Some(known) => known,
        none => {
            let (page, export) = (Page::new()?, buffer.export()?);
            let name: [u64; NAME_WORDS] = bytemuck::cast(export.name);
            page.words().iter().zip(name).for_each(|(place, word)| place.store(word, SeqCst));
            none.insert((page, export))
        }
    };
    handle.set(CUipcMemHandle { reserved: page.handle(Content::Memory)? })
}

pub fn cuIpcOpenMemHandle_v2(
    address: Out<CUdeviceptr>,
    handle: CUipcMemHandle,
    flags: u32,
) -> Result {
    let (context, mut opened) = (context::current()?, OPENED.lock());
    ensure(flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS && !address.is_null())?;
    opened.retain(|one| one.strong_count() > 0);
    for one in opened.iter().filter_map(Weak::upgrade) {
        if let Origin::Opened(known, count) = &one.origin
            && (*known, one.site.context) == (handle.reserved, context.handle)
            && count.load(SeqCst) > 0
        {
            count.fetch_add(1, SeqCst);
            return address.set(one.address);
        }
    }
    let page = Page::open(handle.reserved, Content::Memory)?;
    let name: [u64; NAME_WORDS] = std::array::from_fn(|index| page.words()[index].load(SeqCst));
    let buffer = context.core.open_shared(&bytemuck::cast(name))?;
    let origin = Origin::Opened(handle.reserved, AtomicUsize::new(1));
    let new = Allocation::new(context.site(), buffer, origin).register(&context.owner);
    opened.push(Arc::downgrade(&new));
    address.set(new.address)
}

pub fn cuIpcCloseMemHandle(address: CUdeviceptr) -> Result {
    let (found, alone) = (allocation::starting_at(address)?, OPENED.lock());
    let Origin::Opened(_, count) = &found.origin else { return Err(INVALID_VALUE) };
    let before = count.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    drop(alone);
    if before.map_err(|_| INVALID_VALUE)? == 1 { free(address, |_| true) } else { Ok(()) }
}

pub fn cuIpcGetEventHandle(handle: Out<CUipcEventHandle>, event: Handle) -> Result {
    let event = EVENTS.get(event)?;
    let shared = event.latest.shared.as_ref().ok_or(Error(CUDA_ERROR_INVALID_HANDLE))?;
    handle.set(CUipcEventHandle { reserved: shared.page.handle(Content::Event)? })
}

pub fn cuIpcOpenEventHandle(event: Out<CUevent>, handle: CUipcEventHandle) -> Result {
    let context = context::current()?;
    let shared = SharedEvent::new(Page::open(handle.reserved, Content::Event)?, &context.core);
    let make = |handle| Event::new(handle, context.id, false, Some(shared));
    event.set_with(|| Ok(EVENTS.add(&context.owner, make).latest.event.raw()))
}
