//! Says which idioms went wrong, and saves a few trials of each as cases that stand alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use super::bench::{Bench, Fault, Wrong};
use super::kernel::Kernel;
use super::trial::Trial;
use crate::form::Expected;

/// For each idiom. Each costs a further compilation.
const EXAMPLES: usize = 2;
/// Each is a compilation too.
const SHRINKING_STEPS: usize = 24;
const TITLES: usize = 12;

#[derive(Default)]
pub struct Report {
    pub trials: usize,
    /// On each bench.
    pub compared: usize,
    /// The errors in the files, by their place.
    pub mistakes: BTreeMap<(String, usize), String>,
    pub failures: BTreeMap<(String, String), Failures>,
}

/// Those of one idiom.
#[derive(Default)]
pub struct Failures {
    counts: BTreeMap<String, usize>,
    titles: BTreeSet<String>,
    examples: Vec<String>,
    pub cases: Vec<PathBuf>,
}

impl Report {
    /// Notes a fault of `trial`, which ran in the kernel of `batch`.
    pub fn add<'a>(
        &mut self,
        bench: &Bench,
        trial: &Trial<'a>,
        fault: &Fault,
        batch: &[&Trial<'a>],
    ) {
        let idiom = trial.recipe.idiom;
        let failures = self.failures.entry((idiom.file.clone(), idiom.name.clone())).or_default();
        *failures.counts.entry(bench.0.name.clone()).or_default() += 1;
        if !failures.titles.insert(trial.title()) || failures.examples.len() == EXAMPLES {
            return;
        }
        let summary = summary(trial, fault);
        let stem = format!("{}-{:x}", idiom.name, trial.recipe.seed);
        let alone = excerpts(trial, fault).find(|alone| bench.faults(&[alone])[0].is_some());
        let company = alone.map_or_else(|| least_company(bench, trial, batch), |it| vec![it]);
        let prose = format!("On {}, {summary}", bench.0.name);
        let path = save(&stem, &case(&company.iter().collect::<Vec<_>>(), &prose));
        let place = match company.len() - 1 {
            0 => format!("alone: {}", path.display()),
            others => format!("only beside {others} others: {}", path.display()),
        };
        failures.cases.push(path);
        let title = trial.title();
        failures.examples.push(format!("{title} on {}: {summary}\n      {place}", bench.0.name));
    }

    pub fn is_clean(&self) -> bool {
        self.mistakes.is_empty() && self.failures.is_empty()
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.mistakes.values().try_for_each(|mistake| writeln!(f, "{mistake}"))?;
        for ((file, name), Failures { counts, titles, examples, .. }) in &self.failures {
            let counts: Vec<String> =
                counts.iter().map(|(bench, count)| format!("{count} on {bench}")).collect();
            writeln!(f, "WRONG {name} ({file}): {}", counts.join(", "))?;
            examples.iter().try_for_each(|example| writeln!(f, "    {example}"))?;
            if titles.len() > examples.len() {
                let some: Vec<&str> = titles.iter().take(TITLES).map(String::as_str).collect();
                writeln!(f, "    {} in all: {}", titles.len(), some.join("; "))?;
            }
        }
        let Self { trials, compared, .. } = self;
        write!(f, "{trials} instances ran, and {compared} results were compared on each device; ")?;
        write!(f, "{} idioms went wrong", self.failures.len())
    }
}

fn summary(trial: &Trial<'_>, fault: &Fault) -> String {
    let wrong = match fault {
        Fault::Error(error) => return error.clone(),
        Fault::Wrong(wrong) => wrong,
    };
    let Wrong { thread, output, actual } = wrong[0];
    let (listing, own) = (&trial.program.listing, &trial.threads[thread]);
    let inputs = listing.inputs.iter().zip(&own.inputs);
    let inputs: String = inputs.map(|(input, bits)| format!("{}={bits:#x} ", input.name)).collect();
    let name = &listing.outputs[output];
    let expected = own.expected[output].describe(trial.program.width(name));
    format!(
        "{inputs}gave thread {thread} {name}={actual:#x}, not {expected} ({} wrong)",
        wrong.len()
    )
}

