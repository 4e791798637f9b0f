//! What the grammar builds of one statement, and the rules for the words of a declaration.

use crate::expression::{Expression, operands};
use crate::{
    Function, Guard, Initializer, Instruction, Linkage, MAX_NESTING, Signature, Space, Span,
    SyntaxError, Variable, Word,
};

type Result<T> = std::result::Result<T, SyntaxError>;

/// A statement of either level; the reader of each level refuses those of the other.
pub enum Parsed<'a> {
    Instruction(Instruction<'a>),
    Variables(Vec<Variable<'a>>),
    /// Up to and including its `;` or the `{` of its body, whose span is that of the `{` so far.
    Function(Box<Function<'a>>),
    Pragma(Vec<&'a str>),
    Alias(Word<'a>, Word<'a>),
    Prototype(Box<Signature<'a>>),
    CallTargets(Vec<Word<'a>>),
    BranchTargets(Vec<LabelRange<'a>>),
}

/// A label, with the N of `label<N>`.
pub type LabelRange<'a> = (Word<'a>, Option<u64>);

/// What stands before a declared name, in any order.
pub enum Qualifier<'a> {
    Word(Word<'a>),
    Align(u64, Span),
    Attributes(Vec<Word<'a>>),
}

pub struct Declarator<'a> {
    pub name: Word<'a>,
    pub count: Option<u64>,
    pub dimensions: Vec<Option<u64>>,
    pub initializer: Option<Box<Initializer<'a>>>,
}

pub fn instruction<'a>(
    guard: Option<Guard<'a>>,
    opcode: Word<'a>,
    modifiers: Vec<&'a str>,
    modifiers_end: usize,
    items: Vec<Expression<'a>>,
) -> Result<Instruction<'a>> {
    let end = items.last().map_or(modifiers_end as u32, |last| last.span.end);
    // `f, (3)` has no shape that tells an argument list from a constant in parentheses.
    let operands = if opcode.text == "call" {
        items.into_iter().map(Expression::into_call_operand).collect::<Result<_>>()?
    } else {
        operands(items)?
    };
    let spelling = [&[opcode.text], &modifiers[..]].concat().join(".").into();
    Ok(Instruction { guard, opcode, spelling, operands, span: Span { end, ..opcode.span } })
}

/// Reads the qualifiers once, and gives what makes a variable of each name behind them.
pub fn variable<'a>(
    qualifiers: &[Qualifier<'a>],
) -> Result<impl Fn(Declarator<'a>) -> Result<Variable<'a>> + use<'a>> {
    let (mut linkage, mut space, mut align, mut lanes, mut ty) = (None, None, None, None, None);
    let (mut is_managed, mut is_pointer, mut pointee_space) = (false, false, None);
    for qualifier in qualifiers {
        match qualifier {
            Qualifier::Align(bytes, span) if !bytes.is_power_of_two() => {
                return Err(span.error("an alignment must be a power of two"));
            }
            // Behind `.ptr`, alignment and state space describe what is pointed to.
            Qualifier::Align(..) if is_pointer => {}
            Qualifier::Align(bytes, _) => align = align.max(Some(*bytes)),
            Qualifier::Attributes(words) => is_managed |= has_managed(words)?,
            Qualifier::Word(word) => {
                match (word.text, linkage_of(word.text), space_of(word.text)) {
                    (_, Some(value), _) => set_once(&mut linkage, value, word, "linkage")?,
                    (_, _, Some(value)) if is_pointer => pointee_space = Some(value),
                    (_, _, Some(value)) => set_once(&mut space, value, word, "state space")?,
                    ("ptr", ..) => is_pointer = true,
                    ("v2", ..) => set_once(&mut lanes, 2, word, "vector size")?,
                    ("v4", ..) => set_once(&mut lanes, 4, word, "vector size")?,
                    ("v8", ..) => set_once(&mut lanes, 8, word, "vector size")?,
                    _ => set_once(&mut ty, *word, word, "type")?,
                }
            }
        }
    }
    Ok(move |Declarator { name, count, dimensions, initializer }| {
        let lacks =
            |what| name.span.error(format!("the declaration of `{}` has no {what}", name.text));
        if count.is_some() && (initializer.is_some() || !dimensions.is_empty()) {
            return Err(name
                .span
                .error("a name with `<N>` can be neither an array nor initialised"));
        }
        if dimensions.len() > MAX_NESTING {
            return Err(name.span.limit(format!("an array has at most {MAX_NESTING} dimensions")));
        }
        Ok(Variable {
            linkage: linkage.unwrap_or_default(),
            space: space.ok_or_else(|| lacks("state space"))?,
            align,
            lanes: lanes.unwrap_or(1),
            ty: ty.ok_or_else(|| lacks("type"))?,
            name,
            count,
            dimensions,
            is_managed,
            is_pointer,
            pointee_space,
            initializer: initializer.map(|boxed| *boxed),
        })
    })
}

pub fn function_linkage(qualifiers: &[Qualifier<'_>]) -> Result<Linkage> {
    let mut linkage = None;
    for qualifier in qualifiers {
        match qualifier {
            Qualifier::Word(word) => match linkage_of(word.text) {
                Some(value) => set_once(&mut linkage, value, word, "linkage")?,
                None => {
                    return Err(word.span.error(format!("a function cannot be `.{}`", word.text)));
                }
            },
            Qualifier::Align(_, span) => return Err(span.error("a function has no alignment")),
            Qualifier::Attributes(_) => {}
        }
    }
    Ok(linkage.unwrap_or_default())
}

/// Checks a directive between a function's parameters and its body.
pub fn function_directive(word: Word<'_>, values: Vec<u64>) -> Result<(Word<'_>, Vec<u64>)> {
    let (counts, expected) = match word.text {
        "noreturn" | "explicitcluster" | "blocksareclusters" => (0..=0, "no number"),
        "maxnreg"
        | "local_maxnreg"
        | "minnctapersm"
        | "maxnctapersm"
        | "maxclusterrank"
        | "abi_preserve"
        | "abi_preserve_control" => (1..=1, "one number"),
        "maxntid" | "reqntid" | "reqnctapercluster" => (1..=3, "one to three numbers"),
        text if begins_declaration(text) => {
            return Err(word.span.error(format!("expected `;` or `{{` before `.{text}`")));
        }
        text => return Err(word.span.error(format!("unknown directive `.{text}`"))),
    };
    if !counts.contains(&values.len()) {
        return Err(word.span.error(format!("`.{}` takes {expected}", word.text)));
    }
    Ok((word, values))
}

/// Whether a statement that the grammar reads can begin with this directive.
pub fn begins_declaration(word: &str) -> bool {
    linkage_of(word).is_some()
        || space_of(word).is_some()
        || matches!(word, "entry" | "func" | "alias" | "pragma" | "align" | "attribute")
}

fn has_managed(attributes: &[Word<'_>]) -> Result<bool> {
    match attributes.iter().find(|word| !matches!(word.text, "managed" | "unified")) {
        Some(word) => Err(word.span.error(format!("unknown attribute `.{}`", word.text))),
        None => Ok(attributes.iter().any(|word| word.text == "managed")),
    }
}

fn set_once<T>(slot: &mut Option<T>, value: T, word: &Word<'_>, what: &str) -> Result<()> {
    match slot.replace(value) {
        Some(_) => Err(word.span.error(format!("`.{}` would be a second {what}", word.text))),
        None => Ok(()),
    }
}

fn linkage_of(word: &str) -> Option<Linkage> {
    Some(match word {
        "visible" => Linkage::Visible,
        "extern" => Linkage::Extern,
        "weak" => Linkage::Weak,
        "common" => Linkage::Common,
        _ => return None,
    })
}

fn space_of(word: &str) -> Option<Space> {
    Some(match word {
        "reg" => Space::Reg,
        "param" => Space::Param,
        "local" => Space::Local,
        "shared" | "shared::cta" => Space::Shared,
        "const" => Space::Const,
        "global" => Space::Global,
        "tex" => Space::Tex,
        _ => return None,
    })
}
