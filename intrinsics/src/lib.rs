//! The routing table: which PTX forms exist and how each is lowered.
//!
//! `docs/table.md` describes the format. This crate reads it and matches forms against it, and
//! knows nothing of the IR.

mod effects;
mod form;
mod groups;
mod operands;
mod routines;
mod schema;
mod table;
mod template;
mod tree;
mod types;

pub use effects::Effect;
pub use form::{Form, ModifierGroup};
pub use groups::Groups;
pub use operands::{Field, OperandSpec, Role};
pub use routines::Routine;
pub use schema::{Condition, Pattern, Route, Target, Wrapper};
pub use table::{Row, Subject, Table, TableError, embedded_files};
pub use template::expand;
pub use tree::{Choices, Node, Search, Test, Tree};
pub use types::{PtxType, TypeKind};