/// Single blocks of the trial that may show the fault, from the smallest on.
fn excerpts<'a>(trial: &Trial<'a>, fault: &Fault) -> impl Iterator<Item = Trial<'a>> {
    let is_exact =
        |thread: &usize| trial.threads[*thread].expected.iter().all(|it| it.exact().is_some());
    let thread = match fault {
        Fault::Error(_) => 0,
        Fault::Wrong(all) => all.iter().map(|it| it.thread).find(is_exact).unwrap_or(all[0].thread),
    };
    let pair = trial.program.is_solitary().then(|| Trial {
        block: 2,
        threads: vec![trial.threads[thread].clone(); 2],
        ..trial.clone()
    });
    pair.into_iter().chain([trial.block_of(thread)])
}

fn first_thread(fault: &Fault) -> usize {
    if let Fault::Wrong(all) = fault { all[0].thread } else { 0 }
}

/// A part of the batch in which `trial` still fails, cut down to one block.
fn least_company<'a>(bench: &Bench, trial: &Trial<'a>, batch: &[&Trial<'a>]) -> Vec<Trial<'a>> {
    let mut company = batch.to_vec();
    let fault_in = |company: &[&Trial<'_>]| {
        let position = company.iter().position(|other| std::ptr::eq(*other, trial))?;
        bench.faults(company).swap_remove(position)
    };
    let (mut length, mut start) = (company.len().div_ceil(2), 0);
    let mut thread = 0;
    for _ in 0..SHRINKING_STEPS {
        let stays = |(index, other): &(usize, &Trial<'_>)| {
            !(start..start + length).contains(index) || std::ptr::eq(*other, trial)
        };
        let fewer: Vec<_> =
            company.iter().copied().enumerate().filter(stays).map(|it| it.1).collect();
        match (fewer.len() < company.len()).then(|| fault_in(&fewer)).flatten() {
            Some(fault) => (company, thread) = (fewer, first_thread(&fault)),
            None => start += length,
        }
        if start >= company.len() {
            (length, start) = (length / 2, 0);
        }
    }
    company.into_iter().map(|other| other.block_of(thread)).collect()
}

/// A file in the form of `tests/cases`. What the ISA leaves open is overwritten with zero.
fn case(trials: &[&Trial<'_>], prose: &str) -> String {
    let Kernel { text, inputs, .. } = Kernel::new(trials);
    let (mut results, mut erasures) = (Vec::new(), String::new());
    let rows = trials.iter().flat_map(|trial| {
        trial.program.listing.outputs.iter().enumerate().map(move |output| (trial, output))
    });
    for (trial, (output, name)) in rows {
        for thread in &trial.threads {
            let (expected, place) =
                (&thread.expected[output], format!("[%in+{}]", 8 * results.len()));
            let width = trial.program.width(name);
            results.push(expected.exact().unwrap_or(0));
            erasures += &match expected {
                Expected::Bits(_) => continue,
                Expected::AnyNan(format) => format!(
                    "    {{ .reg .b{width} %nan; .reg .pred %is; ld.volatile.global.b{width} %nan, {place}; \
                     and.b{width} %nan, %nan, {:#x}; setp.gt.u{width} %is, %nan, {:#x}; \
                     selp.u32 %word0, 0, 1, %is; cvt.u64.u32 %own, %word0; st.global.b64 {place}, %own; }}\n",
                    format.sign() - 1,
                    format.infinity()
                ),
                _ => format!("    st.global.b64 {place}, 0;\n"),
            };
        }
    }
    let mut ending = "    ret;\n".to_owned();
    if !erasures.is_empty() {
        ending = format!(
            "    // Zero for each NaN that is expected, and for each result that is open.
    .reg .pred %rests;
    bar.sync 0;
    setp.ne.u32 %rests, %thread, 0;
    @%rests ret;
    ld.param.u64 %in, [out];
    cvta.to.global.u64 %in, %in;
{erasures}{ending}"
        );
    }
    let list = |words: &[u64]| words.iter().map(|word| format!(" {word:#x}")).collect::<String>();
    format!(
        "// threads: {}\n// in: u64{}\n// out: u64{}\n// {prose}\n{}",
        trials[0].block,
        if inputs.is_empty() { list(&[0]) } else { list(&inputs) },
        list(&results),
        text.replace("    ret;\n", &ending)
    )
}

fn save(stem: &str, text: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("idioms");
    let path = folder.join(format!("{stem}.ptx"));
    (fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)))
        .expect("the build folder is writable");
    path
}
