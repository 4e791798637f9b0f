//! From the text that iga prints to [`Instruction`]s.
//!
//! A line with anything unknown in it becomes [`Operation::Unknown`], which stops a launch only if
//! it is reached.

mod legacy;
mod message;
mod operand;

use crate::alu;
use crate::isa::{
    Alu, Branch, Combine, Condition, Dpas, Function, Instruction, Opcode, Operand, Operation,
    Place, Predicate, Target, Type, first_lanes,
};
use crate::platform::Platform;
use crate::registers::{ACCUMULATOR, ADDRESS, CONTROL, ENABLES, GENERAL, STATE, TIME};

/// What was not understood, to follow "the simulator does not know".
type Decoded<T> = Result<T, String>;

/// An instruction's address and text.
pub struct Line {
    pub address: u32,
    pub text: Box<str>,
}

/// Splits a listing made with `-Xprint-pc`. Its code will lie at `base`.
pub fn lines(listing: &str, base: u32) -> impl Iterator<Item = Line> {
    listing.lines().filter_map(move |line| {
        let (offset, text) = line.trim_start().strip_prefix("/* [")?.split_once("]")?;
        let text = text.split_once("*/")?.1.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(Line { address: base + u32::from_str_radix(offset, 16).ok()?, text: text.into() })
    })
}

pub struct Decoder<'a> {
    pub platform: Platform,
    pub register_count: usize,
    /// All the code, in the order of its addresses.
    pub lines: &'a [Line],
}

/// An instruction's text, in pieces.
struct Parts<'a> {
    mnemonic: &'a str,
    /// What follows the mnemonic's dot.
    function: &'a str,
    lane_count: usize,
    first_lane: u8,
    condition: Option<(Condition, u8)>,
    operands: Vec<&'a str>,
    writes_accumulator: bool,
    ends_thread: bool,
    /// The address that labels count from.
    base: u32,
    index: usize,
}

