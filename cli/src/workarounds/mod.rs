//! `ptxe workarounds`

mod discover;
mod new;
mod verify;

use anyhow::Result;
use ptxe_lab::catalogue::{self, Folder};
use ptxe_lab::page;
use ptxe_lab::site::{self, Site};
use ptxe_workarounds::{PATTERNS_FILE, REPRODUCER_FILE, TRIGGER_FILE};

use crate::options::Options;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the known compiler bugs
    List {
        /// Print every entry in full, as Markdown
        #[arg(long)]
        markdown: bool,
    },
    /// Show one entry, with its patterns and its reproducer or trigger
    Show { id: String },
    /// Check each entry on the installed compilers: the bug shows with its action off, and not with it on
    Verify(verify::Arguments),
    /// Start an entry from a file on which a compiler fails
    New(new::Arguments),
    /// Look for new bugs: compare random kernels across devices, compilers and routes
    Discover(discover::Arguments),
}

#[derive(clap::Args)]
pub struct Sites {
    /// Try only this target; may be repeated [default: all]
    #[arg(long = "target", value_name = "T", value_parser = target_names())]
    targets: Vec<String>,
}

fn target_names() -> Vec<&'static str> {
    site::platforms().chain(["cpu"]).collect()
}

impl Sites {
    pub fn find(&self, options: &Options) -> Result<Vec<Site>> {
        let mut names = target_names();
        names.retain(|name| self.targets.is_empty() || self.targets.iter().any(|it| it == name));
        Site::installed(&names, options.settings()?.igc.as_deref())
    }
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let folders = || catalogue::load(options.settings()?.table.as_deref());
    match &arguments.action {
        Action::List { markdown: true } => {
            terminal::write_stdout(page::markdown(&folders()?).as_bytes())
        }
        Action::List { markdown: false } => list(&folders()?, options.json),
        Action::Show { id } => {
            show(&catalogue::select(folders()?, std::slice::from_ref(id))?[0], options.json)
        }
        Action::Verify(arguments) => verify::run(arguments, options),
        Action::New(arguments) => new::run(arguments, options),
        Action::Discover(arguments) => discover::run(arguments, options),
    }
}

fn id_width(folders: &[Folder]) -> usize {
    folders.iter().map(|folder| folder.entry.id.len()).max().unwrap_or(0)
}

fn list(folders: &[Folder], json: bool) -> Result<()> {
    if json {
        return terminal::say_json(&folders.iter().map(|it| &it.entry).collect::<Vec<_>>());
    }
    let width = id_width(folders);
    let print = |[id, compiler, symptoms, broken, fixed, action]: [&str; 6]| {
        let line =
            format!("{id:width$}  {compiler:11}  {symptoms:20}  {broken:19}  {fixed:8}  {action}");
        say!("{}", line.trim_end())
    };
    print(["id", "compiler", "symptom", "broken in", "fixed in", "action"])?;
    for Folder { entry, .. } in folders {
        let [id, symptoms, broken, fixed, action] = page::summary(entry);
        print([&id, &entry.compiler.to_string(), &symptoms, &broken, &fixed, &action])?;
    }
    Ok(())
}

fn show(folder: &Folder, json: bool) -> Result<()> {
    if json {
        return terminal::say_json(
            &serde_json::json!({ "entry": folder.entry, "files": folder.files }),
        );
    }
    say!("{} ({})\n\n{}\n", folder.entry.id, folder.entry.compiler, folder.entry.explanation)?;
    for (label, text) in page::facts(folder) {
        say!("{:12}{text}", format!("{label}:"))?;
    }
    say!("{:12}{}", "Files:", folder.files.keys().cloned().collect::<Vec<_>>().join(", "))?;
    let case = folder.file(REPRODUCER_FILE).or(folder.file(TRIGGER_FILE));
    let mut shown = folder.file(PATTERNS_FILE).into_iter().chain(case);
    shown.try_for_each(|text| say!("\n{}", text.trim_end()))
}
