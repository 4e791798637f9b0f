//! Entries as RON, laid out as one would write them.

use crate::Entry;

const WIDTH: usize = 100;

impl Entry {
    /// The text that [`Entry::parse`] reads back. Empty fields are left out.
    pub fn to_ron(&self) -> String {
        let mut lines = Lines { lines: Vec::new(), indent: 4 };
        lines.field("version", &self.version);
        lines.field("id", &self.id);
        lines.field("compiler", &self.compiler);
        lines.field("platforms", &self.platforms);
        lines.field("symptoms", &self.symptoms);
        lines.field("broken", &self.broken);
        if self.needs_avx512 {
            lines.field("needs_avx512", &true);
        }
        lines.field("sound", &self.sound);
        self.fixed_in.iter().for_each(|version| lines.field("fixed_in", version));
        lines.prose("explanation", &self.explanation);
        if !self.remedies.is_empty() {
            lines.lines.push("    remedies: [(".into());
            lines.indent = 8;
            for (index, remedy) in self.remedies.iter().enumerate() {
                if index > 0 {
                    lines.lines.push("    ), (".into());
                }
                lines.field("file", &remedy.file);
                lines.prose("how", &remedy.how);
                lines.field("platforms", &remedy.platforms);
                remedy.cost.iter().for_each(|cost| lines.field("cost", cost));
            }
            lines.lines.push("    )],".into());
            lines.indent = 4;
        }
        self.action.iter().for_each(|action| lines.field("action", action));
        self.in_ptxe.iter().for_each(|text| lines.prose("in_ptxe", text));
        self.upstream.iter().for_each(|link| lines.field("upstream", link));
        format!("(\n{}\n)\n", lines.lines.join("\n"))
    }
}

struct Lines {
    lines: Vec<String>,
    indent: usize,
}

impl Lines {
    /// Rust's debug format is RON for numbers, strings, plain enums, lists and maps.
    fn field(&mut self, name: &str, value: &impl std::fmt::Debug) {
        let value = format!("{value:?}");
        if value != "[]" && value != "{}" {
            self.lines.push(format!("{:1$}{name}: {value},", "", self.indent));
        }
    }

    /// Parsing joins the lines again.
    fn prose(&mut self, name: &str, text: &str) {
        let mut line = format!("{:1$}{name}:", "", self.indent);
        for word in format!("{text:?},").split(' ') {
            if line.len() + 1 + word.len() > WIDTH {
                self.lines.push(std::mem::replace(&mut line, " ".repeat(self.indent + 3)));
            }
            line = format!("{line} {word}");
        }
        self.lines.push(line);
    }
}
