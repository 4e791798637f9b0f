//! Allocating and freeing in the order of a stream.

use crate::objects::allocation::{Allocation, Origin};
use crate::objects::graph::work::Work;
use crate::objects::ordered;
use crate::objects::pool::{POOLS, Place, Pool};
use crate::objects::target::Target;
use crate::prelude::*;

fn allocate(address: Out<CUdeviceptr>, size: usize, pool: Arc<Pool>, target: &Target) -> Result {
    address.set_with(|| {
        if size == 0 {
            return Ok(0);
        }
        let (device, capture) = (target.context.device, &target.stream.capture);
        if pool.place.device(Some(device.ordinal))?.ordinal != device.ordinal {
            return refuse("allocating from the pool of another device");
        }
        if capture.is_active() {
            let block = capture.update(|tail| {
                tail.capture.graph.block_for(&tail.edges(), pool.place, device, size)
            })?;
            return capture.add(Work::Allocate(block.clone(), size)).map(|()| block.address);
        }
        let sequence = target.ordered()?;
        sequence.core.context().status()?;
        pool.check_limit(size)?;
        let loan = ordered::with_room(|| pool.lend(device, sequence, size))?;
        let (address, home, kind) = (loan.address, loan.home.clone(), pool.place.kind());
        Allocation::over(target.context.site(), &home, address, size, kind, Origin::Pool(loan))
            .register(&PROCESS);
        Ok(address)
    })
}

pub fn cuMemAllocAsync(address: Out<CUdeviceptr>, size: usize, stream: Handle) -> Result {
    let target = Target::of(stream)?;
    let pool = Place::of_device(target.context.device.ordinal)?.current_pool();
    allocate(address, size, pool, &target)
}

pub fn cuMemAllocFromPoolAsync(
    address: Out<CUdeviceptr>,
    size: usize,
    pool: Handle,
    stream: Handle,
) -> Result {
    allocate(address, size, POOLS.get(pool)?, &Target::of(stream)?)
}

pub fn cuMemFreeAsync(address: CUdeviceptr, stream: Handle) -> Result {
    let target = Target::of(stream)?;
    match address {
        0 => Ok(()),
        _ if target.stream.capture.is_active() => target.enqueue(Work::free(address)?),
        _ => ordered::free(address, target.ordered()?),
    }
}
