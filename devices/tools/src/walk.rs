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

/// All but the folders under `root`, sorted. Links are followed, and each folder is read once.
pub fn files_under(root: &Path) -> Result<Vec<PathBuf>, Unreadable> {
    let (mut files, mut visited) = (Vec::new(), HashSet::new());
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        let unreadable = |cause| Unreadable { path: folder.clone(), cause };
        if !visited.insert(folder.canonicalize().map_err(unreadable)?) {
            continue;
        }
        for item in fs::read_dir(&folder).map_err(unreadable)? {
            let path = item.map_err(unreadable)?.path();
            if path.is_dir() { pending.push(path) } else { files.push(path) }
        }
        // A folder with several names goes by its own rather than a link's, and by the same each time.
        pending.sort_by_cached_key(|path| (!path.is_symlink(), path.clone()));
    }
    files.sort();
    Ok(files)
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
        for (target, link) in [("../elsewhere", "linked"), ("own", "twin"), ("..", "own/cycle")] {
            symlink(target, at("table").join(link)).unwrap();
        }
        let found = super::files_under(&at("table")).unwrap();
        assert_eq!(found, ["table/linked/a.ron", "table/own/a.ron"].map(at));
    }
}
