//! The surroundings and spellings in which an idiom may reach the compiler's rule.

use ptxe_tests::Random;

use super::file::{Input, Listing};
use super::meaning::Role;
use super::program::{Operand, Program, TILE};
use super::statement::{self, Statement, Term};
use crate::values::{Domain, mask};

/// A store that keeps a branch from becoming a selection.
const SIDE_EFFECT: &str = "st.global.u8 [%global+63], 1;";
const MOST_OUTPUTS: usize = 12;

/// Changes the listing of the program, and says how. `None` if it finds nothing to change.
pub type Context = fn(&Program, &mut Listing, &mut Random) -> Option<&'static str>;

/// From the innermost outwards, each with the odds against it. The names that they add have a `$`.
pub const CONTEXTS: [(Context, u64); 6] = [
    (store_intermediates, 3),
    (select_by_branches, 3),
    (delay_constants, 4),
    (enclose_in_loop, 4),
    (enclose_in_branch, 3),
    (make_inputs_uniform, 3),
];

fn statements(text: &str, line: usize) -> Vec<Statement> {
    statement::parse(text, line).expect("a context's own text is valid")
}

fn add_input(listing: &mut Listing, name: &str, domain: Domain, is_uniform: bool) {
    listing.inputs.push(Input { name: name.to_owned(), domain, is_signed: false, is_uniform });
}

fn enclose(listing: &mut Listing, before: &str, after: &str) {
    listing.body.splice(..0, statements(before, listing.line));
    listing.body.extend(statements(after, listing.line));
}

/// Nothing for bytes, which `mov` does not take.
fn copy(width: u32, to: &str, from: &str) -> String {
    match width {
        1 => format!("mov.pred {to}, {from};"),
        8 => String::new(),
        _ => format!("mov.b{width} {to}, {from};"),
    }
}

fn store_intermediates(
    program: &Program,
    listing: &mut Listing,
    random: &mut Random,
) -> Option<&'static str> {
    let count = listing.outputs.len();
    let results = program.steps.iter().flat_map(|step| &step.results);
    let odds = *random.pick(&[1, 2, 4]);
    for register in results.filter_map(|it| it.register()).map(|index| &program.registers[index]) {
        let is_new = !register.may_hold_address && !listing.outputs.contains(&register.name);
        if is_new && listing.outputs.len() < MOST_OUTPUTS && random.below(odds) == 0 {
            listing.outputs.push(register.name.clone());
        }
    }
    (listing.outputs.len() > count).then_some("intermediate values stored")
}

fn select_by_branches(
    program: &Program,
    listing: &mut Listing,
    _: &mut Random,
) -> Option<&'static str> {
    listing.body.clear();
    for (index, statement) in program.listing.body.iter().enumerate() {
        match (statement.opcode.strip_prefix("selp."), &statement.terms[..]) {
            (Some(ty), [result, first, second, choice]) if statement.guard.is_none() => {
                let sense = if choice.is_negated { "" } else { "!" };
                let text = format!(
                    "@{sense}{} bra second${index}; mov.{ty} {3}, {}; bra chosen${index};
                     second${index}: mov.{ty} {3}, {}; chosen${index}:",
                    choice.text, first.text, second.text, result.text
                );
                listing.body.extend(statements(&text, statement.line));
            }
            _ => listing.body.push(statement.clone()),
        }
    }
    (listing.body.len() > program.steps.len()).then_some("selections as branches")
}

