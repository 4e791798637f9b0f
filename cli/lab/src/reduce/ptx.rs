//! Edits of PTX text. They need not keep it valid: ptxe's compiler rejects what is not.

use std::collections::{HashMap, HashSet};

use super::{Language, Pass, delete, rename, words};

pub const PTX: Language = Language {
    split,
    passes: &[
        Pass { applies: opens_group, edit: delete_group },
        Pass { applies: |statements, index| is_instruction(&statements[index]), edit: delete },
        Pass {
            applies: |statements, index| forwarding(&statements[index]).is_some(),
            edit: forward,
        },
        Pass { applies: |statements, index| guard(&statements[index]).is_some(), edit: drop_guard },
        Pass { applies: is_bare_scope, edit: drop_braces },
        Pass { applies: |statements, index| is_directive(&statements[index]), edit: delete },
    ],
    tidy,
};

/// These end with their line.
const LINE_DIRECTIVES: [&str; 5] = [".version", ".target", ".address_size", ".file", ".loc "];

/// One statement, label, brace or function header for each line, indented by its depth.
fn split(text: &str) -> Vec<String> {
    let (mut statements, mut current, mut depth) = (Vec::new(), String::new(), 0usize);
    let mut finish = |current: &mut String| {
        let statement = std::mem::take(current).split_whitespace().collect::<Vec<_>>().join(" ");
        depth = depth.saturating_sub(usize::from(statement == "}"));
        let indent = if statement.ends_with(':') { 0 } else { 4 * depth };
        depth += usize::from(statement == "{");
        statements.extend((!statement.is_empty()).then(|| format!("{:indent$}{statement}", "")));
    };
    let mut open_vectors = 0;
    for line in without_comments(text).lines() {
        let mut is_quoted = false;
        for (offset, letter) in line.char_indices() {
            let start = current.trim_start();
            let ends_header = start.starts_with('.') && !start.contains('=');
            is_quoted ^= letter == '"';
            match letter {
                _ if is_quoted => current.push(letter),
                '{' | '}'
                    if open_vectors == 0 && (start.is_empty() || ends_header || letter == '}') =>
                {
                    finish(&mut current);
                    finish(&mut letter.into());
                }
                _ => {
                    open_vectors += i32::from(letter == '{') - i32::from(letter == '}');
                    let is_label = letter == ':'
                        && words(start).eq([start.trim_end()])
                        && !line[offset..].starts_with("::");
                    let is_target_list =
                        line[offset + letter.len_utf8()..].trim_start().starts_with('.');
                    current.push(letter);
                    if letter == ';' || is_label && !is_target_list {
                        finish(&mut current);
                    }
                }
            }
        }
        current.push(' ');
        if LINE_DIRECTIVES
            .iter()
            .any(|directive| current.replace('\t', " ").trim_start().starts_with(directive))
        {
            finish(&mut current);
        }
    }
    finish(&mut current);
    statements
}

fn without_comments(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['/', '"']) {
        code += &rest[..start];
        rest = &rest[start..];
        let length = |opener: &str, closer: &str| {
            let body = rest.strip_prefix(opener)?;
            Some(opener.len() + body.find(closer).map_or(body.len(), |end| end + closer.len()))
        };
        let comment = length("//", "\n").or(length("/*", "*/"));
        let end = comment.or(length("\"", "\"")).unwrap_or(1);
        code += if comment.is_some() { "\n" } else { &rest[..end] };
        rest = &rest[end..];
    }
    code + rest
}

fn is_instruction(statement: &str) -> bool {
    statement.ends_with(';') && !statement.trim_start().starts_with('.')
}

fn is_directive(statement: &str) -> bool {
    let start = statement.trim_start();
    start.starts_with('.') && statement.ends_with(';')
        || start.starts_with(".file")
        || start.starts_with(".loc ")
}

fn has_header(statements: &[String], brace: usize) -> bool {
    let is_header = |it: &str| {
        [".entry", ".func", ".section"].iter().any(|word| it.contains(word)) && !it.ends_with(';')
    };
    brace > 0 && is_header(&statements[brace - 1])
}

fn opens_group(statements: &[String], index: usize) -> bool {
    statements[index].trim_start() == "{"
}

