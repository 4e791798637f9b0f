//! Reads the plainest instructions, which are nearly all, several times faster than the grammar.
//!
//! It never reports an error: whatever it does not know is left to the grammar, which is the definition.

use crate::lexer::{Lexer, Symbol, Token};
use crate::{Guard, Instruction, Operand, OperandKind, Span, Word, constant};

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
        let (opcode, mut modifiers) = (self.name()?, Vec::with_capacity(4));
        while let Token::Dotted(modifier) = self.token {
            modifiers.push(modifier);
            self.advance()?;
        }
        let mut operands = Vec::with_capacity(4);
        while !self.is_at(Symbol::Semicolon) {
            if !operands.is_empty() && !self.eat(Symbol::Comma)? {
                return None;
            }
            operands.push(self.operand()?);
        }
        let span = Span { end: self.end, ..opcode.span };
        Some(Instruction { guard, opcode, modifiers, operands, span })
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

    fn number(&mut self) -> Option<crate::Number> {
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
        assert!(agreed > 200, "only {agreed} took the shortcut");
    }
}
