//! A card's page tables, and the accesses of its engines through them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use rustix::io::Errno;
use xe_sim::{Memory, Unmapped, Window};

use super::{Object, Region, Step, Stop};
use crate::card::{ADDRESS_BITS, Card};
use crate::lock;

/// The hardware ignores the bits above.
const ADDRESS_MASK: u64 = (1 << ADDRESS_BITS) - 1;
const PAGE_BYTES: u64 = 4096;

pub struct AddressSpace {
    /// By their first addresses. None overlap.
    bindings: Mutex<BTreeMap<u64, Binding>>,
    /// Where nothing is bound, a kernel finds a page of no meaning, and does not fault.
    has_scratch_page: bool,
}

#[derive(Clone)]
struct Binding {
    object: Arc<Object>,
    offset: u64,
    size: u64,
}

impl Binding {
    /// The part from `skipped` bytes on.
    fn rest(&self, skipped: u64) -> Binding {
        let object = self.object.clone();
        Binding { object, offset: self.offset + skipped, size: self.size - skipped }
    }

    fn host(&self) -> *mut u8 {
        self.object.host().wrapping_add(self.offset as usize)
    }
}

impl AddressSpace {
    pub fn new(has_scratch_page: bool) -> Self {
        AddressSpace { bindings: Mutex::default(), has_scratch_page }
    }

    /// Replaces what was there.
    pub fn bind(
        &self,
        address: u64,
        size: u64,
        object: Arc<Object>,
        offset: u64,
    ) -> Result<(), Errno> {
        let fits = offset.checked_add(size).is_some_and(|end| end <= object.size());
        if size == 0 || !fits || !(address | size | offset).is_multiple_of(PAGE_BYTES) {
            return Err(Errno::INVAL);
        }
        let (mut bindings, start) = (lock(&self.bindings), address & ADDRESS_MASK);
        cut_out(&mut bindings, start, start + size);
        bindings.insert(start, Binding { object, offset, size });
        Ok(())
    }

    pub fn unbind(&self, address: u64, size: u64) {
        let start = address & ADDRESS_MASK;
        cut_out(&mut lock(&self.bindings), start, start.saturating_add(size));
    }

    pub fn binds_any(&self, address: u64, size: u64) -> bool {
        let (bindings, start) = (lock(&self.bindings), address & ADDRESS_MASK);
        let last = bindings.range(..start + size).next_back();
        last.is_some_and(|(first, binding)| first + binding.size > start)
    }

    /// The binding that holds an address, and how far into it that lies.
    fn find(&self, address: u64) -> Option<(Binding, u64)> {
        let (bindings, address) = (lock(&self.bindings), address & ADDRESS_MASK);
        let (first, binding) = bindings.range(..=address).next_back()?;
        (address - first < binding.size).then(|| (binding.clone(), address - first))
    }

    /// What is bound from an address on.
    fn rest(&self, address: u64) -> Step<Binding> {
        let fault =
            || Stop::Fault(format!("a command reaches {address:#x}, where nothing is bound"));
        self.find(address).map(|(binding, skipped)| binding.rest(skipped)).ok_or_else(fault)
    }

    /// Lends out the bytes from an address to the end of their binding, which nobody may be writing.
    pub(super) fn inspect<T>(&self, address: u64, look: impl FnOnce(&[u8]) -> T) -> Step<T> {
        let binding = self.rest(address)?;
        // SAFETY: the binding keeps its object's pages.
        Ok(look(unsafe { std::slice::from_raw_parts(binding.host(), binding.size as usize) }))
    }

    pub(super) fn with_word<T>(&self, address: u64, act: impl FnOnce(&AtomicU32) -> T) -> Step<T> {
        let binding = self.rest(address & !3)?;
        // SAFETY: bindings are whole pages, so an aligned word lies within one.
        Ok(act(unsafe { AtomicU32::from_ptr(binding.host().cast()) }))
    }

