//! Feeds one statement at a time to the grammar, and puts what goes wrong into words.

use lalrpop_util::ParseError;

use crate::declaration::{Parsed, begins_declaration};
use crate::grammar::StatementParser;
use crate::lexer::{Keyword, Lexer, Symbol, Token};
use crate::{
    MAX_ERRORS, MAX_NESTING, MAX_STATEMENT_TOKENS, MAX_TOKENS, NumberList, Span, SyntaxError, Word,
};

type Result<T> = std::result::Result<T, SyntaxError>;

pub struct Reader<'a> {
    pub text: &'a str,
    pub lexer: Lexer<'a>,
    pub errors: Vec<SyntaxError>,
    /// The tokens of the statements so far.
    pub tokens: usize,
    /// What to call the end of the text.
    end: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, position: usize, end: &'static str) -> Self {
        Self { text, lexer: Lexer::new(text, position), errors: Vec::new(), tokens: 0, end }
    }

    pub fn report(&mut self, error: SyntaxError) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        } else if self.errors.len() == MAX_ERRORS {
            self.errors.push(error.span.error("too many errors; the rest was not read"));
        }
    }

    /// Whether to read on, with `count` items read. Reports the limit that forbids it.
    pub fn may_go_on(&mut self, count: usize, limit: usize, items: &str) -> bool {
        let excess = match () {
            () if self.tokens > MAX_TOKENS => format!("{MAX_TOKENS} tokens"),
            () if count > limit => format!("{limit} {items}"),
            () => return self.errors.len() <= MAX_ERRORS,
        };
        let here = Span::new(self.lexer.position, self.lexer.position);
        self.report(here.limit(format!("the {items} up to here exceed the limit of {excess}")));
        false
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        let mut lexer = self.lexer;
        Some(lexer.next_token().ok()??.0)
    }

    pub fn eat(&mut self, symbol: Symbol) -> bool {
        let mut lexer = self.lexer;
        let is_next =
            matches!(lexer.next_token(), Ok(Some((Token::Symbol(next), _))) if next == symbol);
        if is_next {
            self.lexer = lexer;
        }
        is_next
    }

    /// Takes the next token if `accept` makes something of it.
    pub fn expect<T>(
        &mut self,
        what: &str,
        accept: impl FnOnce(Token<'a>, Span) -> Option<T>,
    ) -> Result<T> {
        let mut lexer = self.lexer;
        let Some((token, span)) = lexer.next_token()? else {
            return Err(self.unexpected_end(what));
        };
        let value = accept(token, span).ok_or_else(|| self.unexpected(what, span))?;
        self.lexer = lexer;
        Ok(value)
    }

    pub fn expect_symbol(&mut self, what: &str, symbol: Symbol) -> Result<Span> {
        self.expect(what, |token, span| (token == Token::Symbol(symbol)).then_some(span))
    }

    pub fn expect_name(&mut self, what: &str) -> Result<Word<'a>> {
        self.expect(what, |token, span| match token {
            Token::Name(text) => Some(Word { text, span }),
            _ => None,
        })
    }

    pub fn expect_integer(&mut self, what: &str) -> Result<(u64, Span)> {
        self.expect(what, |token, span| match token {
            Token::Number(number) => Some((crate::constant::integer_bits(number)?, span)),
            _ => None,
        })
    }

    pub fn unexpected(&self, what: &str, span: Span) -> SyntaxError {
        let found: String = self.slice(span).chars().take(40).collect();
        span.error(format!("expected {what}, found `{found}`"))
    }

    fn unexpected_end(&self, what: &str) -> SyntaxError {
        let end = self.text.trim_end().len();
        Span::new(end, end).error(format!("expected {what}, found {}", self.end))
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn begins_line(&self, span: Span) -> bool {
        self.text[..span.start as usize].trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// Reads what follows `.file`.
    pub fn skip_file(&mut self) -> Result<()> {
        self.expect_integer("a file number")?;
        let string = |token, _| matches!(token, Token::String(_)).then_some(());
        self.expect("a file name in quotes", string)?;
        // LLVM may write a folder and a name.
        let _ = self.expect("", string);
        while self.eat(Symbol::Comma) {
            self.expect_integer("a time stamp or a size")?;
        }
        Ok(())
    }

    /// Reads what follows `.loc`.
    pub fn skip_location(&mut self) -> Result<()> {
        self.skip_position()?;
        while self.eat(Symbol::Comma) {
            let is_position =
                self.expect("`function_name` or `inlined_at`", |token, _| match token {
                    Token::Name("inlined_at") => Some(true),
                    Token::Name("function_name") => Some(false),
                    _ => None,
                })?;
            if is_position {
                self.skip_position()?;
                continue;
            }
            self.expect_section_label()?;
            if self.eat(Symbol::Plus) {
                self.expect_integer("an offset")?;
            }
        }
        Ok(())
    }

    pub fn expect_section_label(&mut self) -> Result<()> {
        self.expect("a name", |token, _| {
            matches!(token, Token::Name(_) | Token::Dotted(_)).then_some(())
        })
    }

    fn skip_position(&mut self) -> Result<()> {
        for what in ["a file number", "a line number", "a column number"] {
            self.expect_integer(what)?;
        }
        Ok(())
    }

    /// Parses the statement that begins at `first`. When all that it lacks is its `;`, reports
    /// that, moves to the next statement and gives `None`.
    pub fn statement(&mut self, first: Span) -> Result<Option<Parsed<'a>>> {
        self.lexer.position = first.start as usize;
        let mut tokens = StatementTokens {
            lexer: self.lexer,
            count: 0,
            is_declaration: self.slice(first).starts_with('.'),
            depth: 0,
            is_function: false,
            is_in_pragma: false,
            is_finished: false,
        };
        let outcome = StatementParser::new().parse(&mut tokens);
        self.tokens += tokens.count;
        let error = match outcome {
            _ if tokens.count > MAX_STATEMENT_TOKENS => {
                return Err(first.limit(format!(
                    "this statement exceeds the limit of {MAX_STATEMENT_TOKENS} tokens"
                )));
            }
            Ok(parsed) => {
                self.lexer = tokens.lexer;
                return Ok(Some(parsed));
            }
            Err(ParseError::User { error }) => error,
            Err(ParseError::UnrecognizedToken { token: (start, _, end), expected }) => {
                self.unexpected(&describe(&expected), Span::new(start, end))
            }
            Err(ParseError::UnrecognizedEof { expected, .. }) => {
                self.unexpected_end(&describe(&expected))
            }
            Err(ParseError::InvalidToken { .. } | ParseError::ExtraToken { .. }) => {
                self.unexpected("a statement", first)
            }
        };
        let failed_at = tokens.lexer.position;
        match self.missing_semicolon(failed_at).filter(|_| !tokens.is_function) {
            Some(end) => {
                self.report(Span::new(end, end).error("expected `;`"));
                self.lexer.position = end;
                Ok(None)
            }
            None => Err(error),
        }
    }

    /// Where a complete-looking line of this statement is followed by the start of another one.
    fn missing_semicolon(&self, failed_at: usize) -> Option<usize> {
        let mut lexer = self.lexer;
        let mut depth = 0;
        let (mut previous, mut previous_span) = lexer.next_token().ok()??;
        while lexer.position < failed_at {
            depth += nesting_change(previous);
            let (token, span) = lexer.next_token().ok()??;
            let could_end =
                matches!(previous, Token::Name(_) | Token::Dotted(_) | Token::Number(_))
                    || nesting_change(previous) < 0
                    || matches!(previous, Token::String(_) | Token::Symbol(Symbol::Greater));
            let could_begin = match token {
                Token::Name(_) => {
                    lexer.position == failed_at
                        || self.text[lexer.position..].starts_with(['.', ':'])
                }
                Token::Dotted(word) => begins_declaration(word) || matches!(word, "loc" | "file"),
                Token::Symbol(Symbol::OpenBrace) => lexer.position == failed_at,
                _ => token == Token::Symbol(Symbol::At),
            };
            let closes_scope = token == Token::Symbol(Symbol::CloseBrace);
            if depth == 0 && could_end && (closes_scope || (could_begin && self.begins_line(span)))
            {
                return Some(previous_span.end as usize);
            }
            (previous, previous_span) = (token, span);
        }
        None
    }
}

