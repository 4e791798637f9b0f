//! Atomics under contention. No update is lost if the values that a cell gave out, with its last one,
//! are the values that it took in, with its first one.

use std::fmt::Write;

use bytemuck::cast_slice_mut;
use ptxe_runtime::Launch;
use ptxe_tests::{Machine, Random};

const BLOCKS: usize = 2;
const THREADS: usize = 96;
/// Each form has two cells side by side, so that halves of one word are contended for too.
const CELL_PAIR_BYTES: usize = 16;

const FORMS: &[&str] = &[
    "add.u32",
    "add.u64",
    "and.b32",
    "or.b64",
    "xor.b32",
    "exch.b32",
    "exch.b64",
    "min.s32",
    "max.u32",
    "min.s64",
    "max.u64",
    "inc.u32",
    "dec.u32",
    "cas.b16",
    "cas.b32",
    "cas.b64",
    "add.f32",
    "add.f64",
    "add.noftz.f16",
    "add.noftz.bf16",
    "add.noftz.f16x2",
    "add.noftz.bf16x2",
    "acq_rel.gpu.add.u32",
    "release.sys.add.noftz.f16",
    "acquire.gpu.cas.b16",
];

struct Form {
    operation: &'static str,
    ty: &'static str,
}

impl Form {
    fn new(name: &'static str) -> Self {
        let mut parts = name.rsplit('.').filter(|part| *part != "noftz");
        let (ty, operation) = (parts.next().unwrap(), parts.next().unwrap());
        Self { operation, ty }
    }

    fn bits(&self) -> usize {
        if self.ty.ends_with("x2") { 32 } else { self.ty[self.ty.len() - 2..].parse().unwrap() }
    }

    fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// A whole number up to 256, which every float type holds exactly. A pair holds it twice.
    fn encode(&self, number: u64) -> u64 {
        let single = u64::from((number as f32).to_bits());
        let half = match self.ty.trim_end_matches("x2") {
            "f64" => return (number as f64).to_bits(),
            "f32" => return single,
            "bf16" => single >> 16,
            _ => (single >> 13).saturating_sub((127 - 15) << 10),
        };
        (half * 0x1_0001) & self.mask()
    }

    /// Each byte of a cell before the launch. Nothing would change a zero under `and`.
    fn first_byte(&self) -> u8 {
        if self.operation == "and" { 0xff } else { 0 }
    }

    fn operand(&self, random: &mut Random) -> u64 {
        match self.operation {
            _ if self.ty.contains('f') => self.encode(random.below(3)),
            "inc" | "dec" => 5 + random.below(3),
            "cas" => random.below(3),
            // One bit each, so that the cell keeps changing for long.
            "or" => 1 << random.index(self.bits()),
            "and" => !(1 << random.index(self.bits())) & self.mask(),
            _ => random.bits() & self.mask(),
        }
    }

    /// `cas` swaps in the operand plus one.
    fn apply(&self, old: u64, operand: u64) -> u64 {
        let decode =
            |bits| (0..=256).find(|&number| self.encode(number) == bits).expect("a whole number");
        let ordered = |bits: &u64| bits ^ u64::from(self.ty.starts_with('s')) << (self.bits() - 1);
        match self.operation {
            "add" if self.ty.contains('f') => self.encode(decode(old) + decode(operand)),
            "add" => old.wrapping_add(operand) & self.mask(),
            "and" => old & operand,
            "or" => old | operand,
            "xor" => old ^ operand,
            "min" => std::cmp::min_by_key(old, operand, ordered),
            "max" => std::cmp::max_by_key(old, operand, ordered),
            "inc" if old >= operand => 0,
            "inc" => old + 1,
            "dec" if old == 0 || old > operand => operand,
            "dec" => old - 1,
            "cas" if old == operand => operand + 1,
            "cas" => old,
            _ => operand,
        }
    }
}