impl Decoder<'_> {
    /// Decodes line `index`, whose section lies at `base`.
    pub fn decode(&self, index: usize, base: u32) -> Instruction {
        self.instruction(index, base).unwrap_or_else(|what| Instruction {
            lanes: 1,
            first_lane: 0,
            no_mask: true,
            predicate: None,
            operation: Operation::Unknown(what.into()),
        })
    }

    fn instruction(&self, index: usize, base: u32) -> Decoded<Instruction> {
        let text = self.lines[index].text.split("//").next().unwrap_or_default();
        let (text, options) = text.split_once('{').unwrap_or((text, ""));
        let mut words = text.split_whitespace().peekable();
        let guard = words.next_if(|word| word.starts_with('(')).map_or("", unbracketed);
        let name = words.next().unwrap_or_default();
        let (mnemonic, function) = name.split_once('.').unwrap_or((name, ""));
        let (lane_count, first_lane) = match words.next_if(|word| word.contains("|M")) {
            Some(word) => execution_size(unbracketed(word)).ok_or(format!("the size `{word}`"))?,
            None => (1, 0),
        };
        let condition = words.next_if(|word| word.starts_with('(') && word.contains(")f"));
        let mut parts = Parts {
            mnemonic,
            function,
            lane_count,
            first_lane,
            condition: condition.map(|word| flag_modifier(word, first_lane)).transpose()?,
            operands: words.collect(),
            writes_accumulator: false,
            ends_thread: false,
            base,
            index,
        };
        for option in options.trim_end_matches([' ', '}']).split(',').map(str::trim) {
            match option {
                "AccWrEn" => parts.writes_accumulator = true,
                "EOT" => parts.ends_thread = true,
                // These concern the encoding and the scoreboard.
                "" | "Compacted" | "Atomic" | "ExBSO" | "Switch" | "NoAccSBSet" | "Serialize" => {}
                _ if option.contains(['@', '$']) => {}
                _ => return Err(format!("the option `{option}`")),
            }
        }
        let flag = guard.trim_start_matches('W').trim_start_matches('&');
        Ok(Instruction {
            lanes: first_lanes(lane_count),
            first_lane,
            no_mask: guard.starts_with('W') || matches!(mnemonic, "sync" | "jmpi"),
            predicate: (!flag.is_empty()).then(|| predicate(flag, &parts)).transpose()?,
            operation: self.operation(&parts)?,
        })
    }

    fn operation(&self, parts: &Parts) -> Decoded<Operation> {
        Ok(match (parts.mnemonic, parts.function, &parts.operands[..]) {
            ("nop", "", []) | ("sync", "nop" | "allrd" | "allwr" | "fence" | "flush", _) => {
                Operation::Nothing
            }
            ("sync", "bar", ["null"]) => Operation::WaitForBarrier { id: Operand::NULL },
            ("sync", "bar", [id]) => Operation::WaitForBarrier { id: self.barrier_id(id)? },
            ("send" | "sendc", ..) => self.message(parts)?,
            ("dpas" | "dpasw", ..) if self.is_overwritten(parts) => Operation::Nothing,
            ("dpas" | "dpasw", ..) => Operation::Dpas(self.dpas(parts)?),
            ("jmpi" | "goto" | "join" | "if" | "else" | "endif" | "call" | "calla" | "ret", ..) => {
                Operation::Branch(self.branch(parts)?)
            }
            _ => {
                let alu = self.alu(parts)?;
                let live = alu.sources.iter().any(is_live_state) || is_live_state(&alu.destination);
                if live { Operation::StateAlu(alu) } else { Operation::Alu(alu) }
            }
        })
    }

    /// On dg2 IGC puts a dummy `dpas` before another, in one macro and with the same destination. The second may
    /// take its sums from there, and so must read them before the dummy's leave the pipeline.
    fn is_overwritten(&self, parts: &Parts) -> bool {
        let has_same_destination = |next: &Line| {
            let mut words = next.text.split(' ').skip_while(|word| !word.starts_with("dpas"));
            words.nth(2).is_some_and(|destination| parts.operands.first() == Some(&destination))
        };
        self.platform == Platform::Dg2
            && self.lines[parts.index].text.contains("Atomic")
            && self.lines.get(parts.index + 1).is_some_and(has_same_destination)
    }

    fn branch(&self, parts: &Parts) -> Decoded<Branch> {
        let label = |text: &str| {
            let offset = text.strip_prefix('L').and_then(|digits| digits.parse::<u32>().ok());
            let index = offset.and_then(|offset| index_of(self.lines, parts.base + offset));
            index.ok_or(format!("the label `{text}`"))
        };
        let target = |text: &str| -> Decoded<Target> {
            if text.starts_with('L') {
                return label(text).map(Target::Index);
            }
            let base = if parts.mnemonic == "calla" { 0 } else { self.lines[parts.index].address };
            Ok(Target::Register { at: self.scalar_register(text)?, base })
        };
        Ok(match (parts.mnemonic, parts.function, &parts.operands[..]) {
            ("jmpi", "", [to]) => Branch::Jump(target(to)?),
            ("goto", "" | "b", [join, to]) => match label(to)? {
                target if target as usize <= parts.index => Branch::Backward { target },
                target => Branch::Forward { join: label(join)?, target },
            },
            // Its predicate is turned round, to choose the lanes that leave.
            ("if", "", [to, _]) => Branch::Forward { join: label(to)?, target: label(to)? },
            ("else", "", [_, end]) => Branch::Else { end: label(end)? },
            ("join" | "endif", "", [next]) => Branch::Join { next: label(next)? },
            ("call" | "calla", "", [link, to]) => {
                Branch::Call { link: self.scalar_register(link)?, target: target(to)? }
            }
            ("ret", "", [link]) => Branch::Return { link: self.scalar_register(link)? },
            _ => return Err("this form of branch".to_owned()),
        })
    }

    fn dpas(&self, parts: &Parts) -> Decoded<Dpas> {
        let rows = parts.function.strip_prefix("8x").and_then(|rows| rows.parse().ok());
        let native = parts.lane_count * 4 == self.platform.register_bytes();
        let (Some(rows @ 1..=8), [d, c, b, a], true) = (rows, &parts.operands[..], native) else {
            return Err("this shape of dpas".to_owned());
        };
        Ok(Dpas {
            rows,
            columns: parts.lane_count as u8,
            d: self.matrix(d)?,
            c: (!c.starts_with("null")).then(|| self.matrix(c)).transpose()?,
            b: self.factor(b)?,
            a: self.factor(a)?,
            shares_rows: parts.mnemonic == "dpasw",
        })
    }

    fn alu(&self, parts: &Parts) -> Decoded<Alu> {
        let (opcode, source_count) = self.opcode(parts)?;
        let Some((destination, sources)) = parts.operands.split_first() else {
            return Err("an instruction with no operands".to_owned());
        };
        // `null` pads a list of sources, and is a real source in instructions that only take time.
        let is_padded = sources.len() > source_count;
        let sources = sources.iter().filter(|source| !(is_padded && source.starts_with("null")));
        let mut decoded = sources
            .map(|source| self.operand(source, parts.lane_count))
            .collect::<Decoded<Vec<_>>>()?;
        if decoded.len() != source_count {
            return Err("this number of operands".to_owned());
        }
        let saturate = destination.starts_with("(sat)");
        let mut destination =
            self.operand(destination.trim_start_matches("(sat)"), parts.lane_count)?;
        if let (Place::Linear { pitch, .. }, 1) = (&mut destination.place, parts.lane_count) {
            *pitch = destination.ty.size() as u8;
        }
        // The implicit accumulator lines up with the destination.
        let accumulator = match destination.place {
            Place::Linear { at, pitch } => {
                let within = at as usize % self.platform.register_bytes();
                Place::Linear { at: (ACCUMULATOR + within) as u16, pitch }
            }
            _ => Place::Linear { at: ACCUMULATOR as u16, pitch: destination.ty.size() as u8 },
        };
        match opcode {
            Opcode::MultiplyHigh | Opcode::MultiplyLow => {
                decoded.push(Operand::new(accumulator, Type::Ud))
            }
            _ if parts.mnemonic == "mac" => {
                decoded.insert(0, Operand::new(accumulator, destination.ty))
            }
            _ => {}
        }
        // bmg has no AccWrEn: the operations that have a second result always write it.
        let always_writes = self.platform == Platform::Bmg
            && matches!(opcode, Opcode::MultiplyHigh | Opcode::AddCarry | Opcode::SubtractBorrow);
        let writes_flag = !matches!(opcode, Opcode::Extreme | Opcode::SelectByThird);
        let mut alu = Alu {
            execute: |_, _, _| Ok(()),
            opcode,
            lane_count: parts.lane_count as u8,
            saturate,
            destination,
            sources: std::array::from_fn(|index| {
                decoded.get(index).copied().unwrap_or(Operand::NULL)
            }),
            condition: parts.condition.map(|(condition, _)| condition),
            flag: parts.condition.filter(|_| writes_flag).map(|(_, flag)| flag),
            accumulator: (parts.writes_accumulator || always_writes).then_some(accumulator),
        };
        alu.execute = alu::executor(&alu)?;
        Ok(alu)
    }

    /// The operation, and how many sources its text has.
    fn opcode(&self, parts: &Parts) -> Decoded<(Opcode, usize)> {
        use Opcode::*;
        let has_condition = parts.condition.is_some();
        Ok(match (parts.mnemonic, parts.function) {
            ("mov" | "movi", "") => (Mov, 1),
            ("sel", "") => (if has_condition { Extreme } else { Select }, 2),
            ("csel", "") if has_condition => (SelectByThird, 3),
            ("cmp", "") if has_condition => (Compare, 2),
            ("add", "") => (Add, 2),
            ("add3", "") => (Add3, 3),
            ("mul", "") => (Multiply, 2),
            ("mad" | "madm", "") => (MultiplyAdd, 3),
            ("mac", "") => (MultiplyAdd, 2),
            // dg2 has no macl: mach without AccWrEn is that.
            ("mach", "") if self.platform == Platform::Bmg || parts.writes_accumulator => {
                (MultiplyHigh, 2)
            }
            ("mach" | "macl", "") => (MultiplyLow, 2),
            ("addc", "") => (AddCarry, 2),
            ("subb", "") => (SubtractBorrow, 2),
            ("avg", "") => (Average, 2),
            ("dp4a", "") => (DotProduct4, 3),
            ("and", "") => (And, 2),
            ("or", "") => (Or, 2),
            ("xor", "") => (Xor, 2),
            ("not", "") => (Not, 1),
            ("bfn", table) => (TruthTable(operand::number(table)? as u8), 3),
            ("shl", "") => (ShiftLeft, 2),
            ("shr", "") => (ShiftRight, 2),
            ("asr", "") => (ShiftRightSigned, 2),
            ("rol", "") => (RotateLeft, 2),
            ("ror", "") => (RotateRight, 2),
            ("bfe", "") => (ExtractField, 3),
            ("bfi1", "") => (FieldMask, 2),
            ("bfi2", "") => (InsertField, 3),
            ("bfrev", "") => (ReverseBits, 1),
            ("cbit", "") => (CountBits, 1),
            ("lzd", "") => (LeadingZeros, 1),
            ("fbh", "") => (FirstBitHigh, 1),
            ("fbl", "") => (FirstBitLow, 1),
            ("rndd", "") => (Floor, 1),
            ("rndu", "") => (Ceiling, 1),
            ("rnde", "") => (RoundEven, 1),
            ("rndz", "") => (Truncate, 1),
            ("srnd", "") => (RoundRandomly, 2),
            ("frc", "") => (Fraction, 1),
            ("math", "inv") => (Math(Function::Reciprocal), 1),
            ("math", "log") => (Math(Function::Log2), 1),
            ("math", "exp") => (Math(Function::Exp2), 1),
            ("math", "sqt") => (Math(Function::Root), 1),
            ("math", "rsqt") => (Math(Function::ReciprocalRoot), 1),
            ("math", "sin") => (Math(Function::Sine), 1),
            ("math", "cos") => (Math(Function::Cosine), 1),
            ("math", "invm") => (Math(Function::DivisionSeed), 2),
            ("math", "rsqtm") => (Math(Function::RootSeed), 1),
            _ => return Err("this opcode".to_owned()),
        })
    }

    fn general_end(&self) -> usize {
        GENERAL + self.register_count * self.platform.register_bytes()
    }
}

