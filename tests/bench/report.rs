//! Tables in Markdown, and the figures that have a target.

use anyhow::{Result, ensure};

const MISSED: &str = "NO";

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// The sum over all launches that the simulator has reported there.
pub fn executed_instructions(messages: &str) -> Result<u64> {
    let counts = messages.lines().filter_map(|it| it.strip_prefix("  executed instructions: "));
    let sum = counts.map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    ensure!(sum > 0, "nothing was launched: {messages}");
    Ok(sum)
}

/// The first column is aligned left, and the others right.
pub fn print_table(title: &str, header: &[&str], rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).fold(header[column].len(), usize::max)
    };
    let print = |cell: &dyn Fn(usize) -> String| {
        let padded = (0..header.len()).map(|column| match column {
            0 => format!("{:<1$}", cell(column), width(column)),
            _ => format!("{:>1$}", cell(column), width(column)),
        });
        println!("| {} |", padded.collect::<Vec<_>>().join(" | "));
    };
    println!("### {title}\n");
    print(&|column| header[column].to_owned());
    print(&|column| "-".repeat(width(column) - 1) + if column == 0 { "-" } else { ":" });
    rows.iter().for_each(|row| print(&|column| row[column].clone()));
    println!();
}

#[derive(Default)]
pub struct Targets {
    rows: Vec<Vec<String>>,
    /// The figures that are now being added say nothing about a target.
    is_excused: bool,
}

impl Targets {
    /// Adds figures that are judged only if `counts` holds.
    pub fn only_if<T>(&mut self, counts: bool, measure: impl FnOnce(&mut Self) -> T) -> T {
        let was_excused = self.is_excused;
        self.is_excused |= !counts;
        let outcome = measure(self);
        self.is_excused = was_excused;
        outcome
    }

    /// Adds times, which mean nothing in an unoptimised build.
    pub fn timed<T>(&mut self, measure: impl FnOnce(&mut Self) -> T) -> T {
        self.only_if(!cfg!(debug_assertions), measure)
    }

    pub fn at_most(&mut self, measure: impl Into<String>, figure: f64, limit: f64) {
        self.add(measure.into(), figure, format!("≤ {limit}"), figure <= limit);
    }

    pub fn at_least(&mut self, measure: impl Into<String>, figure: f64, limit: f64) {
        self.add(measure.into(), figure, format!("≥ {limit}"), figure >= limit);
    }

    fn add(&mut self, measure: String, figure: f64, target: String, is_met: bool) {
        let verdict = match (self.is_excused, is_met) {
            (true, _) => "not judged",
            (false, true) => "yes",
            (false, false) => MISSED,
        };
        let decimals = if figure >= 10.0 || figure.fract() == 0.0 { 0 } else { 2 };
        self.rows.push(vec![measure, format!("{figure:.decimals$}"), target, verdict.to_owned()]);
    }

    /// Prints them, and fails if one is missed.
    pub fn conclude(&self) -> Result<()> {
        print_table("Targets", &["Measure", "Figure", "Target", "Met"], &self.rows);
        let missed: Vec<&str> =
            self.rows.iter().filter(|row| row[3] == MISSED).map(|row| &*row[0]).collect();
        ensure!(missed.is_empty(), "these targets are missed: {}", missed.join("; "));
        Ok(())
    }
}
