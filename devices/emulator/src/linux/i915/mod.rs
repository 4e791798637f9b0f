//! Linux's `i915` driver. Each batch lists the objects that it needs, with their addresses.

mod query;
mod uapi;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, Weak};

use rustix::io::Errno;

use super::request::{Outcome, Request, only_known, unknown};
use super::{Node, Table};
use crate::card::{self, ADDRESS_BITS};
use crate::gpu::{self, AddressSpace, Batch, Object, Queue, Region};
use crate::lock;
use uapi::*;

#[derive(Default)]
pub struct I915 {
    /// Intel's driver runs all its contexts in one, so these are only names for `bound`.
    spaces: Table<()>,
    /// What earlier batches have listed, by address. The driver relies on its staying bound.
    bound: Mutex<BTreeMap<u64, Weak<Object>>>,
    contexts: Table<Arc<Queue>>,
}

impl I915 {
    pub(super) fn serve(&self, node: &Node, code: u8, request: &mut Request) -> Outcome {
        match code {
            GET_PARAMETER => query::parameter(node.card, request.argument()?)?,
            QUERY => query::answer(node.card, request.argument()?)?,
            REGISTER_READ => {
                /// With the bit that asks for both halves.
                const TIMESTAMP: u64 = 0x2358;
                let [register, value]: &mut [u64; 2] = request.argument()?;
                if *register & !1 != TIMESTAMP {
                    return Err(Errno::INVAL.into());
                }
                *value = card::ticks();
            }
            GEM_CREATE => create_object(node, request.argument()?, Region::System)?,
            GEM_CREATE_EXTENDED => create_in_regions(node, request.argument()?)?,
            GEM_USERPTR => {
                let pages: &mut Userptr = request.argument()?;
                only_known("a user pointer's flag", pages.flags, USERPTR_READ_ONLY.into())?;
                if pages.size == 0 || (pages.address | pages.size) & 0xfff != 0 {
                    return Err(Errno::INVAL.into());
                }
                let object = Object::of_process(pages.address, pages.size, pages.flags == 0);
                pages.handle = node.objects.add(Arc::new(object));
            }
            GEM_MMAP_OFFSET => {
                let mapping: &mut MmapOffset = request.argument()?;
                only_known("a mapping's extension", mapping.extensions, 0)?;
                // On a card with its own memory, the kernel chooses the caching.
                if mapping.flags != MMAP_FIXED {
                    return Err(Errno::NODEV.into());
                }
                mapping.offset = node.objects.get(mapping.handle)?.file_offset()?;
            }
            // A card with its own memory has neither domains nor fences for tiling.
            GEM_SET_DOMAIN => return Err(Errno::NODEV.into()),
            GEM_GET_TILING => return Err(Errno::OPNOTSUPP.into()),
            GEM_WAIT => {
                let wait: &mut Wait = request.argument()?;
                only_known("a wait's flag", wait.flags, 0)?;
                let users = node.objects.get(wait.handle)?.users();
                let are_done = || users.iter().all(|user| user.strong_count() == 0).then_some(());
                gpu::poll(wait.timeout, are_done).ok_or(Errno::TIME)?;
            }
            VM_CREATE => {
                let control: &mut VmControl = request.argument()?;
                only_known("an address space's extension", control.extensions, 0)?;
                only_known("an address space's flag", control.flags, 0)?;
                control.vm = self.spaces.add(());
            }
            VM_DESTROY => self.spaces.remove(request.argument::<VmControl>()?.vm)?,
            CONTEXT_CREATE => self.create_context(node, request.argument()?)?,
            CONTEXT_DESTROY => self.contexts.remove(request.argument::<[u32; 2]>()?[0])?,
            CONTEXT_GET_PARAMETER => self.get_parameter(request.argument()?)?,
            CONTEXT_SET_PARAMETER => self.set_parameter(request.argument()?)?,
            GET_RESET_STATS => {
                let stats: &mut ResetStats = request.argument()?;
                stats.active_batches = self.contexts.get(stats.context)?.is_banned().into();
                (stats.resets, stats.pending_batches) = (0, 0);
            }
            EXECUTE => self.execute(node, request.argument()?)?,
            _ => return request.unknown(),
        }
        Ok(())
    }

    fn create_context(&self, node: &Node, creation: &mut ContextCreate) -> Outcome {
        const USES_EXTENSIONS: u32 = 1;
        only_known("a context's flag", creation.flags, USES_EXTENSIONS.into())?;
        let mut link = creation.extensions.cast::<ContextExtension>();
        while creation.flags == USES_EXTENSIONS && !link.is_null() {
            let setting = link.item()?;
            only_known("a context's extension", setting.extension.name, 0)?;
            self.set_parameter(&setting.parameter)?;
            link = setting.extension.next.cast();
        }
        creation.context = self.contexts.add(Arc::new(Queue::new(node.card)));
        Ok(())
    }

