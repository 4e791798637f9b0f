//! The files of a folder that a user names, such as a table.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// Whether a file or folder is one that editors, archivers and file systems leave beside a user's.
pub fn is_clutter(path: &Path) -> bool {
    const STARTS: [&str; 3] = [".", "#", "~$"];
    const ENDS: [&str; 7] = ["~", ".bak", ".orig", ".rej", ".swp", ".tmp", ":zone.identifier"];
    const NAMES: [&str; 6] =
        ["__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "lost+found"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || NAMES.contains(&&*name)
}

/// All under `root` but folders and [clutter](is_clutter), sorted as text. Links are followed,
/// unless they lead to a folder that holds `root`, and each folder is read once.
pub fn files_under(root: &Path) -> Result<Vec<PathBuf>, Unreadable> {
    let top = root.canonicalize().map_err(|cause| Unreadable { path: root.into(), cause })?;
    let mut visited: HashSet<_> = top.ancestors().skip(1).map(Path::to_owned).collect();
    let (mut files, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = pending.pop() {
        let unreadable = |cause| Unreadable { path: folder.clone(), cause };
        if !visited.insert(folder.canonicalize().map_err(unreadable)?) {
            continue;
        }
        for item in fs::read_dir(&folder).map_err(unreadable)? {
            let path = item.map_err(unreadable)?.path();
            if is_clutter(&path) {
                continue;
            }
            if path.is_dir() { pending.push(path) } else { files.push(path) }
        }
        // A folder with several names goes by its own rather than a link's, and by the same each time.
        pending.sort_by_cached_key(|path| (!path.is_symlink(), path.clone()));
    }
    files.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(files)
}

/// Unlike `fs::read`, this does not wait for a pipe.
pub fn read_plain_file(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)?.is_file() {
        true => fs::read(path),
        false => Err(io::Error::other("it is not a plain file")),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    #[test]
    fn links_are_followed_and_each_file_is_found_once() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for name in ["table/own", "elsewhere"] {
            fs::create_dir_all(at(name)).unwrap();
            fs::write(at(name).join("a.ron"), "").unwrap();
        }
        for (target, link) in
            [("../elsewhere", "linked"), ("own", "twin"), ("..", "own/cycle"), ("..", "up")]
        {
            symlink(target, at("table").join(link)).unwrap();
        }
        fs::write(at("outside.ron"), "").unwrap();
        let found = super::files_under(&at("table")).unwrap();
        assert_eq!(found, ["table/linked/a.ron", "table/own/a.ron"].map(at));
    }
}
