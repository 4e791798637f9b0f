//! A listing with its names resolved: registers and their widths, constants, and branch targets.

use super::file::{Listing, Mistake};
use super::literals::bits_of;
use super::meaning::{Action, Meaning, Role, meaning};
use super::statement::{LABEL, Statement, Term};
use crate::values::Domain;

/// The registers that hold the address of the thread's own scratch memory.
pub const SCRATCH: [&str; 3] = ["%global", "%shared", "%local"];
pub const TILE: &str = "%tile";
pub const THREAD: &str = "%tid.x";
pub const LANE: &str = "%laneid";

pub struct Program {
    pub listing: Listing,
    /// One for each statement.
    pub steps: Vec<Step>,
    pub registers: Vec<Register>,
}

pub struct Register {
    pub name: String,
    pub width: u32,
    is_width_exact: bool,
    is_written: bool,
    /// Such a value differs between the host and the device.
    pub may_hold_address: bool,
}

pub struct Step {
    pub meaning: Meaning,
    pub guard: Option<Operand>,
    /// One for each term.
    pub operands: Vec<Operand>,
    pub sources: Vec<Operand>,
    pub results: Vec<Operand>,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register {
        index: usize,
        is_negated: bool,
    },
    /// A label stands for the index of its step.
    Constant(u64),
    Sink,
}

impl Operand {
    pub fn register(self) -> Option<usize> {
        if let Self::Register { index, .. } = self { Some(index) } else { None }
    }
}

impl Program {
    pub fn new(listing: Listing) -> Result<Self, Mistake> {
        let mut program = Self { listing: listing.clone(), steps: vec![], registers: vec![] };
        let at = |line| move |cause| Mistake { line, cause };
        for input in &listing.inputs {
            let role = match input.domain {
                Domain::Integer(bits) if bits < 32 => Role::WriteExtended(bits),
                domain => Role::Write(domain.bits()),
            };
            program.register_for(&input.name, role).map_err(at(listing.line))?;
        }
        for statement in &listing.body {
            let step = program.step(statement).map_err(at(statement.line))?;
            program.steps.push(step);
        }
        let used = program.registers.iter().map(|register| &register.name);
        let is_written = |name: &&String| program.register(name).is_some_and(|it| it.is_written);
        if let Some(name) = used.chain(&listing.outputs).find(|name| !is_written(name)) {
            let reads = |it: &&Statement| it.terms.iter().any(|term| term.text == *name);
            let line = listing.body.iter().find(reads).map_or(listing.line, |it| it.line);
            return Err(at(line)(format!("nothing writes `{name}`")));
        }
        program.find_addresses();
        Ok(program)
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.registers.iter().position(|register| register.name == name)
    }

    pub fn register(&self, name: &str) -> Option<&Register> {
        self.index(name).map(|index| &self.registers[index])
    }

    pub fn width(&self, name: &str) -> u32 {
        self.register(name).expect("the program has the register").width
    }

    pub fn uses(&self, name: &str) -> bool {
        self.index(name).is_some()
    }

    pub fn observes_warp(&self) -> bool {
        self.uses(LANE) || self.steps.iter().any(|step| step.meaning.action.is_warp_operation())
    }

    /// Whether threads meet, so that all must take one way.
    pub fn is_collective(&self) -> bool {
        let meets =
            |action: Action| action.is_warp_operation() || matches!(action, Action::Barrier);
        self.uses(TILE) || self.steps.iter().any(|step| meets(step.meaning.action))
    }

    /// Whether a thread's results depend on its own inputs alone.
    pub fn is_solitary(&self) -> bool {
        !self.is_collective() && !self.uses(THREAD) && !self.uses(LANE)
    }

    /// Each constant that an instruction reads.
    pub fn constants(&self) -> impl Iterator<Item = (u64, Domain)> {
        let terms =
            self.steps.iter().flat_map(|step| step.operands.iter().zip(&step.meaning.roles));
        terms.filter_map(|(operand, role)| match operand {
            Operand::Constant(bits) => Some((*bits, role.domain()?)),
            _ => None,
        })
    }