    fn get_parameter(&self, question: &mut ContextParameter) -> Outcome {
        question.value = match question.parameter {
            CONTEXT_ADDRESS_SPACE_SIZE => 1 << ADDRESS_BITS,
            CONTEXT_PERSISTENCE => 1,
            CONTEXT_VM => self.spaces.add(()).into(),
            // A context cannot choose its slices on this card.
            CONTEXT_SLICES => return Err(Errno::INVAL.into()),
            other => return unknown(format!("the context parameter {other:#x}")),
        };
        Ok(())
    }

    fn set_parameter(&self, setting: &ContextParameter) -> Outcome {
        match setting.parameter {
            CONTEXT_VM => self.spaces.get(setting.value as u32),
            // Each context has an engine to itself, which takes any command. It stops at its
            // first fault, and when it is destroyed.
            CONTEXT_PRIORITY | CONTEXT_ENGINES | CONTEXT_RECOVERABLE | CONTEXT_PERSISTENCE => {
                Ok(())
            }
            CONTEXT_BOOST => Err(Errno::INVAL.into()),
            other => unknown(format!("the context parameter {other:#x}")),
        }
    }

    fn execute(&self, node: &Node, execute: &mut Execute) -> Outcome {
        only_known("a batch's flag", execute.flags, EXECUTE_ENGINE | EXECUTE_NO_RELOCATION)?;
        let queue = self.contexts.get(execute.context as u32)?;
        if queue.is_banned() {
            return Err(Errno::IO.into());
        }
        let listed = execute.objects.items(execute.object_count as usize)?;
        let address = listed.last().ok_or(Errno::INVAL)?.address + u64::from(execute.start);
        // i915 always backs the rest of an address space with a scratch page.
        let (space, mut uses) = (AddressSpace::new(true), Vec::new());
        let mut pinned = Vec::new();
        // The driver lists its batch twice.
        let mut seen = HashSet::new();
        for entry in listed.iter().filter(|entry| seen.insert((entry.handle, entry.address))) {
            let known = OBJECT_48_BIT | OBJECT_PINNED | OBJECT_ASYNC | OBJECT_CAPTURE;
            only_known("a listed object's flag", entry.flags, known)?;
            if entry.flags & OBJECT_PINNED == 0 || entry.relocation_count != 0 {
                return unknown("objects whose addresses the kernel chooses");
            }
            let object = node.objects.get(entry.handle)?;
            if space.binds_any(entry.address, object.size()) {
                return Err(Errno::INVAL.into());
            }
            object.pin()?;
            space.bind(entry.address, object.size(), object.clone(), 0)?;
            uses.push(object.mark_in_use());
            pinned.push((entry.address, Arc::downgrade(&object)));
        }
        let mut bound = lock(&self.bound);
        // What is closed goes, and so does what is in the way.
        bound.retain(|address, object| {
            let object = object.upgrade().filter(|it| !space.binds_any(*address, it.size()));
            object.is_some_and(|object| space.bind(*address, object.size(), object, 0).is_ok())
        });
        bound.extend(pinned);
        Ok(queue.submit(Batch { space: Arc::new(space), address, fences: Vec::new(), uses })?)
    }
}

fn create_in_regions(node: &Node, creation: &mut GemCreateExtended) -> Outcome {
    let mut region = Region::System;
    let mut link = creation.extensions.cast::<Extension>();
    while !link.is_null() {
        match link.item()?.name {
            CREATE_IN_REGIONS => {
                let mut extension = link.cast::<Regions>();
                let Regions { regions, count, .. } = extension.item()?;
                if regions.items(*count as usize)?.iter().any(|[class, _]| *class == 1) {
                    region = Region::Card;
                    creation.plain.size = creation.plain.size.next_multiple_of(64 << 10);
                }
            }
            // Only from Meteor Lake on.
            CREATE_WITH_PAT => return Err(Errno::NODEV.into()),
            other => return unknown(format!("an object's extension {other}")),
        }
        link = link.item()?.next.cast();
    }
    create_object(node, &mut creation.plain, region)
}

fn create_object(node: &Node, creation: &mut GemCreate, region: Region) -> Outcome {
    const NEEDS_HOST_ACCESS: u64 = 1;
    only_known("an object's flag", creation.flags, NEEDS_HOST_ACCESS)?;
    creation.size = creation.size.next_multiple_of(4 << 10);
    creation.handle = node.objects.add(Arc::new(Object::new(creation.size, node.card, region)?));
    Ok(())
}
