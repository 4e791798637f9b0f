//! A row's operand list, such as `d=T|p=pred, a:[S], b:T*V`.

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
    /// A type, or a path from a group.
    pub ty: String,
    /// A number, or the name of a group.
    pub lanes: Option<String>,
    pub may_be_wider: bool,
    pub must_be_constant: bool,
    pub may_be_negated: bool,
    pub is_optional: bool,
    pub selector: Option<crate::ModifierGroup>,
}

impl OperandSpec {
    pub(crate) fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        split_outside_brackets(text).into_iter().map(Self::parse).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        if let Some(inner) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let fields = split_outside_brackets(inner).into_iter().map(Field::parse);
            return Ok(Self::Bracket(fields.collect::<Result<_, _>>()?));
        }
        match text.split_once('|') {
            Some((first, second)) => Ok(Self::Pair(
                Field::parse(first)?,
                Field { is_optional: true, ..Field::parse(second)? },
            )),
            None => Ok(Self::One(Field::parse(text)?)),
        }
    }

    pub fn fields(&self) -> Vec<&Field> {
        match self {
            Self::One(field) => vec![field],
            Self::Pair(first, second) => vec![first, second],
            Self::Bracket(fields) => fields.iter().collect(),
        }
    }
}

impl Field {
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let malformed = || format!("`{text}` is not an operand; write `d=TYPE` or `a:TYPE`");
        let separator = text.find(['=', ':']).ok_or_else(malformed)?;
        let (name, rest) = (text[..separator].trim(), text[separator + 1..].trim());
        let body = rest.trim_start_matches(['~', '#', '-']);
        let marks = &rest[..rest.len() - body.len()];
        let (body, ends_optional) =
            body.strip_suffix('?').map_or((body, false), |body| (body, true));
        let (body, selector) = match body.split_once(".{") {
            Some((body, group)) => {
                let (name, list) =
                    group.trim_end_matches('}').split_once(':').ok_or_else(malformed)?;
                let choices = list.split(',').map(|choice| choice.trim().to_owned()).collect();
                let name = Some(name.trim().to_owned());
                (body, Some(crate::ModifierGroup { name, choices, is_optional: ends_optional }))
            }
            None => (body, None),
        };
        let (body, lanes) =
            body.split_once('*').map_or((body, None), |(body, lanes)| (body, Some(lanes)));
        let (role, ty) = match body.strip_prefix('[').and_then(|space| space.strip_suffix(']')) {
            Some(space) => (Role::Address, space),
            None if body == "cc" => (Role::Carry, "pred"),
            None => (Role::Value, body),
        };
        if name.is_empty() || (ty.is_empty() && role != Role::Address) {
            return Err(malformed());
        }
        Ok(Self {
            name: name.to_owned(),
            role,
            is_output: text.as_bytes()[separator] == b'=',
            ty: ty.to_owned(),
            lanes: lanes.map(str::to_owned),
            may_be_wider: marks.contains('~'),
            must_be_constant: marks.contains('#'),
            may_be_negated: marks.contains('-'),
            is_optional: ends_optional && selector.is_none(),
            selector,
        })
    }
}

/// Splits at the commas that lie outside brackets and braces.
fn split_outside_brackets(text: &str) -> Vec<&str> {
    let mut depth = 0_i32;
    let is_separator = |character: char| {
        match character {
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}
