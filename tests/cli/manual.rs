//! The manual's commands work and print what it shows, and its links lead somewhere.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use ptxe_tests::{in_repository, is_full_run};

use crate::checkout::Checkout;

/// The commands that no test runs, and why.
const NOT_RUN: [(&str, &str); 3] = [
    ("./x test", "it is what runs this test"),
    ("./x bench", "it redraws the manual's chart; the lines below it run its parts"),
    ("./x bench --device gpu", "it needs a card; report.rs takes that path on the simulator"),
];

/// Its commands install gigabytes in the reader's home. The full run of tests/maths has those programs.
const PAGE_NOT_RUN: &str = "applications.md";

/// Commands with these words take minutes, or start cargo, so only a full run has them.
const SLOW: [&str; 3] = ["./x test ", "./x bench ", "verify --update"];

/// The languages of the blocks that hold no commands. The Rust is a doctest of `ptxe-runtime`.
const NOT_COMMANDS: [&str; 5] = ["text", "ptx", "ron", "visa", "rust,no_run"];

struct Page {
    path: PathBuf,
    text: String,
}

struct Step {
    command: String,
    /// The output that the page shows.
    shown: Vec<String>,
}

fn pages() -> Vec<Page> {
    let files = [".", "docs"].into_iter().flat_map(|it| fs::read_dir(in_repository(it)).unwrap());
    let paths = files.map(|entry| entry.unwrap().path());
    (paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")))
        .map(|path| Page { text: fs::read_to_string(&path).unwrap(), path })
        .collect()
}

impl Page {
    /// Prose and code blocks by turns.
    fn parts(&self) -> impl Iterator<Item = &str> {
        self.text.split("```")
    }

    fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        for block in self.parts().skip(1).step_by(2).map(|block| block.replace("\\\n", "")) {
            let (language, body) = block.split_once('\n').unwrap();
            let mut own: Vec<Step> = Vec::new();
            for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
                let step = |command: &str| Step { command: command.to_owned(), shown: Vec::new() };
                match (language, line.strip_prefix("$ "), own.last_mut()) {
                    ("sh", ..) => own.push(step(line.split(" #").next().unwrap().trim_end())),
                    ("console", Some(command), _) => own.push(step(command)),
                    ("console", None, Some(last)) => last.shown.push(line.to_owned()),
                    _ => assert!(
                        NOT_COMMANDS.contains(&language),
                        "{}: label the block of `{line}`: sh, console or one of {NOT_COMMANDS:?}",
                        self.path.display()
                    ),
                }
            }
            steps.extend(own);
        }
        steps
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        let outside_code = self.parts().step_by(2).flat_map(|prose| prose.split("](").skip(1));
        outside_code.filter_map(|rest| Some(rest.split_once(')')?.0))
    }
}

impl Step {
    fn is_wanted(&self) -> bool {
        NOT_RUN.iter().all(|(command, _)| *command != self.command)
            && (is_full_run() || !SLOW.iter().any(|words| self.command.contains(words)))
    }

    /// A page may leave lines out, and the end of one after a `…`.
    fn check(&self, checkout: &Checkout, page: &Path) {
        let (output, page) = (checkout.run(&self.command), page.display());
        let mut printed = output.stdout.lines().chain(output.stderr.lines()).map(str::trim);
        for line in self.shown.iter().filter(|line| *line != "…") {
            let is_alike = |printed: &str| match line.split_once('…') {
                Some((start, _)) => printed.starts_with(start.trim_end()),
                None => printed == line,
            };
            assert!(printed.any(is_alike), "{page} shows `{line}`: {output}");
        }
        let fails = self.shown.iter().any(|line| line.starts_with("error: "));
        assert_eq!(output.code, Some(fails.into()), "{page}: {output}");
    }
}

/// Adds the files that pages take for the reader's own.
fn add_readers_files(checkout: &Checkout) {
    for name in ["Makefile", "script.py", "program"] {
        checkout.link(&in_repository("tests/cli/reader").join(name), name);
    }
    checkout.link(&crate::saxpy_program(), "app");
    checkout.link(&in_repository("examples/saxpy.cu"), "app.cu");
    checkout.link(&ptxe_tools::LevelZero::find().unwrap().launcher(), "with-loader");
}

fn follow(page: &Page) {
    let steps: Vec<_> = page.steps().into_iter().filter(Step::is_wanted).collect();
    if !steps.is_empty() && !page.path.ends_with(PAGE_NOT_RUN) {
        let checkout = Checkout::new();
        add_readers_files(&checkout);
        steps.iter().for_each(|step| step.check(&checkout, &page.path));
    }
}

#[test]
fn the_manual_s_commands_print_what_it_shows() {
    let pages = pages();
    let steps: Vec<_> = pages.iter().flat_map(Page::steps).collect();
    assert!(steps.iter().filter(|step| step.is_wanted()).count() >= 30);
    for (command, _) in NOT_RUN {
        assert!(steps.iter().any(|step| step.command == command), "no page has `{command}`");
    }
    // A thread for each page, so that one wrong page does not hide the next.
    thread::scope(|scope| pages.iter().for_each(|page| _ = scope.spawn(|| follow(page))));
}

#[test]
fn links_lead_to_files_and_headings_and_the_readme_to_every_page() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for page in pages() {
        let name = page.path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("{name})")), "{name}");
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = page.path.with_file_name(if file.is_empty() { name } else { file });
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{name}: {link}");
        }
    }
}
