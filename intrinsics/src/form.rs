//! Patterns of an opcode and its modifiers, such as `add.{R:rn,rz}?.sat?.f32`.

use std::collections::BTreeMap;

use crate::source::Source;
use crate::{Groups, Mistake, PtxType, unknown_name};

/// Sets may name each other, and so multiply.
const MAX_CHOICES: usize = 4096;

pub(crate) type Sets = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub struct Form {
    pub opcode: String,
    pub groups: Vec<ModifierGroup>,
    pub takes_any_other: bool,
}

#[derive(Clone, Debug)]
pub struct ModifierGroup {
    pub name: Option<String>,
    pub choices: Vec<String>,
    pub is_optional: bool,
}

impl Form {
    pub(crate) fn parse(source: Source, sets: &Sets) -> Result<Self, Mistake> {
        let mut parts = source.split('.');
        let opcode = parts.next().filter(|opcode| is_word(opcode.text));
        let opcode = opcode.ok_or_else(|| source.mistake("a form starts with an opcode"))?;
        let mut form =
            Form { opcode: opcode.text.to_owned(), groups: Vec::new(), takes_any_other: false };
        for part in parts {
            if part.text == "*" {
                form.takes_any_other = true;
            } else {
                let group = ModifierGroup::parse(part.text, sets, is_word);
                form.groups.push(group.map_err(|cause| part.mistake(cause))?);
            }
        }
        if form.groups.len() > 64 {
            return Err(source.mistake("a form has at most 64 groups"));
        }
        Ok(form)
    }

    /// The groups that `modifiers` fill, if they are an instance of this form.
    pub fn matches(&self, modifiers: &[&str]) -> Option<Groups> {
        let mut filled = 0_u64;
        let mut first_free_for_type = 0;
        let mut found = Vec::new();
        for modifier in modifiers {
            let is_type = PtxType::named(modifier).is_some();
            let start = if is_type { first_free_for_type } else { 0 };
            let position = (start..self.groups.len()).find(|&index| {
                filled & (1 << index) == 0
                    && self.groups[index].choices.iter().any(|choice| choice == modifier)
            });
            let Some(position) = position else {
                if self.takes_any_other {
                    continue;
                }
                return None;
            };
            filled |= 1 << position;
            found.push((position, *modifier));
            if is_type {
                first_free_for_type = position + 1;
            }
        }
        let mut required = self.groups.iter().enumerate().filter(|(_, group)| !group.is_optional);
        if required.any(|(index, _)| filled & (1 << index) == 0) {
            return None;
        }
        found.sort_unstable();
        let mut groups = Groups::default();
        for (position, modifier) in found {
            if let Some(name) = &self.groups[position].name {
                groups.set(name, modifier);
            }
        }
        Some(groups)
    }
}

impl ModifierGroup {
    /// Whether an operand's selector is one of the choices, in which `#` stands for a digit from 0 to 7.
    pub fn accepts(&self, selector: &str) -> bool {
        self.choices.iter().any(|choice| fits_pattern(choice, selector))
    }

    pub(crate) fn parse(
        text: &str,
        sets: &Sets,
        is_choice: fn(&str) -> bool,
    ) -> Result<Self, String> {
        let (body, is_optional) = text.strip_suffix('?').map_or((text, false), |body| (body, true));
        let Some(inner) = body.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            if !is_word(body) {
                return Err(format!("`{text}` is not a modifier or a group"));
            }
            return Ok(Self {
                name: Some(body.to_owned()),
                choices: vec![body.to_owned()],
                is_optional,
            });
        };
        // `shared::cta` has colons too, but in pairs.
        let (name, list) = match inner.split_once(':') {
            Some((name, list)) if !list.starts_with(':') => (Some(name.trim().to_owned()), list),
            _ => (None, inner),
        };
        let mut choices = Vec::new();
        add_choices(list, sets, is_choice, 0, &mut choices)?;
        Ok(Self { name, choices, is_optional })
    }
}

pub(crate) fn fits_pattern(pattern: &str, text: &str) -> bool {
    let fits = |(wanted, given): (u8, u8)| {
        if wanted == b'#' { matches!(given, b'0'..=b'7') } else { wanted == given }
    };
    pattern.len() == text.len() && pattern.bytes().zip(text.bytes()).all(fits)
}

pub(crate) fn add_choices(
    list: &str,
    sets: &Sets,
    is_choice: fn(&str) -> bool,
    depth: u32,
    choices: &mut Vec<String>,
) -> Result<(), String> {
    for choice in list.split([',']).map(str::trim_ascii) {
        match choice.strip_prefix('@') {
            _ if choices.len() == MAX_CHOICES => {
                return Err(format!("a group has at most {MAX_CHOICES} choices"));
            }
            Some(set) if depth > 4 => return Err(format!("the set `{set}` nests too deeply")),
            Some(set) => {
                let members = sets.get(set).ok_or_else(|| {
                    unknown_name("this file has no set", set, sets.keys().map(String::as_str))
                })?;
                add_choices(members, sets, is_choice, depth + 1, choices)?;
            }
            None if is_choice(choice) => choices.push(choice.to_owned()),
            None => return Err(format!("`{choice}` is not a modifier")),
        }
    }
    Ok(())
}

pub(crate) fn is_word(text: &str) -> bool {
    let is_part = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'A'..=b'Z' | b'_' | b':');
    !text.is_empty() && text.bytes().all(is_part)
}

/// A word in which `#` may stand for a digit.
pub(crate) fn is_pattern(text: &str) -> bool {
    !text.is_empty() && text.split('#').all(|part| part.is_empty() || is_word(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(text: &str) -> Form {
        Form::parse(Source::whole(text), &BTreeMap::new()).unwrap()
    }

    #[test]
    fn modifiers_come_in_any_order() {
        let add = form("add.{R:rn,rz}?.ftz?.f32");
        assert_eq!(add.matches(&["ftz", "f32", "rz"]).unwrap().get("R"), Some("rz"));
        assert!(add.matches(&["rn", "rz", "f32"]).is_none());
        assert!(add.matches(&["rn"]).is_none());
    }

    #[test]
    fn types_keep_their_order() {
        let narrow = form("cvt.f32.f64");
        assert!(narrow.matches(&["f32", "f64"]).is_some());
        assert!(narrow.matches(&["f64", "f32"]).is_none());
    }

    #[test]
    fn sets_cannot_multiply_without_bound() {
        let sets = [("a", "@b"), ("b", "@c"), ("c", "@d"), ("d", "x")];
        let sets = sets.map(|(name, member)| (name.to_owned(), [member; 1000].join(",")));
        let mistake = Form::parse(Source::whole("op.{@a}"), &sets.into()).unwrap_err();
        assert!(mistake.message.contains("at most 4096"));
    }

    #[test]
    fn a_double_colon_is_no_group_name() {
        assert!(form("ld.{shared::cta,global}").matches(&["shared::cta"]).is_some());
    }
}
