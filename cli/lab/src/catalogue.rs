//! The entries with their files: ptxe's own, under those of a user's folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ptxe_workarounds::{ENTRY_FILE, Entry};

use crate::program::opening_comments;

pub struct Folder {
    pub entry: Entry,
    /// By name.
    pub files: BTreeMap<String, String>,
    /// `None` for an entry that is built in.
    pub path: Option<PathBuf>,
}

pub fn load(table: Option<&Path>) -> Result<Vec<Folder>> {
    let mut folders = BTreeMap::new();
    for (path, text) in ptxe_workarounds::embedded_files() {
        let entry = parse(Path::new(path), text)?;
        let files = ptxe_workarounds::embedded_folder(&entry.id);
        let files = files.map(|(name, text)| (name.into(), text.into())).collect();
        folders.insert(entry.id.clone(), Folder { entry, files, path: None });
    }
    let mut pending: Vec<_> = table.into_iter().map(|path| (path.to_owned(), 0)).collect();
    while let Some((path, depth)) = pending.pop() {
        let mut files = BTreeMap::new();
        for item in
            fs::read_dir(&path).with_context(|| format!("cannot read {}", path.display()))?
        {
            let item = item?;
            if item.path().is_dir() {
                // The bound ends a cycle of links.
                pending.extend((depth < 3).then(|| (item.path(), depth + 1)));
            } else if path.join(ENTRY_FILE).exists() {
                let bytes = fs::read(item.path())
                    .with_context(|| format!("cannot read {}", item.path().display()))?;
                files.insert(
                    item.file_name().to_string_lossy().into_owned(),
                    String::from_utf8_lossy(&bytes).into_owned(),
                );
            }
        }
        if let Some(text) = files.get(ENTRY_FILE) {
            let entry = parse(&path.join(ENTRY_FILE), text)?;
            folders.insert(entry.id.clone(), Folder { entry, files, path: Some(path) });
        }
    }
    Ok(folders.into_values().collect())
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
    pub fn file(&self, name: &str) -> Result<&str> {
        Ok(self.files.get(name).with_context(|| format!("{} is missing", self.place(name)))?)
    }

    /// A file's path, for messages.
    pub fn place(&self, name: &str) -> String {
        self.path.as_deref().unwrap_or(Path::new(&self.entry.id)).join(name).display().to_string()
    }

    /// Writes the entry back. One that has no folder yet gets one in `table`, with all its files.
    pub fn save(&self, table: &Path) -> Result<PathBuf> {
        let path = self.path.clone().unwrap_or_else(|| table.join(&self.entry.id));
        let write = |name: &str, text: &str| {
            fs::create_dir_all(&path)
                .and_then(|()| ptxe_tools::write_atomically(&path.join(name), text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.join(name).display()))
        };
        for (name, text) in self.files.iter().filter(|_| self.path.is_none()) {
            write(name, text)?;
        }
        // The fields are printed anew, so the comments among them move to the top.
        let old = self.files.get(ENTRY_FILE).map_or("", String::as_str);
        let comments = old.lines().flat_map(|line| opening_comments(line.trim_start()));
        let comments: String = comments.map(|comment| format!("{comment}\n")).collect();
        write(ENTRY_FILE, &(comments + &self.entry.to_ron()))?;
        Ok(path)
    }
}
