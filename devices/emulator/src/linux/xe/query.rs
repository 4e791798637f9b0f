//! What `xe` says of a B580.

use super::uapi::*;
use crate::card::{self, ADDRESS_BITS, Card, TICKS_PER_SECOND};
use crate::gpu::Region;
use crate::linux::ENGINE_CLASSES;
use crate::linux::request::{Answer, Outcome, only_known, unknown};

/// The bits of the two regions in a placement.
pub const SYSTEM_MEMORY: u64 = 1;
pub const CARD_MEMORY: u64 = 2;

pub fn answer(card: Card, query: &mut Query) -> Outcome {
    only_known("a query's extension", query.extensions, 0)?;
    let (platform, start) = (card.platform(), Answer::default());
    let answer = match query.query {
        QUERY_ENGINES => {
            let engine = |list: Answer, class| list.u16s([class, 0, 0, 0]).u64s([0; 3]);
            ENGINE_CLASSES.into_iter().fold(start.u64s([ENGINE_CLASSES.len() as u64]), engine)
        }
        QUERY_MEMORY_REGIONS => {
            let (size, system) = (card.memory_bytes(), Region::System.bytes(card));
            let with_system = start.u64s([2]).u16s([0, 0]).u32s([4 << 10]).u64s([system]);
            let with_card = with_system.u64s([0; 9]).u16s([1, 1]).u32s([4 << 10]);
            // The host can see all of it, as with a resizable BAR.
            with_card.u64s([size, 0, size]).u64s([0; 7])
        }
        QUERY_CONFIG => {
            let id = u64::from(card.revision()) << 16 | u64::from(card.device_id());
            let (has_own_memory, alignment, highest_priority) = (1, 4 << 10, 1);
            start.u64s([5, id, has_own_memory, alignment, ADDRESS_BITS.into(), highest_priority])
        }
        QUERY_GT_LIST => {
            let clocked = start.u64s([1]).u16s([0; 6]).u32s([TICKS_PER_SECOND as u32]);
            let ip_version = [20, 1, 0, 0];
            clocked.u64s([CARD_MEMORY, SYSTEM_MEMORY]).u16s(ip_version).u64s([0; 7])
        }
        QUERY_HARDWARE_TABLE => Answer(card.hardware_table()),
        QUERY_TOPOLOGY => {
            let (geometry, compute, cache_banks, simd16_eus) = (1, 2, 3, 5);
            let (cores, eus) = (platform.cores(), platform.eus_per_core());
            let masks = [(geometry, cores), (compute, cores), (cache_banks, 24), (simd16_eus, eus)];
            masks.into_iter().fold(start, |list, (kind, count)| {
                list.u16s([0, kind]).u32s([8]).u64s([(1 << count) - 1])
            })
        }
        QUERY_ENGINE_CYCLES => {
            if query.size != 0 {
                let mut place = query.data.cast::<EngineCycles>();
                let times = place.item()?;
                (times.host_time, times.host_delta) = (card::host_time(times.clock), 0);
                (times.cycles, times.width) = (card::ticks(), 64);
            }
            query.size = size_of::<EngineCycles>() as u32;
            return Ok(());
        }
        other => return unknown(format!("xe's query {other}")),
    };
    query.size = answer.deliver(&mut query.data, query.size)?;
    Ok(())
}