/// Shared cells are copied in at the start and out at the end. Each thread's record is overwritten with
/// what the cells held.
fn kernel_text(space: &str, is_shared: bool) -> String {
    let mut body = String::new();
    for (index, name) in FORMS.iter().enumerate() {
        let form = Form::new(name);
        let (bits, bytes, record, pair) =
            (form.bits(), form.bits() / 8, 8 * index, CELL_PAIR_BYTES * index);
        let new = if form.operation == "cas" { format!(", %new{bits}") } else { String::new() };
        writeln!(
            body,
            "mad.wide.u32 %cell, %side, {bytes}, %cells;
            ld.global.b{bits} %value{bits}, [%record + {record}];
            add.u{bits} %new{bits}, %value{bits}, 1;
            atom{space}.{name} %value{bits}, [%cell + {pair}], %value{bits}{new};
            st.global.b{bits} [%record + {record}], %value{bits};"
        )
        .unwrap();
    }
    let cells = match (is_shared, space) {
        (false, _) => "ld.param.u64 %cells, [cells];",
        (true, "") => "cvta.shared.u64 %cells, block_cells;",
        (true, _) => "mov.u64 %cells, block_cells;",
    };
    let (header, record, is_shared) = (crate::HEADER, 8 * FORMS.len(), u8::from(is_shared));
    format!(
        "{header}.visible .entry atomics(.param .u64 records, .param .u64 cells) {{
            .shared .align 8 .b64 block_cells[{THREADS}];
            .reg .b16 %value16, %new16;
            .reg .b32 %value32, %new32, %thread, %block, %side, %slot;
            .reg .b64 %value64, %new64, %record, %cells, %cell, %home;
            .reg .pred %is_shared;
            mov.u32 %thread, %tid.x;
            mov.u32 %slot, block_cells;
            mad.lo.u32 %slot, %thread, 8, %slot;
            and.b32 %side, %thread, 1;
            mov.u32 %block, %ctaid.x;
            mad.lo.u32 %thread, %block, {THREADS}, %thread;
            ld.param.u64 %home, [cells];
            mad.wide.u32 %home, %thread, 8, %home;
            ld.global.b64 %value64, [%home];
            st.shared.b64 [%slot], %value64;
            bar.sync 0;
            ld.param.u64 %record, [records];
            mad.wide.u32 %record, %thread, {record}, %record;
            {cells}
            {body}
            bar.sync 0;
            setp.ne.b32 %is_shared, {is_shared}, 0;
            ld.shared.b64 %value64, [%slot];
            @%is_shared st.global.b64 [%home], %value64;
            ret;
        }}"
    )
}

fn check(machine: &Machine, space: &str, is_shared: bool) {
    let device = &machine.name;
    let forms: Vec<Form> = FORMS.iter().copied().map(Form::new).collect();
    let mut random = Random::new(1);
    let all_threads = BLOCKS * THREADS;
    let operands: Vec<u64> = forms
        .iter()
        .cycle()
        .take(all_threads * forms.len())
        .map(|form| form.operand(&mut random))
        .collect();
    let mut cells: Vec<u8> =
        forms.iter().flat_map(|it| [it.first_byte(); CELL_PAIR_BYTES]).collect();
    cells.resize(8 * THREADS, 0);
    let (mut seen, mut cells) = (operands.clone(), cells.repeat(BLOCKS));
    let launch = Launch::linear(BLOCKS as u32, THREADS as u32);
    let mut buffers = [cast_slice_mut(&mut seen), &mut cells];
    (machine.run(&kernel_text(space, is_shared), "atomics", &launch, &mut buffers))
        .unwrap_or_else(|error| panic!("{device}: {error}"));

    let rivals = if is_shared { THREADS } else { all_threads };
    for (index, form) in forms.iter().enumerate() {
        for first in (0..all_threads).step_by(rivals).flat_map(|first| [first, first + 1]) {
            let (side, bytes) = (first % 2, form.bits() / 8);
            let cell =
                &cells[8 * (first - side) + CELL_PAIR_BYTES * index + side * bytes..][..bytes];
            let last = cell.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let slots =
                (first..first + rivals).step_by(2).map(|thread| thread * forms.len() + index);
            let mut given: Vec<u64> = slots.clone().map(|slot| seen[slot]).chain([last]).collect();
            let start = u64::from_le_bytes([form.first_byte(); 8]) & form.mask();
            let mut taken: Vec<u64> =
                slots.map(|slot| form.apply(seen[slot], operands[slot])).chain([start]).collect();
            given.sort_unstable();
            taken.sort_unstable();
            assert_eq!(given, taken, "{device}: atom{space}.{}, shared: {is_shared}", FORMS[index]);
        }
    }
}

#[test]
fn no_update_is_lost() {
    for machine in Machine::all() {
        for (space, is_shared) in [(".global", false), (".shared", true), ("", false), ("", true)] {
            check(&machine, space, is_shared);
        }
    }
}
