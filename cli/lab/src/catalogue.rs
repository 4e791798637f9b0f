//! The entries with their files: ptxe's own, under those of a user's folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ptxe_workarounds::{ENTRY_FILE, Entry, PATTERNS_FILE, REPRODUCER_FILE, TRIGGER_FILE};

use crate::directive::opening_comments;

pub struct Folder {
    pub entry: Entry,
    /// By name.
    pub files: BTreeMap<String, String>,
    /// `None` for an entry that is built in.
    pub path: Option<PathBuf>,
}

pub fn load(table: Option<&Path>) -> Result<Vec<Folder>> {
    let mut folders = BTreeMap::<_, Folder>::new();
    for (path, text) in ptxe_workarounds::embedded_files() {
        let entry = parse(Path::new(path), text)?;
        let files = ptxe_workarounds::embedded_folder(&entry.id);
        let files = files.map(|(name, text)| (name.into(), text.into())).collect();
        folders.insert(entry.id.clone(), Folder { entry, files, path: None });
    }
    let paths = table.map(ptxe_tools::files_under).transpose()?.unwrap_or_default();
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    for entry_file in paths.iter().filter(|path| name_of(path).eq_ignore_ascii_case(ENTRY_FILE)) {
        let mut entry = parse(entry_file, &read_text(entry_file)?)?;
        let (folder, mut files) = (entry_file.parent(), BTreeMap::new());
        for path in paths.iter().filter(|path| path.parent() == folder && path.is_file()) {
            let name = name_of(path);
            let remedies = entry.remedies.iter().map(|remedy| &*remedy.file);
            let mut needed = [TRIGGER_FILE, REPRODUCER_FILE].into_iter().chain(remedies);
            match read_text(path) {
                Ok(text) => drop(files.insert(name, text)),
                Err(error) if needed.any(|it| it.eq_ignore_ascii_case(&name)) => return Err(error),
                // A user may keep a binary or a picture there.
                Err(_) => {}
            }
        }
        let replaced = folders.get(&entry.id);
        // Of a user's two entries, the compiler too takes the first.
        if replaced.is_some_and(|earlier| earlier.path.is_some()) {
            continue;
        }
        entry.action = entry.action.or_else(|| replaced?.entry.action.clone());
        folders.insert(entry.id.clone(), Folder { entry, files, path: folder.map(Path::to_owned) });
    }
    Ok(folders.into_values().collect())
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = ptxe_tools::read_plain_file(path).with_context(|| unreadable(path))?;
    ptxe_syntax::decode_text(&bytes).map_err(anyhow::Error::msg).with_context(|| unreadable(path))
}

fn parse(path: &Path, text: &str) -> Result<Entry> {
    Entry::parse(text)
        .map_err(|it| anyhow!("{}:{}:{}: {}", path.display(), it.line, it.column, it.message))
}

/// The entries with these ids, or all if there is none.
pub fn select(mut folders: Vec<Folder>, ids: &[String]) -> Result<Vec<Folder>> {
    if let Some(id) = ids.iter().find(|id| folders.iter().all(|it| it.entry.id != **id)) {
        bail!("the catalogue has no entry `{id}`; `ptxe workarounds list` names them");
    }
    folders.retain(|folder| ids.is_empty() || ids.contains(&folder.entry.id));
    Ok(folders)
}

impl Folder {
    /// The name under which the folder has a file, whose letter case may differ.
    fn spelling<'a>(&'a self, name: &'a str) -> &'a str {
        let alike = self.files.keys().find(|own| own.eq_ignore_ascii_case(name));
        alike.filter(|_| !self.files.contains_key(name)).map_or(name, String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.file(name).is_ok()
    }

    pub fn file(&self, name: &str) -> Result<&str> {
        let text = self.files.get(self.spelling(name));
        Ok(text.with_context(|| format!("{} is missing", self.place(name)))?)
    }

    /// A file's path, for messages.
    pub fn place(&self, name: &str) -> String {
        let folder = self.path.as_deref().unwrap_or(Path::new(&self.entry.id));
        folder.join(self.spelling(name)).display().to_string()
    }

    /// Writes the entry back. One that has no folder yet gets one in `table`, with its files.
    pub fn save(&self, table: &Path) -> Result<PathBuf> {
        let path = self.path.clone().unwrap_or_else(|| table.join(&self.entry.id));
        let write = |name: &str, text: &str| {
            fs::create_dir_all(&path)
                .and_then(|()| ptxe_tools::write_atomically(&path.join(name), text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.join(name).display()))
        };
        // Our patterns act without a copy, which would only go stale.
        let is_copied = |name: &str| self.path.is_none() && name != PATTERNS_FILE;
        for (name, text) in self.files.iter().filter(|(name, _)| is_copied(name)) {
            write(name, text)?;
        }
        // The fields are printed anew, so the comments among them move to the top.
        let old = self.file(ENTRY_FILE).unwrap_or_default();
        let comments = old.lines().flat_map(|line| opening_comments(line.trim_start()));
        let comments: String = comments.map(|comment| format!("{comment}\n")).collect();
        write(self.spelling(ENTRY_FILE), &(comments + &self.entry.to_ron()))?;
        Ok(path)
    }
}
