//! The named modifiers of one instruction, and conditions on them.

/// Each group that is present, with its value: `T` is `s32`, `ftz` is `ftz`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Groups(Vec<(String, String)>);

impl Groups {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(candidate, _)| candidate == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(candidate, _)| candidate != name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whether all terms hold, as in `R=rm|rp & !sat`.
    pub fn satisfy(&self, terms: &str) -> bool {
        terms.split('&').map(str::trim).all(|term| {
            if let Some((name, values)) = term.split_once("!=") {
                !self.is_one_of(name, values)
            } else if let Some((name, values)) = term.split_once('=') {
                self.is_one_of(name, values)
            } else if let Some(name) = term.strip_prefix('!') {
                !self.has(name.trim())
            } else {
                self.has(term)
            }
        })
    }

    fn is_one_of(&self, name: &str, values: &str) -> bool {
        let Some(value) = self.value_of(name.trim()) else { return false };
        values.split('|').map(str::trim).any(|candidate| {
            candidate == value || self.value_of(candidate).is_some_and(|other| other == value)
        })
    }

    /// A group's value, or a property of its type: `T`, `T.bits`.
    pub fn value_of(&self, path: &str) -> Option<String> {
        let mut steps = path.split('.');
        let mut value = self.get(steps.next()?)?.to_owned();
        for property in steps {
            value = property_of(&value, property)?;
        }
        Some(value)
    }
}

fn property_of(value: &str, property: &str) -> Option<String> {
    if property == "digits" {
        return Some(value.chars().filter(char::is_ascii_digit).collect());
    }
    let ty = crate::PtxType::named(value)?;
    Some(match property {
        "bits" => ty.bits.to_string(),
        "bytes" => ty.bytes().to_string(),
        "signed" => u8::from(ty.kind == crate::TypeKind::Signed).to_string(),
        "kind" => ty.letter().to_string(),
        "b" | "u" | "s" => format!("{property}{}", ty.bits),
        "wide" => format!("{}{}", ty.letter(), ty.bits * 2),
        "half" => ty.half_of_pair().map_or(ty.name, |half| half.name).to_owned(),
        "reg" if ty == crate::PtxType::PRED => ty.name.to_owned(),
        "reg" => format!("b{}", ty.bytes() * 8),
        _ => return None,
    })
}
