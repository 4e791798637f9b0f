//! Conditions on groups, such as `R=rm|rp & !sat`, and the paths from a group, such as `T.bits`.

use std::borrow::Cow;
use std::fmt;

use crate::source::Source;
use crate::{Groups, Mistake, Name, PtxType, TypeKind, look_up};

/// A group's value, or a property of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub(crate) group: Name,
    pub(crate) properties: Vec<Property>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Digits,
    /// The digits behind this letter, as in a matrix's shape.
    Extent(char),
    Bits,
    Bytes,
    Signed,
    Kind,
    AsKind(char),
    Wide,
    Half,
    Register,
}

const PROPERTIES: &[(&str, Property)] = &[
    ("bits", Property::Bits),
    ("kind", Property::Kind),
    ("digits", Property::Digits),
    ("n", Property::Extent('n')),
    ("k", Property::Extent('k')),
    ("bytes", Property::Bytes),
    ("signed", Property::Signed),
    ("b", Property::AsKind('b')),
    ("u", Property::AsKind('u')),
    ("s", Property::AsKind('s')),
    ("wide", Property::Wide),
    ("half", Property::Half),
    ("reg", Property::Register),
];

/// Terms that must all hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    text: String,
    pub(crate) terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub path: Path,
    /// With none, the group need only be there.
    pub alternatives: Vec<Alternative>,
    pub is_negated: bool,
}

/// A word on the right of `=`. It stands for itself, and also for a group of that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Alternative {
    pub word: Name,
    /// If the word has properties, as `S.bits` has.
    pub path: Option<Path>,
}

impl Path {
    pub(crate) fn parse(source: Source) -> Result<Self, Mistake> {
        let Some((group, steps)) = source.text.split_once(['.']) else {
            return Ok(Self { group: source.name(), properties: Vec::new() });
        };
        let properties = source.part(steps).split('.').map(|step| {
            look_up("there is no property", step.text, PROPERTIES).map_err(|it| step.mistake(it))
        });
        Ok(Self {
            group: source.trimmed(group).name(),
            properties: properties.collect::<Result<_, _>>()?,
        })
    }

    pub fn value<'g>(&self, groups: &'g Groups) -> Option<Cow<'g, str>> {
        self.follow(groups.get(&self.group)?)
    }

    /// What the properties make of a value of the group.
    pub(crate) fn follow<'v>(&self, value: &'v str) -> Option<Cow<'v, str>> {
        self.properties.iter().try_fold(Cow::Borrowed(value), |value, it| it.of(&value))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.group)?;
        let spelling = |own| PROPERTIES.iter().find(|(_, property)| property == own);
        let mut spellings = self.properties.iter().filter_map(spelling);
        spellings.try_for_each(|(spelling, _)| write!(formatter, ".{spelling}"))
    }
}

impl Property {
    fn of(self, value: &str) -> Option<Cow<'static, str>> {
        let ty = || PtxType::named(value);
        Some(match self {
            Self::Digits => value.chars().filter(char::is_ascii_digit).collect(),
            Self::Extent(letter) => {
                value.split_once(letter)?.1.chars().take_while(char::is_ascii_digit).collect()
            }
            Self::Bits => ty()?.bits.to_string().into(),
            Self::Bytes => ty()?.bytes().to_string().into(),
            Self::Signed => if ty()?.kind == TypeKind::Signed { "1" } else { "0" }.into(),
            Self::Kind => ty()?.letter().into(),
            Self::AsKind(letter) => format!("{letter}{}", ty()?.bits).into(),
            Self::Wide => ty().map(|ty| format!("{}{}", ty.letter(), ty.bits * 2))?.into(),
            Self::Half => ty().map(|ty| ty.half_of_pair().unwrap_or(ty))?.name.into(),
            Self::Register => match ty()? {
                PtxType::PRED => PtxType::PRED.name.into(),
                ty => format!("b{}", ty.bytes() * 8).into(),
            },
        })
    }
}

impl Terms {
    pub(crate) fn parse(source: Source, mistakes: &mut Vec<Mistake>) -> Self {
        let terms = source.split('&').map(Term::parse);
        let terms = terms.filter_map(|term| term.map_err(|it| mistakes.push(it)).ok()).collect();
        Self { text: source.text.to_owned(), terms }
    }

    pub fn hold(&self, groups: &Groups) -> bool {
        self.terms.iter().all(|term| term.is_met(groups) != term.is_negated)
    }

    /// The words that may name groups.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().flat_map(|term| {
            term.alternatives.iter().map(Alternative::group).chain([&*term.path.group])
        })
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Term {
    fn parse(source: Source) -> Result<Self, Mistake> {
        let Some((left, right)) = source.text.split_once(['=']) else {
            let name = source.text.strip_prefix('!');
            let group = source.trimmed(name.unwrap_or(source.text)).name();
            let path = Path { group, properties: Vec::new() };
            return Ok(Self { path, alternatives: Vec::new(), is_negated: name.is_some() });
        };
        let negated = left.strip_suffix('!');
        let alternative = |word: Source| Alternative {
            word: word.name(),
            path: word.text.contains('.').then(|| Path::parse(word).ok()).flatten(),
        };
        Ok(Self {
            path: Path::parse(source.trimmed(negated.unwrap_or(left)))?,
            alternatives: source.part(right).split('|').map(alternative).collect(),
            is_negated: negated.is_some(),
        })
    }

    fn is_met(&self, groups: &Groups) -> bool {
        let Some(value) = self.path.value(groups) else { return false };
        let is_equal = |other: &Alternative| {
            *other.word == *value
                || match &other.path {
                    Some(path) => path.value(groups).as_ref() == Some(&value),
                    None => groups.get(&other.word) == Some(&value),
                }
        };
        self.alternatives.is_empty() || self.alternatives.iter().any(is_equal)
    }
}

impl Alternative {
    pub fn group(&self) -> &str {
        self.path.as_ref().map_or(&self.word, |path| &path.group)
    }
}
