//! Cuts a file of routines into its functions, which are parsed only once their templates are filled.

#[derive(Clone, Debug)]
pub struct Routine {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub text: String,
}

/// A routine runs from a line that starts with `.func` to the next such line.
pub(crate) fn split(file: &str, text: &str) -> Vec<Routine> {
    let mut routines: Vec<Routine> = Vec::new();
    for (line, content) in (1..).zip(text.split_inclusive('\n')) {
        if content.starts_with(".func") {
            routines.push(Routine {
                name: String::new(),
                file: file.to_owned(),
                line,
                text: String::new(),
            });
        }
        if let Some(routine) = routines.last_mut() {
            routine.text.push_str(content);
        }
    }
    for routine in &mut routines {
        routine.name = name_of(&routine.text).to_owned();
    }
    routines
}

fn name_of(text: &str) -> &str {
    let mut rest = text[".func".len()..].trim_start();
    if rest.starts_with('(') {
        rest = rest.split_once(')').map_or("", |(_, after)| after).trim_start();
    }
    let end = rest.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    &rest[..end.unwrap_or(rest.len())]
}
