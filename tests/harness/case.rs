//! A case, and the comment lines in which it states what to do. `docs/testing.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ptxe_arrays::{Array, parse_count};
use ptxe_lab::directive::{LaunchLine, key_and_value, opening_comments};

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub path: PathBuf,
    /// `--prefer`, `--workaround` and `--igc`, for everything that is done with the file.
    pub options: Vec<String>,
    /// The only devices on which it runs.
    pub devices: Option<Vec<String>>,
    pub launches: Vec<Launch>,
    /// Parts of the message with which the file must be refused.
    pub refusal: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Launch {
    /// For `ptxe run FILE`.
    pub arguments: Vec<String>,
    pub buffers: Vec<ExpectedBuffer>,
    /// The lines that the kernel prints, in any order.
    pub printed: Vec<String>,
    /// Parts of the message with which the launch must fail.
    pub failure: Vec<String>,
}

#[derive(Clone)]
pub struct ExpectedBuffer {
    pub argument: usize,
    pub values: Array,
    /// How many representable values each element may be off.
    pub ulps: u64,
}

impl Case {
    pub fn read(path: &Path) -> Result<Self> {
        Self::with_header(path, &String::from_utf8_lossy(&fs::read(path)?))
    }

    /// The header is the run of comment lines with which `text` starts.
    pub fn with_header(path: &Path, text: &str) -> Result<Self> {
        let mut case = Self { name: crate::stem(path), path: path.to_owned(), ..Self::default() };
        let header_lines = opening_comments(text).count();
        for (index, line) in text.lines().enumerate() {
            let Some((key, value)) = key_and_value(line) else { continue };
            let place = format!("{}:{}", path.display(), index + 1);
            if index < header_lines {
                case.apply(key, value).context(place)?;
            } else {
                let is_prose =
                    Self::default().apply(key, value).is_err_and(|it| it.is::<Unknown>());
                ensure!(is_prose, "{place}: `{key}:` counts only among the opening comments");
            }
        }
        ensure!(
            case.launches.iter().all(|it| it.failure.is_empty() || it.buffers.is_empty()),
            "{}: a launch that fails gives no values",
            path.display(),
        );
        let checks_something = |it: &Launch| {
            !(it.buffers.is_empty() && it.printed.is_empty() && it.failure.is_empty())
        };
        ensure!(
            case.launches.iter().all(checks_something)
                && case.launches.is_empty() != case.refusal.is_empty(),
            "{}: a case needs either `error:`, or launches that each expect something",
            path.display(),
        );
        Ok(case)
    }

    fn apply(&mut self, key: &str, value: &str) -> Result<()> {
        if let Some(line) = LaunchLine::parse(key, value)? {
            return self.apply_launch_line(key, line);
        }
        let words = || value.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        match (key, self.launches.last_mut()) {
            ("options", _) => self.options.extend(words()),
            ("devices", _) => {
                let known = ["cpu", "sim:bmg", "sim:dg2", "gpu"];
                ensure!(
                    words().iter().all(|name| known.contains(&&**name)),
                    "the devices are {known:?}"
                );
                self.devices = Some(words());
            }
            ("run", _) => self.launches.push(Launch { arguments: words(), ..Launch::default() }),
            ("error", None) => self.refusal.push(value.to_owned()),
            ("error", Some(launch)) => launch.failure.push(value.to_owned()),
            ("prints", Some(launch)) => launch.printed.push(value.to_owned()),
            ("expect", Some(launch)) => {
                let (argument, list) = value.split_once(' ').context("expected `N TYPE:VALUES`")?;
                let (argument, values) = (parse_count(argument)?, Array::parse(list.trim())?);
                match launch.buffers.last_mut().filter(|last| last.argument == argument) {
                    Some(last) => {
                        ensure!(
                            last.values.element == values.element,
                            "the type differs from the line before"
                        );
                        last.values.bytes.extend(values.bytes);
                    }
                    None => launch.buffers.push(ExpectedBuffer { argument, values, ulps: 0 }),
                }
            }
            ("ulps", Some(launch)) => {
                launch.buffers.last_mut().context("no values precede it")?.ulps =
                    parse_count(value)?;
            }
            ("blocks", Some(launch)) if launch.arguments.starts_with(&["--grid".to_owned()]) => {
                value.clone_into(&mut launch.arguments[1]);
            }
            ("prints" | "expect" | "ulps" | "blocks", None) => {
                bail!("`{key}:` comes before any launch")
            }
            ("source", _) => {}
            _ => bail!(Unknown(key.to_owned())),
        }
        Ok(())
    }

    fn apply_launch_line(&mut self, key: &str, line: LaunchLine) -> Result<()> {
        match (line, self.launches.last_mut()) {
            (LaunchLine::Threads([x, y, z]), _) => {
                let block = format!("{x},{y},{z}");
                let arguments = ["--grid", "1", "--block", &block].map(str::to_owned).to_vec();
                self.launches.push(Launch { arguments, ..Launch::default() });
            }
            (LaunchLine::In { word, .. }, Some(launch)) => launch.arguments.push(word),
            (LaunchLine::Out(values), Some(launch)) => {
                // The first four words are the launch's shape.
                let argument = launch.arguments.len() - 4;
                launch.arguments.push(format!("zeros:{}:{}", values.element, values.shape[0]));
                launch.buffers.push(ExpectedBuffer { argument, values, ulps: 0 });
            }
            (_, None) => bail!("`{key}:` comes before any launch"),
        }
        Ok(())
    }

    /// The value of each `--NAME VALUE` among the options.
    pub fn values_of<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.windows(2).filter(move |pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    pub fn runs_on(&self, device: &str) -> bool {
        // An emulated card takes the path of a real one.
        let device = if device.starts_with("emu:") { "gpu" } else { device };
        let is_named = |name: &String| {
            device.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        self.devices.as_ref().is_none_or(|names| names.iter().any(is_named))
    }

    pub fn with_options(&self, options: &[&str]) -> Self {
        let mut case = self.clone();
        // ptxe takes one preference, so a new one replaces the case's own.
        let is_replaced = |pair: &&[String]| pair[0] == "--prefer" && options.contains(&"--prefer");
        case.options =
            self.options.chunks(2).filter(|pair| !is_replaced(pair)).flatten().cloned().collect();
        case.options.extend(options.iter().map(|&word| word.to_owned()));
        case
    }
}

/// A misspelt `expect:` must not pass for prose.
#[derive(Debug, thiserror::Error)]
#[error("`{0}:` is no directive; prose may not start with one lower-case word and a colon")]
struct Unknown(String);