fn is_bare_scope(statements: &[String], index: usize) -> bool {
    opens_group(statements, index) && !has_header(statements, index)
}

fn closing_brace(statements: &[String], open: usize) -> usize {
    let closer = statements[open].replace('{', "}");
    (open..statements.len()).find(|index| statements[*index] == closer).unwrap_or(open)
}

fn delete_group(statements: &mut [String], open: usize) {
    let group = open - usize::from(has_header(statements, open))..=closing_brace(statements, open);
    statements[group].fill(String::new());
}

fn drop_braces(statements: &mut [String], open: usize) {
    delete(statements, closing_brace(statements, open));
    delete(statements, open);
}

fn guard(statement: &str) -> Option<&str> {
    statement.split_whitespace().next().filter(|word| word.starts_with('@'))
}

fn drop_guard(statements: &mut [String], index: usize) {
    let guard = format!("{} ", guard(&statements[index]).unwrap_or_default());
    statements[index] = statements[index].replacen(&guard, "", 1);
}

/// The names that an instruction writes and reads.
fn operands(statement: &str) -> (Vec<&str>, Vec<&str>) {
    let is_name = |word: &&str| !word.starts_with(|first: char| first.is_ascii_digit());
    let registers = |text| words(text).filter(is_name).collect::<Vec<_>>();
    let guard = guard(statement).unwrap_or_default();
    let instruction = statement.trim_start()[guard.len()..].trim_start();
    let operands = instruction.split_once(' ').map_or("", |(_, operands)| operands);
    let end = match operands.chars().next() {
        _ if ["bar.sync", "brx", "bra"].iter().any(|opcode| instruction.starts_with(opcode)) => {
            None
        }
        Some('{') => operands.find('}'),
        Some('(') => operands.find(')'),
        Some('[') | None => None,
        Some(_) => operands.find(',').or(Some(operands.len())),
    };
    let (outputs, inputs) = operands.split_at(end.unwrap_or(0));
    (registers(outputs), [registers(inputs), registers(guard)].concat())
}

/// `%rd12` is of the family `%rd`.
fn family(register: &str) -> &str {
    register.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

/// An instruction's output, and an input of the same family that can stand for it.
fn forwarding(statement: &str) -> Option<(String, String)> {
    let (outputs, inputs) = operands(statement);
    let &[output] = &outputs[..] else { return None };
    let input =
        inputs.into_iter().find(|input| family(input) == family(output) && *input != output)?;
    is_instruction(statement).then(|| (output.into(), input.into()))
}

fn forward(statements: &mut [String], index: usize) {
    if let Some((output, input)) = forwarding(&statements[index]) {
        delete(statements, index);
        rename(&mut statements[index..], &output, &input);
    }
}

/// Whether each register that is written somewhere, or was declared, is written above its first
/// use. A wrong value that an unwritten register explains is no bug.
pub fn reads_only_written_registers(text: &str) -> bool {
    let statements = split(text);
    let (mut declared, mut written) = (HashSet::new(), HashSet::new());
    for statement in &statements {
        if statement.trim_start().starts_with(".reg") {
            declared.extend(words(statement).map(family));
        } else if statement.contains(".entry") || statement.contains(".func") {
            written = words(statement).collect();
        } else if is_instruction(statement) {
            let (outputs, inputs) = operands(statement);
            if inputs
                .iter()
                .any(|input| declared.contains(family(input)) && !written.contains(input))
            {
                return false;
            }
            written.extend(outputs.into_iter().filter(|_| guard(statement).is_none()));
        }
    }
    true
}

/// Removes the labels and declarations that no instruction names.
fn tidy(statements: &mut [String]) {
    let mut mentions = HashMap::<String, usize>::new();
    for word in statements.iter().flat_map(|statement| words(statement)) {
        *mentions.entry(word.into()).or_default() += 1;
        if family(word) != word {
            *mentions.entry(family(word).into()).or_default() += 1;
        }
    }
    for statement in statements {
        let is_single = is_directive(statement)
            && statement.ends_with(';')
            && !statement.contains([',', '(', '=', '"']);
        let declaration =
            statement.split(['<', '[']).next().filter(|_| is_single || statement.ends_with(':'));
        if declaration.and_then(|it| words(it).last()).is_some_and(|name| mentions[name] == 1) {
            statement.clear();
        }
    }
}
