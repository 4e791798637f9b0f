//! Mistakes in a snippet that IGC would drop or miscompile without a word.

use std::collections::HashMap;

use crate::{Header, OperandType, SnippetError};

pub(crate) fn check(header: &Header, lines: &[(u32, &str)]) -> Result<(), SnippetError> {
    if lines.is_empty() {
        return Err(SnippetError { line: 1, message: "the snippet has no instruction".to_owned() });
    }
    let mut checker =
        Checker { header, depth: 0, aliases: HashMap::new(), has_written_output: false };
    for &(line, code) in lines {
        checker.check_line(code).map_err(|message| SnippetError { line, message })?;
    }
    if checker.depth != 0 {
        let line = lines[lines.len() - 1].0;
        return Err(SnippetError { line, message: "the braces do not balance".to_owned() });
    }
    Ok(())
}

struct Checker<'a> {
    header: &'a Header,
    depth: i32,
    /// Declared variables that stand for an operand.
    aliases: HashMap<&'a str, usize>,
    has_written_output: bool,
}

impl<'a> Checker<'a> {
    fn check_line(&mut self, code: &'a str) -> Result<(), String> {
        let outputs = self.header.outputs.len();
        let count = outputs + self.header.inputs.len();
        let operands = self.operands_in(code);
        if let Some(number) = operands.iter().find(|&&number| number >= count) {
            return Err(format!(
                "`${number}` is out of range: the header declares {count} operands"
            ));
        }
        match code {
            "{" => self.depth += 1,
            "}" => self.depth -= 1,
            _ if code.starts_with(".decl") => {
                if self.depth == 0 {
                    return Err(
                        "put `{` and `}` around a snippet with `.decl`, or its second use fails"
                            .to_owned(),
                    );
                }
                if let (Some(name), Some(&number)) =
                    (code.split_whitespace().nth(1), operands.first())
                {
                    self.aliases.insert(name, number);
                }
            }
            _ if code.ends_with(':') && !code.contains("${:uid}") => {
                return Err(
                    "a label needs `${:uid}` in its name, or its second use fails".to_owned()
                );
            }
            _ => {
                if self.has_written_output
                    && self.may_share_registers()
                    && operands.iter().any(|&number| number >= outputs)
                {
                    return Err(
                        "an output may share its register with an input: write outputs last"
                            .to_owned(),
                    );
                }
                self.has_written_output |= operands.iter().any(|&number| number < outputs);
            }
        }
        Ok(())
    }

    /// IGC joins only values of one type.
    fn may_share_registers(&self) -> bool {
        let is_vector = |operand: &OperandType| matches!(operand, OperandType::Vector(..));
        self.header.inputs.iter().any(is_vector) || !self.header.outputs.iter().all(is_vector)
    }

    fn operands_in(&self, code: &str) -> Vec<usize> {
        code.split(|character: char| {
            !character.is_ascii_alphanumeric() && !"_$".contains(character)
        })
        .filter_map(|word| match word.strip_prefix('$') {
            Some(digits) => digits.parse().ok(),
            None => self.aliases.get(word).copied(),
        })
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::Snippet;

    fn error_of(code: &str) -> (u32, String) {
        let text = format!("//! (version: 1, outputs: [u32], inputs: [u32])\n{code}");
        let error = Snippet::parse("test", &text).unwrap_err();
        (error.line, error.message)
    }

    #[test]
    fn silent_faults_are_named_with_their_line() {
        let copy = "mov (M1, WIDTH) $0(0,0)<1> $1(0,0)<1;1,0>";
        for (code, line, cause) in [
            (copy.replace("$1", "$2"), 2, "out of range"),
            (format!(".decl T v_type=G type=d num_elts=WIDTH\n{copy}"), 2, "put `{`"),
            (format!("again:\n{copy}"), 2, "${:uid}"),
            (format!("{copy}\n{copy}"), 3, "write outputs last"),
        ] {
            let (found, message) = error_of(&code);
            assert!(found == line && message.contains(cause), "{found}: {message}");
        }
    }
}
