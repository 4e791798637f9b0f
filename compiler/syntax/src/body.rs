//! The body of a function.

use std::collections::HashMap;

use crate::declaration::{LabelRange, Parsed, begins_declaration};
use crate::lexer::{Symbol, Token};
use crate::reader::Reader;
use crate::shortcut::{plain_instruction, plain_registers};
use crate::{MAX_STATEMENTS, Span, Statement, SyntaxError, Word};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Parses the function body at `span` of `text`, and gives its statements with every error.
pub fn parse_body(text: &str, span: Span) -> (Vec<Statement<'_>>, Vec<SyntaxError>) {
    let is_block = |block: &str| block.starts_with('{') && block.ends_with('}');
    if !text.get(span.start as usize..span.end as usize).is_some_and(is_block) {
        return (Vec::new(), vec![span.error("a function body must stand in braces")]);
    }
    let inside = &text[..span.end as usize - 1];
    let lines = memchr::memchr_iter(b'\n', &inside.as_bytes()[span.start as usize..]).count();
    let mut body = Body {
        reader: Reader::new(inside, span.start as usize + 1, "the end of the function"),
        statements: Vec::with_capacity(lines.min(MAX_RESERVED_STATEMENTS)),
        depth: 0,
        target_lists: Vec::new(),
    };
    while body.reader.may_go_on(body.statements.len(), MAX_STATEMENTS, "statements") {
        match body.reader.lexer.next_token() {
            Ok(None) => break,
            Ok(Some((token, span))) => {
                if let Err(error) = body.statement(token, span) {
                    body.reader.report(error);
                    body.skip_statement(span);
                }
            }
            Err(error) => body.reader.report(error),
        }
    }
    if body.depth > 0 && body.reader.errors.is_empty() {
        body.reader.report(span.error("a `}` is missing in this function"));
    }
    body.statements.extend((0..body.depth).map(|_| Statement::CloseScope));
    body.expand_target_lists();
    (body.statements, body.reader.errors)
}

struct Body<'a> {
    reader: Reader<'a>,
    statements: Vec<Statement<'a>>,
    depth: usize,
    /// Each `.branchtargets` statement's index and list, which is filled in at the end.
    target_lists: Vec<(usize, Vec<LabelRange<'a>>)>,
}

impl<'a> Body<'a> {
    fn statement(&mut self, token: Token<'a>, span: Span) -> Result<()> {
        if let Some((instruction, tokens)) = plain_instruction(&mut self.reader.lexer, token, span)
        {
            self.reader.tokens += tokens;
            self.statements.push(Statement::Instruction(instruction));
            return Ok(());
        }
        if let Some((registers, tokens)) = plain_registers(&mut self.reader.lexer, token, span) {
            self.reader.tokens += tokens;
            self.statements.push(Statement::Variable(registers.into()));
            return Ok(());
        }
        match token {
            Token::Symbol(Symbol::Semicolon) => {}
            Token::Symbol(Symbol::OpenBrace) => {
                self.depth += 1;
                self.statements.push(Statement::OpenScope);
            }
            Token::Symbol(Symbol::CloseBrace) if self.depth > 0 => {
                self.depth -= 1;
                self.statements.push(Statement::CloseScope);
            }
            // An error before this one has swallowed the `{`.
            Token::Symbol(Symbol::CloseBrace) if !self.reader.errors.is_empty() => {}
            Token::Name(text) if self.reader.eat(Symbol::Colon) => {
                self.label(Word { text, span })?
            }
            Token::Name(_) | Token::Symbol(Symbol::At) => self.plain_statement(span)?,
            Token::Dotted("loc") => self.reader.skip_location()?,
            Token::Dotted("file") => self.reader.skip_file()?,
            Token::Dotted(word) if begins_declaration(word) => self.plain_statement(span)?,
            Token::Dotted(word) if needs_label(word) => {
                return Err(span.error(format!("`.{word}` needs a label before it")));
            }
            Token::Dotted(word) => {
                return Err(span.error(format!("unknown directive `.{word}` in a function")));
            }
            _ => return Err(self.reader.unexpected("an instruction", span)),
        }
        Ok(())
    }

