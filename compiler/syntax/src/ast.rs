//! The syntax tree. It borrows from the source text, and constant expressions are already folded.

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// An identifier, an opcode, or a modifier or type without its dot (`shared::cta`, `f32`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    /// The text may be valid, but passes one of the parser's limits.
    pub is_limit: bool,
}

/// A module's top level. Function bodies are skipped, and parsed on demand.
#[derive(Clone, Debug, Default)]
pub struct Module<'a> {
    pub version: Option<(u32, u32)>,
    /// The words of `.target`: `sm_80`, `debug`, `texmode_independent`.
    pub target: Vec<Word<'a>>,
    pub address_size: Option<(u32, Span)>,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// `.alias new, existing;`
    pub aliases: Vec<(Word<'a>, Word<'a>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Private,
    Visible,
    Extern,
    Weak,
    Common,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Reg,
    Param,
    Local,
    Shared,
    Const,
    Global,
    Tex,
}

/// One declared name: `.reg .b32 a, b;` gives two.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    pub linkage: Linkage,
    pub space: Space,
    /// The variable's own alignment, not that of a `.ptr` attribute.
    pub align: Option<u64>,
    /// 2, 4 or 8 for `.v2` and so on, else 1.
    pub lanes: u32,
    /// Not checked here: `b32`, `pred`, `texref`.
    pub ty: Word<'a>,
    pub name: Word<'a>,
    /// The N of `%r<N>`.
    pub count: Option<u64>,
    /// Array extents, outermost first; `None` stands for `[]`.
    pub dimensions: Vec<Option<u64>>,
    pub is_managed: bool,
    /// Whether a parameter has a `.ptr` attribute.
    pub is_pointer: bool,
    /// The space that this attribute names.
    pub pointee_space: Option<Space>,
    pub initializer: Option<Initializer<'a>>,
}

#[derive(Clone, Debug)]
pub enum Initializer<'a> {
    Number(Number, Span),
    /// `name`, `generic(name)+8`, or one byte of either: `0xff00(name)`.
    Address {
        symbol: Word<'a>,
        is_generic: bool,
        offset: i64,
        mask: Option<u64>,
    },
    List(Vec<Initializer<'a>>, Span),
    Numbers(crate::NumberList<'a>, Span),
    /// The fields of an opaque variable: `{ filter_mode = nearest, width = 4 }`. A bare word is an `Address`.
    Fields(Vec<(Word<'a>, Initializer<'a>)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    /// The bits of a `0f` literal.
    Single(u32),
    /// The bits of a `0d` or decimal literal.
    Double(u64),
}

#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub name: Word<'a>,
    pub signature: Signature<'a>,
    /// `.maxntid 256, 1, 1`, `.noreturn` and the like.
    pub directives: Vec<(Word<'a>, Vec<u64>)>,
    /// The body with its braces, for `parse_body`; `None` for a declaration.
    pub body: Option<Span>,
}

/// A function may return several values, and a `.reg` parameter may have a count.
#[derive(Clone, Debug, Default)]
pub struct Signature<'a> {
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
}

/// A body is a flat list, so that no nesting depth costs stack. `.loc` and `.file` are dropped.
#[derive(Clone, Debug)]
pub enum Statement<'a> {
    /// A `{` inside the body; the body's own braces give no statement.
    OpenScope,
    CloseScope,
    Label(Word<'a>),
    Variable(Box<Variable<'a>>),
    Instruction(Instruction<'a>),
    /// One string of a `.pragma`, without its quotes.
    Pragma(&'a str),
    /// `name: .callprototype (.param .b32 _) _ (.param .b64 _);`
    Prototype(Word<'a>, Box<Signature<'a>>),
    /// `name: .calltargets f, g;`
    CallTargets(Word<'a>, Vec<Word<'a>>),
    /// `name: .branchtargets a, b;`
    BranchTargets(Word<'a>, Vec<Word<'a>>),
}

#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    pub guard: Option<Guard<'a>>,
    pub opcode: Word<'a>,
    /// The opcode with its modifiers, as in `add.rn.f32`.
    pub spelling: std::borrow::Cow<'a, str>,
    pub operands: Vec<Operand<'a>>,
    /// From the opcode to the last operand.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Guard<'a> {
    pub predicate: Word<'a>,
    pub is_negated: bool,
}

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub kind: OperandKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum OperandKind<'a> {
    /// A register, variable, label or function. `%tid.x` and `a.b0` have a selector, without its dot.
    Name { name: &'a str, selector: Option<&'a str> },
    /// `name+8`, `name+-8`, `name-8`.
    Offset { name: &'a str, offset: i64 },
    /// `name[3]`, `name[%r1+1]`: the index counts elements.
    Element { name: &'a str, index: Box<Operand<'a>> },
    /// `WARP_SZ` is folded to 32.
    Number(Number),
    /// `_`
    Sink,
    /// `!p`
    Not(Box<Operand<'a>>),
    /// `-a`, in video instructions.
    Negated(Box<Operand<'a>>),
    /// `d|p`
    Pair(Box<Operand<'a>>, Box<Operand<'a>>),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `[a+4]` has one item; a texture's `[t, s, {x, y}]` has several.
    Address(Vec<Operand<'a>>),
    /// `(a, b)`, in a `call`.
    List(Vec<Operand<'a>>),
}
