//! What a launch is given, and what it reports.

use std::io::Write;
use std::time::Duration;

pub struct Launch<'a> {
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    pub arguments: &'a [Argument],
    /// All groups must run at the same time.
    pub cooperative: bool,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// A value or a pointer.
    Bytes(Vec<u8>),
    /// A pointer to so many bytes of shared local memory.
    SharedMemory(usize),
}

pub struct Options<'a> {
    /// Decides the order of threads and of an atomic's lanes, and what fresh memory holds.
    pub seed: u64,
    /// Stop at the first race on shared memory.
    pub check_races: bool,
    /// Receives a line for each instruction that runs.
    pub trace: Option<&'a mut dyn Write>,
    /// How long a launch whose threads all spin waits for the host or another queue to change
    /// global memory, before that counts as a deadlock.
    pub patience: Duration,
    /// IGC merges neighbouring bytes and words into wider scalar accesses, and the hardware takes
    /// those at any address. If the source has loads or stores aligned to less than 8 bytes, this
    /// is their least alignment, and scalar accesses are held to no more.
    pub least_load_alignment: Option<u8>,
    pub least_store_alignment: Option<u8>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            seed: 0,
            check_races: false,
            trace: None,
            patience: Duration::from_secs(20),
            least_load_alignment: None,
            least_store_alignment: None,
        }
    }
}

/// Counts are of instructions, however many lanes each has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub instructions: u64,
    pub global_messages: u64,
    pub shared_messages: u64,
    /// Spills, and private variables that are not in registers.
    pub scratch_messages: u64,
    pub fences: u64,
    pub barriers: u64,
    pub hardware_threads: u64,
    /// The most groups that were under way at once. The simulator's memory is proportional to it.
    pub peak_resident_groups: u64,
}
