//! The names that a `register` or `function` row stands for, such as `%clusterid.{A:x,y,z}`.

use crate::form::{Sets, fits_pattern, is_word};
use crate::source::Source;
use crate::{Groups, Mistake, ModifierGroup};

const MAX_NAMES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// Each name with the groups that it fills. `#` stands for a digit from 0 to 7.
    spellings: Vec<(String, Groups)>,
    /// The title ends in `*`, and so stands for every name that starts like it.
    is_prefix: bool,
    pub groups: Vec<ModifierGroup>,
}

impl Names {
    pub fn parse(source: Source, sets: &Sets) -> Result<Self, Mistake> {
        let prefix = source.text.strip_suffix('*');
        let mut rest = prefix.unwrap_or(source.text);
        let mut spellings = vec![(String::new(), Groups::default())];
        let mut groups = Vec::new();
        loop {
            let is_plain = |it: &u8| it.is_ascii_alphanumeric() || b"_$%.#:".contains(it);
            let plain;
            (plain, rest) = rest.split_at(rest.bytes().take_while(is_plain).count());
            spellings.iter_mut().for_each(|(name, _)| name.push_str(plain));
            let Some(next) = rest.chars().next() else {
                return Ok(Self { spellings, is_prefix: prefix.is_some(), groups });
            };
            let place = source.part(rest);
            let end = rest.find('}').filter(|_| next == '{').ok_or_else(|| {
                place.mistake(format!("no name has `{next}` here, so the row would never match"))
            })?;
            let group = ModifierGroup::parse(&rest[..=end], sets, is_word)
                .map_err(|cause| place.mistake(cause))?;
            if spellings.len() * group.choices.len() > MAX_NAMES || groups.len() == 64 {
                return Err(place.mistake(format!("a row has at most {MAX_NAMES} names")));
            }
            spellings = spellings.iter().flat_map(|it| with_each_choice(it, &group)).collect();
            groups.push(group);
            rest = &rest[end + 1..];
        }
    }

    pub fn matches(&self, name: &str) -> Option<Groups> {
        let (_, groups) = self.spellings.iter().find(|(pattern, _)| {
            let compared = if self.is_prefix { name.get(..pattern.len()) } else { Some(name) };
            compared.is_some_and(|name| fits_pattern(pattern, name))
        })?;
        Some(groups.clone())
    }
}

fn with_each_choice<'a>(
    (name, groups): &'a (String, Groups),
    group: &'a ModifierGroup,
) -> impl Iterator<Item = (String, Groups)> + 'a {
    group.choices.iter().map(move |choice| {
        let mut groups = groups.clone();
        group.name.iter().for_each(|name| groups.set(name, choice));
        (format!("{name}{choice}"), groups)
    })
}