/// Turns constants into registers, whose values only an optimiser finds.
fn delay_constants(
    program: &Program,
    listing: &mut Listing,
    random: &mut Random,
) -> Option<&'static str> {
    let (mut first, mut second) = (String::new(), String::new());
    let (kind, odds) = (random.below(3), 1 + random.below(2));
    for (index, (step, statement)) in program.steps.iter().zip(&mut listing.body).enumerate() {
        for (at, (operand, role)) in step.operands.iter().zip(&step.meaning.roles).enumerate() {
            let (Operand::Constant(bits), Role::Read(domain)) = (operand, role) else { continue };
            let (width, name) = (domain.bits(), format!("k${index}_{at}"));
            if width < 16 || random.below(odds) != 0 {
                continue;
            }
            let start = if kind == 0 { *bits } else { bits.wrapping_sub(2) & mask(width) };
            first += &copy(width, &name, &format!("{start:#x}"));
            second += &match kind {
                2 => format!("add.u{width} {name}, {name}, 1;"),
                _ => copy(width, &name, &format!("{bits:#x}")),
            };
            statement.terms[at] = Term::new(&name);
        }
    }
    if first.is_empty() {
        return None;
    }
    if kind == 2 {
        let end = "add.u32 turn$, turn$, 1; setp.lt.u32 more$, turn$, 2; @more$ bra count$;";
        enclose(listing, &format!("{first} mov.u32 turn$, 0; count$: {second} {end}"), "");
        return Some("constants after unrolling");
    }
    add_input(listing, "keeps$", Domain::Predicate, program.is_collective());
    enclose(listing, &format!("{first} @keeps$ bra kept$; {SIDE_EFFECT} {second} kept$:"), "");
    Some(if kind == 0 { "constants through a phi" } else { "two constants through a phi" })
}

/// An input changes after each turn, to a result or to a further input.
fn enclose_in_loop(
    program: &Program,
    listing: &mut Listing,
    random: &mut Random,
) -> Option<&'static str> {
    let input = listing.inputs.get(random.index(listing.inputs.len().max(1)))?.clone();
    let (width, result) = (program.width(&input.name), random.pick(&listing.outputs).clone());
    let is_bounded = matches!(input.domain, Domain::Below(_));
    let mut end = if program.width(&result) == width && !is_bounded && random.below(3) != 0 {
        copy(width, &input.name, &result)
    } else {
        listing.inputs.push(Input { name: "next$".into(), ..input.clone() });
        copy(width, &input.name, "next$")
    };
    end += if program.uses(TILE) { "bar.sync 0;" } else { "" };
    let is_uniform = program.is_collective() || random.below(2) == 0;
    add_input(listing, "turns$", Domain::Below(3), is_uniform);
    end += "setp.ne.u32 again$, turns$, 0; sub.u32 turns$, turns$, 1; @again$ bra loop$;";
    enclose(listing, "loop$:", &end);
    Some("in a loop")
}

/// Where the branch is not taken a result is an input, so that the two may share a register.
fn enclose_in_branch(
    program: &Program,
    listing: &mut Listing,
    random: &mut Random,
) -> Option<&'static str> {
    let mut start = String::new();
    for output in &listing.outputs {
        let width = program.width(output);
        let inputs = listing.inputs.iter().map(|input| &*input.name);
        let alike: Vec<&str> = inputs.filter(|name| program.width(name) == width).collect();
        if !alike.contains(&&**output) {
            start += &copy(
                width,
                output,
                if alike.is_empty() { "0" } else { alike[random.index(alike.len())] },
            );
        }
    }
    let is_uniform = program.is_collective() || random.below(4) == 0;
    add_input(listing, "way$", Domain::Below(4), is_uniform);
    start += "setp.eq.u32 skips$, way$, 2; @skips$ bra skipped$;";
    let effect = if random.below(4) == 0 { "" } else { SIDE_EFFECT };
    enclose(listing, &start, &format!("{effect} skipped$:"));
    Some("in a branch")
}

fn make_inputs_uniform(
    _: &Program,
    listing: &mut Listing,
    random: &mut Random,
) -> Option<&'static str> {
    let is_all = random.below(2) == 0;
    for input in &mut listing.inputs {
        input.is_uniform |= is_all || random.below(2) == 0;
    }
    let note = if is_all { "uniform inputs" } else { "some uniform inputs" };
    listing.inputs.iter().any(|input| input.is_uniform).then_some(note)
}
