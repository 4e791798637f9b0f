//! The RON files as they are written.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use crate::form::Sets;
use crate::source::Source;
use crate::{Effect, Mistake, Template, Terms};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 't")]
pub struct TableFile<'t> {
    pub version: u32,
    #[serde(default)]
    pub sets: Sets,
    #[serde(default)]
    pub rows: Vec<RowText<'t>>,
    #[serde(default)]
    pub targets: Vec<TargetText<'t>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, bound = "'de: 't")]
pub struct RowText<'t> {
    pub form: Option<Quoted<'t>>,
    pub register: Option<Quoted<'t>>,
    pub function: Option<Quoted<'t>>,
    pub pattern: Option<Pattern>,
    pub tree: Option<Quoted<'t>>,
    pub operands: Quoted<'t>,
    pub unless: Vec<Quoted<'t>>,
    pub define: BTreeMap<String, Quoted<'t>>,
    pub wrappers: Vec<Wrapper>,
    pub routes: Vec<RouteText<'t>>,
    pub refuse: Option<String>,
}

/// A construct in the IR that breaks some compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Pattern {
    /// A pointer's bits escape as data.
    PointerBitcast,
    /// An aggregate in private memory is copied by value.
    PrivateCopy,
}

#[derive(Debug, Deserialize)]
#[serde(rename = "Route", bound = "'de: 't")]
pub enum RouteText<'t> {
    Spirv(Quoted<'t>),
    OpenCl(Quoted<'t>),
    Rounded(Quoted<'t>, Quoted<'t>),
    Builtin(Quoted<'t>),
    Visa(Quoted<'t>),
    Ptx(Quoted<'t>),
    Routine(Quoted<'t>),
    Builder(Quoted<'t>),
    Refuse(String),
    Hide(Quoted<'t>),
    Next,
    When(Vec<ConditionText<'t>>, Box<Self>),
    Does(Vec<Effect>, Box<Self>),
    Optional(Box<Self>),
    Whole(Box<Self>),
}

#[derive(Debug, Deserialize)]
#[serde(rename = "Condition", bound = "'de: 't")]
pub enum ConditionText<'t> {
    Feature(Quoted<'t>),
    Bug(Quoted<'t>),
    Is(Quoted<'t>),
    Constant(Quoted<'t>),
    Equals(Quoted<'t>, u64),
    Not(Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Wrapper {
    Packed,
    Ftz,
    Sat,
    Relu,
}

impl Wrapper {
    /// The group that it takes. `Packed` takes none.
    pub fn group(self) -> &'static str {
        match self {
            Self::Ftz => "ftz",
            Self::Sat => "sat",
            Self::Relu => "relu",
            Self::Packed => "",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename = "Target", deny_unknown_fields, bound = "'de: 't")]
pub struct TargetText<'t> {
    pub name: String,
    #[serde(default)]
    pub igc_device: Option<String>,
    #[serde(default)]
    pub ip_versions: Vec<(u32, u32, u32)>,
    #[serde(default)]
    pub iga_platform: Option<String>,
    pub max_parameter_bytes: u32,
    pub max_shared_bytes: u32,
    pub features: Vec<Quoted<'t>>,
}

/// A string. Unless it has an escape it lies in the file, and so shows its place there.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Quoted<'t>(#[serde(borrow)] Cow<'t, str>);

/// Turns the strings of one file into types, in the file's order.
pub struct Reader<'r> {
    pub file: &'r str,
    pub sets: &'r Sets,
    pub mistakes: &'r mut Vec<Mistake>,
    /// The start of the row, or of the one before. No string that is asked for lies before it.
    pub at: usize,
    pub line: u32,
}

impl Reader<'_> {
    pub fn source<'q>(&self, quoted: &'q Quoted) -> Source<'q> {
        let text = &*quoted.0;
        let at = match quoted.0 {
            Cow::Borrowed(text) => text.as_ptr().addr() - self.file.as_ptr().addr(),
            Cow::Owned(_) if text.is_empty() => self.at,
            Cow::Owned(_) => {
                let start = text.split(['\n', '\t', '"', '\\']).next().unwrap_or_default();
                let found = self.file[self.at..].find(&format!("\"{start}"));
                self.at + found.map_or(0, |offset| offset + 1)
            }
        };
        Source { text, at }
    }

    pub fn advance_to(&mut self, at: usize) {
        if let Some(passed) = self.file.get(self.at..at) {
            self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count() as u32;
            self.at = at;
        }
    }

    pub fn template(&mut self, quoted: &Quoted) -> Template {
        Template::parse(self.source(quoted), self.mistakes)
    }

    pub fn terms(&mut self, quoted: &Quoted) -> Terms {
        Terms::parse(self.source(quoted), self.mistakes)
    }
}
