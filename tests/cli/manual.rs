//! The commands in the manual's `console` blocks work, and print what it shows.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use ptxe_tests::{Run, built, in_repository};

use crate::Folder;

#[test]
fn the_manual_s_commands_print_what_it_shows() {
    let files =
        ["", "docs"].into_iter().flat_map(|folder| fs::read_dir(in_repository(folder)).unwrap());
    let files = files.map(|entry| entry.unwrap().path());
    let pages = files.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    // A thread for each page, so that one wrong page does not hide the next.
    let threads: Vec<_> = pages.map(|page| thread::spawn(move || follow(&page))).collect();
    let outcomes: Vec<_> = threads.into_iter().map(thread::JoinHandle::join).collect();
    let commands: usize =
        outcomes.into_iter().map(|outcome| outcome.expect("a page is wrong")).sum();
    assert!(commands >= 5, "only {commands} commands were found");
}

/// Runs a page's commands in one folder, and returns how many there were.
fn follow(page: &Path) -> usize {
    let folder = Folder::new();
    for name in ["examples", "tests", "workarounds"] {
        symlink(in_repository(name), folder.path(name)).unwrap();
    }
    let cuda = ptxe_tools::cuda_toolkit().unwrap();
    let search_path = [built(""), cuda.program("")]
        .into_iter()
        .chain(env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>());
    let search_path = env::join_paths(search_path).unwrap();

    let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
    let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    for step in &steps {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(command.replace("./x ptxe", "ptxe")).current_dir(folder.path(""));
        let output = shell.env("PATH", &search_path).env("PTXE_DEVICE", "cpu").run();
        let printed = format!("{}{}", output.stdout, output.stderr);
        // A page may leave lines out, or the end of one.
        let mut lines = printed.lines();
        for line in shown
            .lines()
            .map(|line| line.split('…').next().unwrap().trim())
            .filter(|line| !line.is_empty())
        {
            assert!(
                lines.any(|it| it.trim().starts_with(line)),
                "{} shows `{line}`: {output}",
                page.display()
            );
        }
        assert!(output.code == Some(0) || !shown.trim().is_empty(), "{}: {output}", page.display());
    }
    steps.len()
}