pub fn index_of(lines: &[Line], address: u32) -> Option<u32> {
    lines.binary_search_by_key(&address, |line| line.address).ok().map(|index| index as u32)
}

fn is_live_state(operand: &Operand) -> bool {
    let (Place::Linear { at, .. } | Place::Region { at, .. }) = operand.place else { return false };
    [CONTROL..STATE, TIME..ENABLES, ENABLES..ADDRESS].iter().any(|file| file.contains(&at.into()))
}

fn unbracketed(word: &str) -> &str {
    word.trim_matches(['(', ')'])
}

fn execution_size(text: &str) -> Option<(usize, u8)> {
    let (count, first) = text.split_once("|M")?;
    let (count, first): (usize, u8) = (count.parse().ok()?, first.parse().ok()?);
    (count.is_power_of_two() && count + first as usize <= 32).then_some((count, first))
}

/// The bit of a flag register such as `f1.1` that belongs to an instruction's first lane.
fn flag_bit(text: &str, first_lane: u8) -> Decoded<u8> {
    match text.as_bytes() {
        [b'f', register @ b'0'..=b'3', b'.', half @ b'0'..=b'1'] => {
            Ok((register - b'0') * 32 + ((half - b'0') * 16 + first_lane) % 32)
        }
        _ => Err(format!("the flag `{text}`")),
    }
}