    pub(super) fn read(&self, address: u64) -> Step<u32> {
        self.with_word(address, |word| word.load(SeqCst))
    }

    pub(super) fn write(&self, address: u64, value: u32) -> Step {
        self.with_word(address, |word| word.store(value, SeqCst))
    }

    pub(super) fn write_wide(&self, address: u64, value: u64) -> Step {
        if !address.is_multiple_of(8) {
            self.write(address + 4, (value >> 32) as u32)?;
            return self.write(address, value as u32);
        }
        let binding = self.rest(address)?;
        // SAFETY: as for a word.
        unsafe { AtomicU64::from_ptr(binding.host().cast()) }.store(value, SeqCst);
        Ok(())
    }

    pub(super) fn copy(&self, to: u64, from: u64, size: u64) -> Step {
        let mut done = 0;
        while done < size {
            let (target, source) = (self.rest(to + done)?, self.rest(from + done)?);
            let part = (size - done).min(target.size).min(source.size);
            // SAFETY: the bindings keep their pages, and hold so many bytes.
            unsafe { target.host().copy_from(source.host(), part as usize) };
            done += part;
        }
        Ok(())
    }
}

fn cut_out(bindings: &mut BTreeMap<u64, Binding>, start: u64, end: u64) {
    while let Some((&first, binding)) = bindings.range(..end).next_back()
        && first + binding.size > start
    {
        let binding = binding.clone();
        bindings.remove(&first);
        if first + binding.size > end {
            bindings.insert(end, binding.rest(end - first));
        }
        if first < start {
            bindings.insert(first, Binding { size: start - first, ..binding });
        }
    }
}

/// An address space as one launch sees it. It keeps the pages that the launch has touched, even
/// if they are unbound meanwhile.
pub(super) struct LaunchMemory<'a> {
    card: Card,
    space: &'a AddressSpace,
    touched: RefCell<Vec<(u64, Binding)>>,
    /// The first address that led to the scratch page, and that page.
    scratch: RefCell<Option<(u64, Object)>>,
}

impl<'a> LaunchMemory<'a> {
    pub fn new(card: Card, space: &'a AddressSpace) -> Self {
        LaunchMemory { card, space, touched: RefCell::default(), scratch: RefCell::default() }
    }

    pub fn first_stray_address(&self) -> Option<u64> {
        self.scratch.borrow().as_ref().map(|(address, _)| *address)
    }

    fn scratch_page(&self, address: u64) -> Result<Window<'_>, Unmapped> {
        let mut scratch = self.scratch.borrow_mut();
        if scratch.is_none() && self.space.has_scratch_page {
            *scratch =
                Object::new(PAGE_BYTES, self.card, Region::Card).ok().map(|page| (address, page));
        }
        let (_, page) = scratch.as_ref().ok_or(Unmapped::Nowhere)?;
        // SAFETY: the page is kept for as long as `self`.
        Ok(unsafe {
            Window::from_raw(address & !(PAGE_BYTES - 1), page.host(), PAGE_BYTES as usize)
        })
    }
}

impl Memory for LaunchMemory<'_> {
    fn window(&self, address: u64) -> Result<Window<'_>, Unmapped> {
        let mut touched = self.touched.borrow_mut();
        let holds = |(start, binding): &(u64, Binding)| address.wrapping_sub(*start) < binding.size;
        let index = match touched.iter().rposition(holds) {
            Some(index) => index,
            None => {
                let Some((binding, skipped)) = self.space.find(address) else {
                    return self.scratch_page(address);
                };
                touched.push((address - skipped, binding));
                touched.len() - 1
            }
        };
        let (start, binding) = &touched[index];
        // SAFETY: the binding is kept for as long as `self`.
        Ok(unsafe { Window::from_raw(*start, binding.host(), binding.size as usize) })
    }

    fn has_atomics_at(&self, address: u64) -> bool {
        self.space.find(address).is_none_or(|(binding, _)| binding.object.has_atomics(self.card))
    }
}
