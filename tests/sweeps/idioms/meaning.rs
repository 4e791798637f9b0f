//! What an instruction does, and what its terms are. All arithmetic comes from the sweeps' model.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::literals::{bits_of, domain_named};
use super::statement::{self, LABEL, Statement, Term};
use crate::form::{Form, INPUTS, OUTPUTS};
use crate::model::all_forms;
use crate::values::Domain;

const WORD: Domain = Domain::Integer(32);
/// How the model's forms begin if their last input and second result are the carry flag.
const SETS_CARRY: &str = "add.cc.u32 $p, -1,";

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Shared,
    Local,
}

#[derive(Clone, Copy)]
pub struct Access {
    /// `None` is generic.
    pub space: Option<Space>,
    /// Of one element.
    pub bytes: usize,
    pub is_signed: bool,
}

#[derive(Clone, Copy)]
pub enum Action {
    Label,
    Branch,
    Compute(&'static Form),
    ComputeWithCarry(&'static Form),
    ToGeneric(Space),
    FromGeneric(Space),
    Load(Access),
    Store(Access),
    /// The form's first result is the cell's new value.
    Atomic(Access, &'static Form),
    Barrier,
    Shuffle,
    Vote,
    /// The form combines two lanes.
    Reduce(&'static Form),
}

/// A term's part in an instruction.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read(Domain),
    Write(u32),
    /// As in `ld`, `st` and `cvt`, where the register may be wider than the type.
    ReadLow(Domain),
    WriteExtended(u32),
    Address,
    /// A literal that no register may replace.
    Immediate,
    Label,
}

pub struct Meaning {
    pub action: Action,
    pub roles: Vec<Role>,
    /// Whether the model takes the last source with the opposite sense.
    pub inverts_last: bool,
}

/// The forms of one instruction, by the sorted modifiers and the types of its spelling.
static FORMS: LazyLock<HashMap<String, Vec<Form>>> = LazyLock::new(|| {
    let mut forms: HashMap<String, Vec<Form>> = HashMap::new();
    for form in all_forms().into_iter().filter(|form| !form.name.ends_with(" constant")) {
        forms.entry(key(form.name.split(' ').next().unwrap_or_default())).or_default().push(form);
    }
    forms
});

fn key(opcode: &str) -> String {
    let is_type = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let (types, mut others): (Vec<&str>, Vec<&str>) = opcode.split('.').partition(is_type);
    others.sort_unstable();
    [others, types].concat().join(".")
}

fn forms_named(opcode: &str) -> impl Iterator<Item = &'static Form> + use<> {
    FORMS.get(&key(opcode)).into_iter().flatten()
}

/// `mov`, `selp`, `ld` and `st` have no half types, but an idiom's `$T` may give them one.
pub fn legal_opcode(statement: &Statement) -> String {
    let (stem, ty) = statement.opcode.rsplit_once('.').unwrap_or_default();
    match domain_named(ty).filter(|_| ty.contains("f16")) {
        Some(domain) if matches!(statement.base(), "mov" | "selp" | "ld" | "st") => {
            format!("{stem}.b{}", domain.bits())
        }
        _ => statement.opcode.clone(),
    }
}

pub fn meaning(statement: &Statement) -> Result<Meaning, String> {
    let found = match statement.base() {
        "ld" | "st" | "atom" | "red" => access(statement),
        LABEL | "bra" | "bar" | "barrier" | "cvta" | "shfl" | "vote" | "redux" => other(statement),
        _ => forms_named(&legal_opcode(statement)).find_map(|form| computation(statement, form)),
    };
    found.ok_or_else(|| {
        let operands = statement.shape.replace('#', "x");
        format!("the model has no instruction `{} {operands}`", statement.opcode)
    })
}

fn last_type(statement: &Statement) -> &str {
    statement.opcode.rsplit('.').next().unwrap_or_default()
}

fn computation(statement: &Statement, form: &'static Form) -> Option<Meaning> {
    let carries = form.text.starts_with(SETS_CARRY);
    let mut pattern = match &statement::parse(&form.text, 0).ok()?[..] {
        [only] => only.clone(),
        [_, middle, _] if carries => middle.clone(),
        _ => return None,
    };
    if pattern.shape.starts_with("#|#") && !statement.shape.starts_with("#|#") {
        pattern.shape.replace_range(..2, "");
        pattern.terms.remove(1);
    }
    if pattern.shape != statement.shape {
        return None;
    }
    let types: Vec<Domain> = statement.opcode.split('.').filter_map(domain_named).collect();
    let may_be_wider = statement.base() == "cvt" && types.len() == 2 && !statement.has("pack");
    let may_be_wider = may_be_wider && !statement.has("bf16");
    let is_half = legal_opcode(statement) != statement.opcode && !pattern.shape.contains('{');
    let role = |(own, term): (&Term, &Term)| {
        if let Some(index) = OUTPUTS.iter().position(|name| *name == own.text) {
            return Some(match types.first() {
                Some(Domain::Integer(bits)) if may_be_wider => Role::WriteExtended(*bits),
                _ => Role::Write(form.outputs[index]),
            });
        }
        let Some(index) = INPUTS.iter().position(|name| *name == own.text) else {
            let is_same = bits_of(&own.text, WORD) == bits_of(&term.text, WORD);
            return is_same.then_some(Role::Immediate);
        };
        Some(match types.last() {
            Some(source @ Domain::Integer(_)) if may_be_wider => Role::ReadLow(*source),
            Some(half) if is_half && index < 2 => Role::Read(*half),
            _ => Role::Read(form.inputs[index]),
        })
    };
    Some(Meaning {
        action: if carries { Action::ComputeWithCarry(form) } else { Action::Compute(form) },
        roles: pattern.terms.iter().zip(&statement.terms).map(role).collect::<Option<_>>()?,
        inverts_last: pattern.terms.last()?.is_negated,
    })
}

fn space(statement: &Statement) -> Option<Space> {
    let spaces = [("global", Space::Global), ("shared", Space::Shared), ("local", Space::Local)];
    spaces.into_iter().find(|(name, _)| statement.has(name)).map(|(_, space)| space)
}

fn access(statement: &Statement) -> Option<Meaning> {
    let ty = last_type(statement);
    let domain = domain_named(ty).filter(|domain| domain.bits() >= 8)?;
    let bits = domain.bits();
    let access = Access {
        space: space(statement),
        bytes: bits as usize / 8,
        is_signed: ty.starts_with('s'),
    };
    let lanes = 1 + usize::from(statement.has("v2")) + 3 * usize::from(statement.has("v4"));
    let data = if lanes == 1 { "#".into() } else { format!("{{{}}}", vec!["#"; lanes].join(", ")) };
    let (read, write) = match domain {
        Domain::Integer(_) => (Role::ReadLow(domain), Role::WriteExtended(bits)),
        _ => (Role::Read(domain), Role::Write(bits)),
    };
    let address = vec![Role::Address, Role::Immediate];
    let (action, shape, roles) = match statement.base() {
        "ld" => (Action::Load(access), format!("{data}, [#+#]"), [vec![write; lanes], address]),
        "st" => (Action::Store(access), format!("[#+#], {data}"), [address, vec![read; lanes]]),
        base => {
            let words = statement.opcode.split('.').skip(1).filter(|word| {
                !"global shared relaxed acquire release acq_rel cta gpu sys"
                    .split(' ')
                    .any(|qualifier| qualifier == *word)
            });
            // The model allows the most for global memory.
            let name = format!("atom.global.{}", words.collect::<Vec<_>>().join("."));
            let form = forms_named(&name).next()?;
            let (results, count) = (usize::from(base == "atom"), form.inputs.len() - 1);
            let shape = format!("{}[#+#]{}", "#, ".repeat(results), ", #".repeat(count));
            let first = [vec![Role::Write(bits); results], address].concat();
            (Action::Atomic(access, form), shape, [first, vec![Role::Read(domain); count]])
        }
    };
    (shape == statement.shape).then(|| Meaning {
        action,
        roles: roles.concat(),
        inverts_last: false,
    })
}

fn other(statement: &Statement) -> Option<Meaning> {
    use Role::{Immediate, Read, Write};
    let words: Vec<&str> = statement.opcode.split('.').collect();
    let ends_with =
        |value| statement.terms.last().and_then(|term| bits_of(&term.text, WORD)) == Some(value);
    let (is_whole_warp, truth) = (ends_with(u32::MAX.into()), Read(Domain::Predicate));
    let address = vec![Write(64), Read(Domain::Integer(64))];
    let (action, roles) = match (&words[..], statement.shape.as_str()) {
        ([LABEL], "#") => (Action::Label, vec![Role::Label]),
        (["bra"] | ["bra", "uni"], "#") => (Action::Branch, vec![Role::Label]),
        (["bar" | "barrier", "sync"], "#") if ends_with(0) => (Action::Barrier, vec![Immediate]),
        (["cvta", _, "u64"], "#, #") => (Action::ToGeneric(space(statement)?), address),
        (["cvta", "to", _, "u64"], "#, #") => (Action::FromGeneric(space(statement)?), address),
        (
            ["shfl", "sync", "up" | "down" | "bfly" | "idx", "b32"],
            shape @ ("#, #, #, #, #" | "#|#, #, #, #, #"),
        ) if is_whole_warp => {
            let results = &[Write(32), Write(1)][..1 + usize::from(shape.contains('|'))];
            (Action::Shuffle, [results, &[Read(WORD); 3], &[Immediate]].concat())
        }
        (["vote", "sync", "all" | "any" | "uni", "pred"], "#, #, #") if is_whole_warp => {
            (Action::Vote, vec![Write(1), truth, Immediate])
        }
        (["vote", "sync", "ballot", "b32"], "#, #, #") if is_whole_warp => {
            (Action::Vote, vec![Write(32), truth, Immediate])
        }
        (
            ["redux", "sync", operation @ ("add" | "min" | "max" | "and" | "or" | "xor"), ty],
            "#, #, #",
        ) if is_whole_warp => {
            let form = forms_named(&format!("{operation}.{ty}")).next()?;
            (form.inputs == [WORD; 2]).then_some(())?;
            (Action::Reduce(form), vec![Write(32), Read(WORD), Immediate])
        }
        _ => return None,
    };
    Some(Meaning { action, roles, inverts_last: false })
}

impl Role {
    /// What a term that is read may hold.
    pub fn domain(self) -> Option<Domain> {
        match self {
            Self::Read(domain) | Self::ReadLow(domain) => Some(domain),
            _ => None,
        }
    }

    pub fn is_written(self) -> bool {
        matches!(self, Self::Write(_) | Self::WriteExtended(_))
    }
}

impl Action {
    pub fn is_warp_operation(self) -> bool {
        matches!(self, Self::Shuffle | Self::Vote | Self::Reduce(_))
    }
}
