//! A row of the table with its groups filled in: the types of its operands are then known.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use ptxe_intrinsics::{
    Builder, Condition, Field, Groups, OperandSpec, PtxType, Role, Route, Row, Wrapper,
};
use rustc_hash::FxHashMap;

use super::Router;
use super::deferred::Behaviour;
use super::lowering::Lowering;
use super::obstacles::Obstacles;
use crate::diagnostic::Fault;
use crate::ir::Type;

type Types = smallvec::SmallVec<[Type; 4]>;

pub struct Instance<'a> {
    pub row: &'a Row,
    pub groups: Groups,
    /// One for each field of the row's operands.
    pub fields: Vec<TypedField<'a>>,
    /// The row is a load or a store.
    pub is_access: bool,
    /// The row's only route, if that is a builder with a fixed name.
    pub builder: Option<Builder>,
    pub wrapper: OnceCell<Option<Wrapper>>,
    output_types: OnceCell<Types>,
    /// How many operands an instruction has, at least and at most.
    pub operand_counts: [usize; 2],
    /// Whether a route depends on an operand being constant.
    pub asks_for_constants: bool,
    /// For each route, what stands in its way whatever the operands hold.
    pub obstacles: Vec<OnceCell<Obstacles>>,
    /// What it does when it is deferred, by its constant inputs.
    pub behaviours: RefCell<FxHashMap<Vec<Option<u64>>, Behaviour>>,
    pub lowerings: Vec<OnceCell<Lowering>>,
}

pub struct TypedField<'a> {
    pub spec: &'a Field,
    pub ty: PtxType,
    pub lanes: u32,
}

impl TypedField<'_> {
    /// The number of IR values: one for each lane, or two for `b128`.
    pub fn value_count(&self) -> usize {
        (self.lanes * self.ty.bits.div_ceil(64)) as usize
    }
}

impl<'a> Instance<'a> {
    /// The field of each input or output value, in order.
    pub fn values(&self, is_output: bool) -> impl Iterator<Item = &TypedField<'a>> {
        let fields = self.fields.iter().filter(move |field| field.spec.is_among(is_output));
        fields.flat_map(|field| std::iter::repeat_n(field, field.value_count()))
    }

    pub fn types(&self, is_output: bool) -> Types {
        self.values(is_output).map(|field| Type::holding(field.ty)).collect()
    }

    pub fn output_types(&self) -> &[Type] {
        self.output_types.get_or_init(|| self.types(true))
    }

    /// The position among the inputs of the operand with this name.
    pub fn input_position(&self, name: &str) -> Option<usize> {
        self.values(false).position(|field| field.spec.name == name)
    }
}

#[derive(Default)]
pub struct Cache<'a> {
    by_groups: FxHashMap<(usize, Groups), Rc<Instance<'a>>>,
    by_spelling: FxHashMap<String, Rc<Candidates<'a>>>,
}

/// The rows whose form fits an instruction, in the table's order.
pub struct Candidates<'a> {
    pub instances: Vec<Rc<Instance<'a>>>,
    pub names_shared_memory: bool,
}

impl<'a> Router<'a> {
    /// Takes an opcode with its modifiers.
    pub(super) fn candidates(&mut self, spelling: &str) -> Result<Rc<Candidates<'a>>, Fault> {
        if let Some(found) = self.cache.instances.by_spelling.get(spelling) {
            return Ok(found.clone());
        }
        let words: Vec<&str> = spelling.split('.').collect();
        let (opcode, modifiers) = (words[0], &words[1..]);
        let rows = self.unit.config.tables().table().rows_of_opcode(opcode);
        let matching = rows.filter_map(|row| Some((row, row.matches(modifiers)?)));
        let instances =
            matching.map(|(row, groups)| self.instance(row, groups)).collect::<Result<_, _>>()?;
        let names_shared_memory = modifiers.iter().any(|modifier| modifier.starts_with("shared"));
        let found = Rc::new(Candidates { instances, names_shared_memory });
        self.cache.instances.by_spelling.insert(spelling.to_owned(), found.clone());
        Ok(found)
    }

    pub(super) fn instance(
        &mut self,
        row: &'a Row,
        groups: Groups,
    ) -> Result<Rc<Instance<'a>>, Fault> {
        let key = (row.index, groups);
        if let Some(found) = self.cache.instances.by_groups.get(&key) {
            return Ok(found.clone());
        }
        let mut groups = key.1.clone();
        row.add_definitions(&mut groups).map_err(|message| in_row(row, &message))?;
        let fields = row
            .fields()
            .map(|spec| typed_field(spec, &groups))
            .collect::<Result<_, _>>()
            .map_err(|message| in_row(row, &message))?;
        let obstacles = row.routes.iter().map(|_| OnceCell::new()).collect();
        let lowerings = row.routes.iter().map(|_| OnceCell::new()).collect();
        let conditions = || row.routes.iter().flat_map(Route::conditions).map(Condition::positive);
        let most = row.operands.iter().filter(|spec| is_written(spec)).count();
        let least = most - row.operands.iter().filter(|spec| is_optional(spec)).count();
        let builder = match row.routes.first() {
            Some(Route::Builder(name)) => name.as_plain().and_then(|name| name.parse().ok()),
            _ => None,
        };
        let instance = Rc::new(Instance {
            row,
            builder,
            wrapper: OnceCell::new(),
            output_types: OnceCell::new(),
            operand_counts: [least, most],
            groups,
            fields,
            is_access: row.routes.iter().all(|route| {
                matches!(route.action(), Route::Builder(name) if matches!(name.as_plain(), Some("load" | "store")))
            }),
            asks_for_constants: conditions()
                .any(|it| matches!(it, Condition::Constant(_) | Condition::Equals(..))),
            behaviours: RefCell::default(),
            obstacles,
            lowerings,
        });
        self.cache.instances.by_groups.insert(key, instance.clone());
        Ok(instance)
    }
}

pub fn is_written(spec: &OperandSpec) -> bool {
    !matches!(spec, OperandSpec::One(field) if field.role == Role::Carry)
}

pub fn is_optional(spec: &OperandSpec) -> bool {
    matches!(spec, OperandSpec::One(field) if field.is_optional)
}

/// A mistake in the table, not in the user's PTX.
pub fn in_row(row: &Row, message: &str) -> Fault {
    format!("{}:{}: in the row `{}`: {message}", row.file, row.line, row.title).into()
}

fn typed_field<'a>(spec: &'a Field, groups: &Groups) -> Result<TypedField<'a>, String> {
    Ok(TypedField { spec, ty: spec.type_in(groups)?, lanes: spec.lanes_in(groups)? })
}
