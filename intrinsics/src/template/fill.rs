//! Fills a template from an instruction's groups.

use std::borrow::Cow;

use super::{Factor, Hole, Item, Operator, Template};
use crate::Groups;

const MAX_REPEATS: i64 = 1024;
/// The text that is copied, in all turns of all loops.
const MAX_WORK_BYTES: usize = 32 << 20;
/// What a step costs although it writes nothing.
const STEP_BYTES: usize = 16;

impl Template {
    pub fn fill(&self, groups: &Groups) -> Result<String, String> {
        Filler { work: 0 }.text(&self.items, groups)
    }
}

struct Filler {
    work: usize,
}

impl Filler {
    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.work += STEP_BYTES + bytes;
        if self.work > MAX_WORK_BYTES { Err("the template grows too large".into()) } else { Ok(()) }
    }

    fn text(&mut self, items: &[Item], groups: &Groups) -> Result<String, String> {
        let mut output = String::new();
        self.write(items, groups, &mut output).map(|()| output)
    }

    fn write(
        &mut self,
        items: &[Item],
        groups: &Groups,
        output: &mut String,
    ) -> Result<(), String> {
        let mut groups = Cow::Borrowed(groups);
        for item in items {
            match item {
                Item::Plain(text) => {
                    self.spend(text.len())?;
                    output.push_str(text);
                }
                Item::Hole(hole) => output.push_str(&self.value(hole, &groups)?),
                Item::If { test, then, otherwise } => {
                    let holds = self.value(test, &groups)? == "1";
                    self.write(if holds { then } else { otherwise }, &groups, output)?;
                }
                Item::For { group, bounds: [start, end], body } => {
                    let (start, end) = (self.bound(start, &groups)?, self.bound(end, &groups)?);
                    if end.saturating_sub(start) > MAX_REPEATS {
                        return Err(format!(
                            "`#for {group}` repeats more than {MAX_REPEATS} times"
                        ));
                    }
                    self.spend(bytes_of(&groups))?;
                    let mut inner = Groups::clone(&groups);
                    for index in start..end {
                        self.spend(group.len())?;
                        inner.set(group, &index.to_string());
                        self.write(body, &inner, output)?;
                    }
                }
                Item::Let { group, value } => {
                    let value = self.text(value, &groups)?;
                    self.spend(bytes_of(&groups))?;
                    groups.to_mut().set(group, &value);
                }
            }
        }
        Ok(())
    }

    fn bound(&mut self, bound: &[Item], groups: &Groups) -> Result<i64, String> {
        let text = self.text(bound, groups)?;
        text.trim().parse().map_err(|_| format!("the bound `{text}` of a `#for` is no number"))
    }

    fn value<'g>(&mut self, hole: &Hole, groups: &'g Groups) -> Result<Cow<'g, str>, String> {
        let value = match hole {
            Hole::Value { path, has_dot } => match path.value(groups) {
                Some(value) if *has_dot => format!(".{value}").into(),
                Some(value) => value,
                None if path.properties.is_empty() => "".into(),
                None => return Err(format!("`${{{path}}}` has no value here")),
            },
            Hole::Flag(terms) => if terms.hold(groups) { "1" } else { "0" }.into(),
            Hole::Sum(products) => {
                let mut sum = Some(0_u32);
                for product in products {
                    let product = self.product(product, groups)?;
                    sum = sum.and_then(|sum| sum.checked_add(product?));
                }
                sum.ok_or("a template overflows, or divides by zero")?.to_string().into()
            }
            Hole::Choice { path, arms } => {
                self.spend(arms.len())?;
                let value = path.value(groups);
                let fits = |pattern: &str| pattern == "_" || Some(pattern) == value.as_deref();
                let arm = arms.iter().find(|arm| arm.patterns.iter().any(|it| fits(it)));
                let arm = arm.ok_or_else(|| {
                    format!("no arm of `${{{path}: …}}` fits `{}`", value.unwrap_or_default())
                })?;
                self.text(&arm.result, groups)?.trim().to_owned().into()
            }
            Hole::Indirect { text, is_test, .. } => {
                let written = Hole::parse_written(&self.text(text, groups)?, *is_test)?;
                self.value(&written, groups)?
            }
        };
        self.spend(value.len()).map(|()| value)
    }

    fn product(
        &mut self,
        factors: &[(Operator, Factor)],
        groups: &Groups,
    ) -> Result<Option<u32>, String> {
        let mut product = Some(1_u32);
        for (operator, factor) in factors {
            self.spend(0)?;
            let right = match factor {
                Factor::Number(number) => *number,
                Factor::Group(path) => (path.value(groups).and_then(|value| value.parse().ok()))
                    .ok_or_else(|| format!("`{path}` is no number here"))?,
                Factor::Inner(hole) => {
                    let value = self.value(hole, groups)?;
                    let number = groups.get(&value).unwrap_or(&value).parse();
                    number.map_err(|_| format!("`{value}` is no number"))?
                }
            };
            product = product.and_then(|left| match operator {
                Operator::Times => left.checked_mul(right),
                Operator::Over => left.checked_div(right),
                Operator::Modulo => left.checked_rem(right),
            });
        }
        Ok(product)
    }
}

fn bytes_of(groups: &Groups) -> usize {
    groups.iter().map(|(name, value)| name.len() + value.len()).sum()
}
