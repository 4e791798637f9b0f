//! Small changes to an idiom, after which a rule should no longer apply, or apply otherwise.

use ptxe_tests::Random;

use super::file::Listing;
use super::inputs::near;
use super::program::{Operand, Program};
use super::statement::Term;

/// Words of a spelling that may stand for one another.
const KIN: [&str; 14] = [
    "s8 u8",
    "s16 u16",
    "s32 u32",
    "s64 u64",
    "eq ne lt le gt ge",
    "lo ls hi hs",
    "eq ne lt le gt ge equ neu ltu leu gtu geu",
    "add sub",
    "min max",
    "and or xor",
    "div rem",
    "abs neg",
    "rn rz rm rp",
    "rni rzi rmi rpi",
];

/// The changed listing, which may be invalid, and what was changed.
pub fn near_miss(program: &Program, random: &mut Random) -> Option<(Listing, String)> {
    let mut listing = program.listing.clone();
    let index = random.index(listing.body.len().max(1));
    let (step, statement) = (program.steps.get(index)?, &mut listing.body[index]);
    let is_address = |operand: &Operand| {
        operand.register().is_some_and(|index| program.registers[index].may_hold_address)
    };
    if step.results.iter().any(is_address) {
        return None;
    }
    let roles = step.meaning.roles.iter().enumerate();
    let sources: Vec<_> = roles.filter_map(|(at, role)| Some((at, role.domain()?))).collect();
    let source = |random: &mut Random| sources.get(random.index(sources.len().max(1))).copied();
    let change = match random.below(6) {
        0 | 1 => {
            let (at, domain) = source(random)?;
            let Operand::Constant(bits) = step.operands[at] else { return None };
            let others = near(bits, domain, domain);
            statement.terms[at] = Term::new(&format!("{:#x}", random.pick(&others)));
            "another constant"
        }
        2 => {
            statement.terms.swap(source(random)?.0, source(random)?.0);
            "operands swapped"
        }
        3 => {
            let (at, domain) = source(random)?;
            let other = random.pick(&program.registers);
            if other.width != domain.bits() || other.may_hold_address {
                return None;
            }
            let mut earlier = program.steps[..index].iter().flat_map(|step| &step.results);
            let is_input = listing.inputs.iter().any(|input| input.name == other.name);
            if !is_input && !earlier.any(|result| result.register() == program.index(&other.name)) {
                return None;
            }
            statement.terms[at] = Term::new(&other.name);
            "another operand"
        }
        _ => {
            let mut words: Vec<&str> = statement.opcode.split('.').collect();
            let at = random.index(words.len());
            let kin = KIN.iter().map(|words| words.split(' ').collect::<Vec<_>>());
            let kin: Vec<_> = kin.filter(|kin| kin.contains(&words[at])).collect();
            let kin = kin.get(random.index(kin.len().max(1)))?;
            words[at] = kin[random.index(kin.len())];
            statement.opcode = words.join(".");
            "another spelling"
        }
    };
    let note = format!("{change} in line {}", statement.line);
    (*statement != program.listing.body[index]).then_some((listing, note))
}
