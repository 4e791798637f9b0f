use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use ptxe_tools::cache::{Cache, Key};
use ptxe_tools::{Holder, Lock, ScratchFolder, child, write_atomically};

const AMPLE: Duration = Duration::from_secs(300);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

/// Returns once the process is gone or a zombie.
fn expect_end_of(pid: &str) {
    for _ in 0..6000 {
        match fs::read_to_string(format!("/proc/{}/stat", pid.trim())) {
            Ok(status) if !status.contains(") Z ") => std::thread::sleep(Duration::from_millis(10)),
            _ => return,
        }
    }
    panic!("process {pid} is still running");
}

#[test]
fn a_child_passes_more_data_than_a_pipe_holds() {
    let input = vec![b'x'; 1 << 20];
    let finished = child::run(&mut shell("cat; echo oops >&2; exit 3"), &input, AMPLE).unwrap();
    assert_eq!(finished.status.unwrap().code(), Some(3));
    assert!(finished.stdout == input);
    assert_eq!(finished.stderr, b"oops\n");
}

#[test]
fn a_child_past_its_limit_is_killed_with_its_own_children() {
    // On a busy machine the shell may be killed before it has started anything.
    let grandchild = (0..9).find_map(|attempt| {
        let limit = Duration::from_millis(200 << attempt);
        let finished = child::run(&mut shell("sleep 999 & echo $!; wait"), &[], limit).unwrap();
        assert_eq!(finished.status, None);
        Some(finished.log()).filter(|pid| !pid.is_empty())
    });
    expect_end_of(&grandchild.unwrap());
}

#[test]
fn a_child_gets_its_folder_and_variables_and_none_of_our_descriptors() {
    // SAFETY: a new descriptor, which `exec` would keep.
    assert!(unsafe { libc::fcntl(libc::STDERR_FILENO, libc::F_DUPFD, 77) } >= 77);
    let mut command = shell(r#"pwd; echo "$ADDED ${HOME-none}"; exec ls /proc/self/fd"#);
    command.current_dir("/proc").env("ADDED", "added").env_remove("HOME");
    let log = child::run(&mut command, &[], AMPLE).unwrap().log();
    assert_eq!(log, "/proc\nadded none\n0\n1\n2\n3");
}

#[test]
fn a_child_that_cannot_start_or_is_killed_is_told_apart() {
    use std::io::ErrorKind::{NotFound, PermissionDenied};
    use std::os::unix::process::ExitStatusExt;
    for (program, kind) in [("no-such-program", NotFound), ("/etc/passwd", PermissionDenied)] {
        assert_eq!(child::run(&mut Command::new(program), &[], AMPLE).unwrap_err().kind(), kind);
    }
    // Rust's programs ignore this signal, and a child must not inherit that.
    let finished = child::run(&mut shell("kill -PIPE $$"), &[], AMPLE).unwrap();
    assert_eq!(finished.status.unwrap().signal(), Some(libc::SIGPIPE));
}

#[test]
fn a_tied_child_ends_with_the_thread_that_started_it() {
    let start = || child::tie_to_this_thread(Command::new("sleep").arg("999")).spawn().unwrap();
    let mut orphan = std::thread::spawn(start).join().unwrap();
    assert!(!orphan.wait().unwrap().success());
}

#[test]
fn an_atomic_write_keeps_permissions_and_links_and_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    write_atomically(&file, b"old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    assert_eq!(mode(&file), 0o640);
    assert!(link.is_symlink());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_atomic_write_follows_a_link_to_a_new_file_and_refuses_a_loop() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link, circle] = ["file", "link", "circle"].map(|name| folder.path().join(name));
    symlink("file", &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"new");
    symlink("circle", &circle).unwrap();
    assert_eq!(write_atomically(&circle, b"").unwrap_err().raw_os_error(), Some(libc::ELOOP));
}

#[test]
fn a_write_protected_file_is_not_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::set_permissions(file.path(), fs::Permissions::from_mode(0o444)).unwrap();
    let error = write_atomically(file.path(), b"data").unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::PermissionDenied);
}

#[test]
fn a_full_device_is_reported_and_not_replaced() {
    let error = write_atomically(Path::new("/dev/full"), b"data").unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
}

#[test]
fn keys_tell_where_parts_divide() {
    assert_ne!(Key::of(["ab", "c"]), Key::of(["a", "bc"]));
}

