//! A pattern's tree of operations, such as `ShiftRightArithmetic(sum = IAdd(_, _), 1)`.
//!
//! `docs/patterns.md` describes the nodes. What an operation's name means is left to the compiler.

use crate::{ModifierGroup, PtxType};

const MAX_NODES: usize = 200;
const TYPES: [&str; 8] = ["pred", "b8", "b16", "b32", "b64", "f16", "f32", "f64"];

#[derive(Clone, Debug)]
pub struct Tree {
    pub root: Node,
    /// The operations that the nodes name by their positions here.
    pub operations: Vec<String>,
    pub names: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    /// The value is computed before the root on every path, so new code may use it.
    pub is_available: bool,
}

#[derive(Clone, Debug)]
pub enum Node {
    Anything,
    /// Takes a position in [`Tree::names`].
    Named(usize),
    /// Its bits, in two's complement.
    Integer(u64),
    Float(f64),
    Operation {
        choices: Choices<usize>,
        operands: Vec<Node>,
        has_more: bool,
    },
    Typed(Choices<PtxType>),
    Test(Test),
    Search {
        search: Search,
        inner: Box<Node>,
        /// No other search of the tree has this number.
        number: usize,
        binds: bool,
    },
    Any(Vec<Node>),
    All(Vec<Node>),
    Not(Box<Node>),
}

#[derive(Clone, Debug)]
pub struct Choices<Member> {
    /// The group that is set to the member which matched.
    pub group: Option<String>,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Constant,
    Negative,
    Foldable,
    Reused,
    Uniform,
    Lowest,
    Recurrent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Through,
    Within,
    Feeds,
}

impl Tree {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text, ..Parser::default() };
        let root = parser.node()?;
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("the end of the tree"));
        }
        let mut tree = Self { root, operations: parser.operations, names: parser.names };
        mark_available(&tree.root, &tree.operations, &mut tree.names);
        if tree.root.operations().is_none() {
            return Err("the root of a tree must be an operation".to_owned());
        }
        Ok(tree)
    }

    /// The groups that a match may set.
    pub(crate) fn groups(&self) -> Vec<ModifierGroup> {
        let (mut groups, mut pending) = (Vec::new(), vec![(&self.root, false)]);
        while let Some((node, is_optional)) = pending.pop() {
            let mut add = |name: &Option<String>, choices: &mut dyn Iterator<Item = &str>| {
                if name.is_some() {
                    let choices = choices.map(str::to_owned).collect();
                    groups.push(ModifierGroup { name: name.clone(), choices, is_optional });
                }
            };
            match node {
                Node::Operation { choices: Choices { group, members }, operands, .. } => {
                    add(group, &mut members.iter().map(|&it| self.operations[it].as_str()));
                    pending.extend(operands.iter().map(|it| (it, is_optional)));
                }
                Node::Typed(types) => {
                    add(&types.group, &mut types.members.iter().map(|it| it.name))
                }
                Node::All(nodes) => pending.extend(nodes.iter().map(|it| (it, is_optional))),
                Node::Any(nodes) => pending.extend(nodes.iter().map(|it| (it, true))),
                Node::Search { inner, .. } => pending.push((inner, is_optional)),
                _ => {}
            }
        }
        // The arms of `any` may each set one group.
        let mut merged: Vec<ModifierGroup> = Vec::new();
        for group in groups {
            match merged.iter_mut().find(|own| own.name == group.name) {
                Some(own) => own.choices.extend(group.choices),
                None => merged.push(group),
            }
        }
        merged
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|candidate| candidate.text == name)
    }
}

