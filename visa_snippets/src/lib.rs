//! Inline vISA snippets: the files, their header, and the rules that IGC enforces only in silence.

mod instructions;
mod rules;
mod uniform;

use std::rc::Rc;

use ptxe_intrinsics::{Effect, Requirement};
use serde::Deserialize;

const FORMAT_VERSION: u32 = 1;

/// The name and text of each snippet that ptxe ships.
pub const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/snippets.rs"));

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Snippet {
    pub name: String,
    pub header: Header,
    /// The vISA text, with `WIDTH` for the subgroup size.
    pub code: String,
    /// Those that the header names, once the compiler has loaded them.
    pub layouts: Vec<Rc<Snippet>>,
    /// It is one of another snippet's layouts.
    pub is_layout: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Header {
    pub version: u32,
    #[serde(default)]
    pub outputs: Vec<OperandType>,
    #[serde(default)]
    pub inputs: Vec<OperandType>,
    /// What the target must have. Once the snippet is read, that includes what its instructions need.
    #[serde(default)]
    pub features: Vec<Requirement>,
    /// Whether the snippet reads or writes memory.
    #[serde(default)]
    pub memory: bool,
    /// Whether lanes exchange data, so that the subgroup must be the warp.
    #[serde(default)]
    pub warp: bool,
    /// It sees a whole warp as two halves of 16 lanes, as 32-byte registers demand.
    #[serde(default)]
    pub halves: bool,
    /// For each input and then each output, a snippet that puts its words in another order.
    #[serde(default)]
    pub layouts: Vec<String>,
    /// Once the snippet is read, these include what `memory`, `warp` and a use of `%cr0` say.
    #[serde(default)]
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OperandType {
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    /// The same in all lanes.
    #[serde(rename = "Uniform")]
    Uniform(Box<OperandType>),
    /// Several values in one variable, each filling the lanes before the next starts.
    #[serde(rename = "Vector")]
    Vector(Box<OperandType>, u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SnippetError {
    pub line: u32,
    pub message: String,
}

impl Header {
    /// Reads the `//!` lines of a snippet.
    pub fn parse(text: &str) -> Result<Self, SnippetError> {
        let header_text: Vec<&str> =
            text.lines().map(|line| line.strip_prefix("//!").unwrap_or("")).collect();
        if header_text.iter().all(|line| line.is_empty()) {
            let message =
                "a snippet starts with a header: `//! (version: 1, outputs: [u32], inputs: [u32])`";
            return Err(SnippetError { line: 1, message: message.to_owned() });
        }
        let header: Self = ron::from_str(&header_text.join("\n")).map_err(|error| {
            SnippetError { line: error.span.start.line as u32, message: error.code.to_string() }
        })?;
        if header.version != FORMAT_VERSION {
            let message = format!(
                "this snippet has version {}; ptxe reads version {FORMAT_VERSION}",
                header.version
            );
            return Err(SnippetError { line: 1, message });
        }
        Ok(header)
    }

    /// What the code of a snippet in halves sees: single inputs come twice, and a `Vector` is twice as long.
    fn for_lower_lanes(&self) -> Self {
        let doubled = |operand: &OperandType| match operand {
            OperandType::Vector(ty, count) => {
                OperandType::Vector(ty.clone(), count.saturating_mul(2))
            }
            ty => OperandType::Vector(Box::new(ty.clone()), 2),
        };
        let inputs = match self.inputs.first() {
            Some(OperandType::Vector(..)) => self.inputs.iter().map(doubled).collect(),
            _ => [&self.inputs[..]; 2].concat(),
        };
        Self {
            inputs,
            outputs: self.outputs.iter().map(doubled).collect(),
            halves: false,
            ..self.clone()
        }
    }

    fn check_halves(&self) -> Result<(), SnippetError> {
        let is_word = |ty: &OperandType| matches!(ty, OperandType::U32 | OperandType::F32);
        let is_words = |ty: &OperandType| matches!(ty, OperandType::Vector(ty, _) if is_word(ty));
        let has_one_output = matches!(&self.outputs[..], [it] if is_word(it) || is_words(it));
        if has_one_output && (self.inputs.iter().all(is_word) || self.inputs.iter().all(is_words)) {
            return Ok(());
        }
        let message = "with `halves`, there is one output, all values are u32 or f32, \
                       and each input or none is a `Vector`";
        Err(SnippetError { line: 1, message: message.to_owned() })
    }
}

impl Snippet {
    /// Reads and checks a snippet whose templates are filled.
    pub fn parse(name: &str, text: &str) -> Result<Self, SnippetError> {
        let mut header = Header::parse(text)?;
        if header.halves {
            header.check_halves()?;
        }
        let lines: Vec<(u32, &str)> = (1..)
            .zip(text.lines().map(|line| line.split("//").next().unwrap_or("").trim()))
            .filter(|(_, code)| !code.is_empty())
            .collect();
        let seen = header.halves.then(|| header.for_lower_lanes());
        rules::check(seen.as_ref().unwrap_or(&header), &lines)?;
        for &(line, code) in &lines {
            let needed =
                instructions::feature_of(code).map_err(|it| SnippetError { line, message: it })?;
            header
                .features
                .extend(needed.map(Requirement::Target).filter(|it| !header.features.contains(it)));
        }
        let code = lines.iter().map(|(_, code)| *code).collect::<Vec<_>>().join("\n");
        let implied = [
            (header.memory, Effect::Reads),
            (header.memory, Effect::Writes),
            (header.warp || header.halves, Effect::UsesWarp),
            (code.contains("%cr0"), Effect::SetsFloatMode),
        ];
        header.effects.extend(implied.into_iter().filter_map(|(holds, it)| holds.then_some(it)));
        Ok(Self { name: name.to_owned(), header, code, layouts: Vec::new(), is_layout: false })
    }

    /// Takes the snippets that the header's `layouts` name.
    pub fn set_layouts(&mut self, layouts: Vec<Self>) -> Result<(), String> {
        let Header { inputs, outputs, halves, .. } = &self.header;
        if layouts.len() != inputs.len() + outputs.len() {
            return Err("`layouts` names one snippet for each operand".into());
        }
        for (mut layout, operand) in layouts.into_iter().zip(inputs.iter().chain(outputs)) {
            let Header { inputs, outputs, layouts, effects, .. } = &layout.header;
            let fits = *operand
                == OperandType::Vector(Box::new(OperandType::U32), inputs.len() as u8)
                && outputs[..] == [operand.clone()]
                && inputs.iter().all(|input| *input == OperandType::U32)
                && effects[..] == [Effect::UsesWarp]
                && layout.header.halves == *halves
                && layouts.is_empty();
            if !fits {
                return Err(format!(
                    "the layout `{}` must make its operand, a `Vector` of u32, from as many u32, \
                     and have `warp` or `halves` as its snippet does, and no other effect",
                    layout.name
                ));
            }
            layout.is_layout = true;
            self.layouts.push(Rc::new(layout));
        }
        Ok(())
    }

    /// A snippet in halves, with the operands that its code names.
    pub fn for_lower_lanes(&self) -> Self {
        let (name, code) = (self.name.clone(), self.code.clone());
        Self {
            name,
            header: self.header.for_lower_lanes(),
            code,
            layouts: Vec::new(),
            is_layout: false,
        }
    }

    /// Whether any operand has a value for each lane.
    pub fn is_per_lane(&self) -> bool {
        self.header
            .outputs
            .iter()
            .chain(&self.header.inputs)
            .any(|ty| !matches!(ty, OperandType::Uniform(_)))
    }

    /// The constraint string of the `OpAsmINTEL`.
    pub fn constraints(&self) -> String {
        let outputs = self.header.outputs.iter().map(|_| "=rw");
        let inputs = self.header.inputs.iter().map(|ty| match ty {
            OperandType::Uniform(_) => "rw.u",
            _ => "rw",
        });
        outputs.chain(inputs).collect::<Vec<_>>().join(",")
    }

    pub fn code_for(&self, subgroup_size: u32) -> String {
        uniform::with_aligned_copies(&self.header, &self.code)
            .replace("WIDTH", &subgroup_size.to_string())
    }
}