    fn plain_statement(&mut self, first: Span) -> Result<()> {
        match self.reader.statement(first)? {
            None => {}
            Some(Parsed::Instruction(instruction)) => {
                self.statements.push(Statement::Instruction(instruction));
            }
            Some(Parsed::Variables(variables)) => {
                self.statements
                    .extend(variables.into_iter().map(Box::new).map(Statement::Variable));
            }
            Some(Parsed::Pragma(strings)) => {
                self.statements.extend(strings.into_iter().map(Statement::Pragma));
            }
            Some(_) => return Err(first.error("this may not stand inside a function")),
        }
        Ok(())
    }

    fn label(&mut self, label: Word<'a>) -> Result<()> {
        if !matches!(self.reader.peek(), Some(Token::Dotted(word)) if needs_label(word)) {
            self.statements.push(Statement::Label(label));
            return Ok(());
        }
        let first = self.reader.expect("a directive", |_, span| Some(span))?;
        let statement = match self.reader.statement(first)? {
            Some(Parsed::Prototype(signature)) => Statement::Prototype(label, signature),
            Some(Parsed::CallTargets(functions)) => Statement::CallTargets(label, functions),
            Some(Parsed::BranchTargets(targets)) => {
                self.target_lists.push((self.statements.len(), targets));
                Statement::BranchTargets(label, Vec::new())
            }
            _ => return Ok(()),
        };
        self.statements.push(statement);
        Ok(())
    }

    /// Skips the statement that begins at `first`: to its `;`, or to the `}` of its scope.
    /// `.loc` and `.file` have no `;`, and end with their line.
    fn skip_statement(&mut self, first: Span) {
        let ends_with_line = matches!(self.reader.slice(first), ".loc" | ".file");
        self.reader.lexer.position = first.end as usize;
        let mut depth = 0usize;
        loop {
            let Ok(next) = self.reader.lexer.next_token() else { continue };
            let Some((token, span)) = next else { return };
            let closes_scope = depth == 0 && token == Token::Symbol(Symbol::CloseBrace);
            if closes_scope || (ends_with_line && self.reader.begins_line(span)) {
                self.reader.lexer.position = span.start as usize;
                return;
            }
            match token {
                Token::Symbol(Symbol::Semicolon) => return,
                Token::Symbol(Symbol::OpenBrace) => depth += 1,
                Token::Symbol(Symbol::CloseBrace) => depth -= 1,
                _ => {}
            }
        }
    }

    /// `L<3>` stands for `L0, L1, L2`. The tree borrows its words, so they come from the labels.
    fn expand_target_lists(&mut self) {
        if self.target_lists.is_empty() {
            return;
        }
        let labels: HashMap<&str, &'a str> = (self.statements.iter())
            .filter_map(|statement| match statement {
                Statement::Label(label) => Some((label.text, label.text)),
                _ => None,
            })
            .collect();
        let mut budget = MAX_EXPANDED_TARGETS;
        for (index, list) in std::mem::take(&mut self.target_lists) {
            let Statement::BranchTargets(_, targets) = &mut self.statements[index] else {
                continue;
            };
            for (word, count) in list {
                let Some(count) = count else {
                    targets.push(word);
                    continue;
                };
                let Some(rest) = budget.checked_sub(count) else {
                    let message = format!("more than {MAX_EXPANDED_TARGETS} branch targets");
                    return self.reader.report(word.span.limit(message));
                };
                budget = rest;
                for name in (0..count).map(|number| format!("{}{number}", word.text)) {
                    let Some(text) = labels.get(name.as_str()) else {
                        self.reader.report(word.span.error(format!("there is no label `{name}`")));
                        break;
                    };
                    targets.push(Word { text, ..word });
                }
            }
        }
    }
}

/// Lines may be empty, so their number is only a guess at that of the statements.
const MAX_RESERVED_STATEMENTS: usize = 1 << 16;

/// How many labels the `L<N>` ranges of one function may stand for.
const MAX_EXPANDED_TARGETS: u64 = 1 << 20;

fn needs_label(directive: &str) -> bool {
    matches!(directive, "callprototype" | "calltargets" | "branchtargets")
}
