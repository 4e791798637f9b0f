//! `COMPUTE_WALKER`, which launches a kernel, and the state that earlier commands leave for it.

use ptxe_software_driver::sim::Settings;
use xe_sim::{HardwareIds, Options, Platform, SurfaceHeaps, Walker};

use super::address_space::LaunchMemory;
use super::command::{Command, Opcode};
use super::kernels::{self, Mode};
use super::{AddressSpace, Step, Stop, unknown};
use crate::card::Card;

const SHARED_KIB: [u32; 12] = [0, 1, 2, 4, 8, 16, 32, 64, 24, 48, 96, 128];
/// The dimensions from the fastest, as the driver's `hw_walk_order.h` has them.
const WALK_ORDERS: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];
/// The length of the indirect data is a hint for prefetching. It leaves out the implicit arguments,
/// and a kernel loads whole registers.
const INDIRECT_SLACK: usize = 512;

#[derive(Default)]
pub struct ComputeState {
    general_base: u64,
    surface_base: u64,
    instruction_base: u64,
    bindless_base: u64,
    binding_table_pool: Option<u64>,
    /// The offset of the surface state of scratch memory, if there is any.
    scratch_surface: u32,
    has_large_registers: bool,
    is_unfused: bool,
}

impl ComputeState {
    pub fn update(&mut self, card: Card, command: &Command) {
        let base = |word| command.wide(word) & !0xfff;
        match command.opcode {
            Opcode::BaseAddresses => {
                for (word, field) in [
                    (1, &mut self.general_base),
                    (4, &mut self.surface_base),
                    (10, &mut self.instruction_base),
                    (16, &mut self.bindless_base),
                ] {
                    if command.flag(word, 0) {
                        *field = base(word);
                    }
                }
            }
            Opcode::BindingTablePool => {
                self.binding_table_pool = (command.bits(3, 12..=31) != 0).then(|| base(1));
            }
            // The upper half says which bits of the lower one count.
            Opcode::ComputeMode if command.flag(1, 31) => {
                self.has_large_registers = command.flag(1, 15);
            }
            Opcode::FrontEnd => {
                self.scratch_surface = command.bits(1, 10..=31) << 6;
                self.is_unfused = card.platform() == Platform::Dg2 && command.flag(3, 6);
            }
            _ => {}
        }
    }

    pub fn walk(&self, card: Card, space: &AddressSpace, command: &Command) -> Step {
        let descriptor = if card.platform() == Platform::Dg2 { 18 } else { 19 };
        let (post_sync, inline_data) = (descriptor + 8, descriptor + 13);
        if command.words.len() != inline_data + 8 {
            return unknown(format!("the length of {command}"));
        }
        command.lacks("a condition, partitions or sizes in registers", 0, 8..=10)?;
        command.lacks("tiled local ids", 4, 19..=21)?;
        (10..=12).try_for_each(|word| command.lacks("a first group other than 0", word, 0..=31))?;

        let (simd_size, threads) =
            (8 << command.bits(4, 30..=31), command.bits(descriptor + 5, 0..=9));
        let last_lanes =
            (command.words[5] & u32::MAX >> 32u32.saturating_sub(simd_size)).count_ones();
        let Some(shared_kib) = SHARED_KIB.get(command.bits(descriptor + 5, 16..=20) as usize)
        else {
            return unknown(format!("the shared memory of {command}"));
        };
        let inline_words = if command.flag(4, 25) { &command.words[inline_data..] } else { &[] };
        let inline_data: Vec<_> = inline_words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let table_pool = self.binding_table_pool.unwrap_or(self.surface_base);
        let walker = Walker {
            group_count: [7, 8, 9].map(|word| command.words[word]),
            simd_size,
            group_items: threads.saturating_sub(1) * simd_size + last_lanes,
            hardware_ids: hardware_ids(command)?,
            inline_data: &inline_data,
            indirect_data: &self.indirect_data(space, command)?,
            shared_bytes: shared_kib << 10,
            scratch_bytes: self.scratch_bytes(space),
            surface_heaps: SurfaceHeaps {
                bindless: self.bindless_base,
                bound: self.surface_base,
                binding_table: table_pool + u64::from(command.bits(descriptor + 4, 5..=20) << 5),
            },
        };
        let code = self.instruction_base + u64::from(command.words[descriptor] & !63);
        self.launch(card, space, code, &walker)?;
        match command.bits(post_sync, 0..=1) {
            0 => Ok(()),
            1 => space.write_wide(command.wide(post_sync + 1), command.wide(post_sync + 3)),
            _ => unknown(format!("the write that ends {command}")),
        }
    }

    fn indirect_data(&self, space: &AddressSpace, command: &Command) -> Step<Vec<u8>> {
        let length = match command.bits(2, 0..=16) as usize {
            0 => return Ok(Vec::new()),
            length => length + INDIRECT_SLACK,
        };
        let address = self.general_base + u64::from(command.words[3] & !63);
        let mut data = space.inspect(address, |bytes| bytes[..length.min(bytes.len())].to_vec())?;
        data.resize(length, 0);
        Ok(data)
    }

    /// A thread's share is the pitch of the surface. The simulator keeps the bytes itself.
    fn scratch_bytes(&self, space: &AddressSpace) -> u32 {
        let pitch = space.read(self.surface_base + u64::from(self.scratch_surface) + 12);
        // The state may be left from an earlier batch, and unbound, if this kernel has no use for it.
        pitch.ok().filter(|_| self.scratch_surface != 0).map_or(0, |word| (word & 0x3ffff) + 1)
    }

    fn launch(&self, card: Card, space: &AddressSpace, code: u64, walker: &Walker) -> Step {
        let mode =
            Mode { has_large_registers: self.has_large_registers, is_unfused: self.is_unfused };
        let kernel = kernels::at(card.platform(), space, code, mode)?;
        let settings = Settings::from_env().map_err(Stop::Fault)?;
        let mut options = Options {
            seed: settings.seed,
            check_races: settings.check_races,
            patience: settings.patience.unwrap_or(Options::default().patience),
            // The hardware takes scalars at any address.
            least_load_alignment: Some(1),
            least_store_alignment: Some(1),
            ..Options::default()
        };
        let memory = LaunchMemory::new(card, space);
        let outcome = kernel.walk(walker, &memory, &mut options);
        if let Some(address) = memory.first_stray_address() {
            log::warn!(
                "{card}: a kernel reached {address:#x}, where nothing is bound. It found the \
                 scratch page, so the driver sees no fault"
            );
        }
        let statistics = outcome.map_err(|cause| Stop::Fault(cause.to_string()))?;
        if settings.print_reports {
            let (instructions, spills) = (statistics.instructions, statistics.scratch_messages);
            let text = format!(
                "kernel `{code:#x}`:\n  executed instructions: {instructions}\n  private messages: {spills}\n"
            );
            ptxe_host::signals::write_to_stderr(&text);
        }
        Ok(())
    }
}

fn hardware_ids(command: &Command) -> Step<Option<HardwareIds>> {
    let emitted = command.bits(4, 26..=28);
    if !command.flag(4, 29) || emitted == 0 {
        return Ok(None);
    }
    let Some(&walk_order) = WALK_ORDERS.get(command.bits(4, 22..=24) as usize) else {
        return unknown(format!("the order of local ids in {command}"));
    };
    let group_size = [0, 10, 20].map(|first| command.bits(6, first..=first + 9) + 1);
    Ok(Some(HardwareIds { group_size, walk_order, dimensions: emitted.ilog2() as usize + 1 }))
}
