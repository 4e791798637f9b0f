//! Finds the trees of the table's pattern rows in the IR.

mod facts;
mod head;
mod loose;
mod search;
mod sieve;

use std::collections::BTreeSet;

use ptxe_intrinsics::{Node, Route, Row, Subject, Tree, unknown_name};

use head::Head;
pub use search::{Finder, Match, Place};
pub use sieve::{Glance, glance_allows};

/// A row's tree, with the meaning of each operation that it names.
pub struct Pattern {
    /// The position of the row in the table.
    pub row: usize,
    heads: Vec<Head>,
    codes: Vec<u16>,
    /// By the number of a search, what it may find. None if that need be no operation.
    sought: Vec<Option<Vec<u16>>>,
    /// What the root may be, by [`Head::code`].
    pub roots: Vec<u16>,
}

impl Pattern {
    /// None for a row without a tree.
    pub fn of(row: &Row) -> Result<Option<Self>, String> {
        let Subject::Tree(tree) = &row.subject else { return Ok(None) };
        let heads: Vec<Head> =
            tree.operations.iter().map(|name| Head::named(name)).collect::<Result<_, _>>()?;
        row.routes.iter().try_for_each(|route| check_route(row, tree, route))?;
        let mut roots = Vec::new();
        for operation in tree.root.operations().unwrap_or_default() {
            match &heads[operation] {
                Head::Phi => return Err("the root of a tree cannot be `Phi`".to_owned()),
                head if roots.contains(&head.code()) => {}
                head => roots.push(head.code()),
            }
        }
        let (codes, mut sought) = (heads.iter().map(Head::code).collect::<Vec<_>>(), Vec::new());
        find_sought(&tree.root, &codes, &mut sought);
        Ok(Some(Self { row: row.index, heads, codes, sought, roots }))
    }
}

fn find_sought(node: &Node, codes: &[u16], sought: &mut Vec<Option<Vec<u16>>>) {
    match node {
        Node::Search { inner, number, .. } => {
            sought.resize(sought.len().max(number + 1), None);
            sought[*number] = inner.operations().map(|operations| {
                let own: BTreeSet<u16> = operations.into_iter().map(|it| codes[it]).collect();
                own.into_iter().collect()
            });
            find_sought(inner, codes, sought);
        }
        Node::Not(inner) => find_sought(inner, codes, sought),
        Node::Operation { operands: nodes, .. } | Node::Any(nodes) | Node::All(nodes) => {
            nodes.iter().for_each(|it| find_sought(it, codes, sought));
        }
        _ => {}
    }
}

fn check_route(row: &Row, tree: &Tree, route: &Route) -> Result<(), String> {
    let find = |name: &str| {
        let known = tree.names.iter().map(|it| it.text.as_str());
        let position = tree.position_of(name);
        position
            .map(|at| &tree.names[at])
            .ok_or_else(|| unknown_name("the tree has no name", name, known))
    };
    match route.action() {
        Route::Hide(_) | Route::Next | Route::Refuse(_) => Ok(()),
        Route::Builder(_) => Err("a row with a `tree` cannot use a builder".to_owned()),
        _ => {
            let [outputs, inputs]: [Vec<_>; 2] = [true, false]
                .map(|side| row.fields().filter(|field| field.is_among(side)).collect());
            if outputs.len() != 1 || inputs.iter().chain(&outputs).any(|it| it.lanes.is_some()) {
                return Err("to replace a tree, `operands` needs one output, and no vector".into());
            }
            inputs.iter().try_for_each(|input| match find(&input.name)?.is_available {
                true => Ok(()),
                false => Err(format!(
                    "`{}` cannot be an input: it stands only in `through`, `feeds`, `not` or `Phi`",
                    input.name
                )),
            })
        }
    }
}
