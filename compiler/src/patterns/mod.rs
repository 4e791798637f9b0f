//! Finds the trees of the table's pattern rows in the IR.

mod facts;
mod head;
mod search;

use ptxe_intrinsics::{Condition, Route, Row, Subject, Tree};

pub use head::Head;
pub use search::{Finder, Match, Place};

/// A row's tree, with the meaning of each operation that it names.
pub struct Pattern {
    /// The position of the row in the table.
    pub row: usize,
    heads: Vec<Head>,
    /// What the root may be.
    pub roots: Vec<Head>,
}

impl Pattern {
    /// None for a row without a tree.
    pub fn of(row: &Row) -> Result<Option<Self>, String> {
        let Subject::Tree(tree) = &row.subject else {
            return match row.routes.iter().any(|route| matches!(route.action(), Route::Hide(_))) {
                true => Err("only a row with a `tree` can use `Hide`".to_owned()),
                false => Ok(None),
            };
        };
        let heads: Vec<Head> =
            tree.operations.iter().map(|name| Head::named(name)).collect::<Result<_, _>>()?;
        row.routes.iter().try_for_each(|route| check_route(row, tree, route))?;
        let mut roots = Vec::new();
        for operation in tree.root.operations().unwrap_or_default() {
            match heads[operation].clone() {
                Head::Phi => return Err("the root of a tree cannot be `Phi`".to_owned()),
                head if roots.contains(&head) => {}
                head => roots.push(head),
            }
        }
        Ok(Some(Self { row: row.index, heads, roots }))
    }
}

/// The names in the text of a `Hide` route.
pub fn hidden_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim)
}

fn check_route(row: &Row, tree: &Tree, route: &Route) -> Result<(), String> {
    let find = |name: &str| {
        let position = tree.position_of(name);
        position.map(|at| &tree.names[at]).ok_or_else(|| format!("the tree has no name `{name}`"))
    };
    for condition in route.conditions() {
        if let Condition::Constant(name) | Condition::Equals(name, _) = condition.positive() {
            find(name)?;
        }
    }
    match route.action() {
        Route::Hide(names) => hidden_names(names).try_for_each(|name| find(name).map(drop)),
        Route::Next | Route::Refuse(_) => Ok(()),
        Route::Builder(_) => Err("a row with a `tree` cannot use a builder".to_owned()),
        _ => {
            let fields = row.operands.iter().flat_map(|operand| operand.fields());
            let (outputs, inputs): (Vec<_>, Vec<_>) = fields.partition(|field| field.is_output);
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
