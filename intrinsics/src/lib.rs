//! The routing table: which PTX forms exist and how each is lowered.
//!
//! `docs/table.md` describes the format. This crate reads it into types, checks it, and matches
//! forms against it. It knows nothing of the IR.

mod builder;
mod check;
mod effects;
mod feature;
mod form;
mod groups;
mod names;
mod operands;
mod route;
mod routines;
mod row;
mod schema;
mod source;
mod table;
mod target;
mod template;
mod terms;
mod tree;
mod types;

pub use builder::Builder;
pub use check::{Arity, Vocabulary};
pub use effects::Effect;
pub use feature::{Feature, KernelFeature, Requirement};
pub use form::{Form, ModifierGroup};
pub use groups::Groups;
pub use operands::{Field, Lanes, OperandSpec, Role};
pub use ptxe_workarounds::Compiler;
pub use route::{Condition, Route};
pub use routines::Code;
pub use row::{Row, Subject};
pub use schema::{Pattern, Wrapper};
pub use source::{Mistake, Name, look_up, unknown_name};
pub use table::{Table, embedded_files};
pub use target::{Target, builtin_platform, builtin_targets};
pub use template::Template;
pub use terms::{Path, Terms};
pub use tree::{Choices, Node, Search, Test, Tree};
pub use types::{PtxType, TypeKind};
