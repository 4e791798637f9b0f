//! Linux's `xe` driver. The process binds memory itself, and its batches may run for ever.

mod query;
mod uapi;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustix::io::Errno;

use super::request::{Outcome, Pointer, Request, only_known, unknown};
use super::{ENGINE_CLASSES, Node, Table};
use crate::gpu::{self, AddressSpace, Batch, Object, Queue, Region};
use uapi::*;

#[derive(Default)]
pub struct Xe {
    spaces: Table<Arc<AddressSpace>>,
    queues: Table<(Arc<Queue>, Arc<AddressSpace>)>,
}

impl Xe {
    pub(super) fn serve(&self, node: &Node, code: u8, request: &mut Request) -> Outcome {
        match code {
            DEVICE_QUERY => query::answer(node.card, request.argument()?),
            GEM_CREATE => create_object(node, request.argument()?),
            GEM_MMAP_OFFSET => {
                let mapping: &mut MmapOffset = request.argument()?;
                only_known("a mapping's extension", mapping.extensions, 0)?;
                // The one flag asks for the page of a PCI barrier, which Linux 6.13 lacks too.
                if mapping.flags != 0 {
                    return Err(Errno::INVAL.into());
                }
                mapping.offset = node.objects.get(mapping.handle)?.file_offset()?;
                Ok(())
            }
            VM_CREATE => {
                let creation: &mut VmCreate = request.argument()?;
                only_known("an address space's extension", creation.extensions, 0)?;
                let known = VM_SCRATCH_PAGE | VM_LONG_RUNNING;
                only_known("an address space's flag", creation.flags, known.into())?;
                let space = AddressSpace::new(creation.flags & VM_SCRATCH_PAGE != 0);
                creation.vm = self.spaces.add(Arc::new(space));
                Ok(())
            }
            VM_DESTROY => self.spaces.remove(request.argument::<Destroy>()?.id),
            VM_BIND => self.bind(node, request.argument()?),
            QUEUE_CREATE => self.create_queue(node, request.argument()?),
            QUEUE_DESTROY => self.queues.remove(request.argument::<Destroy>()?.id),
            QUEUE_GET_PROPERTY => {
                let question: &mut GetProperty = request.argument()?;
                only_known("a queue's property", question.property, 0)?;
                question.value = self.queues.get(question.queue)?.0.is_banned().into();
                Ok(())
            }
            EXEC => self.execute(request.argument()?),
            WAIT_USER_FENCE => self.wait(request.argument()?),
            _ => request.unknown(),
        }
    }

    fn bind(&self, node: &Node, bind: &mut Bind) -> Outcome {
        let BindOperation { object, offset, size, address, operation, flags, .. } = bind.operation;
        if bind.count != 1 {
            return unknown("several binds in one call");
        }
        only_known("a bind's extension", bind.extensions | bind.operation.extensions, 0)?;
        // The driver probes for it, and older kernels lack it too.
        if flags & BIND_DECOMPRESS != 0 {
            return Err(Errno::INVAL.into());
        }
        only_known(
            "a bind's flag",
            flags,
            (BIND_READ_ONLY | BIND_IMMEDIATE | BIND_DUMPABLE).into(),
        )?;
        let space = self.spaces.get(bind.vm)?;
        let fences = user_fences(&mut bind.syncs, bind.sync_count)?;
        match operation {
            BIND_MAP => space.bind(address, size, node.objects.get(object)?, offset)?,
            BIND_MAP_USERPTR => {
                let pages = Object::of_process(offset, size, flags & BIND_READ_ONLY == 0);
                pages.pin()?;
                space.bind(address, size, Arc::new(pages), 0)?;
            }
            BIND_UNMAP => space.unbind(address, size),
            // All memory is equally near.
            BIND_PREFETCH => {}
            other => return unknown(format!("the bind operation {other}")),
        }
        for fence in fences {
            *fence.address.item()? = fence.value;
        }
        Ok(())
    }

