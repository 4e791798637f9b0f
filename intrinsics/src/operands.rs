//! A row's operand list, such as `d=T|p=pred, a:[S], b:T*V`.

use crate::form::{Sets, is_pattern};
use crate::source::Source;
use crate::{Groups, Mistake, ModifierGroup, Name, Path, PtxType, unknown_name};

/// What one operand of the instruction holds.
#[derive(Clone, Debug)]
pub enum OperandSpec {
    One(Field),
    /// `d|p`, where the second may be left out.
    Pair(Field, Field),
    /// `[t, s, {x, y}]`
    Bracket(Vec<Field>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// `ty` names the space.
    Address,
    /// The carry flag, which the instruction does not write down.
    Carry,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub role: Role,
    pub is_output: bool,
    /// An operand that is read and written is both.
    pub is_input: bool,
    /// Where no group has this name, it is that of a type or space.
    pub(crate) ty: Path,
    pub lanes: Option<Lanes>,
    pub may_be_wider: bool,
    pub must_be_constant: bool,
    pub may_be_negated: bool,
    pub is_optional: bool,
    pub selector: Option<ModifierGroup>,
}

#[derive(Clone, Debug)]
pub enum Lanes {
    Count(u8),
    Group(Name),
}

impl OperandSpec {
    /// An operand with a mistake is noted and left out.
    pub(crate) fn parse_list(
        source: Source,
        sets: &Sets,
        mistakes: &mut Vec<Mistake>,
    ) -> Vec<Self> {
        let operands = split_outside_brackets(source).map(|operand| Self::parse(operand, sets));
        operands.filter_map(|operand| operand.map_err(|it| mistakes.push(it)).ok()).collect()
    }

    fn parse(source: Source, sets: &Sets) -> Result<Self, Mistake> {
        let field = |text| Field::parse(source.trimmed(text), sets);
        let text = source.text;
        if let Some(inner) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let fields = split_outside_brackets(source.part(inner)).map(|it| field(it.text));
            return Ok(Self::Bracket(fields.collect::<Result<_, _>>()?));
        }
        match text.split_once('|') {
            Some((first, second)) => {
                Ok(Self::Pair(field(first)?, Field { is_optional: true, ..field(second)? }))
            }
            None => Ok(Self::One(field(text)?)),
        }
    }

    pub(crate) fn value_mut(&mut self) -> Option<&mut Field> {
        match self {
            Self::One(field) | Self::Pair(field, _) if field.role == Role::Value => Some(field),
            _ => None,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let (fields, last) = match self {
            Self::One(field) => (std::slice::from_ref(field), None),
            Self::Pair(first, second) => (std::slice::from_ref(first), Some(second)),
            Self::Bracket(fields) => (&fields[..], None),
        };
        fields.iter().chain(last)
    }
}

impl Field {
    /// Whether it is among the outputs, or else among the inputs.
    pub fn is_among(&self, outputs: bool) -> bool {
        if outputs { self.is_output } else { self.is_input }
    }

    /// Whether PTX text reads this register, or an element of it, before it writes it.
    pub(crate) fn is_read_first_in(&self, code: &str) -> bool {
        let is_own = |word: &str| {
            let suffix = word.strip_prefix(&self.name);
            suffix.is_some_and(|it| {
                it.bytes().all(|c| c.is_ascii_digit()) && (it.is_empty() || self.lanes.is_some())
            })
        };
        let names_it =
            |text: &str| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(is_own);
        let code = code.lines().filter(|line| !line.trim_start().starts_with('#'));
        let code: Vec<&str> = code.map(|line| line.split("//").next().unwrap_or(line)).collect();
        let code = code.join(" ");
        let Some(statement) = code.split(';').find(|it| names_it(it)) else { return false };
        let sources = split_outside_brackets(Source::whole(statement)).skip(1);
        !statement.contains("call") && { sources }.any(|source| names_it(source.text))
    }