#[test]
fn every_damaged_or_misplaced_cache_entry_is_a_miss() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    let (cache, key, other) = (Cache::at(folder.clone()), Key::of(["a"]), Key::of(["b"]));
    cache.put(key, b"result").unwrap();
    assert_eq!(cache.get(key).unwrap(), b"result");
    let path = folder.join(key.to_hex());
    assert_eq!((mode(&folder), mode(&path)), (0o700, 0o600));

    let entry = fs::read(&path).unwrap();
    fs::write(folder.join(other.to_hex()), &entry).unwrap();
    assert_eq!(cache.get(other), None);
    for index in 0..entry.len() {
        let mut flipped = entry.clone();
        flipped[index] ^= 1;
        for damaged in [&flipped[..], &entry[..index]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get(key), None);
        }
    }
    assert_eq!(cache.get_or_make(key, || Ok::<_, ()>(b"again".to_vec())).unwrap(), b"again");
    assert_eq!(cache.get(key).unwrap(), b"again");
}

#[test]
fn a_pipe_or_an_endless_file_in_the_cache_is_a_miss() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::at(folder.path().to_owned());
    let keys = ["pipe", "device", "sparse"].map(|name| Key::of([name]));
    let [pipe, device, sparse] = keys.map(|key| folder.path().join(key.to_hex()));
    assert!(Command::new("mkfifo").arg(pipe).status().unwrap().success());
    symlink("/dev/zero", device).unwrap();
    fs::File::create(sparse).unwrap().set_len(1 << 36).unwrap();
    for key in keys {
        assert_eq!(cache.get(key), None);
        cache.put(key, b"result").unwrap();
        assert_eq!(cache.get(key).unwrap(), b"result");
    }
}

#[test]
fn trimming_drops_the_least_recently_used() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::at(folder.path().to_owned());
    let keys = ["used", "unused"].map(|name| Key::of([name]));
    for key in keys {
        cache.put(key, &[0; 1000]).unwrap();
        let entry = fs::File::open(folder.path().join(key.to_hex())).unwrap();
        entry.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    cache.get(keys[0]).unwrap();
    cache.trim_to(1500).unwrap();
    assert_eq!(keys.map(|key| cache.get(key).is_some()), [true, false]);
}

#[test]
fn trimming_neither_removes_nor_counts_what_is_not_an_entry() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, key) = (Cache::at(folder.path().to_owned()), Key::of(["entry"]));
    cache.put(key, b"result").unwrap();
    let [entry, hashed, link] =
        [key, Key::of(["hashed"]), Key::of(["link"])].map(|key| folder.path().join(key.to_hex()));
    fs::write(&hashed, [0; 1000]).unwrap();
    fs::copy(&entry, folder.path().join("copy")).unwrap();
    symlink("copy", link).unwrap();
    cache.trim_to(500).unwrap();
    assert!(entry.exists());
    cache.trim_to(0).unwrap();
    assert!(!entry.exists());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_lock_shows_its_holder_ends_despite_a_fork_and_follows_no_link() {
    let folder = tempfile::tempdir().unwrap();
    let [path, link, target] = ["lock", "link", "target"].map(|name| folder.path().join(name));
    let take = |path: &Path, number| {
        Lock::take(path, number, |holder, _| Err(std::io::Error::other(format!("{holder:?}"))))
    };
    let lock = take(&path, u32::MAX).unwrap();
    take(&path, u32::MAX - 1).unwrap();
    assert_eq!(take(&path, u32::MAX).err().unwrap().to_string(), format!("{:?}", Holder::Working));
    // SAFETY: the child only waits to be killed.
    let worker = unsafe { libc::fork() };
    if worker == 0 {
        // SAFETY: plain system calls.
        unsafe { libc::_exit(libc::sleep(60) as i32) }
    }
    drop(lock);
    let again = take(&path, u32::MAX);
    // SAFETY: the process is ours.
    unsafe { libc::kill(worker, libc::SIGKILL) };
    again.unwrap();
    symlink(&target, &link).unwrap();
    assert!(take(&link, 0).is_err() && !target.exists());
}

#[test]
fn a_cache_entry_of_another_user_is_a_miss() {
    const NOBODY: u32 = 65534;
    let folder = tempfile::tempdir().unwrap();
    let (cache, key) = (Cache::at(folder.path().to_owned()), Key::of(["a"]));
    cache.put(key, b"result").unwrap();
    let path = folder.path().join(key.to_hex());
    let owner = fs::metadata(&path).unwrap().uid();
    // Only root can give a file away.
    let is_foreign = chown(&path, Some(NOBODY), None).is_ok() && owner != NOBODY;
    assert_eq!(cache.get(key).is_none(), is_foreign);
}

#[test]
fn a_scratch_folder_is_private_and_stays_while_it_is_in_use() {
    let first = ScratchFolder::new().unwrap();
    let (folder, file) = (first.path().to_owned(), first.path().join("input"));
    fs::write(&file, "").unwrap();
    assert_eq!(mode(ScratchFolder::new().unwrap().path()), 0o700);
    assert!(file.exists());
    drop(first);
    assert!(!folder.exists());
}
