//! The catalogue as text: `docs/workarounds.md`, and one entry for a terminal.

use ptxe_tools::Version;
use ptxe_workarounds::{Action, Compiler, Entry, Need};

use crate::catalogue::Folder;
use crate::markdown;

pub fn symptoms(entry: &Entry) -> String {
    entry.symptoms.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn broken(entry: &Entry) -> Vec<(&String, &Vec<String>)> {
    let mut versions: Vec<_> = entry.broken.iter().collect();
    versions.sort_by_key(|(version, _)| Version::of(version));
    versions
}

fn kind_of(action: &Action) -> &'static str {
    match action {
        Action::Flag(_) => "flag",
        Action::Environment(..) => "variable",
        Action::Pattern => "pattern",
        Action::Row => "row",
        Action::Rewrite(_) => "rewrite",
        Action::NeverEmitted => "never emitted",
        Action::When(_, inner) => kind_of(inner),
    }
}

fn describe(action: &Action) -> String {
    let kind = kind_of(action);
    match action {
        Action::Flag(text) | Action::Rewrite(text) => format!("{kind} `{text}`"),
        Action::Environment(name, value) => format!("{kind} `{name}={value}`"),
        Action::Pattern | Action::Row | Action::NeverEmitted => kind.into(),
        Action::When(need, inner) => {
            let condition = match need {
                Need::EmulatedFp64 => "where f64 is emulated",
                Need::FloatModes => "where a kernel changes the float mode",
                Need::Spins => "where a kernel spins",
                Need::Recovery => "in recovery",
            };
            format!("{}, {condition}", describe(inner))
        }
    }
}

/// The entry's line in a table: id, symptoms, broken versions, the fix, and the kind of action.
pub fn summary(entry: &Entry) -> [String; 5] {
    let versions: Vec<_> = broken(entry).into_iter().map(|(version, _)| version.as_str()).collect();
    [
        entry.id.clone(),
        symptoms(entry),
        versions.join(", "),
        entry.fixed_in.clone().unwrap_or_default(),
        entry.action.as_ref().map_or("", kind_of).into(),
    ]
}

/// What is known beyond the explanation, as labels and text.
pub fn facts(folder: &Folder) -> Vec<(&'static str, String)> {
    let entry = &folder.entry;
    let mut facts = vec![("Symptom", symptoms(entry))];
    for (version, platforms) in broken(entry) {
        facts.push(("Broken", format!("{} {version} on {}", entry.compiler, platforms.join(", "))));
    }
    facts.extend(entry.sound.iter().map(|version| ("Sound", version.clone())));
    facts.extend(entry.fixed_in.clone().map(|version| ("Fixed in", version)));
    facts.extend((!entry.platforms.is_empty()).then(|| ("Applies to", entry.platforms.join(", "))));
    for remedy in &entry.remedies {
        let only = (!remedy.platforms.is_empty())
            .then(|| format!(" Only on {}.", remedy.platforms.join(", ")));
        let cost = remedy.cost.as_ref().map(|cost| format!(" Cost: {cost}."));
        facts.push((
            "Remedy",
            format!("{}{}{}", remedy.how, only.unwrap_or_default(), cost.unwrap_or_default()),
        ));
    }
    facts.extend(entry.action.as_ref().map(|action| ("Action", describe(action))));
    facts.extend(entry.in_ptxe.clone().map(|text| ("In ptxe", text)));
    facts.extend(entry.upstream.clone().map(|link| ("Upstream", link)));
    facts
}

pub fn markdown(folders: &[Folder]) -> String {
    let mut page = String::from(
        "# Known compiler bugs\n\n\
         `ptxe workarounds list --markdown` generates this page from `workarounds/`.\n\
         [The catalogue](catalogue.md) says how entries are verified and added.\n\n\
         Nothing here ran on a GPU. IGC's wrong values were seen on the simulator, so only on dg2 and bmg.\n\
         \"Fixed in\" is the first version that we tried and found right. A cost is a static count over\n\
         the whole kernel, against the reproducer where that compiles.\n",
    );
    for compiler in [Compiler::Igc, Compiler::CpuRuntime] {
        let folders: Vec<_> = folders.iter().filter(|it| it.entry.compiler == compiler).collect();
        page += &format!(
            "\n## {compiler}\n\n| Entry | Symptom | Broken in | Fixed in | Action |\n|---|---|---|---|---|\n"
        );
        for folder in &folders {
            let [id, rest @ ..] = summary(&folder.entry);
            page += &format!("| [{}](#{id}) | {} |\n", markdown::line(&id), rest.join(" | "));
        }
        for folder in folders {
            let id = &folder.entry.id;
            let (title, explanation) =
                (markdown::line(id), markdown::line(&folder.entry.explanation));
            page += &format!("\n### {title}\n\n{explanation}\n\n");
            for (label, text) in facts(folder) {
                page += &format!("- **{label}:** {}\n", markdown::line(&text));
            }
            page += &format!("- **Files:** [workarounds/{title}](../workarounds/{id})\n");
        }
    }
    page
}