/// The tokens of one statement: up to its `;`, or to the `{` of a function's body.
struct StatementTokens<'a> {
    lexer: Lexer<'a>,
    count: usize,
    is_declaration: bool,
    depth: isize,
    is_function: bool,
    is_in_pragma: bool,
    is_finished: bool,
}

impl<'a> Iterator for StatementTokens<'a> {
    type Item = Result<(usize, Token<'a>, usize)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_finished || self.count > MAX_STATEMENT_TOKENS {
            return None;
        }
        self.count += 1;
        let (mut token, mut span) = match self.lexer.next_token() {
            Ok(next) => next?,
            Err(error) => return Some(Err(error)),
        };
        if let Token::Dotted(word) = token
            && self.is_declaration
        {
            token = keyword(word).map_or(token, Token::Keyword);
        }
        if self.is_declaration
            && !self.is_function
            && token == Token::Symbol(Symbol::OpenBrace)
            && let Some(list) = NumberList::read(&mut self.lexer)
        {
            (token, span.end) = (Token::Numbers(list), self.lexer.position as u32);
        }
        match token {
            Token::Keyword(Keyword::Entry | Keyword::Func) => self.is_function = true,
            Token::Keyword(Keyword::Pragma) => self.is_in_pragma = self.is_function,
            Token::Symbol(Symbol::Semicolon) => {
                self.is_finished = !std::mem::take(&mut self.is_in_pragma);
            }
            Token::Symbol(Symbol::OpenBrace) => {
                self.is_finished = self.is_function && self.depth == 0;
            }
            _ => {}
        }
        self.depth += nesting_change(token);
        if self.depth > MAX_NESTING as isize {
            return Some(Err(span.limit(format!("brackets nest more than {MAX_NESTING} deep"))));
        }
        Some(Ok((span.start as usize, token, span.end as usize)))
    }
}

