//! The routes that the compiler has in Rust.

use std::str::FromStr;

use crate::look_up;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builder {
    Branch,
    IndexedBranch,
    Call,
    Return,
    Exit,
    Copy,
    Hide,
    Repack,
    Contractible,
    Flush,
    FlushBelow,
    MayFlush,
    Load,
    Store,
    Atomic,
    Fence,
    ToGeneric,
    FromGeneric,
    IsSpace,
    LaunchValue,
    Reduce,
    Shuffle,
    Ballot,
    SyncWarp,
    Converge,
    ActiveMask,
    Barrier,
    CountedBarrier,
    Arrive,
    BlockSum,
    ClusterArrive,
    ClusterWait,
    Yield,
}

const SPELLINGS: &[(&str, Builder)] = &[
    ("branch", Builder::Branch),
    ("indexed_branch", Builder::IndexedBranch),
    ("call", Builder::Call),
    ("return", Builder::Return),
    ("exit", Builder::Exit),
    ("copy", Builder::Copy),
    ("hide", Builder::Hide),
    ("repack", Builder::Repack),
    ("contractible", Builder::Contractible),
    ("flush", Builder::Flush),
    ("flush_below", Builder::FlushBelow),
    ("may_flush", Builder::MayFlush),
    ("load", Builder::Load),
    ("store", Builder::Store),
    ("atomic", Builder::Atomic),
    ("fence", Builder::Fence),
    ("to_generic", Builder::ToGeneric),
    ("from_generic", Builder::FromGeneric),
    ("is_space", Builder::IsSpace),
    ("launch_value", Builder::LaunchValue),
    ("reduce", Builder::Reduce),
    ("shuffle", Builder::Shuffle),
    ("ballot", Builder::Ballot),
    ("sync_warp", Builder::SyncWarp),
    ("converge", Builder::Converge),
    ("active_mask", Builder::ActiveMask),
    ("barrier", Builder::Barrier),
    ("counted_barrier", Builder::CountedBarrier),
    ("arrive", Builder::Arrive),
    ("block_sum", Builder::BlockSum),
    ("cluster_arrive", Builder::ClusterArrive),
    ("cluster_wait", Builder::ClusterWait),
    ("yield", Builder::Yield),
];

impl FromStr for Builder {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        look_up("there is no builder", name, SPELLINGS)
    }
}
