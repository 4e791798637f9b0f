//! Writes `docs/coverage.md` from the table, under `./x bless`, and else checks that it is current.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use ptxe_compiler::Tables;
use ptxe_intrinsics::{Compiler, Condition, Feature, Requirement, Route, Row, Subject, Target};

const INTRODUCTION: &str = "\
# Coverage

Every instruction, special register and library function that ptxe knows, and how it is lowered for
each target. `./x bless` writes this page from [the routing table](table.md); do not edit it.

In a form, `{a,b}` is a choice and `?` marks what may be left out. Of a row's routes, the first that
fits the modifiers, the operands and the compiler's version is taken: `ptxe explain FILE` shows which.
A *routine* is PTX that ptxe inlines, *other PTX* is a short rewriting, and a *builder* is Rust code in
the compiler; each may use further routes. An instruction that is not on this page is an error.
";

#[test]
fn golden_page_is_current() {
    let path = ptxe_tests::in_repository("docs/coverage.md");
    let page = page(&Tables::builtin());
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        fs::write(&path, &page).expect("the page is writable");
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|text| text == page),
        "docs/coverage.md is stale: run `./x bless`"
    );
}

fn page(tables: &Tables) -> String {
    let mut chapters: BTreeMap<&str, String> = BTreeMap::new();
    let mut missing: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for row in tables.table().rows() {
        let Some(name) = public_name(row) else { continue };
        if let Route::Refuse(reason) = &row.routes[0] {
            missing.entry(reason).or_default().push(format!("`{name}`"));
        } else {
            let chapter = chapters.entry(&row.file).or_default();
            let _ = writeln!(chapter, "| `{name}` | {} |", routes_by_target(row, tables.targets()));
        }
    }
    let mut page = format!("{INTRODUCTION}\n## What is missing\n\n| Refused | Why |\n|---|---|\n");
    for (reason, names) in missing {
        let _ = writeln!(page, "| {} | {reason} |", names.join(", "));
    }
    for (file, rows) in chapters {
        let title = file.trim_end_matches(".ron").replace('_', " ");
        let _ = write!(
            page,
            "\n## {}{}\n\n| Form | Routes |\n|---|---|\n{rows}",
            title[..1].to_uppercase(),
            &title[1..]
        );
    }
    page
}

/// `None` for a building block that only the table itself may use.
fn public_name(row: &Row) -> Option<String> {
    if row.title.trim_start_matches('%').starts_with('_')
        && !matches!(row.subject, Subject::Function)
    {
        return None;
    }
    let form = match &row.subject {
        Subject::Instruction(form) => form,
        // The catalogue's page has these.
        Subject::Tree(_) => return None,
        _ => return Some(row.title.clone()),
    };
    let mut name = form.opcode.clone();
    for group in &form.groups {
        let choices = group.choices.join(",");
        let choices = if group.choices.len() == 1 { choices } else { format!("{{{choices}}}") };
        let _ = write!(name, ".{choices}{}", if group.is_optional { "?" } else { "" });
    }
    Some(name)
}

fn routes_by_target(row: &Row, targets: &[Target]) -> String {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for target in targets {
        let routes = open_routes(row, target).join(", ");
        match groups.iter_mut().find(|group| group.0 == routes) {
            Some(group) => group.1.push(&target.name),
            None => groups.push((routes, vec![&target.name])),
        }
    }
    match &groups[..] {
        [(routes, _)] => routes.clone(),
        _ => {
            let lines =
                groups.iter().map(|(routes, names)| format!("**{}**: {routes}", names.join(" ")));
            lines.collect::<Vec<_>>().join("<br>")
        }
    }
}

/// The routes that the target's features leave open, up to the first that is always taken.
fn open_routes(row: &Row, target: &Target) -> Vec<String> {
    let mut names = Vec::new();
    for route in &row.routes {
        let needed = match route.action() {
            Route::Visa(snippet) => {
                [vec![Requirement::Target(Feature::Visa)], features_of(snippet.source())].concat()
            }
            Route::Builtin(_) => vec![Requirement::Compiler(Compiler::Igc)],
            _ => Vec::new(),
        };
        let outcomes: Vec<Option<bool>> =
            route.conditions().map(|condition| holds(condition, target)).collect();
        if outcomes.contains(&Some(false))
            || needed.iter().any(|&it| target.meets(it) == Some(false))
        {
            continue;
        }
        let name = route_name(route);
        if !names.contains(&name) {
            names.push(name);
        }
        // A kernel's subgroup size can rule a snippet out.
        let may_yield =
            route.is_optional() || route.is_whole() || matches!(route.action(), Route::Visa(_));
        if !may_yield && !outcomes.contains(&None) {
            return names;
        }
    }
    if names.is_empty() { vec!["refused".to_owned()] } else { names }
}

/// `None` where more than the target decides.
fn holds(condition: &Condition, target: &Target) -> Option<bool> {
    match condition {
        Condition::Feature(feature) => target.meets(*feature),
        Condition::Not(inner) => holds(inner, target).map(|holds| !holds),
        _ => None,
    }
}

/// What a snippet's header asks of the target whatever the modifiers are.
fn features_of(snippet: &str) -> Vec<Requirement> {
    let found = ptxe_visa_snippets::EMBEDDED.iter().find(|(name, _)| *name == snippet);
    let header = found.and_then(|(_, text)| ptxe_visa_snippets::Header::parse(text).ok());
    header.map(|header| header.features).unwrap_or_default()
}

fn route_name(route: &Route) -> String {
    let text = route.template().map_or("", |template| template.source());
    let kind = match route.action() {
        Route::Ptx(_) if text.trim().is_empty() => return "nothing".to_owned(),
        Route::Ptx(_) => return "other PTX".to_owned(),
        Route::Refuse(reason) => return format!("refused ({reason})"),
        Route::Visa(_) => "vISA",
        Route::OpenCl(_) => "OpenCL.std",
        Route::Builtin(_) => "IGC builtin",
        Route::Routine(_) => "routine",
        Route::Builder(_) => "builder",
        _ => "SPIR-V",
    };
    // A name with a template in it depends on the modifiers.
    let name = if text.contains('$') { kind.to_owned() } else { format!("{kind} `{text}`") };
    if route.is_optional() { format!("{name} (with `--prefer visa`)") } else { name }
}
