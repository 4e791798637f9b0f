//! What `i915` says of an A770.

use rustix::io::Errno;

use super::uapi::*;
use crate::card::{Card, TICKS_PER_SECOND};
use crate::gpu::Region;
use crate::linux::ENGINE_CLASSES;
use crate::linux::request::{Answer, Outcome, only_known, unknown};

pub fn parameter(card: Card, question: &mut GetParameter) -> Outcome {
    let platform = card.platform();
    *question.value.item()? = match question.parameter {
        CHIPSET_ID => card.device_id().into(),
        REVISION => card.revision().into(),
        SUBSLICE_TOTAL => platform.cores() as i32,
        EU_TOTAL => (platform.cores() * platform.eus_per_core()) as i32,
        HAS_SOFTPIN => 1,
        HAS_POOLED_EU | HAS_FREQUENCY_HINT => 0,
        // A scheduler, with priorities and preemption.
        HAS_SCHEDULER => 7,
        TIMESTAMP_FREQUENCY | OA_TIMESTAMP_FREQUENCY => TICKS_PER_SECOND as i32,
        other => return unknown(format!("i915's parameter {other}")),
    };
    Ok(())
}

pub fn answer(card: Card, query: &mut Query) -> Outcome {
    /// Such queries are those of Intel's own fork of the kernel, for which its driver probes.
    const OF_THE_FORK: u64 = 1 << 16;
    only_known("a query's flag", query.flags, 0)?;
    for item in query.items.items(query.count as usize)? {
        let answer = match item.id {
            QUERY_TOPOLOGY | QUERY_GEOMETRY => topology(card),
            QUERY_ENGINES => {
                let has_logical_instance = 1;
                let engine = |list: Answer, class| {
                    list.u16s([class, 0, 0, 0]).u64s([has_logical_instance]).u64s([0; 5])
                };
                let start = Answer::default().u64s([ENGINE_CLASSES.len() as u64, 0]);
                ENGINE_CLASSES.into_iter().fold(start, engine)
            }
            QUERY_MEMORY_REGIONS => {
                // The host can see all of the card's, as with a resizable BAR.
                let region = |list: Answer, (class, size)| {
                    list.u16s([class, 0, 0, 0]).u64s([size; 4]).u64s([0; 6])
                };
                let regions = [(0, Region::System.bytes(card)), (1, card.memory_bytes())];
                regions.into_iter().fold(Answer::default().u64s([2, 0]), region)
            }
            QUERY_HARDWARE_TABLE => Answer(card.hardware_table()),
            OF_THE_FORK.. => {
                item.length = -Errno::INVAL.raw_os_error();
                continue;
            }
            other => return unknown(format!("i915's query {other}")),
        };
        item.length = answer.deliver(&mut item.data, item.length as u32)? as i32;
    }
    Ok(())
}

/// From Xe-HP on, i915 reports one slice that holds every core.
fn topology(card: Card) -> Answer {
    let (cores, eus) = (card.platform().cores() as u16, card.platform().eus_per_core() as u16);
    let (core_bytes, eu_bytes) = (cores / 8, eus / 8);
    let header = [0, 1, cores, eus, 1, core_bytes, 1 + core_bytes, eu_bytes];
    let mut answer = Answer::default().u16s(header);
    answer.0.push(1);
    answer.0.extend(vec![0xff; usize::from(core_bytes + cores * eu_bytes)]);
    answer
}
