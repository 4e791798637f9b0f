//! Checks the types, spaces and lane counts of a row's operands.

use super::scope::Scope;
use super::{Arity, cases};
use crate::operands::lane_count;
use crate::{Field, Groups, Lanes, Mistake, Name, PtxType, Role, Row, unknown_name};

const SPACES: [&str; 11] = [
    "global",
    "shared",
    "shared::cta",
    "shared::cluster",
    "local",
    "const",
    "param",
    "param::entry",
    "param::func",
    "generic",
    "",
];

/// Gives the number of values, if the operands are right and it is the same for every instruction.
pub fn check(row: &Row, scope: &Scope, mistakes: &mut Vec<Mistake>) -> Option<Arity> {
    let mut arity = Some(Arity::default());
    for field in row.fields() {
        let words = match field.role {
            Role::Address => check_space(field, scope).map(|()| Some(1)),
            _ => check_type(row, field, scope),
        };
        let counts = [words, check_lanes(row, field, scope)];
        let [words, lanes] = counts.map(|it| it.map_err(|it| mistakes.push(it)).ok().flatten());
        arity = arity.and_then(|arity| Some(arity.with(field, words? * lanes?)));
    }
    arity
}

pub fn arity_in(row: &Row, groups: &Groups) -> Option<Arity> {
    row.fields().try_fold(Arity::default(), |arity, field| {
        let (ty, lanes) = (field.type_in(groups).ok()?, field.lanes_in(groups).ok()?);
        Some(arity.with(field, words_of(ty) * lanes))
    })
}

impl Arity {
    fn with(mut self, field: &Field, count: u32) -> Self {
        self.outputs += usize::from(field.is_output) * count as usize;
        self.inputs += usize::from(field.is_input) * count as usize;
        self
    }
}

fn words_of(ty: PtxType) -> u32 {
    ty.bits.div_ceil(64)
}

fn check_space(field: &Field, scope: &Scope) -> Result<(), Mistake> {
    let name = &field.ty.group;
    let spaces = || SPACES.into_iter().filter(|it| !it.is_empty());
    let cause = if !field.ty.properties.is_empty() {
        Some(format!("`{}` is no space", field.ty))
    } else if scope.has(name) {
        let other = scope.members(name).into_iter().flatten().find(|it| !SPACES.contains(it));
        other.map(|it| unknown_name(&format!("`{name}` is the unknown space"), it, spaces()))
    } else {
        let known = spaces().map(|space| -> &str { space }).chain(scope.names());
        (!SPACES.contains(&&**name))
            .then(|| unknown_name("there is no space or group", name, known))
    };
    cause.map_or(Ok(()), |cause| Err(name.mistake(cause)))
}

/// Gives the number of values in each lane, if that is always the same.
fn check_type(row: &Row, field: &Field, scope: &Scope) -> Result<Option<u32>, Mistake> {
    let name = &field.ty.group;
    if !scope.has(name) {
        let known = PtxType::names().chain(scope.names());
        let unknown = || name.mistake(unknown_name("there is no type or group", name, known));
        return field.named_type().map(|ty| Some(words_of(ty))).ok_or_else(unknown);
    }
    let is_word = |member: &&str| {
        field.ty.follow(member).and_then(|it| PtxType::named(&it)).is_some_and(|it| it.bits <= 64)
    };
    if !scope.may_lack(name) && scope.members(name).is_some_and(|it| it.iter().all(is_word)) {
        return Ok(Some(1));
    }
    let is_type = |name: &str| PtxType::named(name).is_some();
    if scope.may_lack(name)
        || scope
            .values(&field.ty)
            .is_none_or(|it| it.is_empty() || !it.iter().all(|it| is_type(it)))
    {
        in_each_case(row, name, |groups| field.type_in(groups).map(drop))?;
    }
    Ok(None)
}

/// Gives the number of lanes, if that is always the same.
fn check_lanes(row: &Row, field: &Field, scope: &Scope) -> Result<Option<u32>, Mistake> {
    match &field.lanes {
        None => Ok(Some(1)),
        Some(Lanes::Count(count)) => Ok(Some((*count).into())),
        Some(Lanes::Group(name)) if !scope.has(name) => Err(name.mistake(unknown_name(
            "a lane count is a number or a group, and there is no group",
            name,
            scope.names(),
        ))),
        Some(Lanes::Group(name)) => {
            if scope.members(name).into_iter().flatten().any(|it| lane_count(it).is_none()) {
                in_each_case(row, name, |groups| field.lanes_in(groups).map(drop))?;
            }
            Ok(None)
        }
    }
}

fn in_each_case(
    row: &Row,
    name: &Name,
    check: impl Fn(&Groups) -> Result<(), String>,
) -> Result<(), Mistake> {
    cases::of_row(row, &[]).try_for_each(|groups| check(&groups)).map_err(|it| name.mistake(it))
}
