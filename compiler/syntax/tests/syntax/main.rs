//! The front end's tests: text in, a compact rendering of the tree or of the errors out.

mod accepted;
mod decoding;
mod errors;
mod robustness;

use ptxe_syntax::{Module, Span, Statement, SyntaxError, parse_body, parse_module};

const HEADER: &str = ".version 9.0\n.target sm_80\n.address_size 64\n";

/// The module, the statements of all its bodies, and all errors.
fn parse_all(text: &str) -> (Module<'_>, Vec<Statement<'_>>, Vec<SyntaxError>) {
    let (module, mut errors) = parse_module(text);
    let mut statements = Vec::new();
    for span in module.functions.iter().filter_map(|function| function.body) {
        let (more_statements, more_errors) = parse_body(text, span);
        statements.extend(more_statements);
        errors.extend(more_errors);
    }
    (module, statements, errors)
}

fn parse_valid(text: &str) -> (Module<'_>, Vec<Statement<'_>>) {
    let (module, statements, errors) = parse_all(text);
    assert_eq!(render(text, &errors), [""; 0], "in {text}");
    (module, statements)
}

/// `line:column: message` for each error.
fn render(text: &str, errors: &[SyntaxError]) -> Vec<String> {
    let place = |span: Span| {
        let before = &text[..span.start as usize];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        format!("{}:{}", before.matches('\n').count() + 1, before.len() - line_start + 1)
    };
    errors.iter().map(|error| format!("{}: {}", place(error.span), error.message)).collect()
}

/// A module whose only kernel's body begins on line 5.
fn kernel(body: &str) -> String {
    format!("{HEADER}.entry k() {{\n{body}\n}}\n")
}