    fn create_queue(&self, node: &Node, creation: &mut QueueCreate) -> Outcome {
        only_known("a queue's flag", creation.flags, 0)?;
        if creation.width != 1 {
            return unknown("queues of several engines at once");
        }
        let mut link = &mut creation.extensions;
        while !link.is_null() {
            let extension = link.item()?;
            // Priority and time slice mean nothing where each queue has an engine to itself.
            if extension.name != 0 || extension.property > 1 {
                return unknown(format!("the queue property {}", extension.property));
            }
            link = &mut extension.next;
        }
        let placements = creation.placements.items(creation.placement_count.into())?;
        let exists =
            |[class, instance, ..]: &[u16; 4]| ENGINE_CLASSES.contains(class) && *instance == 0;
        if placements.is_empty() || !placements.iter().all(exists) {
            return Err(Errno::INVAL.into());
        }
        let space = self.spaces.get(creation.vm)?;
        creation.queue = self.queues.add((Arc::new(Queue::new(node.card)), space));
        Ok(())
    }

    fn execute(&self, exec: &mut Exec) -> Outcome {
        only_known("a batch's extension", exec.extensions, 0)?;
        let (queue, space) = self.queues.get(exec.queue)?;
        if exec.batch_count != 1 {
            return Err(Errno::INVAL.into());
        }
        if queue.is_banned() {
            return Err(Errno::CANCELED.into());
        }
        let fences = user_fences(&mut exec.syncs, exec.sync_count)?;
        let fences = fences.iter().map(|fence| (fence.address.address(), fence.value)).collect();
        Ok(queue.submit(Batch { space, address: exec.address, fences, uses: Vec::new() })?)
    }

    fn wait(&self, wait: &mut WaitUserFence) -> Outcome {
        only_known("a wait's extension", wait.extensions, 0)?;
        only_known("a wait's flag", wait.flags, 0)?;
        let comparisons = [u64::eq, u64::ne, u64::gt, u64::ge, u64::lt, u64::le];
        let holds = comparisons.get(usize::from(wait.comparison)).ok_or(Errno::INVAL)?;
        let queue = (wait.queue != 0).then(|| self.queues.get(wait.queue)).transpose()?;
        let (word, mask) = (wait.address.item()?, wait.mask);
        let outcome = gpu::poll(wait.timeout, || {
            if holds(&(word.load(Ordering::Acquire) & mask), &(wait.value & mask)) {
                return Some(Ok(()));
            }
            queue.as_ref().filter(|(queue, _)| queue.is_banned()).map(|_| Err(Errno::IO))
        });
        Ok(outcome.unwrap_or(Err(Errno::TIME))?)
    }
}

fn create_object(node: &Node, creation: &mut GemCreate) -> Outcome {
    /// Late backing, display, and memory that the host can see.
    const FLAGS_WITHOUT_EFFECT: u64 = 7;
    only_known("an object's extension", creation.extensions, 0)?;
    only_known("an object's flag", creation.flags, FLAGS_WITHOUT_EFFECT)?;
    let region = match u64::from(creation.placement) {
        query::SYSTEM_MEMORY => Region::System,
        // With both, it starts on the card.
        query::CARD_MEMORY..=3 => Region::Card,
        _ => return Err(Errno::INVAL.into()),
    };
    creation.handle = node.objects.add(Arc::new(Object::new(creation.size, node.card, region)?));
    Ok(())
}

fn user_fences(syncs: &mut Pointer<Sync>, count: u32) -> Outcome<&mut [Sync]> {
    let syncs = syncs.items(count as usize)?;
    match syncs.iter().find(|sync| (sync.kind, sync.flags) != (SYNC_USER_FENCE, SYNC_SIGNAL)) {
        Some(other) => unknown(format!("fences of kind {}", other.kind)),
        None => Ok(syncs),
    }
}
