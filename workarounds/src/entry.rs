//! One entry, and what it claims.

use std::collections::BTreeMap;
use std::fmt;

use ptxe_version::Version;
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};

use crate::Action;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Compiler {
    Igc,
    CpuRuntime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symptom {
    /// The compiler dies or exits without a reason, or its code ends the process.
    Crash,
    /// The compiler rejects the module with a message.
    Refusal,
    /// The compiler or its code never ends.
    Hang,
    /// The code computes a wrong value or makes an invalid access.
    WrongValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entry {
    /// The version of this format.
    pub version: u32,
    pub id: String,
    pub compiler: Compiler,
    /// The targets that have the bug; all of the compiler's if empty.
    #[serde(default)]
    pub platforms: Vec<String>,
    #[serde(default)]
    pub symptoms: Vec<Symptom>,
    /// The versions seen broken, each with the platforms on which it was.
    #[serde(default)]
    pub broken: BTreeMap<String, Vec<String>>,
    /// The CPU runtime has shown the bug only on processors with AVX-512.
    #[serde(default)]
    pub needs_avx512: bool,
    /// Versions other than `fixed_in` on which the reproducer passed.
    #[serde(default)]
    pub sound: Vec<String>,
    /// The first version known to be right again.
    #[serde(default)]
    pub fixed_in: Option<String>,
    pub explanation: String,
    #[serde(default)]
    pub remedies: Vec<Remedy>,
    /// What ptxe does where the entry applies. Without one, rows may still ask for the entry.
    #[serde(default)]
    pub action: Option<Action>,
    /// The action in words.
    #[serde(default)]
    pub in_ptxe: Option<String>,
    #[serde(default)]
    pub upstream: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Remedy {
    /// SPIR-V text in the entry's folder: the reproducer's work, done in a way that passes.
    pub file: String,
    pub how: String,
    /// Where it works; wherever the bug is, if empty.
    #[serde(default)]
    pub platforms: Vec<String>,
    /// `ptxe workarounds verify --update` measures it if it is missing.
    #[serde(default)]
    pub cost: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Entry {
    pub fn new(id: String, compiler: Compiler, explanation: String) -> Self {
        Self {
            version: FORMAT_VERSION,
            id,
            compiler,
            platforms: Vec::new(),
            symptoms: Vec::new(),
            broken: BTreeMap::new(),
            needs_avx512: false,
            sound: Vec::new(),
            fixed_in: None,
            explanation,
            remedies: Vec::new(),
            action: None,
            in_ptxe: None,
            upstream: None,
        }
    }

    pub fn parse(text: &str) -> Result<Self, EntryError> {
        #[derive(Deserialize)]
        #[serde(rename = "Entry")]
        struct Versioned {
            version: u32,
        }
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        let parsed = options.from_str::<Self>(text);
        // A later format may have fields that we do not know, so its version is the better error.
        let versioned = parsed.as_ref().map(|entry| Versioned { version: entry.version });
        if let Ok(Versioned { version }) = versioned.or_else(|_| options.from_str(text))
            && version != FORMAT_VERSION
        {
            let message =
                format!("this entry has version {version}; ptxe reads version {FORMAT_VERSION}");
            return Err(EntryError::at(text, "version:", message));
        }
        let mut entry = parsed.map_err(|error| EntryError {
            line: error.span.start.line as u32,
            column: error.span.start.col as u32,
            message: error.code.to_string(),
        })?;
        entry.validate().map_err(|(value, cause)| {
            EntryError::at(text, &format!("{value:?}"), format!("`{value}` {cause}"))
        })?;
        let hows = entry.remedies.iter_mut().map(|remedy| &mut remedy.how);
        for prose in hows.chain([&mut entry.explanation]).chain(&mut entry.in_ptxe) {
            *prose = prose.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        }
        Ok(entry)
    }

    /// Gives the first bad value, and what is wrong with it.
    pub fn validate(&self) -> Result<(), (&str, &'static str)> {
        let is_id_part = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if self.id.is_empty() || !self.id.chars().all(is_id_part) {
            return Err((&self.id, "is no id: use letters, digits and hyphens"));
        }
        if let Some(version) = self.versions().find(|version| Version::parse(version).is_none()) {
            return Err((version, "is no version: write numbers and dots, such as 2.40.14"));
        }
        self.action.iter().try_for_each(Action::validate)?;
        match self.remedies.iter().find(|remedy| remedy.file.contains('/')) {
            Some(remedy) => Err((&remedy.file, "is not a file of the entry's own folder")),
            None => Ok(()),
        }
    }

    /// The versions about which the entry makes a claim.
    pub fn versions(&self) -> impl Iterator<Item = &str> {
        self.broken.keys().chain(&self.sound).chain(&self.fixed_in).map(String::as_str)
    }

    /// Whether this compiler has the bug on this platform. An unknown version is presumed to.
    pub fn applies(&self, compiler: Compiler, platform: &str, version: Option<&str>) -> bool {
        let versions = self.fixed_in.as_deref().zip(version);
        let is_fixed =
            versions.is_some_and(|(fixed, used)| Version::of(used) >= Version::of(fixed));
        self.compiler == compiler
            && (self.platforms.is_empty() || self.platforms.iter().any(|name| name == platform))
            && !is_fixed
    }
}

impl EntryError {
    /// An error at the first place where `text` has `token`.
    fn at(text: &str, token: &str, message: String) -> Self {
        let mut lines = (1..).zip(text.lines());
        let place = lines.find_map(|(number, line)| Some((number, line.find(token)? as u32 + 1)));
        let (line, column) = place.unwrap_or((1, 1));
        Self { line, column, message }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Igc => "IGC",
            Self::CpuRuntime => "CPU runtime",
        })
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crash => "crash",
            Self::Refusal => "refusal",
            Self::Hang => "hang",
            Self::WrongValue => "wrong value",
        })
    }
}