fn nesting_change(token: Token<'_>) -> isize {
    match token {
        Token::Symbol(Symbol::OpenParen | Symbol::OpenBracket | Symbol::OpenBrace) => 1,
        Token::Symbol(Symbol::CloseParen | Symbol::CloseBracket | Symbol::CloseBrace) => -1,
        _ => 0,
    }
}

fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "alias" => Keyword::Alias,
        "align" => Keyword::Align,
        "attribute" => Keyword::Attribute,
        "branchtargets" => Keyword::BranchTargets,
        "callprototype" => Keyword::CallPrototype,
        "calltargets" => Keyword::CallTargets,
        "entry" => Keyword::Entry,
        "func" => Keyword::Func,
        "pragma" => Keyword::Pragma,
        _ => return None,
    })
}

/// The few of the grammar's expected terminals that a reader would think of.
fn describe(expected: &[String]) -> String {
    let has = |terminal: &str| expected.iter().any(|other| other.trim_matches('"') == terminal);
    if has("~") {
        return if has(";") { "an operand or `;`" } else { "an operand" }.into();
    }
    let closers = [",", ";", ")", "]", "}"].into_iter().filter(|closer| has(closer));
    let mut choices: Vec<String> = closers.map(|closer| format!("`{closer}`")).collect();
    if has("{") {
        choices.push("`{`".into());
    }
    if has(".align") && !has("identifier") {
        choices.push("a declaration".into());
    }
    let words = [("identifier", "a name"), ("number", "a number"), ("string", "a string")];
    if choices.is_empty() {
        choices.extend(words.iter().filter(|word| has(word.0)).map(|word| word.1.to_owned()));
    }
    if choices.is_empty() {
        choices.extend(expected.iter().take(3).map(|other| match other.as_str() {
            "dotted" => "a directive".into(),
            quoted => quoted.replace('"', "`"),
        }));
    }
    choices.join(" or ")
}