    fn parse(source: Source, sets: &Sets) -> Result<Self, Mistake> {
        let text = source.text;
        let malformed = || {
            source.mistake(format!(
                "`{text}` is not an operand; write `d=TYPE`, `d+=TYPE` or `a:TYPE`"
            ))
        };
        let separator =
            text.bytes().position(|it| matches!(it, b'=' | b':')).ok_or_else(malformed)?;
        let (name, rest) = (text[..separator].trim_ascii(), text[separator + 1..].trim_ascii());
        let is_output = text.as_bytes()[separator] == b'=';
        let updated = name.strip_suffix('+').filter(|_| is_output);
        let (name, is_input) = (updated.unwrap_or(name), !is_output || updated.is_some());
        let (marks, body) =
            rest.split_at(rest.bytes().take_while(|it| matches!(it, b'~' | b'#' | b'-')).count());
        let (body, selector) = match body.find('{') {
            Some(start) => {
                let group = ModifierGroup::parse(&body[start..], sets, is_pattern)
                    .map_err(|cause| source.part(&body[start..]).mistake(cause))?;
                let body = body[..start].strip_suffix('.').filter(|_| group.name.is_some());
                (body.ok_or_else(malformed)?, Some(group))
            }
            None => (body, None),
        };
        let (body, is_optional) = body.strip_suffix('?').map_or((body, false), |body| (body, true));
        let (body, lanes) = match body.split_once('*') {
            Some((body, lanes)) => (body, Some(Lanes::parse(source.trimmed(lanes))?)),
            None => (body, None),
        };
        let (role, ty) = match body.strip_prefix('[').and_then(|space| space.strip_suffix(']')) {
            Some(space) => (Role::Address, source.trimmed(space)),
            None if body == "cc" => (Role::Carry, Source { text: "pred", ..source }),
            None => (Role::Value, source.trimmed(body)),
        };
        if name.is_empty() || (ty.text.is_empty() && role != Role::Address) {
            return Err(malformed());
        }
        Ok(Self {
            name: name.to_owned(),
            role,
            is_output,
            is_input,
            ty: Path::parse(ty)?,
            lanes,
            may_be_wider: marks.bytes().any(|mark| mark == b'~'),
            must_be_constant: marks.bytes().any(|mark| mark == b'#'),
            may_be_negated: marks.bytes().any(|mark| mark == b'-'),
            is_optional,
            selector,
        })
    }

    pub fn type_in(&self, groups: &Groups) -> Result<PtxType, String> {
        if self.role == Role::Address {
            return Ok(PtxType::U64);
        }
        match self.ty.value(groups) {
            Some(name) => PtxType::named(&name).ok_or_else(|| {
                unknown_name(&format!("`{}` is the unknown type", self.ty), &name, PtxType::names())
            }),
            None => self.named_type().ok_or_else(|| format!("`{}` holds no type here", self.ty)),
        }
    }

    pub(crate) fn named_type(&self) -> Option<PtxType> {
        self.ty.properties.is_empty().then(|| PtxType::named(&self.ty.group))?
    }

    /// The name of an address's space. That of an absent group stands for the generic one.
    pub fn space_in<'a>(&'a self, groups: &'a Groups) -> &'a str {
        groups.get(&self.ty.group).unwrap_or(&self.ty.group)
    }

    pub fn lanes_in(&self, groups: &Groups) -> Result<u32, String> {
        match &self.lanes {
            None => Ok(1),
            Some(Lanes::Count(count)) => Ok((*count).into()),
            Some(Lanes::Group(name)) => groups.get(name).map_or(Ok(1), |value| {
                lane_count(value).ok_or_else(|| {
                    format!("the lane count `{name}` is `{value}`, which is no number up to 255")
                })
            }),
        }
    }
}

impl Lanes {
    fn parse(source: Source) -> Result<Self, Mistake> {
        let text = source.text;
        if text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Ok(Self::Group(source.name()));
        }
        let no_number =
            |_| source.mistake(format!("the lane count `{text}` is no number up to 255"));
        text.parse().map(Self::Count).map_err(no_number)
    }
}

/// The number in a modifier such as `v2` or `x4`.
pub(crate) fn lane_count(value: &str) -> Option<u32> {
    value.trim_start_matches(['v', 'x']).parse::<u8>().ok().map(u32::from)
}

/// Splits at the commas that lie outside brackets and braces.
fn split_outside_brackets(source: Source) -> impl Iterator<Item = Source> {
    let mut depth = 0_i32;
    let is_separator = move |character: char| {
        match character {
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    let items = source.text.split(is_separator).map(move |item| source.trimmed(item));
    items.filter(|item| !item.text.is_empty())
}