fn flag_modifier(word: &str, first_lane: u8) -> Decoded<(Condition, u8)> {
    let (name, flag) = word[1..].split_once(')').unwrap_or_default();
    let condition = match name {
        "eq" => Condition::Equal,
        "ne" => Condition::NotEqual,
        "lt" => Condition::Less,
        "le" => Condition::LessOrEqual,
        "gt" => Condition::Greater,
        "ge" => Condition::GreaterOrEqual,
        "un" => Condition::Unordered,
        "ov" => Condition::Overflow,
        "eo" => Condition::EarlyOut,
        _ => return Err(format!("the condition `{name}`")),
    };
    Ok((condition, flag_bit(flag, first_lane)?))
}

fn predicate(text: &str, parts: &Parts) -> Decoded<Predicate> {
    let unknown = || format!("the predicate `{text}`");
    let (flag, control) = text.trim_start_matches('~').split_at_checked(4).ok_or_else(unknown)?;
    let width = |suffix: &str| match suffix {
        "" => Some(parts.lane_count as u8),
        _ => suffix.strip_suffix('h')?.parse().ok().filter(|width| (1..=32).contains(width)),
    };
    let combine = match control.split_at_checked(4) {
        _ if control.is_empty() => Combine::No,
        Some((".any", "v")) => Combine::EitherRegister,
        Some((".all", "v")) => Combine::BothRegisters,
        Some((".any", suffix)) => Combine::Any(width(suffix).ok_or_else(unknown)?),
        Some((".all", suffix)) => Combine::All(width(suffix).ok_or_else(unknown)?),
        _ => return Err(unknown()),
    };
    Ok(Predicate {
        flag: flag_bit(flag, parts.first_lane)?,
        inverted: text.starts_with('~') != (parts.mnemonic == "if"),
        combine,
    })
}
