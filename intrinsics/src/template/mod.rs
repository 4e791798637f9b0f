//! Text with `${…}` templates and `#for`, `#if` and `#let` lines: routes, routines and snippets.

mod fill;
mod parse;

use crate::{Name, Path, Terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    source: Name,
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Plain(String),
    Hole(Hole),
    If { test: Hole, then: Vec<Item>, otherwise: Vec<Item> },
    For { group: Name, bounds: [Vec<Item>; 2], body: Vec<Item> },
    Let { group: Name, value: Vec<Item> },
}

/// What stands in `${…}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hole {
    Value {
        path: Path,
        has_dot: bool,
    },
    Flag(Terms),
    /// Each product starts with `*`.
    Sum(Vec<Vec<(Operator, Factor)>>),
    Choice {
        path: Path,
        arms: Vec<Arm>,
    },
    /// Inner templates write its names, so it can be read only once they are filled.
    Indirect {
        text: Vec<Item>,
        is_test: bool,
        at: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Times,
    Over,
    Modulo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Factor {
    Number(u32),
    Group(Path),
    Inner(Hole),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Arm {
    /// `_` fits anything.
    pub patterns: Vec<Name>,
    pub result: Vec<Item>,
}

impl Template {
    /// The text as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The offset in its file.
    pub(crate) fn at(&self) -> usize {
        self.source.at
    }

    /// The text, if no group changes it.
    pub fn as_plain(&self) -> Option<&str> {
        match &self.items[..] {
            [] => Some(""),
            [Item::Plain(text)] => Some(text),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Groups;
    use crate::source::Source;

    fn filled(text: &str) -> Result<String, String> {
        let (mut groups, mut mistakes) = (Groups::default(), Vec::new());
        groups.set("T", "s16");
        let template = Template::parse(Source::whole(text), &mut mistakes);
        mistakes.pop().map_or_else(|| template.fill(&groups), |mistake| Err(mistake.message))
    }

    #[test]
    fn templates_give_what_the_manual_says() {
        assert_eq!(
            filled("${T} x${.T}${.ftz} ${T?}${ftz?} ${T.bits} ${T.wide.b}").unwrap(),
            "s16 x.s16 10 16 b32"
        );
        assert_eq!(
            filled("${T=s16|s32} ${T: u8 => 1, s16|b16 => ${T.bytes}, _ => 3} a${:uid}").unwrap(),
            "1 2 a${:uid}"
        );
    }

    #[test]
    fn numbers_are_computed_and_named() {
        assert_eq!(filled("#let N = ${T.bits / 4}\nr${1 + N * 3 % 5}").unwrap(), "r3");
        assert_eq!(filled("${${T=s16} * 7 + ${T.bits / 2}}").unwrap(), "15");
        assert!(filled("${1 / 0}").is_err());
    }

    #[test]
    fn an_inner_template_may_write_a_name() {
        assert_eq!(filled("${${T: s16 => T, _ => U}.bits}").unwrap(), "16");
        assert_eq!(filled("#if ${T: s16 => !U, _ => U}\na\n#end").unwrap(), "a\n");
    }

    #[test]
    fn templates_that_grow_or_spin_come_to_an_end() {
        let doubling = "#let N = x\n".to_owned() + &"#let N = ${N}${N}\n".repeat(60);
        let idling = "#for I in 0..1000\n".repeat(6) + &"#end\n".repeat(6);
        let circling = "#let A = $\n#let B = {Q}\n#let Q = ${A}${B}\n${${Q}}".to_owned();
        let nests = ["${".repeat(9999) + &"}".repeat(9999), "#if T\n".repeat(99_999)];
        for text in [doubling, idling, circling].into_iter().chain(nests) {
            assert!(filled(&text).is_err());
        }
    }

    #[test]
    fn lines_repeat_and_drop() {
        let text = "#for I in 0..${T.bytes}\n#if I=0\na\n#else\nb${I}\n#end\n#end\n";
        assert_eq!(filled(text).unwrap(), "a\nb1\n");
        assert_eq!(filled("#if T\n#let T = x\n${T}\n#end\n${T}").unwrap(), "x\ns16");
        assert!(filled("#if T\n").is_err());
    }
}
