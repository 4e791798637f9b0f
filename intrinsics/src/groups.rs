//! The named modifiers of one instruction.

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

    /// With each pair type, such as `f16x2`, replaced by that of its halves.
    pub fn halved(&self) -> Self {
        let halve = |(name, value): (&str, &str)| {
            (name.to_owned(), crate::PtxType::half_named(value).unwrap_or(value).to_owned())
        };
        Self(self.iter().map(halve).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}
