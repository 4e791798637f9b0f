//! The PTX lexer, grammar and syntax tree.
//!
//! [`parse_module`] and [`parse_body`] walk the text and hand one statement at a time to the
//! grammar. So an error costs one statement, and scopes may nest to any depth.

mod ast;
mod body;
mod constant;
mod declaration;
mod decode;
mod expression;
mod lexer;
mod module;
mod numbers;
mod reader;
mod shortcut;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar
);

pub use ast::*;
pub use body::parse_body;
pub use decode::{decode, decode_text, is_dump};
pub use module::parse_module;
pub use numbers::NumberList;

/// How deeply the brackets of one operand, expression or initialiser may nest.
pub const MAX_NESTING: usize = 64;

/// What one file declares outside functions.
const MAX_DECLARATIONS: usize = 1 << 20;

/// The statements of one function.
const MAX_STATEMENTS: usize = 1 << 21;

/// The tokens in either. A [`NumberList`] is one, and debug information has none.
const MAX_TOKENS: usize = 1 << 24;

/// The tokens of one statement.
const MAX_STATEMENT_TOKENS: usize = 1 << 22;

/// Parsing stops after this many errors.
pub const MAX_ERRORS: usize = 50;

impl Span {
    fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    fn error(self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { span: self, message: message.into(), is_limit: false }
    }

    fn limit(self, message: String) -> SyntaxError {
        SyntaxError { span: self, message, is_limit: true }
    }
}
