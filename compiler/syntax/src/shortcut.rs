//! Reads the plainest statements, which are nearly all, several times faster than the grammar.
//!
//! It never reports an error: whatever it does not know is left to the grammar, which is the definition.

use crate::declaration::{Declarator, Qualifier, variable};
use crate::lexer::{Lexer, Symbol, Token};
use crate::{Guard, Instruction, Number, Operand, OperandKind, Span, Variable, Word, constant};

/// More than any instruction has.
const MOST_TOKENS: usize = 1024;

/// The instruction that starts with this token, and its number of tokens. Only then does the lexer
/// move, to behind its `;`.
pub fn plain_instruction<'a>(
    lexer: &mut Lexer<'a>,
    token: Token<'a>,
    span: Span,
) -> Option<(Instruction<'a>, usize)> {
    let mut cursor = Cursor { lexer: *lexer, token, span, end: span.start, count: 1 };
    let instruction = cursor.instruction()?;
    *lexer = cursor.lexer;
    Some((instruction, cursor.count))
}

/// Likewise for `.reg .b32 %r<9>;`, of which each function has several.
pub fn plain_registers<'a>(
    lexer: &mut Lexer<'a>,
    token: Token<'a>,
    span: Span,
) -> Option<(Variable<'a>, usize)> {
    let mut cursor = Cursor { lexer: *lexer, token, span, end: span.start, count: 1 };
    let registers = cursor.registers()?;
    *lexer = cursor.lexer;
    Some((registers, cursor.count))
}

