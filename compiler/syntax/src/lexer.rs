//! Splits text into tokens. No identifier is reserved.

use memchr::{memchr, memchr3, memmem};

use crate::{Number, NumberList, Span, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive, modifier, type or selector, without its dot.
    Dotted(&'a str),
    Number(Number),
    /// Without its quotes.
    String(&'a str),
    Symbol(Symbol),
    /// The reader makes these of `Dotted` tokens, in declarations only.
    Keyword(Keyword),
    /// The reader makes these too, in declarations only.
    Numbers(NumberList<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Alias,
    Align,
    Attribute,
    BranchTargets,
    CallPrototype,
    CallTargets,
    Entry,
    Func,
    Pragma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Colon,
    Question,
    At,
    Assign,
    Sink,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Bang,
    Tilde,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    AndAnd,
    OrOr,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    pub position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    /// The next token, or `None` at the end. An error consumes the text that it is about.
    pub fn next_token(&mut self) -> Result<Option<(Token<'a>, Span)>, SyntaxError> {
        self.skip_trivia()?;
        let start = self.position;
        if start >= self.text.len() {
            return Ok(None);
        }
        let token = match (self.byte(start), self.byte(start + 1)) {
            (b'a'..=b'z' | b'A'..=b'Z', _) => Ok(self.name()),
            (b'_' | b'$' | b'%', next) if is_word_byte(next) => Ok(self.name()),
            (b'0'..=b'9', _) => self.number(),
            (b'.', b'0'..=b'9') if self.is_fraction() => self.number(),
            (b'.', next) if is_word_byte(next) => Ok(self.dotted()),
            (b'"', _) => self.string(),
            (b'#', _) => {
                self.position = self.line_end(start);
                Err("a preprocessor directive is not PTX: run the C preprocessor first".into())
            }
            (first, second) => self.symbol(first, second),
        };
        let span = Span::new(start, self.position);
        token.map(|token| Some((token, span))).map_err(|message| span.error(message))
    }

    /// As [`Lexer::next_token`], with no error, and quick for what most instructions are made of.
    #[inline(always)]
    pub fn next_plain_token(&mut self) -> Option<(Token<'a>, Span)> {
        let start = self.scan(self.position, |byte| matches!(byte, b' ' | b'\t'));
        self.position = start;
        let token = match self.text.as_bytes().get(start..start + 2) {
            Some(&[mark @ (b',' | b';'), _]) => {
                self.position += 1;
                Token::Symbol(if mark == b',' { Symbol::Comma } else { Symbol::Semicolon })
            }
            Some([b'%', b'a'..=b'z']) => self.name(),
            Some([b'.', b'a'..=b'z']) => self.dotted(),
            _ => return self.next_token().ok()?,
        };
        Some((token, Span::new(start, self.position)))
    }

    /// Moves from behind a `{` to behind its `}`. Without one, moves to the end and gives false.
    pub fn skip_block(&mut self) -> bool {
        let bytes = self.text.as_bytes();
        let mut depth = 1usize;
        while let Some(offset) = memchr3(b'{', b'}', b'/', &bytes[self.position..]) {
            let found = self.position + offset;
            while let Some(quote) =
                bytes.get(self.position..found).and_then(|gap| memchr(b'"', gap))
            {
                self.position += quote;
                // A string without an end is reported when the block is parsed.
                let _ = self.string();
            }
            if self.position > found {
                continue;
            }
            self.position = found + 1;
            match (bytes[found], self.byte(found + 1)) {
                (b'{', _) => depth += 1,
                (b'}', _) if depth == 1 => return true,
                (b'}', _) => depth -= 1,
                (_, b'/') => self.position = self.line_end(found),
                (_, b'*') => self.position = self.comment_end(found).unwrap_or(bytes.len()),
                _ => {}
            }
        }
        self.position = bytes.len();
        false
    }

    /// The text before the position.
    pub fn passed(&self) -> &'a str {
        &self.text[..self.position]
    }

    fn byte(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    fn scan(&self, mut position: usize, accepts: impl Fn(u8) -> bool) -> usize {
        while accepts(self.byte(position)) {
            position += 1;
        }
        position
    }

    fn line_end(&self, from: usize) -> usize {
        memchr(b'\n', &self.text.as_bytes()[from..]).map_or(self.text.len(), |at| from + at)
    }

    fn comment_end(&self, start: usize) -> Option<usize> {
        memmem::find(&self.text.as_bytes()[start + 2..], b"*/").map(|at| start + at + 4)
    }

    /// Skips white space, comments, `@@DWARF` lines and the preprocessor's line markers.
    fn skip_trivia(&mut self) -> Result<(), SyntaxError> {
        loop {
            let start = self.scan(self.position, |byte| matches!(byte, b' ' | b'\t'..=b'\r'));
            self.position = match (self.byte(start), self.byte(start + 1)) {
                (b'/', b'/') => self.line_end(start),
                (b'/', b'*') => match self.comment_end(start) {
                    Some(end) => end,
                    None => {
                        self.position = self.text.len();
                        let message = "this comment is never closed: is the file truncated?";
                        return Err(Span::new(start, start + 2).error(message));
                    }
                },
                (b'@', b'@') if self.text[start..].starts_with("@@DWARF") => self.line_end(start),
                (b'#', _) if is_line_marker(&self.text[start + 1..]) => self.line_end(start),
                _ => {
                    self.position = start;
                    return Ok(());
                }
            };
        }
    }

    #[inline(always)]
    fn name(&mut self) -> Token<'a> {
        let start = self.position;
        self.position = self.scan(start + 1, is_word_byte);
        Token::Name(&self.text[start..self.position])
    }

    #[inline(always)]
    fn dotted(&mut self) -> Token<'a> {
        let start = self.position + 1;
        let mut end = self.scan(start, is_word_byte);
        while self.byte(end) == b':' && self.byte(end + 1) == b':' {
            end = self.scan(end + 2, is_word_byte);
        }
        self.position = end;
        Token::Dotted(&self.text[start..end])
    }

    /// Tells the number `.25` from the modifier `.2d`.
    fn is_fraction(&self) -> bool {
        let follows_word = self.position > 0 && is_word_byte(self.byte(self.position - 1));
        !follows_word && !is_word_byte(self.byte(self.decimal_end()))
    }

    /// The end of the digits, fraction and exponent here, each of which may be absent.
    fn decimal_end(&self) -> usize {
        let digits = |from| self.scan(from, |byte| byte.is_ascii_digit());
        let mut end = digits(self.position);
        if self.byte(end) == b'.' && !matches!(self.byte(end + 1), b'a'..=b'd' | b'f'..=b'z') {
            end = digits(end + 1);
        }
        if matches!(self.byte(end), b'e' | b'E') {
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if self.byte(exponent).is_ascii_digit() {
                end = digits(exponent);
            }
        }
        end
    }

    fn number(&mut self) -> Result<Token<'a>, String> {
        let start = self.position;
        self.position = self.scan(self.decimal_end(), is_word_byte);
        crate::constant::literal(&self.text[start..self.position]).map(Token::Number)
    }

    fn string(&mut self) -> Result<Token<'a>, String> {
        let start = self.position + 1;
        let mut end = start;
        while end < self.text.len() && self.byte(end) != b'\n' {
            match (self.byte(end), self.byte(end + 1)) {
                (b'"', _) => {
                    self.position = end + 1;
                    return Ok(Token::String(&self.text[start..end]));
                }
                (b'\\', b'"' | b'\\') => end += 2,
                _ => end += 1,
            }
        }
        self.position = end;
        Err("this string has no closing quote".into())
    }

    fn symbol(&mut self, first: u8, second: u8) -> Result<Token<'a>, String> {
        let (symbol, length) = match (first, second) {
            (b'<', b'<') => (Symbol::ShiftLeft, 2),
            (b'>', b'>') => (Symbol::ShiftRight, 2),
            (b'<', b'=') => (Symbol::LessEqual, 2),
            (b'>', b'=') => (Symbol::GreaterEqual, 2),
            (b'=', b'=') => (Symbol::Equal, 2),
            (b'!', b'=') => (Symbol::NotEqual, 2),
            (b'&', b'&') => (Symbol::AndAnd, 2),
            (b'|', b'|') => (Symbol::OrOr, 2),
            (b'(', _) => (Symbol::OpenParen, 1),
            (b')', _) => (Symbol::CloseParen, 1),
            (b'[', _) => (Symbol::OpenBracket, 1),
            (b']', _) => (Symbol::CloseBracket, 1),
            (b'{', _) => (Symbol::OpenBrace, 1),
            (b'}', _) => (Symbol::CloseBrace, 1),
            (b',', _) => (Symbol::Comma, 1),
            (b';', _) => (Symbol::Semicolon, 1),
            (b':', _) => (Symbol::Colon, 1),
            (b'?', _) => (Symbol::Question, 1),
            (b'@', _) => (Symbol::At, 1),
            (b'=', _) => (Symbol::Assign, 1),
            (b'_', _) => (Symbol::Sink, 1),
            (b'+', _) => (Symbol::Plus, 1),
            (b'-', _) => (Symbol::Minus, 1),
            (b'*', _) => (Symbol::Star, 1),
            (b'/', _) => (Symbol::Slash, 1),
            (b'%', _) => (Symbol::Percent, 1),
            (b'!', _) => (Symbol::Bang, 1),
            (b'~', _) => (Symbol::Tilde, 1),
            (b'<', _) => (Symbol::Less, 1),
            (b'>', _) => (Symbol::Greater, 1),
            (b'&', _) => (Symbol::And, 1),
            (b'^', _) => (Symbol::Xor, 1),
            (b'|', _) => (Symbol::Or, 1),
            _ => {
                let character = self.text[self.position..].chars().next().unwrap_or_default();
                self.position += character.len_utf8();
                return Err(if character.is_ascii_graphic() {
                    format!("unexpected character `{character}`")
                } else {
                    format!("unexpected character U+{:04X}", u32::from(character))
                });
            }
        };
        self.position += length;
        Ok(Token::Symbol(symbol))
    }
}

fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Whether the text behind a `#` is what the C preprocessor leaves: `# 12 "file"` or `#line 12`.
fn is_line_marker(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t']);
    text.starts_with("line") || text.starts_with(|first: char| first.is_ascii_digit())
}
