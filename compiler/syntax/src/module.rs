//! The top level of a module.

use crate::declaration::{Parsed, begins_declaration};
use crate::lexer::{Symbol, Token};
use crate::reader::Reader;
use crate::{MAX_DECLARATIONS, Module, Span, SyntaxError};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Parses a module's top level, and gives the tree together with every error.
pub fn parse_module(text: &str) -> (Module<'_>, Vec<SyntaxError>) {
    let mut module = Module::default();
    if u32::try_from(text.len()).is_err() {
        return (module, vec![Span::default().error("the file is larger than 4 GiB")]);
    }
    let mut reader = Reader::new(text, 0, "the end of the file: is it truncated?");
    let mut first = None;
    while reader.may_go_on(
        module.variables.len() + module.functions.len(),
        MAX_DECLARATIONS,
        "declarations",
    ) {
        let (result, start) = match reader.lexer.next_token() {
            Ok(None) => break,
            Ok(Some((token, span))) => {
                first.get_or_insert(span);
                (item(&mut reader, &mut module, token, span), span)
            }
            Err(error) => (Err(error.clone()), error.span),
        };
        if let Err(mut error) = result {
            let is_last_word = error.span.end as usize == text.len() && text.ends_with(is_in_word);
            // An error at the end itself, which covers no text, asks that already.
            if is_last_word && error.span.start < error.span.end {
                error.message += "; the file ends here: is it truncated?";
            }
            reader.report(error);
            reader.lexer.position = start.end as usize;
            skip_to_next_item(&mut reader, start);
        }
    }
    module.variables.truncate(MAX_DECLARATIONS);
    let errors = check_header(&module, first, reader);
    (module, errors)
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_')
}

fn item<'a>(
    reader: &mut Reader<'a>,
    module: &mut Module<'a>,
    token: Token<'a>,
    span: Span,
) -> Result<()> {
    match token {
        Token::Dotted("version") if module.version.is_some() => {
            reader.report(span.error("a second `.version`: a file can hold only one module"));
            reader.lexer.position = reader.text.len();
        }
        Token::Dotted("version") => module.version = Some(version(reader)?),
        Token::Dotted("target") => loop {
            module.target.push(reader.expect_name("a target such as `sm_80`")?);
            if !reader.eat(Symbol::Comma) {
                break;
            }
        },
        Token::Dotted("address_size") => match reader.expect_integer("32 or 64")? {
            (bits @ (32 | 64), span) => module.address_size = Some((bits as u32, span)),
            (_, span) => return Err(reader.unexpected("32 or 64", span)),
        },
        Token::Dotted("file") => reader.skip_file()?,
        Token::Dotted("loc") => reader.skip_location()?,
        Token::Dotted("section") => {
            reader.expect_section_label()?;
            let brace = reader.expect_symbol("`{`", Symbol::OpenBrace)?;
            skip_block(reader, brace)?;
        }
        Token::Dotted(word) if begins_declaration(word) => match reader.statement(span)? {
            Some(Parsed::Variables(variables)) => module.variables.extend(variables),
            Some(Parsed::Alias(new, existing)) => module.aliases.push((new, existing)),
            Some(Parsed::Function(mut function)) => {
                function.body = function.body.map(|brace| skip_block(reader, brace)).transpose()?;
                module.functions.push(*function);
            }
            _ => {}
        },
        Token::Dotted(word) => return Err(span.error(format!("unknown directive `.{word}`"))),
        Token::Symbol(Symbol::Semicolon) => {}
        Token::Symbol(Symbol::CloseBrace) => return Err(span.error("this `}` closes nothing")),
        _ => return Err(reader.unexpected("a directive", span)),
    }
    Ok(())
}

fn version(reader: &mut Reader<'_>) -> Result<(u32, u32)> {
    let text = reader.text;
    reader.expect("a version such as `8.0`", |_, span| {
        let (major, minor) = text[span.start as usize..span.end as usize].split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    })
}

fn skip_block(reader: &mut Reader<'_>, brace: Span) -> Result<Span> {
    if reader.lexer.skip_block() {
        Ok(Span { end: reader.lexer.position as u32, ..brace })
    } else {
        Err(brace.error("this `{` is never closed: the file is truncated, or a `}` is missing"))
    }
}

/// Skips blocks, and stops before a directive of the top level that begins a line or follows `;`.
fn skip_to_next_item(reader: &mut Reader<'_>, first: Span) {
    if reader.slice(first) == "{" {
        reader.lexer.skip_block();
    }
    let mut is_behind_item = false;
    loop {
        let Ok(next) = reader.lexer.next_token() else { continue };
        let Some((token, span)) = next else { return };
        match token {
            Token::Dotted("reg" | "param" | "local" | "align" | "pragma") => {}
            Token::Dotted(word)
                if (begins_declaration(word) || LINE_DIRECTIVES.contains(&word))
                    && (is_behind_item || reader.begins_line(span)) =>
            {
                reader.lexer.position = span.start as usize;
                return;
            }
            Token::Symbol(Symbol::OpenBrace) => _ = reader.lexer.skip_block(),
            _ => {}
        }
        is_behind_item = matches!(token, Token::Symbol(Symbol::Semicolon | Symbol::OpenBrace));
    }
}

const LINE_DIRECTIVES: [&str; 5] = ["version", "target", "address_size", "file", "section"];

/// Adds what is wrong with `.version` and `.target` to the reader's errors.
fn check_header(module: &Module<'_>, first: Option<Span>, reader: Reader<'_>) -> Vec<SyntaxError> {
    let begins_with_version = first.is_some_and(|span| reader.slice(span) == ".version");
    let mut errors = reader.errors;
    let Some(first) = first else {
        if errors.is_empty() {
            errors.push(Span::default().error("the file is empty: it holds no PTX"));
        }
        return errors;
    };
    let declares_nothing = module.functions.is_empty() && module.variables.is_empty();
    if !begins_with_version && module.version.is_none() && declares_nothing {
        return vec![first.error("this is not PTX: a module begins with a `.version` directive")];
    }
    if !begins_with_version && errors.first().is_none_or(|error| error.span != first) {
        errors.insert(0, first.error("a module must begin with a `.version` directive"));
    }
    // A `.target` that could not be read has its own error.
    if module.target.is_empty() && (errors.is_empty() || !reader.text.contains(".target")) {
        errors.push(first.error("the module has no `.target` directive"));
    }
    errors
}