impl Node {
    /// The operations that a value must be one of, unless it may be any.
    pub fn operations(&self) -> Option<Vec<usize>> {
        match self {
            Self::Operation { choices, .. } => Some(choices.members.clone()),
            Self::All(nodes) => nodes.iter().find_map(Self::operations),
            Self::Any(nodes) => {
                Some(nodes.iter().map(Self::operations).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    /// Whether it has a name or a group.
    pub fn binds(&self) -> bool {
        match self {
            Self::Named(_) => true,
            Self::Typed(choices) => choices.group.is_some(),
            Self::Operation { choices, operands, .. } => {
                choices.group.is_some() || operands.iter().any(Self::binds)
            }
            Self::Search { binds, .. } => *binds,
            Self::Any(nodes) | Self::All(nodes) => nodes.iter().any(Self::binds),
            Self::Not(inner) => inner.binds(),
            _ => false,
        }
    }
}

fn mark_available(node: &Node, operations: &[String], names: &mut [Name]) {
    let children: &[Node] = match node {
        Node::Named(name) => return names[*name].is_available = true,
        Node::Operation { choices, .. }
            if choices.members.iter().any(|&member| operations[member] == "Phi") =>
        {
            &[]
        }
        Node::Operation { operands: nodes, .. } | Node::Any(nodes) | Node::All(nodes) => nodes,
        Node::Search { search: Search::Within, inner, .. } => std::slice::from_ref(inner),
        _ => &[],
    };
    children.iter().for_each(|child| mark_available(child, operations, names));
}

#[derive(Default)]
struct Parser<'t> {
    rest: &'t str,
    operations: Vec<String>,
    names: Vec<Name>,
    nodes: usize,
    searches: usize,
}

impl<'t> Parser<'t> {
    fn node(&mut self) -> Result<Node, String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(format!("a tree may have {MAX_NODES} nodes"));
        }
        let term = self.term()?;
        if matches!(term, Node::Named(_)) && self.eat("=") {
            return Ok(Node::All(vec![self.node()?, term]));
        }
        if !self.eat(":") {
            return Ok(term);
        }
        let Choices { group, members } = self.choices()?;
        let type_named = |name: &str| {
            PtxType::named(name).filter(|_| TYPES.contains(&name)).ok_or_else(|| {
                format!("`{name}` is no type of a value; those are {}", TYPES.join(", "))
            })
        };
        let members = members.into_iter().map(type_named).collect::<Result<_, _>>()?;
        Ok(Node::All(vec![Node::Typed(Choices { group, members }), term]))
    }

    fn term(&mut self) -> Result<Node, String> {
        let has_braces = self.rest.trim_start().starts_with('{');
        let choices = self.choices()?;
        let word = choices.members[0];
        if !self.eat("(") {
            return if has_braces { Err(self.expected("`(`")) } else { self.leaf(word) };
        }
        let (mut operands, has_more) = self.operands()?;
        let wrong_count = |count: &str| Err(format!("`{word}` takes {count}"));
        let test = |test| match operands.is_empty() && !has_more {
            true => Ok(Node::Test(test)),
            false => wrong_count("no node"),
        };
        match if has_braces { "" } else { word } {
            "constant" => test(Test::Constant),
            "negative" => test(Test::Negative),
            "foldable" => test(Test::Foldable),
            "reused" => test(Test::Reused),
            "uniform" => test(Test::Uniform),
            "recurrent" => test(Test::Recurrent),
            "lowest" => test(Test::Lowest),
            "any" | "all" if operands.is_empty() || has_more => wrong_count("a list of nodes"),
            "any" => Ok(Node::Any(operands)),
            "all" => Ok(Node::All(operands)),
            "not" | "through" | "within" | "feeds" if operands.len() != 1 || has_more => {
                wrong_count("one node")
            }
            "not" => Ok(Node::Not(operands.remove(0).into())),
            "through" => Ok(self.search(Search::Through, operands.remove(0))),
            "within" => Ok(self.search(Search::Within, operands.remove(0))),
            "feeds" => Ok(self.search(Search::Feeds, operands.remove(0))),
            _ => {
                let first = self.operations.len();
                self.operations.extend(choices.members.iter().map(|&name| name.to_owned()));
                let members = (first..self.operations.len()).collect();
                let choices = Choices { group: choices.group, members };
                Ok(Node::Operation { choices, operands, has_more })
            }
        }
    }

    fn search(&mut self, search: Search, inner: Node) -> Node {
        self.searches += 1;
        Node::Search { search, number: self.searches, binds: inner.binds(), inner: inner.into() }
    }

    /// Reads up to the closing parenthesis, and tells whether `..` stood before it.
    fn operands(&mut self) -> Result<(Vec<Node>, bool), String> {
        let mut operands = Vec::new();
        while !self.eat(")") {
            if self.eat("..") {
                return if self.eat(")") {
                    Ok((operands, true))
                } else {
                    Err(self.expected("`)`"))
                };
            }
            operands.push(self.node()?);
            if !self.eat(",") && !self.rest.trim_start().starts_with(')') {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok((operands, false))
    }

    fn leaf(&mut self, word: &str) -> Result<Node, String> {
        if word == "_" {
            return Ok(Node::Anything);
        }
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') || word == "inf" {
            return number(word).ok_or_else(|| format!("`{word}` is no number"));
        }
        if !word.starts_with(|c: char| c.is_ascii_lowercase()) || word.contains(['.', '-']) {
            return Err(format!(
                "`{word}` is no name, as those are lower-case; an operation needs its operands"
            ));
        }
        let position = self.names.iter().position(|name| name.text == word);
        Ok(Node::Named(position.unwrap_or_else(|| {
            self.names.push(Name { text: word.to_owned(), is_available: false });
            self.names.len() - 1
        })))
    }

    /// A word, `{a,b}` or `{GROUP:a,b}`.
    fn choices(&mut self) -> Result<Choices<&'t str>, String> {
        let has_braces = self.eat("{");
        let mut choices = Choices { group: None, members: vec![self.word()?] };
        if has_braces && self.eat(":") {
            choices.group = Some(std::mem::replace(&mut choices.members[0], self.word()?).into());
        }
        while has_braces && !self.eat("}") {
            if !self.eat(",") {
                return Err(self.expected("`,` or `}`"));
            }
            choices.members.push(self.word()?);
        }
        Ok(choices)
    }

    fn word(&mut self) -> Result<&'t str, String> {
        let text = self.rest.trim_start();
        let end = text
            .bytes()
            .position(|it| !it.is_ascii_alphanumeric() && !matches!(it, b'_' | b'.' | b'-'));
        match text.split_at(end.unwrap_or(text.len())) {
            ("", _) => Err(self.expected("a name or a number")),
            (word, rest) => {
                self.rest = rest;
                Ok(word)
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim_start().lines().next() {
            Some(line) => {
                format!("expected {what} at `{}`", line.chars().take(20).collect::<String>())
            }
            None => format!("expected {what}, but the tree ends"),
        }
    }
}

fn number(word: &str) -> Option<Node> {
    let (is_negative, digits) = word.strip_prefix('-').map_or((false, word), |rest| (true, rest));
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None if digits.bytes().all(|byte| byte.is_ascii_digit()) => digits.parse().ok()?,
        None => return word.parse().ok().map(Node::Float),
    };
    Some(Node::Integer(if is_negative { magnitude.wrapping_neg() } else { magnitude }))
}
