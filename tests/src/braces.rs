/// Expands braces as a shell does: `a{b,}{c,d}` gives `abc`, `abd`, `ac` and `ad`. They may nest.
pub fn expand_braces(pattern: &str) -> Vec<String> {
    let Some(open) = pattern.find('{') else { return vec![pattern.to_owned()] };
    let (mut depth, mut start) = (0, open + 1);
    let mut choices = Vec::new();
    for (index, character) in pattern.char_indices().skip_while(|(index, _)| *index < open) {
        match character {
            '{' => depth += 1,
            ',' if depth == 1 => {
                choices.push(&pattern[std::mem::replace(&mut start, index + 1)..index])
            }
            '}' if depth == 1 => {
                choices.push(&pattern[start..index]);
                let (before, after) = (&pattern[..open], &pattern[index + 1..]);
                let expand = |choice| expand_braces(&format!("{before}{choice}{after}"));
                return choices.into_iter().flat_map(expand).collect();
            }
            '}' => depth -= 1,
            _ => {}
        }
    }
    panic!("`{pattern}` lacks a closing brace");
}
