//! The entries with their files: ptxe's own, under those of a user's folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ptxe_workarounds::{ENTRY_FILE, Entry, PATTERNS_FILE};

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
    for entry_file in paths.iter().filter(|path| path.ends_with(ENTRY_FILE)) {
        let mut entry = parse(entry_file, &read_text(entry_file)?)?;
        let (folder, mut files) = (entry_file.parent(), BTreeMap::new());
        for path in paths.iter().filter(|path| path.parent() == folder && path.is_file()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            files.insert(name, read_text(path)?);
        }
        let replaced = folders.get(&entry.id).filter(|ours| ours.path.is_none());
        entry.action = entry.action.or_else(|| replaced?.entry.action.clone());
        folders.insert(entry.id.clone(), Folder { entry, files, path: folder.map(Path::to_owned) });
    }
    Ok(folders.into_values().collect())
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| unreadable(path))?;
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
    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn file(&self, name: &str) -> Result<&str> {
        Ok(self.files.get(name).with_context(|| format!("{} is missing", self.place(name)))?)
    }

    /// A file's path, for messages.
    pub fn place(&self, name: &str) -> String {
        self.path.as_deref().unwrap_or(Path::new(&self.entry.id)).join(name).display().to_string()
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
        let old = self.files.get(ENTRY_FILE).map_or("", String::as_str);
        let comments = old.lines().flat_map(|line| opening_comments(line.trim_start()));
        let comments: String = comments.map(|comment| format!("{comment}\n")).collect();
        write(ENTRY_FILE, &(comments + &self.entry.to_ron()))?;
        Ok(path)
    }
}
