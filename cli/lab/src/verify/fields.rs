//! Claims that no compiler is needed to refute.

use ptxe_tools::Version;
use ptxe_workarounds::{Action, Entry, REPRODUCER_FILE, TRIGGER_FILE};

use crate::catalogue::Folder;
use crate::site;

/// The first version that passed after the last broken one.
pub fn first_fixed(entry: &Entry) -> Option<&String> {
    let last_broken = entry.broken.keys().map(|version| Version::of(version)).max()?;
    let passed = entry.sound.iter().chain(&entry.fixed_in);
    passed.filter(|version| Version::of(version) > last_broken).min_by_key(|it| Version::of(it))
}

pub fn contradictions(folder: &Folder, has_rows: bool) -> Vec<String> {
    let entry = &folder.entry;
    let mut found = Vec::new();
    for (version, platforms) in &entry.broken {
        for platform in
            platforms.iter().filter(|it| !entry.applies(entry.compiler, it, Some(version)))
        {
            found.push(format!("{version} is listed as broken on {platform}, where `fixed_in` or `platforms` turns the remedy off"));
        }
    }
    if let Some(version) =
        first_fixed(entry).filter(|version| entry.fixed_in.as_ref() != Some(version))
    {
        found.push(format!("{version} is listed as sound, so `fixed_in` should name it"));
    }
    let named = entry.broken.values().flatten().chain(&entry.platforms);
    for platform in
        named.filter(|name| *name != "cpu" && site::platforms().all(|known| known != *name))
    {
        found.push(format!("there is no platform `{platform}`"));
    }
    found.extend(mismatched_action(entry, has_rows));
    found.extend(missing_file(folder, has_rows));
    found
}

fn mismatched_action(entry: &Entry, has_rows: bool) -> Option<String> {
    let id = &entry.id;
    match entry.action.as_ref()?.inner() {
        action @ (Action::Pattern | Action::Row) if !has_rows => {
            Some(format!("its action is `{action:?}`, and no route is under `Bug(\"{id}\")`"))
        }
        Action::NeverEmitted if has_rows => {
            Some(format!("its action is `NeverEmitted`, and a route is under `Bug(\"{id}\")`"))
        }
        _ => None,
    }
}

fn missing_file(folder: &Folder, has_rows: bool) -> Option<String> {
    let action = folder.entry.action.as_ref().map(Action::inner);
    let (has_trigger, is_never_emitted) =
        (folder.has(TRIGGER_FILE), action == Some(&Action::NeverEmitted));
    if !has_trigger && !is_never_emitted && (has_rows || action.is_some()) {
        let remedy = if has_rows { "the rows that ask for it cure" } else { "its action cures" };
        return Some(format!(
            "nothing shows that {remedy} the bug: add {}, a kernel with `threads:`, `in:` and \
             `out:` that goes wrong with the entry off",
            folder.place(TRIGGER_FILE)
        ));
    }
    let files = if is_never_emitted { "" } else { " or trigger.ptx" };
    (!folder.has(REPRODUCER_FILE) && (is_never_emitted || !has_trigger))
        .then(|| format!("nothing shows the bug: add {}{files}", folder.place(REPRODUCER_FILE)))
}
