//! Text from an entry, as Markdown that shows just that text. Only `code` keeps its meaning.

/// As one line, in which nothing can start a block.
pub fn line(text: &str) -> String {
    let text = text.trim().split(['\n', '\r']).map(str::trim).collect::<Vec<_>>().join(" ");
    let (mut escaped, mut at) = (String::new(), 0);
    while let Some(sign) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let length = match sign {
            '`' if !before.ends_with('`') => code_length(rest),
            _ => None,
        };
        let piece = &rest[..length.unwrap_or(sign.len_utf8())];
        if length.is_none() && is_markup(before, sign, &rest[piece.len()..]) {
            escaped.push('\\');
        }
        escaped += piece;
        at += piece.len();
    }
    escaped
}

/// Of the code span that starts `text`, if a like run of backticks closes it.
fn code_length(text: &str) -> Option<usize> {
    let run = |at: usize| text[at..].bytes().take_while(|&byte| byte == b'`').count();
    let mut at = run(0);
    loop {
        at += text[at..].find('`')?;
        let closing = run(at);
        at += closing;
        if closing == run(0) {
            return Some(at);
        }
    }
}

fn is_markup(before: &str, sign: char, after: &str) -> bool {
    let is_between = |kind: fn(char) -> bool| before.ends_with(kind) && after.starts_with(kind);
    match sign {
        '\\' | '`' | '[' | '~' | '$' => true,
        '*' | '<' | '&' => !is_between(char::is_whitespace),
        '_' => !is_between(char::is_alphanumeric),
        '#' | '>' | '-' | '+' => before.is_empty(),
        '.' | ')' => {
            let is_number = !before.is_empty() && before.bytes().all(|it| it.is_ascii_digit());
            is_number && !after.starts_with(|next: char| !next.is_whitespace())
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_code_keeps_its_meaning() {
        for (text, expected) in [
            ("a * b < c, cl_khr_fp64, 2.40", "a * b < c, cl_khr_fp64, 2.40"),
            ("vector<int> *p*, __global__ &amp;", r"vector\<int> \*p\*, \_\_global\_\_ \&amp;"),
            ("`a<b> *c*` and ``x`y`` but ` alone", r"`a<b> *c*` and ``x`y`` but \` alone"),
            ("# a\n===\r    - b", r"\# a === - b"),
            ("1. [c](d)", r"1\. \[c](d)"),
            ("```\n<!--", r"\`\`\` \<!--"),
        ] {
            assert_eq!(super::line(text), expected);
        }
    }
}
