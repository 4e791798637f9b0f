//! Says why a kernel's code is as it is.

use std::collections::BTreeSet;

use crate::describe::Finished;
use crate::facts::Cause;
use crate::ir::Location;
use crate::translate::RouteLog;
use crate::{Explanation, Fact, Module};

pub fn of(module: &Module, kernel: &Finished, log: RouteLog) -> Explanation {
    let facts = state_facts(module, kernel, &log);
    let mut routes = log.explanation.unwrap_or_default();
    routes.sort_by_key(|(location, _)| *location);
    routes.dedup();
    Explanation { facts, routes: routes.into_iter().map(|(_, choice)| choice).collect() }
}

fn state_facts(module: &Module, kernel: &Finished, log: &RouteLog) -> Vec<Fact> {
    let fact = |name, location: Option<Location>, text: &dyn Fn(u32) -> String| {
        let place = location.map(|location| module.place(location));
        let (file, line) = (place.map(|it| it.0.to_owned()), place.map(|it| it.1));
        Fact { name, text: text(line.unwrap_or(0)), file, line }
    };
    let facts = &kernel.facts;
    let caused = [
        ("in_rounds", "runs in rounds", facts.in_rounds),
        (
            "keeps_exited",
            "takes threads that exit along",
            facts.partial_barrier.filter(|_| facts.in_rounds.is_none()),
        ),
        ("spins", "waits for other threads", facts.spins),
        ("observes_warp", "needs subgroups of 32", facts.observes_warp),
        ("mixed_barriers", "counts all threads at its barriers", facts.mixes_barriers),
        ("mixed_subnormals", "flushes subnormals one by one", facts.mixes_subnormals),
    ];
    let caused = caused.into_iter().filter_map(|(name, claim, cause)| {
        let Cause { what, location, detail } = cause?;
        let comma = if detail.is_empty() { "" } else { ", " };
        let text = |line| format!("{claim}, because of {what} at line {line}{comma}{detail}");
        Some(fact(name, Some(location), &text))
    });
    let mut stated: Vec<Fact> = caused.collect();
    if kernel.flushes {
        let text = |_| "is built to flush subnormals, because all its arithmetic does".to_owned();
        stated.push(fact("flushes_subnormals", None, &text));
    }
    if kernel.lowered.info.shared_in_global {
        let text = |_| {
            let cause = match kernel.lowered.info.cluster.is_some_and(|it| it != [1; 3]) {
                true => "the blocks of its cluster reach each other's",
                false => "the target has too little",
            };
            format!("keeps shared memory in global memory, which is slower, because {cause}")
        };
        stated.push(fact("shared_in_global", None, &text));
    }
    let mut reasons = BTreeSet::new();
    for (location, reason) in log.matrix_notes.iter().filter(|it| reasons.insert(&it.1)) {
        let text = |line| match reason {
            Some(reason) => format!("no XMX for the product at line {line}, because {reason}"),
            None => format!("uses XMX for the product at line {line}"),
        };
        stated.push(fact(if reason.is_some() { "no_xmx" } else { "xmx" }, Some(*location), &text));
    }
    stated
}
