//! Makes instructions of the lists of candidates, and variations of their operands.

use std::collections::HashSet;

use ptxe_tests::expand_braces;

/// The kernel declares one register of each of these types, under the type's name.
pub const REGISTER_TYPES: &str = "{pred,{b,u,s}{8,16,32,64},b128,f16,f16x2,f32,f64}";

#[derive(Clone)]
pub struct Candidate {
    /// The opcode with its modifiers.
    pub name: String,
    pub operands: Vec<String>,
}

impl Candidate {
    pub fn text(&self) -> String {
        format!("{} {}", self.name, self.operands.join(", ")).trim_end().to_owned()
    }
}

pub fn spellings(list: &str) -> Vec<Candidate> {
    let mut macros: Vec<(&str, &str)> = Vec::new();
    let mut candidates = Vec::new();
    let lines = list.lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(definition) = line.split_once(" = ") {
            macros.push(definition);
            continue;
        }
        let line = macros
            .iter()
            .rev()
            .fold(line.to_owned(), |line, (name, text)| line.replace(name, text));
        let (pattern, lists) = line.split_once(" :").expect("a pattern has operands");
        for name in expand_braces(pattern) {
            for list in lists.split(" :") {
                candidates.push(Candidate { operands: operands(&name, list), name: name.clone() });
            }
        }
    }
    let mut seen = HashSet::new();
    candidates.retain(|candidate| seen.insert(candidate.text()));
    candidates
}

/// The register for a modifier that is a type.
fn register(modifier: &str) -> Option<String> {
    let ty = match modifier {
        "bf16" => "b16",
        "bf16x2" | "u16x2" | "s16x2" | "tf32" => "b32",
        "pred" | "f16x2" => modifier,
        _ if modifier.strip_prefix(['b', 'u', 's', 'f'])?.parse::<u32>().is_ok() => modifier,
        _ => return None,
    };
    Some(format!("%{ty}"))
}

fn operands(name: &str, list: &str) -> Vec<String> {
    let registers: Vec<String> = name.split('.').filter_map(register).collect();
    let mut list = list.to_owned();
    if let Some(first) = registers.first() {
        let lanes = name.split('.').skip(1).find_map(|word| word.strip_prefix('v')?.parse().ok());
        let vector = lanes.map(|lanes| format!("{{{}}}", vec![first.as_str(); lanes].join(", ")));
        let wide = match first[2..].parse::<u32>() {
            Ok(bits @ ..64) => format!("{}{}", &first[..2], 2 * bits),
            _ => first.clone(),
        };
        list = list
            .replace("%W", &wide)
            .replace("%v", vector.as_ref().unwrap_or(first))
            .replace("%1", first)
            .replace("%2", registers.get(1).unwrap_or(first));
    }
    for count in [1, 2, 3, 4, 5, 8] {
        for ty in expand_braces(REGISTER_TYPES).iter().rev() {
            let vector = format!("{{{}}}", vec![format!("%{ty}"); count].join(", "));
            list = list.replace(&format!("{count}*%{ty}"), &vector);
        }
    }
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(matches!(character, '{' | '[' | '('))
            - i32::from(matches!(character, '}' | ']' | ')'));
        character == ',' && depth == 0
    };
    list.split(is_separator)
        .map(|item| item.trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}

/// For one candidate of each opcode, types and operands: one operand more, one fewer, and each
/// register as every other type and as a constant.
pub fn variations(valid: &[Candidate]) -> Vec<Candidate> {
    let mut replacements = expand_braces(&format!("%{REGISTER_TYPES}"));
    replacements.extend(["1", "0f3F800000", "1.0"].map(String::from));
    let mut seen = HashSet::new();
    let mut variations = Vec::new();
    for candidate in valid {
        let opcode = candidate.name.split('.').next();
        let types: Vec<&str> =
            candidate.name.split('.').filter(|word| register(word).is_some()).collect();
        if !seen.insert((opcode, types, &candidate.operands)) {
            continue;
        }
        let mut vary = |change: &dyn Fn(&mut Vec<String>)| {
            let mut variation = candidate.clone();
            change(&mut variation.operands);
            variations.push(variation);
        };
        vary(&|operands| operands.push("%b32".into()));
        vary(&|operands| _ = operands.pop());
        for (index, operand) in candidate.operands.iter().enumerate() {
            if operand.starts_with('%') && replacements.contains(operand) {
                for replacement in replacements.iter().filter(|other| *other != operand) {
                    vary(&|operands| operands[index] = replacement.clone());
                }
            }
        }
    }
    variations
}
