//! Puts trials into one kernel `k(in, out)`. Each input and result is a row of 8 bytes for each
//! thread, so that no compiler merges the accesses of one thread.

use super::meaning::legal_opcode;
use super::memory::{SCRATCH_BYTES, TILE_BYTES};
use super::program::{LANE, Operand, Program, SCRATCH, Step, THREAD, TILE};
use super::statement::{LABEL, Statement};
use super::trial::Trial;
use crate::exact::{F32, F64};
use crate::values::Domain;

pub struct Kernel {
    pub text: String,
    pub inputs: Vec<u64>,
    /// The words of `out`.
    pub results: usize,
}

impl Kernel {
    /// The trials have blocks of one size, and equally many.
    pub fn new(trials: &[&Trial<'_>]) -> Self {
        let block = trials[0].block;
        let uses = |name| trials.iter().any(|trial| trial.program.uses(name));
        let mut text = format!(
            ".version 9.1
.target sm_100a
.address_size 64

.visible .entry k(.param .u64 in, .param .u64 out)
{{
    .reg .b32 %thread, %first, %index, %word<4>;
    .reg .b64 %in, %own, %common, %out;
    ld.param.u64 %in, [in];
    ld.param.u64 %out, [out];
    cvta.to.global.u64 %in, %in;
    cvta.to.global.u64 %out, %out;
    mov.u32 %thread, %tid.x;
    mov.u32 %first, %ctaid.x;
    mul.lo.u32 %first, %first, {block};
    add.u32 %index, %first, %thread;
    mad.wide.u32 %own, %index, 8, %in;
    mad.wide.u32 %common, %first, 8, %in;
    mad.wide.u32 %out, %index, 8, %out;
"
        );
        for (name, bytes) in [(TILE, TILE_BYTES), (SCRATCH[1], block * SCRATCH_BYTES)] {
            if uses(name) {
                text += &format!("    .shared .align 64 .b8 {}_bytes[{bytes}];\n", &name[1..]);
            }
        }
        let mut kernel = Self { text, inputs: Vec::new(), results: 0 };
        for trial in trials {
            kernel.add(trial);
        }
        kernel.text += "    ret;\n}\n";
        kernel
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.text.extend(["        ", text.as_ref(), "\n"]);
    }

    fn add(&mut self, trial: &Trial<'_>) {
        let program = &trial.program;
        self.text += &format!("    {{   // {}: {}\n", trial.recipe.idiom.name, trial.title());
        for (width, ty) in [(1, "pred"), (8, "b8"), (16, "b16"), (32, "b32"), (64, "b64")] {
            let alike = program.registers.iter().filter(|register| register.width == width);
            let names: Vec<String> = alike.map(|register| spelt(&register.name)).collect();
            if !names.is_empty() {
                self.line(format!(".reg .{ty} {};", names.join(", ")));
            }
        }
        for name in [THREAD, LANE].into_iter().filter(|name| program.uses(name)) {
            self.line(format!("mov.u32 {}, {name};", spelt(name)));
        }
        self.prepare_memory(trial);
        for (index, input) in program.listing.inputs.iter().enumerate() {
            let base = if input.is_uniform { "%common" } else { "%own" };
            let (name, address) =
                (spelt(&input.name), format!("[{base}+{}]", 8 * self.inputs.len()));
            let sign = if input.is_signed { 's' } else { 'u' };
            self.line(match input.domain.bits() {
                1 => format!("ld.global.u32 %word0, {address}; setp.ne.u32 {name}, %word0, 0;"),
                bits => format!("ld.global.{sign}{bits} {name}, {address};"),
            });
            self.inputs.extend(trial.threads.iter().map(|thread| thread.inputs[index]));
        }
        for (statement, step) in program.listing.body.iter().zip(&program.steps) {
            self.line(instruction(program, statement, step));
        }
        for output in &program.listing.outputs {
            let (name, address) = (spelt(output), format!("[%out+{}]", 8 * self.results));
            self.line(match program.width(output) {
                1 => format!("selp.u32 %word0, 1, 0, {name}; st.global.b32 {address}, %word0;"),
                bits => format!("st.global.b{bits} {address}, {name};"),
            });
            self.results += trial.threads.len();
        }
        self.text += "    }\n";
    }

    /// Trials take turns at the shared memory. The barrier also hides its contents from the compiler.
    fn prepare_memory(&mut self, trial: &Trial<'_>) {
        const WORDS: &str = "{%word0, %word1, %word2, %word3}";
        let program = &trial.program;
        if program.uses(TILE) {
            self.line("bar.sync 0;");
            self.line("mov.u32 %tile, tile_bytes;");
            self.line(format!("mad.lo.u32 %word0, %thread, {}, %tile;", TILE_BYTES / trial.block));
            for offset in (0..TILE_BYTES / trial.block).step_by(16) {
                self.line(format!("st.shared.v4.b32 [%word0+{offset}], {{0, 0, 0, 0}};"));
            }
        }
        for (index, name) in SCRATCH.into_iter().enumerate().filter(|it| program.uses(it.1)) {
            let (space, words) = (&name[1..], SCRATCH_BYTES / 8);
            self.inputs.resize(self.inputs.len().next_multiple_of(words), 0);
            let start = 8 * self.inputs.len();
            for thread in &trial.threads {
                self.inputs.extend(&thread.scratch[index * words..][..words]);
            }
            let source = if space == "global" { name.into() } else { format!("{name}_source") };
            if space != "global" {
                self.line(format!(".reg .b64 {source};"));
            }
            self.line(format!("mad.wide.u32 {source}, %index, {SCRATCH_BYTES}, %in;"));
            self.line(format!("add.u64 {source}, {source}, {start};"));
            match space {
                "global" => continue,
                "shared" => self.line(format!(
                    "mov.u64 %shared, shared_bytes; mad.wide.u32 %shared, %thread, {SCRATCH_BYTES}, %shared;"
                )),
                _ => self.line(format!(
                    ".local .align 64 .b8 local_bytes[{SCRATCH_BYTES}]; mov.u64 %local, local_bytes;"
                )),
            }
            for offset in (0..SCRATCH_BYTES).step_by(16) {
                self.line(format!("ld.global.v4.b32 {WORDS}, [{source}+{offset}];"));
                self.line(format!("st.{space}.v4.b32 [{name}+{offset}], {WORDS};"));
            }
        }
        if program.uses(TILE) || program.uses(SCRATCH[1]) {
            self.line("bar.sync 0;");
        }
    }
}

/// A register's name, apart from those of the kernel and of PTX.
fn spelt(name: &str) -> String {
    match name {
        THREAD => "%x".into(),
        LANE => "%lane".into(),
        _ if name.starts_with('%') => name.into(),
        _ => format!("_{name}"),
    }
}

fn instruction(program: &Program, statement: &Statement, step: &Step) -> String {
    let register = |index: usize, is_negated| {
        format!("{}{}", if is_negated { "!" } else { "" }, spelt(&program.registers[index].name))
    };
    let opcode = legal_opcode(statement);
    let mut moves = String::new();
    let mut terms = Vec::new();
    for ((operand, role), term) in
        step.operands.iter().zip(&step.meaning.roles).zip(&statement.terms)
    {
        terms.push(match (*operand, role.domain()) {
            (Operand::Register { index, is_negated }, _) => register(index, is_negated),
            (Operand::Sink, _) => "_".into(),
            (_, None) if matches!(statement.base(), LABEL | "bra") => format!("${}", term.text),
            (Operand::Constant(bits), None) => (bits as i64).to_string(),
            (Operand::Constant(bits), Some(Domain::Float(F32))) => format!("0f{bits:08x}"),
            (Operand::Constant(bits), Some(Domain::Float(F64))) => format!("0d{bits:016x}"),
            // PTX has no literals of these types.
            (Operand::Constant(bits), Some(domain @ (Domain::Float(_) | Domain::FloatPair(_)))) => {
                let (name, width) = (format!("%constant{}", terms.len()), domain.bits());
                moves += &format!(".reg .b{width} {name}; mov.b{width} {name}, {bits:#x}; ");
                name
            }
            (Operand::Constant(bits), _) if bits < 1000 => bits.to_string(),
            (Operand::Constant(bits), _) => format!("{bits:#x}"),
        });
    }
    let guard = match step.guard {
        Some(Operand::Register { index, is_negated }) => {
            format!("@{} ", register(index, is_negated))
        }
        _ => String::new(),
    };
    let operands = statement.operands(&terms);
    match (&*opcode, moves.is_empty()) {
        (LABEL, _) => format!("{operands}:"),
        (_, true) => format!("{guard}{opcode} {operands};"),
        (_, false) => format!("{{ {moves}{guard}{opcode} {operands}; }}"),
    }
}