struct Cursor<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    span: Span,
    /// Where the last token that was taken ends.
    end: u32,
    count: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        self.end = self.span.end;
        (self.token, self.span) = self.lexer.next_plain_token()?;
        self.count += 1;
        (self.count <= MOST_TOKENS).then_some(())
    }

    fn is_at(&self, symbol: Symbol) -> bool {
        matches!(self.token, Token::Symbol(own) if own == symbol)
    }

    /// Tells whether the symbol was there.
    #[inline(always)]
    fn eat(&mut self, symbol: Symbol) -> Option<bool> {
        if self.is_at(symbol) { self.advance().map(|()| true) } else { Some(false) }
    }

    fn name(&mut self) -> Option<Word<'a>> {
        let Token::Name(text) = self.token else { return None };
        let word = Word { text, span: self.span };
        self.advance().map(|()| word)
    }

    fn instruction(&mut self) -> Option<Instruction<'a>> {
        let mut guard = None;
        if self.eat(Symbol::At)? {
            guard = Some(Guard { is_negated: self.eat(Symbol::Bang)?, predicate: self.name()? });
        }
        let opcode = self.name()?;
        while matches!(self.token, Token::Dotted(_)) && self.span.start == self.end {
            self.advance()?;
        }
        let spelling = self.lexer.passed()[opcode.span.start as usize..self.end as usize].into();
        let mut operands = Vec::with_capacity(4);
        while !self.is_at(Symbol::Semicolon) {
            if !operands.is_empty() && !self.eat(Symbol::Comma)? {
                return None;
            }
            operands.push(self.operand()?);
        }
        let span = Span { end: self.end, ..opcode.span };
        Some(Instruction { guard, opcode, spelling, operands, span })
    }

    fn registers(&mut self) -> Option<Variable<'a>> {
        let (Token::Dotted("reg"), reg) = (self.token, self.span) else { return None };
        self.advance()?;
        let Token::Dotted(ty @ ("pred" | "b16" | "b32" | "b64" | "f32" | "f64")) = self.token
        else {
            return None;
        };
        let qualifiers = [("reg", reg), (ty, self.span)]
            .map(|(text, span)| Qualifier::Word(Word { text, span }));
        self.advance()?;
        let (name, mut count) = (self.name()?, None);
        if self.eat(Symbol::Less)? {
            let Token::Number(Number::Signed(number)) = self.token else { return None };
            count = Some(number.try_into().ok()?);
            self.advance()?;
            self.eat(Symbol::Greater)?.then_some(())?;
        }
        let declarator = Declarator { name, count, dimensions: Vec::new(), initializer: None };
        variable(&qualifiers).ok()?(declarator).ok().filter(|_| self.is_at(Symbol::Semicolon))
    }

    fn operand(&mut self) -> Option<Operand<'a>> {
        let start = self.span.start;
        let kind = if self.eat(Symbol::OpenBracket)? {
            OperandKind::Address(self.items(Symbol::CloseBracket)?)
        } else if self.eat(Symbol::OpenBrace)? {
            OperandKind::Vector(self.items(Symbol::CloseBrace)?)
        } else {
            return self.item();
        };
        Some(Operand { kind, span: Span { start, end: self.end } })
    }

    fn items(&mut self, closer: Symbol) -> Option<Vec<Operand<'a>>> {
        let mut items = vec![self.item()?];
        while self.eat(Symbol::Comma)? {
            items.push(self.item()?);
        }
        self.eat(closer)?.then_some(items)
    }

    /// `8`, `-8`, `name`, `name.x` or `name+8`.
    #[inline(always)]
    fn item(&mut self) -> Option<Operand<'a>> {
        let start = self.span.start;
        let kind = match self.token {
            Token::Name("WARP_SZ") => return None,
            Token::Name(name) => {
                self.advance()?;
                if let Token::Dotted(selector) = self.token {
                    self.advance()?;
                    OperandKind::Name { name, selector: Some(selector) }
                } else if self.eat(Symbol::Plus)? {
                    OperandKind::Offset {
                        name,
                        offset: constant::integer_bits(self.number()?)? as i64,
                    }
                } else {
                    OperandKind::Name { name, selector: None }
                }
            }
            _ => OperandKind::Number(self.number()?),
        };
        Some(Operand { kind, span: Span { start, end: self.end } })
    }

    fn number(&mut self) -> Option<Number> {
        let is_negated = self.eat(Symbol::Minus)?;
        let Token::Number(number) = self.token else { return None };
        self.advance()?;
        if is_negated { constant::unary(Symbol::Minus, number).ok() } else { Some(number) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::declaration::Parsed;
    use crate::reader::Reader;

    /// Each text of up to five pieces behind an opcode.
    #[test]
    fn what_it_reads_is_what_the_grammar_reads() {
        const PIECES: [&str; 13] =
            ["a", ".x", "8", "0f3f800000", "WARP_SZ", "-", "+", ",", "[", "]", "{", "}", "("];
        let mut agreed = 0;
        for length in 0..=5 {
            for number in 0..PIECES.len().pow(length) {
                let piece = |place| PIECES[number / PIECES.len().pow(place) % PIECES.len()];
                let pieces: Vec<&str> = (0..length).map(piece).collect();
                let guard = ["", "@p ", "@!p "][number % 3];
                let text = format!("{guard}op.u32 {} ; next", pieces.join(" "));
                let mut lexer = Lexer::new(&text, 0);
                let (token, span) = lexer.next_token().unwrap().unwrap();
                let Some((short, tokens)) = plain_instruction(&mut lexer, token, span) else {
                    continue;
                };
                let mut reader = Reader::new(&text, 0, "the end");
                let Ok(Some(Parsed::Instruction(long))) = reader.statement(span) else {
                    panic!("the grammar refuses {text}")
                };
                assert_eq!(format!("{short:?}"), format!("{long:?}"), "{text}");
                assert_eq!(
                    (lexer.position, tokens),
                    (reader.lexer.position, reader.tokens),
                    "{text}"
                );
                agreed += 1;
            }
        }
        assert!(agreed > 100, "only {agreed} took the shortcut");
    }

    #[test]
    fn its_registers_are_the_grammar_s() {
        const PIECES: [&str; 9] = [".b32", ".v2", "%r", "WARP_SZ", "<", ">", "8", "-", ","];
        let mut agreed = 0;
        for length in 0..=5 {
            for number in 0..PIECES.len().pow(length) {
                let piece = |place| PIECES[number / PIECES.len().pow(place) % PIECES.len()];
                let pieces: Vec<&str> = (0..length).map(piece).collect();
                let text = format!(".reg {} ; next", pieces.join(" "));
                let mut lexer = Lexer::new(&text, 0);
                let (token, span) = lexer.next_token().unwrap().unwrap();
                let Some((short, tokens)) = plain_registers(&mut lexer, token, span) else {
                    continue;
                };
                let mut reader = Reader::new(&text, 0, "the end");
                let Ok(Some(Parsed::Variables(long))) = reader.statement(span) else {
                    panic!("the grammar refuses {text}")
                };
                assert_eq!(format!("{:?}", [short]), format!("{long:?}"), "{text}");
                assert_eq!((lexer.position, tokens), (reader.lexer.position, reader.tokens));
                agreed += 1;
            }
        }
        assert_eq!(agreed, 4);
    }
}