    fn step(&mut self, statement: &Statement) -> Result<Step, String> {
        let meaning = meaning(statement)?;
        let guard = statement.guard.as_ref();
        if guard.is_some_and(Term::is_literal) {
            return Err("a guard is a register".into());
        }
        let guard =
            guard.map(|term| self.operand(term, Role::Read(Domain::Predicate))).transpose()?;
        let (mut operands, mut sources, mut results) = (vec![], vec![], vec![]);
        for (term, role) in statement.terms.iter().zip(&meaning.roles) {
            let operand = self.operand(term, *role)?;
            operands.push(operand);
            match (role, meaning.action) {
                (Role::Immediate, Action::Compute(_)) => {}
                _ if role.is_written() => results.push(operand),
                _ => sources.push(operand),
            }
        }
        match sources.last_mut().filter(|_| meaning.inverts_last) {
            Some(Operand::Register { is_negated, .. }) => *is_negated ^= true,
            Some(Operand::Constant(bit)) => *bit ^= 1,
            _ => {}
        }
        Ok(Step { meaning, guard, operands, sources, results })
    }

    fn operand(&mut self, term: &Term, role: Role) -> Result<Operand, String> {
        let text = &term.text;
        let constant = |domain| {
            let bits = bits_of(text, domain).filter(|_| term.is_literal() && !term.is_negated);
            bits.map(Operand::Constant)
                .ok_or_else(|| format!("`{text}` is no literal of this type"))
        };
        match role {
            _ if term.is_negated && role != Role::Read(Domain::Predicate) => {
                Err(format!("`{text}` is negated, but is no predicate that is read"))
            }
            Role::Label => {
                let is_it =
                    |(_, it): &(u64, &Statement)| it.opcode == LABEL && it.terms[0].text == *text;
                match (0..).zip(&self.listing.body).filter(is_it).collect::<Vec<_>>()[..] {
                    [(index, _)] => Ok(Operand::Constant(index)),
                    _ => Err(format!("the label `{text}` must be defined once")),
                }
            }
            Role::Immediate => constant(Domain::Integer(64)),
            Role::Read(domain) | Role::ReadLow(domain) if term.is_literal() => constant(domain),
            _ if text == "_" && role.is_written() => Ok(Operand::Sink),
            _ => {
                let index = self.register_for(text, role)?;
                Ok(Operand::Register { index, is_negated: term.is_negated })
            }
        }
    }

    fn register_for(&mut self, name: &str, role: Role) -> Result<usize, String> {
        let given = match name {
            THREAD | LANE | TILE => Some(32),
            _ => SCRATCH.contains(&name).then_some(64),
        };
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic());
        if !is_name && (given.is_none() || role.is_written()) {
            return Err(format!("`{name}` cannot be a register here"));
        }
        let index = self.index(name).unwrap_or_else(|| {
            self.registers.push(Register {
                name: name.to_owned(),
                width: given.unwrap_or(1),
                is_width_exact: given.is_some(),
                is_written: given.is_some(),
                may_hold_address: name == TILE || SCRATCH.contains(&name),
            });
            self.registers.len() - 1
        });
        let (bits, is_exact) = match role {
            Role::Read(domain) => (domain.bits(), true),
            Role::Write(bits) => (bits, true),
            Role::ReadLow(domain) => (domain.bits(), false),
            Role::WriteExtended(bits) => (bits, false),
            _ => (32, false),
        };
        let register = &mut self.registers[index];
        let width = register.width;
        if (is_exact && bits < width) || (register.is_width_exact && bits > width) {
            return Err(format!("`{name}` has {bits} bits here, and {width} elsewhere"));
        }
        register.width = width.max(bits);
        register.is_width_exact |= is_exact;
        register.is_written |= role.is_written();
        Ok(index)
    }

    fn find_addresses(&mut self) {
        let mut is_in_memory = false;
        let mut has_grown = self.registers.iter().any(|register| register.may_hold_address);
        while std::mem::take(&mut has_grown) {
            for step in &self.steps {
                let data = step.operands.iter().zip(&step.meaning.roles);
                let mut data = data.filter_map(|(it, role)| role.domain().and(it.register()));
                let reads_one = data.any(|index| self.registers[index].may_hold_address);
                if reads_one && step.results.is_empty() && !is_in_memory {
                    (is_in_memory, has_grown) = (true, true);
                }
                if reads_one || (is_in_memory && matches!(step.meaning.action, Action::Load(_))) {
                    for index in step.results.iter().filter_map(|result| result.register()) {
                        has_grown |= !self.registers[index].may_hold_address;
                        self.registers[index].may_hold_address = true;
                    }
                }
            }
        }
    }
}
