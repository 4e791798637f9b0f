//! The RON files as they are written.

use std::collections::BTreeMap;

use serde::Deserialize;

pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableFile {
    pub version: u32,
    #[serde(default)]
    pub sets: BTreeMap<String, String>,
    #[serde(default)]
    pub rows: Vec<RowText>,
    #[serde(default)]
    pub targets: Vec<Target>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RowText {
    pub form: Option<String>,
    pub register: Option<String>,
    pub function: Option<String>,
    pub pattern: Option<Pattern>,
    pub tree: Option<String>,
    pub operands: String,
    pub unless: Vec<String>,
    pub define: BTreeMap<String, String>,
    pub wrappers: Vec<Wrapper>,
    pub routes: Vec<Route>,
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

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub enum Route {
    Spirv(String),
    OpenCl(String),
    Rounded(String, String),
    Builtin(String),
    Visa(String),
    Ptx(String),
    Routine(String),
    Builder(String),
    Refuse(String),
    Hide(String),
    Next,
    When(Vec<Condition>, Box<Route>),
    Does(Vec<crate::Effect>, Box<Route>),
    Optional(Box<Route>),
    Whole(Box<Route>),
}

impl Route {
    /// This route and those nested in it, outermost first.
    pub fn layers(&self) -> impl Iterator<Item = &Route> {
        std::iter::successors(Some(self), |route| match route {
            Route::When(_, inner)
            | Route::Does(_, inner)
            | Route::Optional(inner)
            | Route::Whole(inner) => Some(inner),
            _ => None,
        })
    }

    /// The route inside all conditions and markers.
    pub fn action(&self) -> &Route {
        self.layers().last().unwrap_or(self)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.layers().flat_map(|layer| match layer {
            Route::When(conditions, _) => conditions.as_slice(),
            _ => &[],
        })
    }

    /// What the route declares that it does.
    pub fn effects(&self) -> Option<&[crate::Effect]> {
        self.layers().find_map(|layer| match layer {
            Route::Does(effects, _) => Some(effects.as_slice()),
            _ => None,
        })
    }

    pub fn is_optional(&self) -> bool {
        self.layers().any(|layer| matches!(layer, Route::Optional(_)))
    }

    pub fn is_whole(&self) -> bool {
        self.layers().any(|layer| matches!(layer, Route::Whole(_)))
    }

    /// The kind of the action as users see it, and its text.
    pub fn kind_and_text(&self) -> (&'static str, &str) {
        match self {
            Route::Spirv(text) | Route::Rounded(text, _) => ("spirv", text),
            Route::OpenCl(text) => ("opencl", text),
            Route::Builtin(text) => ("builtin", text),
            Route::Visa(text) => ("visa", text),
            Route::Ptx(text) => ("ptx", text),
            Route::Routine(text) => ("routine", text),
            Route::Builder(text) => ("builder", text),
            Route::Refuse(text) => ("refused", text),
            Route::Hide(text) => ("hide", text),
            Route::Next => ("next", "row"),
            Route::When(_, inner)
            | Route::Does(_, inner)
            | Route::Optional(inner)
            | Route::Whole(inner) => inner.kind_and_text(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub enum Condition {
    Feature(String),
    Bug(String),
    Is(String),
    Constant(String),
    Equals(String, u64),
    Not(Box<Condition>),
}

impl Condition {
    /// The condition inside any negations.
    pub fn positive(&self) -> &Condition {
        match self {
            Condition::Not(inner) => inner.positive(),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Wrapper {
    Packed,
    Ftz,
    Sat,
    Relu,
}

/// What code is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    pub name: String,
    /// The name that `ocloc -device` takes.
    #[serde(default)]
    pub igc_device: Option<String>,
    pub max_parameter_bytes: u32,
    pub max_shared_bytes: u32,
    pub features: Vec<String>,
}

impl Target {
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|candidate| candidate == feature)
    }
}
